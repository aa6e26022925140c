"""Two bots play until a sequential test says whether the first is the better."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from arena.formats.base import BadSetting, Format, Settings
from arena.formats.round_robin import RoundRobin
from arena.results.summary import Summary
from arena.stats.sprt import Sprt
from arena.store import schedule
from arena.store.reader import Bye, Store
from arena.store.schedule import Result
from arena.wording import counted

if TYPE_CHECKING:
    import pandas as pd

MOST_MATCHES = 20_000  # where a test that has not decided stops, unless `rounds` says otherwise
PATIENCE = 50  # repeated pairs in a row, after which it gives up
_FIELDS = ("elo0", "elo1", "alpha", "beta", "pairs", "llr", "bounds", "verdict")


class SequentialTest(RoundRobin):
    """The key `sprt` asks for it. It goes by the name of the format that it is `added_to`."""

    stops_early = True

    def __init__(self, added_to: Format, settings: Settings, earlier: Settings | None) -> None:
        super().__init__(settings, earlier)
        self.name, self.title, self.ranked_by = added_to.name, added_to.title, added_to.ranked_by
        self._fixed_schedule = added_to.batch is None
        self._test = Sprt(**settings["sprt"])
        self._seen: set[Hashable] = set()
        self._repeats_in_a_row = 0
        book = settings.get("openings")  # any line of it may still bring something new
        self._patience = max(
            PATIENCE, len(book) * len(self.boards) if isinstance(book, list) else 0
        )

    @property
    def rounds(self) -> int:
        return self.settings.get("rounds") or max(1, MOST_MATCHES // max(1, self.pairing_matches))

    def add(self, result: Result | Bye) -> None:
        if not isinstance(result, Result):
            return
        if any(map(self._seen.isdisjoint, result.marks)):
            self._test.add(result.points)
            self._repeats_in_a_row = 0
        else:
            self._repeats_in_a_row += 1
        self._seen.update(*result.marks)

    @property
    def finished(self) -> bool:
        return self._test.verdict is not None or self._repeats_in_a_row >= self._patience

    @property
    def decided(self) -> float:
        return min(1, max(self._test.llr / bound for bound in self._test.bounds))

    def status(self) -> list[str]:
        lower, upper = self._test.bounds
        return [f"LLR {self._test.llr:+.2f} (stops at {lower:+.2f} or {upper:+.2f})"]

    def check(self) -> None:
        if len(self.field) != 2 or not self._fixed_schedule:
            raise BadSetting("sprt", "sprt needs exactly two bots, and no Swiss format")
        if not self.settings["rating"].get("forfeits", True):
            raise BadSetting("sprt", "an SPRT counts every pair, so it cannot leave out forfeits")

    def conflicts(self) -> Iterator[str]:
        yield from self.additions("an SPRT", "boards", "bots")
        yield from self.other_first_bot()

    def summary(self, store: Store, matches: pd.DataFrame) -> Summary:
        for result in schedule.results(store):
            self.add(result)
        title = f"SPRT ({self._test.elo0:g} against {self._test.elo1:g} Elo)"
        summary = replace(super().summary(store, matches), title=title)
        if self.finished:
            summary = replace(summary, scheduled=store.played(), planned=store.played())
        if not len(matches):
            return summary
        return replace(
            summary,
            verdict=self._verdict(*store.bots().values()),
            fields={"duel": {"sprt": {name: getattr(self._test, name) for name in _FIELDS}}},
        )

    def _verdict(self, first: str, second: str) -> tuple[str, ...]:
        test, (lower, upper) = self._test, self._test.bounds
        figures = (
            f"SPRT of {test.elo0:g} against {test.elo1:g} Elo: LLR {test.llr:z.2f} "
            f"(bounds {lower:.2f}, {upper:.2f}) after {counted(test.pairs, 'pair')}"
        )
        if test.verdict is None and self.finished:
            verdict = (
                f"no verdict; it stopped because the last {self._repeats_in_a_row:,} pairs only "
                "repeated earlier ones. It needs more varied openings, or a larger board"
            )
        elif test.verdict is None:
            verdict = "no verdict yet; it needs more matches"
        elif test.verdict == "H1":
            verdict = f"H1 accepted: {first} is {_more_than(test.elo0)} {second}"
        else:
            verdict = f"H0 accepted: {first} is {_less_than(test.elo1)} {second}"
        return figures, f"SPRT: {verdict}."


def _more_than(elo: float) -> str:
    if elo == 0:
        return "stronger than"
    return f"over {elo:g} Elo stronger than" if elo > 0 else f"not {-elo:g} Elo weaker than"


def _less_than(elo: float) -> str:
    if elo == 0:
        return "weaker than"
    return f"not {elo:g} Elo stronger than" if elo > 0 else f"over {-elo:g} Elo weaker than"
