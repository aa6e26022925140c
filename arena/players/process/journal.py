"""What one bot's process has done with files, from the notes of its supervisor."""

import marshal
import os
import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile

from arena.players.makeup import Reading, entry_file
from arena.players.process.observer import (
    ABSENT,
    BLIND,
    FOLDER,
    LOOK,
    SPECIAL,
    WRITE,
    stamp_of,
)
from arena.players.program import Program
from arena.players.runtimes import own_installed, platform_of


class Journal:
    """Give `fd` to the supervisor. A confined bot sees only what its entry declares, and the
    same path may be another file inside the sandbox, so nothing else is noted of it."""

    def __init__(self, program: Program, temporary: str, confined: bool) -> None:
        within, skip, keep = _scope(program, confined)
        scope = marshal.dumps(
            (within, skip + _prefixes([Path(temporary)] if temporary else []), keep)
        )
        self._file = TemporaryFile(buffering=0)  # noqa: SIM115 (see `close`)
        self.fd, self._taken = self._file.fileno(), self._file.write(scope)
        self._program, self._confined, self._started = program, confined, time.time_ns()
        self._read: dict[str, str] = {}
        self._looked: dict[str, str] = {}  # by stamp, the regular files
        self._may_write: dict[str, str] = {}
        self._written: set[str] = set()
        self._reread: set[str] = set()  # after they had changed
        self._entry = entry.resolve() if (entry := entry_file(program)) else None
        self._blind = False

    def go_blind(self) -> None:
        """Where nothing can be observed, all that the entry declares counts as read."""
        if not self._blind:
            self._blind = True
            for path in map(str, self._program.declared_files()):
                self._read[path] = stamp = stamp_of(path)
                if stamp and int(stamp.rpartition(":")[2]) > self._started:
                    self._reread.add(path)

    def reading(self) -> Reading:
        """All that it has read so far, and what else it has done since it was last asked."""
        looked, written = self._take_entries(), set()
        for path, was in list(self._may_write.items()):
            if (now := stamp_of(path)) != was or not now:
                del self._may_write[path]
                self._written.add(path)
                if self._read.pop(path, None) or now or was:  # or else it came and went
                    written.add(path)
        stale = {path for path, was in self._read.items() if stamp_of(path) != was} | self._reread
        if self._blind and not self._program.listed:
            looked |= {str(Path(path).parent): FOLDER for path in self._read}
        return Reading(dict(self._read), looked, written, stale - self._written, self._blind)

    def close(self) -> None:
        self._file.close()

    def _take_entries(self) -> dict[str, str]:
        looked: dict[str, str] = {}
        while (data := os.pread(self.fd, 1 << 16, self._taken)).count(b"\0"):
            *entries, unfinished = data.split(b"\0")
            self._taken += len(data) - len(unfinished)
            for entry in map(os.fsdecode, entries):
                stamp, _, path = entry[1:].partition(" ")
                self._take(entry[0], stamp, path, looked)
        return looked

    def _take(self, deed: str, stamp: str, path: str, looked: dict[str, str]) -> None:
        if deed == BLIND:
            self.go_blind()
        elif deed == WRITE:
            # In the sandbox a write fails. Code that rewrites itself is other code, not output.
            if not self._confined and Path(path).resolve() != self._entry:
                self._may_write[path] = stamp
        elif stamp == SPECIAL or (deed, stamp) == (LOOK, FOLDER):
            pass
        elif deed == LOOK or stamp in (ABSENT, FOLDER):
            if looked.setdefault(path, stamp) == stamp and deed == LOOK and stamp:
                self._looked.setdefault(stamp, path)
            if stamp != self._read.get(path, stamp):
                self._reread.add(path)
        else:
            # Node resolves a link before it opens the file, which must count under both names.
            for name in {path, self._looked.get(stamp, path)} - self._written:
                if self._read.setdefault(name, stamp) != stamp:
                    self._reread.add(name)


@lru_cache(maxsize=1024)
def _scope(program: Program, confined: bool) -> list[tuple[bytes, ...]]:
    within = program.files if confined else [Path("/")]
    return [*map(_prefixes, (within, platform_of(program), own_installed(program)))]


def _prefixes(paths: Iterable[Path]) -> tuple[bytes, ...]:
    spellings = {os.fsencode(each) for path in paths for each in (path, os.path.realpath(path))}
    return tuple(path.rstrip(b"/") + b"/" for path in spellings)
