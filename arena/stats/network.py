"""The linear algebra of rating all bots at once, which TrueSkill and Elo share.

Near the answer each result acts as a spring between two ratings, and the prior as a spring from
each rating to the average. `stiffness` is the precision that one match gives to the difference.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from arena.stats.outcomes import Floats, Tally

MAX_STEPS = 500


class Network:
    """Ratings here are offsets from the prior mean, so those of each group sum to 0."""

    def __init__(self, tally: Tally, prior_sigma: float) -> None:
        self._tally = tally
        self._prior = prior_sigma**-2
        together = tally.groups[:, None] == tally.groups
        self._sizes = together.sum(axis=1)
        self._averaging = together / self._sizes

    def step(self, skill: Floats, pull: Floats, stiffness: Floats) -> Floats:
        """Newton's change to `skill`, where each match pulls its winner up and its loser down."""
        force = self._tally.total(pull, -pull) - self._prior * skill
        return self._solve(stiffness, force)

    def covariance(self, stiffness: Floats) -> Floats:
        """Of each rating less its group's average, which is all that matches can tell."""
        inverse = self._solve(stiffness, np.identity(self._tally.bots))
        covariance: Floats = inverse - self._averaging / (self._prior + self._anchor(stiffness))
        unplayed = np.flatnonzero(self._sizes == 1)
        covariance[unplayed, unplayed] = 1 / self._prior
        return covariance

    def _solve(self, stiffness: Floats, force: Floats) -> Floats:
        factor = cho_factor(self._precision(stiffness), overwrite_a=True, check_finite=False)
        return np.asarray(cho_solve(factor, force, check_finite=False), dtype=np.float64)

    def _precision(self, stiffness: Floats) -> Floats:
        tally, n = self._tally, self._tally.bots
        links = np.bincount(tally.winner * n + tally.loser, tally.count * stiffness, n * n)
        matrix: Floats = self._anchor(stiffness) * self._averaging
        matrix -= links.reshape(n, n)
        matrix -= links.reshape(n, n).T
        matrix[np.diag_indices(n)] += self._prior + tally.total(stiffness, stiffness)
        return matrix

    def _anchor(self, stiffness: Floats) -> float:
        """Holds each group's average still, so that a very wide prior costs no accuracy."""
        return float((self._tally.count * stiffness).sum()) / max(self._tally.bots, 1)
