"""What an analysis says of each move. The marks and the accuracy are those of Lichess."""

from dataclasses import dataclass
from enum import StrEnum
from math import exp

from arena.games import Color
from arena.replay.replay import Replay
from arena.wording import chance, one_line


class Severity(StrEnum):
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


THRESHOLDS = {Severity.BLUNDER: 0.15, Severity.MISTAKE: 0.10, Severity.INACCURACY: 0.05}


def mark_for(loss: float) -> Severity | None:
    return next((mark for mark, least in THRESHOLDS.items() if round(loss, 6) >= least), None)


def accuracy_for(loss: float) -> float:
    """From 0 to 100."""
    return min(max(103.1668 * exp(-4.3544 * loss) - 3.1669, 0.0), 100.0)


def chance_of(color: Color, black: float) -> float:
    """Black's chance as that of `color`, or the other way round."""
    return round(black if color == Color.BLACK else 1 - black, 4)


@dataclass(frozen=True, slots=True)
class Answer:
    """What the judge said of one position."""

    best: str | None  # None if the judge resigned
    black: float | None  # Black's chance; None if the judge gave no value


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """Chances are the mover's, with a draw as half, and None where the judge gave no value."""

    number: int  # from 1
    color: Color
    move: str
    before: float | None
    after: float | None
    best: str | None
    proven: bool  # both chances are exact
    forced: bool
    opening: bool  # the tournament chose it
    loss: float | None  # the part of the drop that the move is to blame for; None if not judged

    @property
    def mark(self) -> Severity | None:
        return mark_for(self.loss or 0.0)


@dataclass(frozen=True, slots=True)
class Analysis:
    """Of one match."""

    judge: str
    time: str
    moves: tuple[Verdict, ...]

    def decisive(self, loser: Color) -> Verdict | None:
        """The loser's costliest marked move since it last had an even chance, or else of all."""
        own = [verdict for verdict in self.moves if verdict.color == loser]
        even = max((v.number for v in own if (v.before or 0) >= 0.5), default=0)
        marked = (verdict for verdict in own if verdict.mark)
        return max(marked, key=lambda v: (v.number >= even, v.loss), default=None)


@dataclass(frozen=True, slots=True)
class Analysed:
    replay: Replay
    analysis: Analysis

    @property
    def id(self) -> int:
        return id_of(self.replay)


def id_of(replay: Replay) -> int:
    return replay.record.id if replay.record else 1


SYMBOLS = {Severity.INACCURACY: "?!", Severity.MISTAKE: "?", Severity.BLUNDER: "??"}
_EXACT = {0.0: "lost", 0.5: "drawn", 1.0: "won"}


def verdict_text(verdict: Verdict) -> str:
    """Such as "Blunder. Black's chance: 71% to 12%. Better was c3."."""
    if verdict.before is None or verdict.after is None:
        return "The judge gave no value."
    change = f"{chance_text(verdict, verdict.before)} to {chance_text(verdict, verdict.after)}"
    if verdict.proven:
        same = verdict.before == verdict.after
        change = f"{_EXACT[verdict.before] if same else change}, proven"
    change = f"{verdict.color.title()}'s chance: {change}."
    if verdict.mark:
        return f"{verdict.mark.capitalize()}. {change} Better was {one_line(verdict.best or '')}."
    kind = "Opening. " if verdict.opening else "Forced. " if verdict.forced else ""
    return kind + change


def chance_text(verdict: Verdict, value: float | None) -> str:
    return "-" if value is None else _EXACT[value] if verdict.proven else chance(value)
