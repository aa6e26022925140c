"""The files in which a person's matches are kept. None ever replaces another."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from arena.atomic import write_atomically
from arena.errors import ArenaError
from arena.replay.files import replay_bytes
from arena.replay.replay import Replay

DEFAULT = Path("results/played/match.json")


class Archive:
    """Each match takes the first free name of match.json, match-2.json and so on.

    A page or a picture is slow to draw, so it waits for `finish`. Until then the moves are in
    a record beside it, such as match.gif.json. A failure to write does not stop the game.
    """

    def __init__(self, first: Path) -> None:
        self.first = first
        self.problem = ""  # with the latest write
        self.kept: list[Path] = []  # the finished files
        self.unsaved: list[Replay] = []  # the matches that could not be written
        self._target: Path | None = None
        self._replay: Replay | None = None

    @property
    def is_open(self) -> bool:
        return self._replay is not None

    @property
    def latest(self) -> Path | None:
        return self._target or (self.kept[-1] if self.kept else None)

    def update(self, replay: Replay) -> None:
        self._replay = replay
        self._write(final=False)

    def finish(self) -> None:
        """The next `update` begins another file."""
        if self._replay is None:
            return
        self._write(final=True)
        if self.problem or self._target is None:
            self.unsaved.append(self._replay)
        else:
            self.kept.append(self._target)
        self._replay = self._target = None

    def _write(self, final: bool) -> None:
        assert self._replay is not None
        try:
            self.first.parent.mkdir(parents=True, exist_ok=True)
            self._target = target = self._target or self._claim()
            path = target if final else _record_of(target)
            write_atomically(path, replay_bytes(self._replay, path.suffix))
            if final and _record_of(target) != target:
                _record_of(target).unlink(missing_ok=True)
            self.problem = ""
        except (OSError, ArenaError) as error:
            self.problem = f"The match cannot be kept in {self._target or self.first}: {error}"

    def _claim(self) -> Path:
        """Creating the record claims the name, even against another `arena play`."""
        with suppress(FileNotFoundError):
            if not self.first.stat().st_size:  # as mktemp leaves it
                self.first.unlink()
        for number in count(1):
            target = self.first.with_stem(f"{self.first.stem}-{number}")
            target = self.first if number == 1 else target
            if not os.path.lexists(target):
                with suppress(FileExistsError):
                    with _record_of(target).open("x") as claim:
                        claim.write("\n")  # an empty file would count as free
                    break
        return target


def _record_of(target: Path) -> Path:
    return target if target.suffix.lower() == ".json" else target.with_name(f"{target.name}.json")
