"""Tuning by SPSA: nudge all parameters at once, both ways, and move towards the side that wins.

It works on positions, from 0 at the low end of each range to 1 at the high end, so that one set
of constants serves every bot. docs/tuning.md has the method, and how well it does.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, floor, log, log10, sqrt
from random import Random
from typing import Literal

Value = bool | int | float
Values = Mapping[str, Value]

WIDTH, WIDTH_DECAY = 0.3, 0.26  # of the nudge to either side
GAIN, GAIN_DECAY = 0.018, 0.5  # the move after a pair that is won 2-0
DECAY_STEPS = 100
OVERSHOOT = 0.05  # without it, noise would keep the average off an optimum at the edge
JUMP = 2  # standard errors by which surveys must beat the best value to move it
GRID = 64
# Part of a range is given up once its losses exceed its wins, each counted five times, by this.
HOPELESS, WIN_WEIGHT = 12, 5


@dataclass(frozen=True)
class Range:
    name: str
    kind: Literal["bool", "int", "float"]
    low: Value
    high: Value
    log: bool = False

    def position(self, value: float) -> float:
        """Values outside the range are at its ends."""
        value = _clip(value, self.low, self.high)
        if self.log:
            return log(value / self.low) / log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: float, rounding: float = 0.5) -> Value:
        """With a random `rounding`, from 0 to 1, whole numbers are right on average."""
        if not 0 < position < 1:
            return self.low if position <= 0 else self.high
        exact = self.exact(position)
        if self.kind == "float":
            span = exact * log(self.high / self.low) if self.log else self.high - self.low
            return _clip(round(exact, 3 - floor(log10(span))), self.low, self.high) + 0.0
        whole = min(floor(exact + rounding), self.high)
        return bool(whole) if self.kind == "bool" else whole

    def gap(self, position: float) -> float:
        """Between the two whole numbers around this position; 0 for floats."""
        if self.kind == "float":
            return 0
        below = min(floor(self.exact(position)), self.high - 1)
        return self.position(below + 1) - self.position(below)

    @cached_property
    def grid(self) -> list[float]:
        """The positions of evenly spread values, both ends among them."""
        return sorted({self.position(self.value(n / GRID)) for n in range(GRID + 1)})

    def exact(self, position: float) -> float:
        """Neither rounded nor kept within the range."""
        if self.log:
            return self.low * exp(position * log(self.high / self.low))
        return self.low + position * (self.high - self.low)


@dataclass(frozen=True, slots=True)
class SpsaStep:
    """Two settings that were compared."""

    plus: Values
    minus: Values
    lead: float  # of `plus`: 1 for winning their pair 2-0, and -1 for losing it so


class Spsa:
    """Steps may be proposed well before the earlier ones are added, but are added in order."""

    def __init__(self, ranges: Sequence[Range], start: Values) -> None:
        """A parameter that `start` lacks begins in the middle of its range."""
        self.steps = 0
        self._axes = [
            _Axis(each, each.position(start[each.name]) if each.name in start else 0.5)
            for each in ranges
        ]

    @property
    def best(self) -> dict[str, Value]:
        """From the average of the iterates, the later ones weighing more."""
        return {axis.range.name: axis.best for axis in self._axes}

    @property
    def usable(self) -> dict[str, tuple[Value, Value]]:
        """Each range, without the ends whose settings lost far more pairs than they won."""
        return {a.range.name: (a.range.value(a.low), a.range.value(a.high)) for a in self._axes}

    def propose(self, step: int, rng: Random) -> tuple[Values, Values]:
        """The settings `plus` and `minus` of this step, counted from 0."""
        plus, minus, surveyed = {}, {}, self._surveyed(step)
        for axis in self._axes:
            name = axis.range.name
            both = axis.survey(rng) if axis is surveyed else axis.nudge(self._width, rng)
            plus[name], minus[name] = both
        return plus, minus

    def add(self, step: SpsaStep) -> None:
        surveyed = self._surveyed(self.steps)
        self.steps += 1
        gain, width = GAIN / (1 + self.steps / DECAY_STEPS) ** GAIN_DECAY, self._width
        for axis in self._axes:
            name, position = axis.range.name, axis.range.position
            plus, minus = position(step.plus[name]), position(step.minus[name])
            if step.lead and plus != minus:
                winner, loser = (plus, minus) if step.lead > 0 else (minus, plus)
                axis.note(winner, loser)
                if axis is surveyed and abs(plus - minus) > width:
                    axis.note_survey(plus, above=plus > minus, won=step.lead > 0)
                elif axis is not surveyed:
                    # A nudge that an edge has cut short shows less of the slope.
                    boost = _clip(sqrt(2 * width / abs(plus - minus)), 1, 1.5)
                    axis.move(gain * boost * abs(step.lead) * (1 if winner > loser else -1))
            axis.average += (axis.iterate - axis.average) * 3 / (self.steps + 2)

    @property
    def _width(self) -> float:
        return float(WIDTH / (1 + self.steps / DECAY_STEPS) ** WIDTH_DECAY)

    def _surveyed(self, step: int) -> "_Axis | None":
        """The parameter that this step tries anywhere in its range, against its best value.

        Around an optimum the nudges come out level, whether the parameter matters or not.
        """
        turn = step % max(8, 2 * len(self._axes))
        return self._axes[turn] if turn < len(self._axes) else None


@dataclass
class _Surveys:
    """The decisive ones on one side of a parameter's best value."""

    played: int = 0
    wins: int = 0
    positions: float = 0  # the sum of those that won


