"""Versions join one by one, and each command plays a budget of pairs where they teach most."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from arena.formats.base import AdaptiveFormat, BadSetting, Settings
from arena.formats.summary import Summary
from arena.players.versions import out_argument
from arena.seeds import derive
from arena.store.reader import Bye
from arena.store.schedule import Extent, Pair, Result, Transcript

if TYPE_CHECKING:
    import pandas as pd

    from arena.ladder.matchmaker import Matchmaker
    from arena.stats.ratings.outcomes import Floats

SMALLEST_BATCH, LARGEST_BATCH = 16, 128  # pairs
# In a large field most choices start two bots, so each stands for several pairs.
LARGE_FIELD, LARGE_FIELD_PAIRS = 32, 4


@dataclass(frozen=True)
class Budget:
    """What the latest command set out to play. The settings keep it, so that it can be finished."""

    number: int = 0  # the round of its pairs
    start: int = 0  # the pairs before it
    pairs: int = 0
    newcomer: str | None = None  # who plays in all of them

    @property
    def end(self) -> int:
        return self.start + self.pairs


class VersionFacts(TypedDict):
    added: str
    note: str
    commit: str | None
    yardstick: bool


@dataclass(frozen=True)
class LadderSettings:
    """The store keeps them under `ladder`."""

    versions: dict[str, VersionFacts]
    budget: Budget


class Ladder(AdaptiveFormat[LadderSettings]):
    name, title = "ladder", "Ladder"
    newcomer_checks, checks = 6, 10  # one choice in so many tests the ratings

    def __init__(
        self, settings: Settings[LadderSettings], earlier: Settings[LadderSettings] | None = None
    ) -> None:
        super().__init__(settings, earlier)
        self.versions, self.budget = settings.own.versions, settings.own.budget
        self.batch = min(max(self.budget.pairs // 16, SMALLEST_BATCH), LARGEST_BATCH)
        self.places = {bot: place for place, bot in enumerate(self.field)}
        self._seen = 0
        self._pairs: Counter[frozenset[str]] = Counter()
        self._unsummed: list[Result] = []
        self._points: Floats | None = None  # of each row against each column

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> LadderSettings:
        if (own := stored.get("ladder")) is None:
            raise BadSetting(
                "format",
                "a ladder has no tournament file: start one with `arena ladder add BOT`. "
                "To play its versions in a tournament, list them as NAME@N under another format",
            )
        return LadderSettings(own.get("versions", {}), Budget(**own.get("budget", {})))

    @property
    def matches(self) -> int:
        return 2 * self.budget.pairs

    def planned(self, extent: Extent) -> int:
        return max(2 * self.budget.end, extent.scheduled) - extent.cancelled

    def parent(self, version: str) -> str | None:
        """The version before it that still plays: of its name, or else of the user's own."""
        earlier = [bot for bot in self.field[: self.places[version]] if bot not in self.withdrawn]
        namesakes = [bot for bot in earlier if _stem(bot) == _stem(version)]
        found = namesakes or ([] if self.is_yardstick(version) else self.own(earlier))
        return found[-1] if found else None

    def rivals(self, version: str) -> list[str]:
        """Those among whom the best is sought. Yardsticks count only for want of others."""
        others = [bot for bot in self.bots if bot != version]
        return self.own(others) or others

    def own(self, versions: Sequence[str]) -> list[str]:
        return [version for version in versions if not self.is_yardstick(version)]

    def is_yardstick(self, version: str) -> bool:
        return self.versions[version]["yardstick"]

    def add(self, result: Result | Bye) -> None:
        if isinstance(result, Result):
            self._seen += 1
            self._pairs[frozenset((result.pair.first, result.pair.second))] += 1
            self._unsummed.append(result)

    def next_pairs(self, pending: Sequence[Pair]) -> Iterator[Pair]:
        """Several at once, since the fit behind them costs more than the choice."""
        number, newcomer = self._seen + len(pending), self.budget.newcomer
        is_large = len(self.bots) > LARGE_FIELD
        last = min(number + (2 * self.batch if is_large else self.batch // 2), self.budget.end)
        if number >= last or len(self.bots) < 2:
            return
        matchmaker = self._matchmaker(pending)
        waiting = Counter(frozenset((pair.first, pair.second)) for pair in pending)
        each = LARGE_FIELD_PAIRS if is_large and not newcomer else 1
        while number < last:
            if (number // each + 1) % (self.newcomer_checks if newcomer else self.checks):
                choice = matchmaker.most_telling(2 * each)
            else:
                choice = matchmaker.check(2 * each, derive(self.settings.seed, "check", number))
            first, second = self.field[choice.first], self.field[choice.second]
            meeting = frozenset((first, second))
            for _ in range(min(each, self.budget.end - number)):
                nth = self._pairs[meeting] + waiting[meeting]
                yield Pair(self.budget.number, self.boards[0], first, second, nth)
                waiting[meeting] += 1
                number += 1

    def _matchmaker(self, pending: Sequence[Pair]) -> Matchmaker:
        import numpy as np

        from arena.ladder.matchmaker import Matchmaker

        places, shape = self.places, (len(self.field), len(self.field))
        if self._points is None:
            self._points = np.zeros(shape)
            self._parents = [places.get(self.parent(bot) or "") for bot in self.field]
        points, waiting = self._points, np.zeros(shape)
        for result in self._unsummed:
            first, second = places[result.pair.first], places[result.pair.second]
            points[first, second] += result.points
            points[second, first] += result.matches - result.points
        self._unsummed.clear()
        for pair in pending:
            waiting[places[pair.first], places[pair.second]] += 2
        active = [places[bot] for bot in self.bots]
        matchmaker = Matchmaker(
            points + points.T, points, waiting + waiting.T, self._parents, active
        )
        if newcomer := self.budget.newcomer:
            rivals = [places[bot] for bot in self.rivals(newcomer)]
            best = max(rivals, key=matchmaker.skill.__getitem__)
            parent = self._parents[places[newcomer]]
            matchmaker.aim_at(places[newcomer], sorted({best, best if parent is None else parent}))
        else:
            matchmaker.aim_at_order()
        return matchmaker

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        from arena.ladder.findings import with_findings

        return with_findings(
            super().summary(transcript, matches), self, matches, out_argument(transcript.folder)
        )


def _stem(version: str) -> str:
    return version.rpartition("@")[0]
