"""What every format is: the run loop, the store and the views know no more of it than this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypedDict

from arena.errors import InputError
from arena.formats.summary import Summary
from arena.games import Game
from arena.stats import BY_RATING
from arena.store.reader import Bye
from arena.store.schedule import Extent, Pair, Result, Transcript

if TYPE_CHECKING:
    import pandas as pd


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
class Settings:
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
    sections: Mapping[str, Any]  # by key; a format makes a typed value of the one that is its own

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Self:
        """From plain data, whose keys docs/results.md lists."""
        entries, openings = stored.get("bots", {}), stored.get("openings")
        return cls(
            seed=stored.get("seed", 0),
            entries=entries,
            withdrawn=frozenset(stored.get("withdrawn", ())),
            starters=stored.get("starters") or len(entries),
            boards=list(stored.get("boards", ())),
            rounds=stored.get("rounds"),
            pairs_per_board=stored.get("matches_per_pairing", 2) // 2,
            listed_openings=len(openings) if isinstance(openings, list) else 0,
            rates_forfeits=(stored.get("rating") or {}).get("forfeits", True),
            sections={key: value for key, value in stored.items() if isinstance(value, dict)},
        )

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


class Format(ABC):
    """Who plays whom next, when to stop, and what decides rank.

    A new one needs `matches` and `next_pairs`, and `add` if it reacts to results. A resumed run
    gives it the stored results again, so it keeps nothing itself and must not look at the clock.
    """

    name: str
    title: str
    ranked_by: tuple[str, ...] = BY_RATING

    batch: int | None = None
    """Set by a format that reacts to results: it chooses pair n from the results up to n - batch.
    So many pairs can be under way at once, and the records do not depend on the workers."""

    by_round: ClassVar[bool] = False
    """Each round is paired from the ones before. So a latecomer cannot catch up, two bots expect
    to meet once, and a bot whose opponent withdraws gets the points of their cancelled matches."""

    challenger: str | None = None
    """The first bot, if it plays in every match. It can be neither skipped nor replaced."""

    stops_early: ClassVar[bool] = False
    """It can be `finished` before all of its pairs are played, so no later result is stored."""

    block: ClassVar[int | None] = None
    """In a field too large to stay warm, so many bots at a time meet each of the others in turn."""

    probes_lazily: ClassVar[bool] = False
    """Its bots are many and have started before, so one is probed only after a forfeit. If it
    cannot start, the run stops without that match."""

    def __init__(self, settings: Settings, earlier: Settings | None = None) -> None:
        """Raises `BadSetting`. `earlier` are the settings of the run that this one goes on from."""
        self.settings, self.earlier = settings, earlier
        self.field = list(settings.entries)
        self.withdrawn, self.boards = settings.withdrawn, settings.boards
        self.bots = [bot for bot in self.field if bot not in self.withdrawn]
        self.starters = earlier.starters if earlier else len(self.bots)
        self.rounds = settings.rounds or 1

    @property
    @abstractmethod
    def matches(self) -> int:
        """The most that its `bots` would play, starting now."""

    def planned(self, extent: Extent) -> int:
        """The most that a run which has come this far will hold at the end."""
        return self.matches + extent.played_by_withdrawn

    def conflicts(self, earlier: Settings) -> Iterator[str]:
        """The changes of settings that this format in particular cannot take."""
        if self.challenger and (was := next(iter(earlier.entries))) != self.challenger:
            yield f"the first bot: was {was}, now {self.challenger}"

    def resume(self, extent: Extent, scheduled: Iterable[Pair]) -> None:  # noqa: B027
        """Called before a run's first `next_pairs`, with what earlier runs have scheduled."""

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

    def status(self) -> Status:
        return Status()

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        """What a report says in this format's name. `matches` are as in `Report`."""
        extent = transcript.extent
        scheduled = max(extent.scheduled - extent.cancelled, extent.played)
        return Summary(
            format=self.name,
            title=self.title,
            ranked_by=self.ranked_by,
            by_round=self.by_round,
            scheduled=scheduled,
            planned=max(scheduled, self.planned(extent)),
        )


def additions(event: str, key: str, was: Iterable[str], now: Iterable[str]) -> Iterator[str]:
    """For the `conflicts` of a format whose boards or bots are fixed once it has begun."""
    known = set(was)
    return (f"{key}: {name} was added, but {event} has begun" for name in now if name not in known)
