"""The sequential probability ratio test on colour-swapped pairs, in logistic Elo."""

from collections.abc import Sequence
from math import log, log1p
from typing import Literal

from arena.stats.fairness import expected_score

PAIR_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a pair's two points

Verdict = Literal["H0", "H1"]


class Sprt:
    """Is the first bot `elo1` stronger than the second (H1), or only `elo0` (H0)?

    `alpha` is the chance of accepting H1 when H0 is true, and `beta` the reverse.
    """

    def __init__(self, elo0: float, elo1: float, alpha: float = 0.05, beta: float = 0.05) -> None:
        self.elo0, self.elo1, self.alpha, self.beta = elo0, elo1, alpha, beta
        self.bounds = (log(beta / (1 - alpha)), log((1 - beta) / alpha))
        self.llr = 0.0
        self._counts = [0] * len(PAIR_SHARES)

    def add(self, pair_score: float) -> None:
        """Count the first bot's points in the next pair, 0 to 2. A verdict is final."""
        if self.verdict is None:
            self._counts[PAIR_SHARES.index(pair_score / 2)] += 1
            self.llr = log_likelihood_ratio(self._counts, self.elo0, self.elo1)

    @property
    def pairs(self) -> int:
        return sum(self._counts)

    @property
    def verdict(self) -> Verdict | None:
        """The accepted hypothesis, or None while the ratio is between the bounds."""
        lower, upper = self.bounds
        return "H0" if self.llr <= lower else "H1" if self.llr >= upper else None


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """`counts` are the numbers of pairs that scored 0, 0.5, 1, 1.5 and 2."""
    return _misfit(counts, expected_score(elo0)) - _misfit(counts, expected_score(elo1))


def _misfit(counts: Sequence[int], mean: float) -> float:
    """The log-likelihood lost by making the pairs' distribution have this mean.

    The likeliest such distribution divides each observed frequency by 1 + tilt * (share - mean),
    at the tilt that loses most. Unlike the usual normal approximation this needs no variance, so
    a few equal pairs cannot end the test.
    """
    seen = [(n, share - mean) for n, share in zip(counts, PAIR_SHARES, strict=True) if n]
    low, high, tilt = -1 / (1 - mean), 1 / mean, 0.0
    while high - low > 1e-9 * (1 + abs(tilt)):
        slope = curvature = 0.0
        for n, gap in seen:
            term = gap / (1 + tilt * gap)
            slope += n * term
            curvature += n * term * term
        if slope * slope <= 1e-12 * curvature:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        newton = tilt + slope / curvature
        tilt = newton if low + 1e-10 < newton < high - 1e-10 else (low + high) / 2
    return sum(n * log1p(tilt * gap) for n, gap in seen)
