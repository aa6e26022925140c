"""Elo ratings: a Bradley-Terry fit, in which a draw is half a win."""

from math import log

import numpy as np
from scipy.special import expit

from arena.stats.network import MAX_STEPS, Network
from arena.stats.outcomes import Fit, Floats, Tally

ELO = 400 / log(10)  # for each unit of log-odds
PRIOR_SIGMA = 500  # Elo; it keeps a bot that never lost finite


def fit_elo(tally: Tally) -> Fit:
    network = Network(tally, PRIOR_SIGMA / ELO)
    points = np.where(tally.drawn, 0.5, 1.0)
    skill = np.zeros(tally.bots)
    for _ in range(MAX_STEPS):
        expected = expit(skill[tally.winner] - skill[tally.loser])
        variance = expected * (1 - expected)
        step = network.step(skill, points - expected, variance)
        longest = np.abs(step).max(initial=0)
        skill += step / max(longest / 2, 1)
        if longest < 1e-8:
            break
    covariance = network.covariance(variance / _dispersion(tally, variance)) * ELO**2
    return Fit(skill * ELO, np.sqrt(covariance.diagonal()), covariance)


def _dispersion(tally: Tally, variance: Floats) -> float:
    """The share of a win-or-lose match's variance that is left when some are drawn."""
    without_draws = 1 + float((tally.count * variance).sum())  # the 1: a few draws prove little
    return max(1 - int(tally.count[tally.drawn].sum()) / 4 / without_draws, 0.1)
