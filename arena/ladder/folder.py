"""A ladder's state between commands, and the `Config` that plays it.

A version exists once its folder does. All else is in the store's settings.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from arena.config.config import Config
from arena.config.openings import Openings
from arena.config.yaml_file import Places
from arena.errors import InputError, did_you_mean, quoted
from arena.games import Game
from arena.ladder.format import Budget, Ladder
from arena.origin import VERSION_MARK
from arena.players.entrant import Entrant, Limits
from arena.players.lookup import locate
from arena.players.makeup import Makeup
from arena.players.program import Program
from arena.players.time_control import TimeControl
from arena.players.versions import VERSIONS, Version, as_frozen, versions_in
from arena.store.database import DATABASE
from arena.store.reader import EmptyStore, open_store
from arena.store.redo import set_aside_ids
from arena.store.schedule import extent
from arena.store.writer import locked, write_store
from arena.tournament import resume
from arena.tournament.plan import Plan
from arena.tournament.run import begin


@dataclass(frozen=True)
class Terms:
    """What every match of a ladder is played under."""

    board: Game
    time: TimeControl
    seed: int
    openings: Openings = "auto"


@dataclass(frozen=True)
class LadderState:
    folder: Path
    terms: Terms
    stored: dict[str, Any] = field(default_factory=dict)  # the settings' `bots`
    facts: dict[str, Any] = field(default_factory=dict)  # of each of those, for the report
    makeups: dict[str, Makeup] = field(default_factory=dict)  # with all that each has read since
    retired: tuple[str, ...] = ()
    budget: Budget = Budget()  # noqa: RUF009 (it is frozen)
    scheduled: int = 0  # pairs
    left: int = 0  # matches that were planned and are not played
    sandbox: bool | None = None  # as this command was told

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if nothing is stored there."""
        if not (folder / DATABASE).is_file():
            return None
        with suppress(EmptyStore), open_store(folder) as store:
            if "ladder" not in (settings := store.meta("settings") or {}):
                raise InputError(f"{folder} holds results, but not a ladder; use another --out")
            ladder, [board] = Ladder(Ladder.read(settings)), store.boards().values()
            terms = Terms(
                board.stored_game(),
                TimeControl.parse(settings["bots"][ladder.field[0]]["time"]),
                settings["seed"],
                settings["openings"],
            )
            begun = store.played() or set_aside_ids(store)  # or else a run pairs anew
            return cls(
                folder,
                terms,
                settings["bots"],
                ladder.versions,
                store.makeups(),
                tuple(settings["withdrawn"]),
                ladder.budget,
                store.scheduled() // 2 if begun else 0,
                ladder.planned(extent(store, ladder.withdrawn)) - store.played(),
            )
        return None

    @property
    def names(self) -> list[str]:
        """Also those whose folder has gone, and those that a kill kept from the store."""
        return list(dict.fromkeys([*self.stored, *(v.name for v in versions_in(self.folder))]))

    @property
    def active(self) -> list[str]:
        return [name for name in self.names if name not in self.retired]

    def known(self, name: str) -> str:
        if name not in (names := self.names):
            latest = [version for version in names if version.startswith(f"{name}@")][-1:]
            hint = f"; did you mean {latest[0]!r}?" if latest else did_you_mean(name, names)
            raise InputError(f"the ladder in {self.folder} has no version {quoted(name)}{hint}")
        return name

    def with_budget(self, matches: int, newcomer: str | None = None) -> Self:
        """So many after the pairs that are scheduled already."""
        pairs = matches // 2 if len(self.active) > 1 else 0
        return replace(self, budget=Budget(self.budget.number + 1, self.scheduled, pairs, newcomer))

    def config(self) -> Config:
        """Its paths are from the ladder's folder, so that the folder can be moved."""
        base, names = self.folder.absolute(), self.names
        facts = self.facts | {version.name: _facts(version) for version in versions_in(base)}
        return Config(
            name=base.resolve().name,
            seed=self.terms.seed,
            format=Ladder.name,
            format_options={"ladder": {"versions": facts, "budget": asdict(self.budget)}},
            rounds=None,
            matches_per_pairing=2,
            openings=self.terms.openings,
            boards=(self.terms.board,),
            entrants=self.entrants(),
            withdrawn=self.retired,
            limits=Limits(sandbox=self.sandbox),
            rating={},
            base=base,
            path=None,
            places=Places(str(self.folder)),
            entries={name: index for index, name in enumerate(names)},
            has_started_before=True,
        )

    def entrants(self) -> tuple[Entrant, ...]:
        return tuple(self._entrant(name, self.folder.absolute()) for name in self.names)

    def _entrant(self, name: str, base: Path) -> Entrant:
        use, time = f"./{VERSIONS}/{name}", self.terms.time
        if (base / use / VERSION_MARK).is_file():
            found = replace(locate(use, base), time=time)
            return as_frozen(found, self.makeups[name]) if name in self.makeups else found
        was = self.stored[name]
        gone = Program(use=use, folder=base, base=base, problem=f"{base / use} is gone")
        return Entrant(name, gone, was["params"], time, was["fingerprint"])


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """For the whole of a command. The results folder itself is locked only while it is written."""
    is_new = not folder.exists()
    try:
        with locked(folder / VERSIONS):
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # works only if nothing was added


def save(config: Config) -> bool:
    """Store the settings without playing, and say whether there is anything to play."""
    earlier = resume.read_earlier(config.base)
    playing = tuple(entrant for entrant in config.entrants if entrant.name not in config.withdrawn)
    plan = resume.continued(Plan(config, playing, config.limits), earlier)
    if earlier:
        resume.check_rules(plan, earlier, "Undo that, or start another ladder with --out.")
    with write_store(config.base) as store:
        return not begin(plan, store, earlier, {}).finished


def _facts(version: Version) -> dict[str, Any]:
    return {key: getattr(version, key) for key in ("added", "note", "commit", "yardstick")}
