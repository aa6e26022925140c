"""What a format is: the run loop, the store and the views know no more of it than this.

A new format extends the kind that says what its results can change:

- `FixedFormat`: nothing. Its whole schedule follows from its settings.
- `StoppableFormat`: where such a schedule ends.
- `AdaptiveFormat`: who plays next. `RoundByRound` is one that pairs a whole round at a time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar, cast

from arena.errors import InputError
from arena.formats.summary import Summary
from arena.games import Game
from arena.stats import BY_RATING
from arena.store.reader import Bye
from arena.store.schedule import Extent, Pair, Result, Transcript

if TYPE_CHECKING:
    import pandas as pd

Own = TypeVar("Own")  # the settings that only one format has


class BadSetting(InputError):
    """The format cannot be played with the value of this key."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


class EnteredBot(TypedDict):
    use: str
    params: dict[str, Any]
    time: str


@dataclass(frozen=True, kw_only=True)
class Settings(Generic[Own]):
    """What a format is made from."""

    seed: int
    entries: Mapping[str, EnteredBot]  # in order of entry, with the withdrawn
    withdrawn: frozenset[str]
    starters: int  # how many bots it began with
    boards: Sequence[str]
    rounds: int | None  # None leaves it to the format
    pairs_per_board: int  # in one pairing
    listed_openings: int
    rates_forfeits: bool
    own: Own

    @property
    def pairing_matches(self) -> int:
        return 2 * self.pairs_per_board * len(self.boards)

    def pairing(self, round_: int, first: str, second: str, meetings: int) -> Iterator[Pair]:
        """The pairs, on every board, of two bots that have had so many `meetings` before."""
        start = meetings * self.pairs_per_board
        for nth in range(start, start + self.pairs_per_board):
            for board in self.boards:
                yield Pair(round_, board, first, second, nth)


@dataclass(frozen=True)
class Status:
    phrases: tuple[str, ...] = ()  # for the line that shows progress
    decided: float = 0  # how near the results have come to ending it early, from 0 to 1


class Format(ABC, Generic[Own]):
    """Who plays whom, how many matches that makes, and what a report says of them."""

    name: str
    title: str
    ranked_by: tuple[str, ...] = BY_RATING

    def __init__(self, settings: Settings[Own], earlier: Settings[Own] | None = None) -> None:
        """Raises `BadSetting`. `earlier` are the settings of the run that this one goes on from."""
        self.settings, self.earlier = settings, earlier
        self.field = list(settings.entries)
        self.withdrawn, self.boards = settings.withdrawn, settings.boards
        self.bots = [bot for bot in self.field if bot not in self.withdrawn]
        self.rounds = settings.rounds or 1

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Settings[Own]:
        """From plain data, whose keys docs/results.md lists."""
        entries, openings = stored.get("bots", {}), stored.get("openings")
        return Settings(
            seed=stored.get("seed", 0),
            entries=entries,
            withdrawn=frozenset(stored.get("withdrawn", ())),
            starters=stored.get("starters") or len(entries),
            boards=list(stored.get("boards", ())),
            rounds=stored.get("rounds"),
            pairs_per_board=stored.get("matches_per_pairing", 2) // 2,
            listed_openings=len(openings) if isinstance(openings, list) else 0,
            rates_forfeits=(stored.get("rating") or {}).get("forfeits", True),
            own=cls.read_own(stored),
        )

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> Own:
        """Raises `BadSetting`. A `Format[None]` has no settings of its own."""
        return cast("Own", None)

    def resolved(self) -> dict[str, Any]:
        """What it made of the settings, to be stored with them."""
        return {"format": self.name, "rounds": self.rounds}

    @property
    @abstractmethod
    def matches(self) -> int:
        """The most that its `bots` would play, starting now, without `tie_breaks`."""

    @property
    def tie_breaks(self) -> int:
        """The most matches that level pairings can add."""
        return 0

    @property
    def meetings(self) -> int:
        """How many pairings two bots can expect to have with each other."""
        return self.rounds

    def share(self, bot: str) -> float:
        """The part of the matches that it plays in. A bot that is in all cannot be skipped."""
        return 2 / len(self.bots)

    def planned(self, extent: Extent) -> int:
        """The most that a run which has come this far will hold at the end."""
        return self.matches + extent.played_by_withdrawn

    def conflicts(self, earlier: Settings[Own]) -> Iterable[str]:
        """The changes of settings that this format in particular cannot take."""
        return ()

    def opening(self, pair: Pair, game: Game) -> tuple[str, ...] | None:
        """The moves that a pair starts from, if the format chooses them and not `openings`."""
        return None

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        """What a report says in this format's name. `matches` are as in `Report`."""
        extent = transcript.extent
        scheduled = max(extent.scheduled - extent.cancelled, extent.played)
        return Summary(
            format=self.name,
            title=self.title,
            ranked_by=self.ranked_by,
            scheduled=scheduled,
            planned=max(scheduled, self.planned(extent)),
        )


class FixedFormat(Format[Own]):
    """Its pairs do not depend on results, so they can be played in any order."""

    block: int | None = None
    """In a field too large to stay warm, so many bots at a time meet each of the others in turn."""

    @abstractmethod
    def parts(self, extent: Extent, scheduled: Iterable[Pair]) -> Iterator[Iterable[Pair]]:
        """What earlier runs have not `scheduled`. Each part is stored whole, when it is needed."""


class ReactingFormat(Format[Own]):
    """It is shown the results in order of id, so the records do not depend on the workers.

    A resumed run shows it the stored results again. It therefore saves nothing itself, and must
    not look at the clock.
    """

    @abstractmethod
    def add(self, result: Result | Bye) -> None:
        """Take in the result of the next pair, or a bye or walkover, which may come early."""

    def status(self) -> Status:
        return Status()


class StoppableFormat(FixedFormat[Own], ReactingFormat[Own]):
    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether the results so far end it. No later result is stored."""


class AdaptiveFormat(ReactingFormat[Own]):
    batch: int
    """It chooses pair n from the results up to n - batch, so that many can be under way at once."""

    @abstractmethod
    def next_pairs(self, pending: Sequence[Pair]) -> Iterable[Pair | Bye]:
        """What to add to the schedule, after the `pending` pairs whose results it has not seen.

        It is asked whenever fewer than `batch` are pending, and may give nothing for now.
        """

    def dependants(self, scheduled: Sequence[Pair], redone: Collection[int]) -> Iterable[int]:
        """The pairs that become void if these are played again. Ids count from 1.

        A void pair keeps its id, and its result has no matches. The format pairs anew in its place.
        """
        return ()


class RoundByRound(AdaptiveFormat[Own]):
    """Each round is paired from the ones before, so no match can be made up for later.

    A latecomer cannot catch up, and a bot whose opponent withdraws gets a walkover.
    """

    batch = 1

    @property
    def starters(self) -> int:
        return self.earlier.starters if self.earlier else len(self.bots)

    @property
    def meetings(self) -> int:
        return 1

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"starters": self.starters}

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        return replace(super().summary(transcript, matches), by_round=True)


def additions(event: str, key: str, was: Iterable[str], now: Iterable[str]) -> Iterator[str]:
    """For the `conflicts` of a format whose boards or bots are fixed once it has begun."""
    known = set(was)
    return (f"{key}: {name} was added, but {event} has begun" for name in now if name not in known)
