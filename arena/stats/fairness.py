"""A side's score, its interval, and the Elo scale.

Every Elo figure uses this scale. The estimates differ because the evidence does. `elo_of` only
restates a score's interval, so that the two always agree. A duel (duel.py) has colour-swapped
pairs, whose spread is narrower than that of single matches. A field (ratings/batch.py) needs a
prior for bots that never lost, and a ladder (ratings/paired.py) links bots that never met.
"""

from dataclasses import dataclass
from functools import cache
from math import ceil, floor, inf, log, log10, nan, sqrt, tanh
from statistics import NormalDist

ELO = 400 / log(10)  # for each unit of log-odds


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
    if not matches:
        return Interval(nan, 0.0, 1.0)
    # scipy.stats has the interval, but is slow to import.
    z = NormalDist().inv_cdf(1 - 0.025 / among)

    def lower_end(wins: int) -> float:
        spread = z * sqrt(wins * (matches - wins) / matches + z**2 / 4)
        return (wins + z**2 / 2 - spread) / (matches + z**2) if wins else 0.0

    low, high = lower_end(floor(points)), 1 - lower_end(matches - ceil(points))
    return Interval(points / matches, low, high)


def elo_of(score: Interval, matches: int) -> Interval:
    """Half a point is added to each side, so that a clean sweep has a finite value."""
    value = (score.value * matches + 0.5) / (matches + 1)
    return Interval(*map(elo_lead, (value, score.low, score.high)))


def elo_lead(score: float) -> float:
    """The lead that earns this share of the points."""
    if not 0 < score < 1:
        return inf if score else -inf
    return 400 * log10(score / (1 - score))


def expected_score(elo: float) -> float:
    """The share of the points that a lead of `elo` earns; never quite 0 or 1."""
    return 0.5 + 0.5 * tanh(max(-3000, min(elo, 3000)) / (2 * ELO))
