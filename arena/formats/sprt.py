"""Two bots play until a sequential test says whether the first is the better."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from arena.formats.base import (
    BadSetting,
    FixedFormat,
    Format,
    Settings,
    Status,
    StoppableFormat,
    additions,
)
from arena.formats.round_robin import RoundRobin, other_first_bot
from arena.formats.summary import Summary
from arena.stats.sprt import Sprt
from arena.store.reader import Bye
from arena.store.schedule import Result, Transcript
from arena.wording import counted

if TYPE_CHECKING:
    import pandas as pd

MOST_MATCHES = 20_000  # where a test that has not decided stops, unless `rounds` says otherwise
PATIENCE = 50  # repeated pairs in a row, after which it gives up
_FIELDS = ("elo0", "elo1", "alpha", "beta", "pairs", "llr", "bounds", "verdict")


class Hypotheses(NamedTuple):
    elo0: float
    elo1: float
    alpha: float
    beta: float


class SequentialTest(RoundRobin[Hypotheses], StoppableFormat[Hypotheses]):
    """The key `sprt` asks for it. It goes by the name of the format that it is `added_to`."""

    def __init__(
        self,
        added_to: Format[Any],
        settings: Settings[Hypotheses],
        earlier: Settings[Hypotheses] | None,
    ) -> None:
        super().__init__(settings, earlier)
        self.name, self.title, self.ranked_by = added_to.name, added_to.title, added_to.ranked_by
        if len(self.field) != 2 or not isinstance(added_to, FixedFormat):
            raise BadSetting("sprt", "sprt needs exactly two bots, in a round-robin or a gauntlet")
        if not settings.rates_forfeits:
            raise BadSetting("sprt", "an SPRT counts every pair, so it cannot leave out forfeits")
        self.rounds = settings.rounds or max(1, MOST_MATCHES // max(1, settings.pairing_matches))
        self._test = Sprt(*settings.own)
        self._seen: set[Hashable] = set()
        self._repeats_in_a_row = 0
        # Any listed opening may still bring something new.
        self._patience = max(PATIENCE, settings.listed_openings * len(self.boards))

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> Hypotheses:
        return Hypotheses(**stored["sprt"])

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

    def status(self) -> Status:
        llr, (lower, upper) = self._test.llr, self._test.bounds
        phrase = f"LLR {llr:+.2f} (stops at {lower:+.2f} or {upper:+.2f})"
        return Status((phrase,), decided=min(1, max(llr / lower, llr / upper)))

    def conflicts(self, earlier: Settings[Hypotheses]) -> Iterator[str]:
        yield from additions("an SPRT", "boards", earlier.boards, self.boards)
        yield from additions("an SPRT", "bots", earlier.entries, self.field)
        yield from other_first_bot(earlier, self.settings)

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        for result in transcript.results:
            self.add(result)
        title = f"SPRT ({self._test.elo0:g} against {self._test.elo1:g} Elo)"
        summary = replace(super().summary(transcript, matches), title=title)
        if self.finished:
            played = transcript.extent.played
            summary = replace(summary, scheduled=played, planned=played)
        if not len(matches):
            return summary
        return replace(
            summary,
            verdict=self._verdict(*self.field),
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
