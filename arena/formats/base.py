"""What every format is: the run loop, the store and the views know no more of it than this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from arena.errors import InputError
from arena.games import Game
from arena.results.summary import Summary
from arena.stats import BY_RATING
from arena.store import schedule
from arena.store.reader import Bye, Store
from arena.store.schedule import Pair, Result

if TYPE_CHECKING:
    import pandas as pd

Settings = Mapping[str, Any]  # as the store keeps them; docs/results.md lists the keys


class BadSetting(InputError):
    """The format cannot be played with the value of this key."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


class Format(ABC):
    """Who plays whom next, when to stop, and what decides rank.

    It is made from the settings alone, and learns all else through `add`. A resumed run gives it
    the stored results again, so it keeps nothing itself and must not look at the clock.
    """

    name: str
    title: str
    ranked_by: tuple[str, ...] = BY_RATING

    batch: int | None = None
    """Set by a format that reacts to results: it chooses pair n from the results up to n - batch.
    So many pairs can be under way at once, and the records do not depend on the workers."""

    stops_early: ClassVar[bool] = False
    """It can be `finished` before all of its pairs are played, so no later result is stored."""

    block: ClassVar[int | None] = None
    """In a field too large to stay warm, so many bots at a time meet each of the others in turn."""

    probes_lazily: ClassVar[bool] = False
    """Its bots are many and have started before, so one is probed only after a forfeit. If it
    cannot start, the run stops without that match."""

    walkovers: ClassVar[bool] = False
    """A bot gets the points of the matches that are cancelled because its opponent withdrew."""

    def __init__(self, settings: Settings, earlier: Settings | None = None) -> None:
        """`earlier` are the settings of the run that this one goes on from."""
        self.settings, self.earlier = settings, earlier or {}
        self.withdrawn: set[str] = set(settings.get("withdrawn", ()))
        self.field: list[str] = list(settings.get("bots", ()))  # all who have been entered
        self.bots = [bot for bot in self.field if bot not in self.withdrawn]
        self.boards: list[str] = list(settings.get("boards", ()))
        self.pairs_per_board: int = settings.get("matches_per_pairing", 2) // 2
        self.pairing_matches: int = 2 * self.pairs_per_board * len(self.boards)

    # Playing

    @property
    def rounds(self) -> int:
        return self.settings.get("rounds") or 1

    @property
    @abstractmethod
    def matches(self) -> int:
        """The most that its `bots` would play, starting now."""

    def planned(self, store: Store) -> int:
        """The most that this store will hold at the end."""
        return self.matches + schedule.played_by(store, self.withdrawn)

    def kept_settings(self) -> dict[str, Any]:
        """What it has made of the settings, which later runs get as part of `earlier`."""
        return {"format": self.name, "rounds": self.rounds}

    def resume(self, store: Store) -> None:  # noqa: B027
        """Called before a run's first `next_pairs`, to see how far the schedule has come."""

    @abstractmethod
    def next_pairs(self, pending: Sequence[Pair]) -> Iterable[Pair | Bye]:
        """What to add to the schedule, after the `pending` pairs whose results it has not seen.

        Without a `batch` it is asked at the start of a run, and whenever the schedule runs out.
        With one it is asked whenever fewer are pending, and may give nothing for now.
        """

    def opening(self, pair: Pair, game: Game) -> tuple[str, ...] | None:
        """The moves that a pair starts from, if the format chooses them and not `openings`."""
        return None

    def add(self, result: Result | Bye) -> None:  # noqa: B027 (a fixed schedule needs none)
        """Take in the result of the next pair in order of id, or a bye, which may come early."""

    @property
    def finished(self) -> bool:
        """Whether it `stops_early` at the results so far."""
        return False

    @property
    def decided(self) -> float:
        """How near the results so far have come to making it `finished`, from 0 to 1."""
        return 0

    def status(self) -> list[str]:
        """Phrases for the line that shows progress."""
        return []

    def pairing(self, round_: int, first: str, second: str, meetings: int) -> Iterator[Pair]:
        """The pairs, on every board, of two bots that have had so many `meetings` before."""
        start = meetings * self.pairs_per_board
        for nth in range(start, start + self.pairs_per_board):
            for board in self.boards:
                yield Pair(round_, board, first, second, nth)

    # Before playing

    def check(self) -> None:  # noqa: B027
        """Raise `BadSetting` unless it can be played with these settings."""

    def check_absence(self, bots: Collection[str]) -> None:
        """Raise `InputError` unless it can be played without these bots."""
        if len(self.bots) - len(bots) < 2:
            raise InputError("there is nothing to play: fewer than two bots can start")

    def conflicts(self) -> Iterator[str]:
        """The changes from the `earlier` settings that this format in particular cannot take."""
        return iter(())

    @property
    def takes_mended_bots(self) -> bool:
        """Whether a bot that was skipped at the start joins once it can."""
        return True

    def warnings(self, store: Store) -> Iterator[str]:
        """For whoever starts a run on this store."""
        return iter(())

    @property
    def meetings(self) -> int:
        """How many pairings the same two bots can expect."""
        return self.rounds

    def shares(self) -> list[float]:
        """The part of the matches that each bot plays in."""
        return [2 / len(self.bots)] * len(self.bots)

    # Reporting

    def summary(self, store: Store, matches: pd.DataFrame) -> Summary:
        """What a report says in this format's name. `matches` are as in `Report`."""
        scheduled = max(store.scheduled() - store.cancelled(), store.played())
        return Summary(
            format=self.name,
            title=self.title,
            ranked_by=self.ranked_by,
            scheduled=scheduled,
            planned=max(scheduled, self.planned(store)),
        )

    def additions(self, fixed: str, *keys: str) -> Iterator[str]:
        """For the `conflicts` of a format whose boards or bots are fixed once it has begun."""
        for key in keys:
            added = (name for name in self.settings[key] if name not in self.earlier[key])
            yield from (f"{key}: {name} was added, but {fixed} has begun" for name in added)

    def other_first_bot(self) -> Iterator[str]:
        """For the `conflicts` of a format that is about its first bot."""
        if (was := next(iter(self.earlier["bots"]))) != self.field[0]:
            yield f"the first bot: was {was}, now {self.field[0]}"
