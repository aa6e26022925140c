"""Analysed matches, summed up by bot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp
from statistics import fmean
from typing import Any

from arena.replay.analysis import Analysis, Severity, Verdict
from arena.replay.replay import Replay

PHASES = ("early", "middle", "late")  # thirds of a match's moves
SHOWN = 3  # of a bot's worst moments, and of its disagreements
DISAGREEMENT = 0.25  # between a bot's own value and the judge's
PLURALS = {
    Severity.INACCURACY: "inaccuracies",
    Severity.MISTAKE: "mistakes",
    Severity.BLUNDER: "blunders",
}


def accuracy_for(loss: float) -> float:
    """From 0 to 100, by the formula of Lichess."""
    return min(max(103.1668 * exp(-4.3544 * loss) - 3.1669, 0.0), 100.0)


@dataclass(frozen=True, slots=True)
class Analysed:
    replay: Replay
    analysis: Analysis

    @property
    def id(self) -> int:
        return id_of(self.replay)


def id_of(replay: Replay) -> int:
    return replay.record.id if replay.record else 1


@dataclass(frozen=True, slots=True)
class Moment:
    """One move of one match."""

    match: Analysed
    verdict: Verdict

    @property
    def bot(self) -> str:
        return self.match.replay.names[self.verdict.color]

    @property
    def own_value(self) -> float | None:
        """The chance that the bot gave itself."""
        record = self.match.replay.record
        note = record.notes[self.verdict.number - 1] if record and record.notes else None
        return note.value if note else None

    @property
    def disagreement(self) -> float:
        """How far its own value is from the judge's, both before and after its move."""
        own, before, after = self.own_value, self.verdict.before, self.verdict.after
        if own is None or before is None or after is None:
            return 0.0
        return max(own - max(before, after), min(before, after) - own, 0.0)

    @property
    def phase(self) -> str:
        return PHASES[len(PHASES) * (self.verdict.number - 1) // len(self.match.analysis.moves)]


@dataclass(frozen=True, slots=True)
class MoveTally:
    """Of some moves that a bot made itself."""

    moments: Sequence[Moment]

    @property
    def losses(self) -> list[float]:
        """One for each move that was judged."""
        return [each.verdict.loss for each in self.moments if each.verdict.loss is not None]

    @property
    def accuracy(self) -> float | None:
        return round(fmean(map(accuracy_for, losses)), 1) if (losses := self.losses) else None

    def count(self, mark: Severity) -> int:
        return sum(each.verdict.mark is mark for each in self.moments)

    def during(self, phase: str) -> "MoveTally":
        return MoveTally([each for each in self.moments if each.phase == phase])

    def worst(self) -> list[Moment]:
        marked = (each for each in self.moments if each.verdict.mark)
        return sorted(marked, key=lambda each: -(each.verdict.loss or 0))[:SHOWN]

    def disagreements(self) -> list[Moment]:
        """The widest of each match, as those of one match mostly have one cause."""
        widest: dict[int, Moment] = {}
        for each in sorted(self.moments, key=lambda each: -each.disagreement):
            if each.disagreement >= DISAGREEMENT:
                widest.setdefault(each.match.id, each)
        return list(widest.values())[:SHOWN]

    def as_json(self) -> dict[str, Any]:
        counts = {"moves": len(self.moments), "judged": len(self.losses), "accuracy": self.accuracy}
        return counts | {name: self.count(mark) for mark, name in PLURALS.items()}


def moments(match: Analysed) -> Iterator[Moment]:
    return (Moment(match, verdict) for verdict in match.analysis.moves)


def by_bot(matches: Sequence[Analysed]) -> dict[str, MoveTally]:
    """The most accurate first."""
    own: dict[str, list[Moment]] = {n: [] for each in matches for n in each.replay.names.values()}
    for match in matches:
        for moment in moments(match):
            if not moment.verdict.opening:
                own[moment.bot].append(moment)
    tallies = {name: MoveTally(each) for name, each in own.items()}
    return dict(sorted(tallies.items(), key=lambda item: -(item[1].accuracy or 0)))