class _Axis:
    """One parameter's part of the search."""

    def __init__(self, range_: Range, start: float) -> None:
        self.range = range_
        self.iterate = self.average = start
        self.low, self.high = 0.0, 1.0
        # For each point of the grid, how badly it has done against lower and higher values.
        self._against_lower = [0] * len(range_.grid)
        self._against_higher = [0] * len(range_.grid)
        self._surveys = {False: _Surveys(), True: _Surveys()}  # below the best value, and above

    @property
    def best(self) -> Value:
        return self.range.value(_clip(self.average, self.low, self.high))

    def move(self, by: float) -> None:
        """A whole number at an end stays near the next one, or a switch would be slow to flip."""
        low, high = (OVERSHOOT - 0.45 * self.range.gap(end) for end in (self.low, self.high))
        self.iterate = _clip(self.iterate + by, self.low - low, self.high + high)

    def nudge(self, width: float, rng: Random) -> tuple[Value, Value]:
        centre = _clip(self.iterate, self.low, self.high)
        room = min(centre - self.low, self.high - centre)
        width = max(_clip(room, width / 2, width), self.range.gap(centre) / 2)
        offset, rounding = width if rng.random() < 0.5 else -width, rng.random()
        plus, minus = (_clip(centre + by, self.low, self.high) for by in (offset, -offset))
        return self.range.value(plus, rounding), self.range.value(minus, rounding)

    def survey(self, rng: Random) -> tuple[Value, Value]:
        """Half of the surveys go to the ends of the range, which tell the most."""
        return self.range.value(2 * rng.random() - 0.5), self.best

    def note_survey(self, position: float, above: bool, won: bool) -> None:
        """Jump towards surveys that keep winning: on a plateau, nudges find no slope."""
        side = self._surveys[above]
        side.played += 1
        side.wins += won
        side.positions += position if won else 0
        if 2 * side.wins - side.played >= JUMP * sqrt(side.played):
            self.move((side.positions / side.wins - self.iterate) / 2)  # half, as it may be luck
            self.average = self.iterate
            self._surveys = {False: _Surveys(), True: _Surveys()}

    def note(self, winner: float, loser: float) -> None:
        """Give up, or take back, the ends of the range that lose far more pairs than they win.

        Else a cliff, such as a depth that runs out of time, holds the iterate a whole nudge away.
        """
        grid = self.range.grid
        won, lost = self._nearest(winner), self._nearest(loser)
        if won > lost:
            self._against_lower[won] -= WIN_WEIGHT
            self._against_higher[lost] += 1
        elif won < lost:
            self._against_higher[won] -= WIN_WEIGHT
            self._against_lower[lost] += 1
        first = _hopeless(self._against_higher)
        last = len(grid) - 1 - _hopeless(self._against_lower[::-1])
        self.low, self.high = (grid[first], grid[last]) if first <= last else (0, 1)

    def _nearest(self, position: float) -> int:
        grid = self.range.grid
        above = max(1, bisect_left(grid, position))
        return above if grid[above] - position < position - grid[above - 1] else above - 1


def _hopeless(scores: Sequence[int]) -> int:
    """How many points to give up, from the first on."""
    count, worst, total = 0, HOPELESS - 1, 0
    for number, score in enumerate(scores, 1):
        total += score
        if total > worst:
            count, worst = number, total
    return count


def _clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value
