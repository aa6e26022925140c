"""What an analysis says of each move. The marks and the accuracy are those of Lichess."""

from dataclasses import dataclass
from enum import StrEnum
from math import exp

from arena.games import Color
from arena.results.replays import Replay


class Mark(StrEnum):
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


THRESHOLDS = {Mark.BLUNDER: 0.15, Mark.MISTAKE: 0.10, Mark.INACCURACY: 0.05}


def mark_for(loss: float) -> Mark | None:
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
    def mark(self) -> Mark | None:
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
