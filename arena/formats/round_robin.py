"""Fixed schedules: every bot against every other, or in a gauntlet the first against the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, ClassVar

from arena.formats.base import BadSetting, Format, Settings
from arena.formats.summary import Summary
from arena.stats import BY_RATING
from arena.store.schedule import Extent, Pair, Transcript

if TYPE_CHECKING:
    import pandas as pd

AT_ONCE = 100_000  # pairs, which take about half a second to store


class RoundRobin(Format):
    """A long schedule is stored a part at a time, so that play begins at once."""

    name, title = "round-robin", "Round-robin"
    ranked_by: tuple[str, ...] = ("points", "sonneborn_berger")
    block: ClassVar[int | None] = 8
    _due: Iterator[Pair]
    _later: Iterator[Pair]

    @property
    def matches(self) -> int:
        bots = len(self.bots)
        return self.rounds * (bots * (bots - 1) // 2) * self.settings.pairing_matches

    def pairings(self, bots: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Those of one round, the earlier bot first, by the circle method: all progress evenly."""
        circle = len(bots) - 1 + len(bots) % 2
        for step in range(circle):
            if circle < len(bots):
                yield bots[step], bots[-1]
            for distance in range(1, circle // 2 + 1):
                first, second = sorted([(step - distance) % circle, (step + distance) % circle])
                yield bots[first], bots[second]

    def resume(self, extent: Extent, scheduled: Iterable[Pair]) -> None:
        paired, now, old = extent.last_round, self.settings, self.earlier or self.settings
        last = self._round(paired, old) if paired else ()
        rest_of_round = islice(last, extent.pairs_in_last_round, None)
        later = (pair for n in range(paired + 1, self.rounds + 1) for pair in self._round(n, now))
        if (list(old.entries), old.boards) == (self.field, self.boards):
            self._due, self._later = iter(()), chain(rest_of_round, later)
            return
        # Now, since the next run will know only the new settings.
        bots, boards = set(old.entries), set(old.boards)
        added = (
            pair
            for n in range(1, paired + 1)
            for pair in self._round(n, now)
            if not (pair.first in bots and pair.second in bots and pair.board in boards)
        )
        self._due, self._later = chain(rest_of_round, added), later

    def next_pairs(self, pending: Sequence[Pair]) -> Iterator[Pair]:
        """Those of withdrawn bots too: they are cancelled for as long as the bot stays out."""
        return chain(self._due, islice(self._later, AT_ONCE))

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        summary = super().summary(transcript, matches)
        return replace(summary, scheduled=summary.planned)

    def _round(self, number: int, settings: Settings) -> Iterator[Pair]:
        for first, second in self.pairings(list(settings.entries)):
            yield from settings.pairing(number, first, second, number - 1)


class Gauntlet(RoundRobin):
    name, title = "gauntlet", "Gauntlet"
    ranked_by = BY_RATING  # the first bot plays more, so points do not compare
    block = None

    def __init__(self, settings: Settings, earlier: Settings | None = None) -> None:
        super().__init__(settings, earlier)
        self.challenger = first = next(iter(self.field), None)
        if first in self.withdrawn:
            raise BadSetting("withdrawn", f"a gauntlet cannot go on without its first bot, {first}")

    @property
    def matches(self) -> int:
        return self.rounds * (len(self.bots) - 1) * self.settings.pairing_matches

    def pairings(self, bots: Sequence[str]) -> Iterator[tuple[str, str]]:
        return ((bots[0], rival) for rival in bots[1:])
