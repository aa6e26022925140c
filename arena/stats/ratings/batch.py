"""Rating all bots at once, by Newton's method: converged TrueSkill, and Elo."""

from math import log, pi, sqrt

import numpy as np
from trueskill import TrueSkill

from arena.stats.curves import log_normal_cdf, logistic, normal_cdf, normal_quantile, scaled_erfc
from arena.stats.fairness import ELO
from arena.stats.ratings.outcomes import Fit, Flags, Floats, Tally

MAX_STEPS = 500
TOLERANCE = 1e-7  # in units of beta, as is all of TrueSkill until the result
REFITS_FOR_DRAWS = 3
MANY_BOTS = 300  # with more, SciPy's faster solver repays its import
ELO_PRIOR_SIGMA = 500  # it keeps a bot that never lost finite


class _Newton:
    """The linear algebra that both methods share.

    Ratings here are offsets from the prior mean, so those of each group sum to 0. Of one match,
    `gradient` is the slope of its log-likelihood in the winner's lead, and `information` is the
    precision that it gives to that lead.
    """

    def __init__(self, tally: Tally, prior_sigma: float) -> None:
        self._tally = tally
        self._prior = prior_sigma**-2
        together = tally.groups[:, None] == tally.groups
        self._sizes = together.sum(axis=1)
        self._averaging = together / self._sizes

    def step(self, skill: Floats, gradient: Floats, information: Floats) -> Floats:
        """Newton's change to `skill`."""
        vector = self._tally.total(gradient, -gradient) - self._prior * skill
        return self._solve(information, vector)

    def covariance(self, information: Floats) -> Floats:
        """Of each rating less its group's average, which is all that matches can tell."""
        inverse = self._solve(information, np.identity(self._tally.bots))
        covariance: Floats = inverse - self._averaging / (self._prior + self._anchor(information))
        unplayed = np.flatnonzero(self._sizes == 1)
        covariance[unplayed, unplayed] = 1 / self._prior
        return covariance

    def _solve(self, information: Floats, vector: Floats) -> Floats:
        precision = self._precision(information)
        if self._tally.bots <= MANY_BOTS:
            return np.asarray(np.linalg.solve(precision, vector), np.float64)
        from scipy.linalg import cho_factor, cho_solve

        factor = cho_factor(precision, overwrite_a=True, check_finite=False)
        return np.asarray(cho_solve(factor, vector, check_finite=False), np.float64)

    def _precision(self, information: Floats) -> Floats:
        tally, n = self._tally, self._tally.bots
        links = np.bincount(tally.winner * n + tally.loser, tally.count * information, n * n)
        matrix: Floats = self._anchor(information) * self._averaging
        matrix -= links.reshape(n, n)
        matrix -= links.reshape(n, n).T
        matrix[np.diag_indices(n)] += self._prior + tally.total(information, information)
        return matrix

    def _anchor(self, information: Floats) -> float:
        """Holds each group's average still, so that a very wide prior costs no accuracy."""
        return float((self._tally.count * information).sum()) / max(self._tally.bots, 1)


def fit_elo(tally: Tally) -> Fit:
    """A Bradley-Terry fit, in which a draw is half a win."""
    newton = _Newton(tally, ELO_PRIOR_SIGMA / ELO)
    points = np.where(tally.drawn, 0.5, 1.0)
    skill = np.zeros(tally.bots)
    for _ in range(MAX_STEPS):
        expected = logistic(skill[tally.winner] - skill[tally.loser])
        variance = expected * (1 - expected)
        step = newton.step(skill, points - expected, variance)
        longest = np.abs(step).max(initial=0)
        skill += step / max(longest / 2, 1)
        if longest < 1e-8:
            break
    covariance = newton.covariance(variance / _dispersion(tally, variance)) * ELO**2
    return Fit(skill * ELO, np.sqrt(covariance.diagonal()), covariance)


def _dispersion(tally: Tally, variance: Floats) -> float:
    """The share of a win-or-lose match's variance that is left when some are drawn."""
    without_draws = 1 + float((tally.count * variance).sum())  # the 1: a few draws prove little
    return max(1 - int(tally.count[tally.drawn].sum()) / 4 / without_draws, 0.1)


