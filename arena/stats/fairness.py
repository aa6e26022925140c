"""A side's score, and its interval."""

from dataclasses import dataclass
from functools import cache
from math import ceil, floor, inf, log10, nan


@dataclass(frozen=True)
class Interval:
    value: float  # NaN if nothing is known
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> "Interval":
        return cls(value, value, value)

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @property
    def side(self) -> int:
        """1 if it lies wholly above a half, -1 if below, and otherwise 0."""
        return (self.low > 0.5) - (self.high < 0.5)

    def apart_from(self, other: "Interval") -> bool:
        return self.low > other.high or self.high < other.low


@cache
def score_of(points: float, matches: int, among: int = 1) -> Interval:
    """With Wilson's interval, so wide that `among` of them all hold, 19 times in 20 (Bonferroni).

    The matches must be distinct. An odd half point is rounded outwards.
    """
    from scipy.stats import binomtest  # slow to import

    if not matches:
        return Interval(nan, 0.0, 1.0)
    below, above = (
        binomtest(wins, matches).proportion_ci(1 - 0.05 / among, "wilson")
        for wins in (floor(points), ceil(points))
    )
    return Interval(points / matches, float(below.low), float(above.high))


def elo_of(score: Interval, matches: int) -> Interval:
    """Half a point is added to each side, so that a clean sweep has a finite value."""
    value = (score.value * matches + 0.5) / (matches + 1)
    return Interval(*map(_elo, (value, score.low, score.high)))


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return inf if score else -inf
    return 400 * log10(score / (1 - score))
