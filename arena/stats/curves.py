"""The normal and logistic curves, for arrays.

SciPy has them all, but importing it takes longer than rating an ordinary tournament. Only for
large arrays does its speed repay that.
"""

from math import erfc, pi, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from arena.stats.ratings.outcomes import Floats

FAR = 25  # not much further out, erfc(x) underflows and exp(x²) overflows
LARGE = 20_000  # values

normal_quantile = NormalDist().inv_cdf


def normal_cdf(x: Floats) -> Floats:
    return _erfc(-x / sqrt(2)) / 2


def log_normal_cdf(x: Floats) -> Floats:
    tail = np.log(scaled_erfc(np.abs(x) / sqrt(2)) / 2) - x**2 / 2
    return np.where(x < 0, tail, np.log1p(-np.exp(tail)))


def scaled_erfc(x: Floats) -> Floats:
    """exp(x²) erfc(x). Far to the right it is its asymptotic series, and to the left just huge."""
    near = np.clip(x, -FAR, FAR)
    scaled: Floats = np.exp(near**2) * _erfc(near)
    if (far := x > FAR).any():
        scaled[far] = np.polyval([105, -15, 3, -1, 1], 0.5 / x[far] ** 2) / x[far] / sqrt(pi)
    return scaled


def logistic(x: ArrayLike) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, np.negative(x))))


def _erfc(x: Floats) -> Floats:
    if x.size > LARGE:
        from scipy import special

        return np.asarray(special.erfc(x))
    return np.fromiter(map(erfc, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)