def fit_trueskill(tally: Tally, env: TrueSkill) -> Fit:
    """The ratings at which no match's message would change any more.

    Passing messages to and fro gets there slowly when some bots are linked by few matches and
    others by many. So the means take Newton steps, and only the variances are passed.
    """
    prior = env.sigma / env.beta
    draw_margin = narrowest = _margin_for(env.draw_probability)
    fit = _converge(tally, prior, draw_margin)
    # That margin gives the observed share of draws between equals. Unequal bots need a wider one.
    for _ in range(REFITS_FOR_DRAWS if tally.drawn.any() else 0):
        expected = _share_drawn(tally, fit.mu, draw_margin)
        wanted = draw_margin * narrowest / _margin_for(min(max(expected, 1e-12), 1 - 1e-12))
        draw_margin = np.clip(wanted, narrowest, 4 * narrowest)
        fit = _converge(tally, prior, draw_margin)
    return Fit(env.mu + fit.mu * env.beta, fit.sigma * env.beta, fit.covariance * env.beta**2)


def _margin_for(draws: float) -> float:
    """The draw margin at which equals draw this share of their matches."""
    return sqrt(2) * normal_quantile((1 + draws) / 2)


def _converge(tally: Tally, prior: float, draw_margin: float) -> Fit:
    sides = np.stack([tally.winner, tally.loser])
    newton = _Newton(tally, prior)
    skill, sigma = np.zeros(tally.bots), np.zeros(tally.bots)
    # What is believed of a match's two bots without it; the winner's lead is in spreads.
    variances, lead = np.zeros(sides.shape), np.zeros(len(tally.count))

    for steps in range(1, MAX_STEPS):
        lead_variance = variances.sum(axis=0)
        spread = np.sqrt(2 + lead_variance)
        v, w = corrections(lead, draw_margin / spread, tally.drawn)
        slope, curvature = v / spread, w / spread**2
        information = curvature / (1 - lead_variance * curvature)
        gradient = slope - information * (
            skill[sides[0]] - skill[sides[1]] - lead * spread - lead_variance * slope
        )

        step = newton.step(skill, gradient, information)
        skill += step
        gradient -= information * (step[sides[0]] - step[sides[1]])
        lead = (skill[sides[0]] - skill[sides[1]] - lead_variance * gradient) / spread

        messages = curvature / (1 - variances * curvature)
        precision = prior**-2 + tally.total(messages[0], messages[1])
        passed = 1 / np.maximum(precision[sides] - messages, prior**-2)
        # Lopsided results make the variances swing, so later steps go only part of the way.
        damping = min(max(8 / steps, 0.15), 1)
        variances = passed if damping == 1 else _towards(variances, passed, damping)

        before, sigma = sigma, precision**-0.5
        if np.abs([step, sigma - before]).max(initial=0) < TOLERANCE * max(prior, 1):
            break
    return Fit(skill, sigma, newton.covariance(information))


def corrections(lead: Floats, margin: Floats, drawn: Flags) -> tuple[Floats, Floats]:
    """TrueSkill's V and W for many matches at once, in forms that survive any upset."""
    excess = lead - margin
    v = sqrt(2 / pi) / scaled_erfc(-excess / sqrt(2))
    w = v * (v + excess)
    if drawn.any():
        v[drawn], w[drawn] = _draw_corrections(lead[drawn], margin[drawn])
    return v, np.clip(w, 0, 1)


def _share_drawn(tally: Tally, skill: Floats, margin: float) -> float:
    lead = skill[tally.winner] - skill[tally.loser]
    chances = normal_cdf((margin - lead) / sqrt(2)) - normal_cdf((-margin - lead) / sqrt(2))
    return float(np.average(chances, weights=tally.count))


def _towards(old: Floats, new: Floats, damping: float) -> Floats:
    """On a logarithmic scale, since a variance may have to grow a millionfold."""
    return np.expm1((1 - damping) * np.log1p(old) + damping * np.log1p(new))


def _draw_corrections(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    ends = np.stack([-margin - np.abs(lead), margin - np.abs(lead)])
    below, above = log_normal_cdf(ends)
    log_chance = above + np.log(-np.expm1(below - above))
    density = np.exp(-(ends**2) / 2 - log(2 * pi) / 2 - log_chance)
    v = density[0] - density[1]
    return v * np.sign(lead), v**2 + ends[1] * density[1] - ends[0] * density[0]
