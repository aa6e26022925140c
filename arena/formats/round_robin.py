"""Fixed schedules: every bot against every other, or in a gauntlet the first against the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from arena.formats.base import BadSetting, FixedFormat, Own, Settings
from arena.formats.summary import Summary
from arena.stats import BY_RATING
from arena.store.schedule import Extent, Pair, Transcript

if TYPE_CHECKING:
    import pandas as pd

AT_ONCE = 100_000  # pairs, which take about half a second to store


class RoundRobin(FixedFormat[Own]):
    """A long schedule is stored a part at a time, so that play begins at once."""

    name, title = "round-robin", "Round-robin"
    ranked_by: tuple[str, ...] = ("points", "sonneborn_berger")
    block: int | None = 8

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

    def parts(self, extent: Extent, scheduled: Iterable[Pair]) -> Iterator[Iterable[Pair]]:
        """With the pairs of withdrawn bots, which are cancelled for as long as they stay out."""
        paired, now, old = extent.last_round, self.settings, self.earlier or self.settings
        last = self._round(paired, old) if paired else ()
        rest_of_round = islice(last, extent.pairs_in_last_round, None)
        to_pair = range(paired + 1, self.rounds + 1)
        later: Iterator[Pair] = (pair for n in to_pair for pair in self._round(n, now))
        if (list(old.entries), old.boards) == (self.field, self.boards):
            later = chain(rest_of_round, later)
        else:
            bots, boards = set(old.entries), set(old.boards)
            added = (
                pair
                for n in range(1, paired + 1)
                for pair in self._round(n, now)
                if not (pair.first in bots and pair.second in bots and pair.board in boards)
            )
            # All in the first part, since the next run will know only the new settings.
            yield chain(rest_of_round, added, islice(later, AT_ONCE))
        for pair in later:
            yield chain([pair], islice(later, AT_ONCE - 1))

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        summary = super().summary(transcript, matches)
        return replace(summary, scheduled=summary.planned)

    def _round(self, number: int, settings: Settings[Own]) -> Iterator[Pair]:
        for first, second in self.pairings(list(settings.entries)):
            yield from settings.pairing(number, first, second, number - 1)


class Gauntlet(RoundRobin[None]):
    name, title = "gauntlet", "Gauntlet"
    ranked_by = BY_RATING  # the first bot plays more, so points do not compare
    block = None

    def __init__(self, settings: Settings[None], earlier: Settings[None] | None = None) -> None:
        super().__init__(settings, earlier)
        first = next(iter(self.field), None)
        if first in self.withdrawn:
            raise BadSetting("withdrawn", f"a gauntlet cannot go on without its first bot, {first}")

    @property
    def matches(self) -> int:
        return self.rounds * (len(self.bots) - 1) * self.settings.pairing_matches

    def pairings(self, bots: Sequence[str]) -> Iterator[tuple[str, str]]:
        return ((bots[0], rival) for rival in bots[1:])

    def share(self, bot: str) -> float:
        return 1 if bot == self.field[0] else 1 / (len(self.bots) - 1)

    def conflicts(self, earlier: Settings[None]) -> Iterator[str]:
        return other_first_bot(earlier, self.settings)


def other_first_bot(earlier: Settings[Any], settings: Settings[Any]) -> Iterator[str]:
    was, now = (next(iter(each.entries)) for each in (earlier, settings))
    if was != now:
        yield f"the first bot: was {was}, now {now}"
