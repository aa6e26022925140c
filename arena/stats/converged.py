"""Converged TrueSkill: the ratings at which no match's message would change any more.

Passing messages to and fro reaches that point slowly when some bots are linked by few matches and
others by many. So the means take Newton steps towards it, and only the variances are passed.
"""

from math import log, pi, sqrt

import numpy as np
from scipy.special import erfcx, erfinv, log_ndtr, ndtr
from trueskill import TrueSkill

from arena.stats.network import MAX_STEPS, Network
from arena.stats.outcomes import Fit, Flags, Floats, Tally

TOLERANCE = 1e-7  # in units of beta, as is all else until the result
REFITS_FOR_DRAWS = 3


def fit_trueskill(tally: Tally, env: TrueSkill) -> Fit:
    prior = env.sigma / env.beta
    draw_margin = narrowest = 2 * float(erfinv(env.draw_probability))
    fit = _converge(tally, prior, draw_margin)
    # That margin gives the observed share of draws between equals. Unequal bots need a wider one.
    for _ in range(REFITS_FOR_DRAWS if tally.drawn.any() else 0):
        expected = _share_drawn(tally, fit.mu, draw_margin)
        wanted = draw_margin * erfinv(env.draw_probability) / erfinv(max(expected, 1e-12))
        draw_margin = np.clip(wanted, narrowest, 4 * narrowest)
        fit = _converge(tally, prior, draw_margin)
    return Fit(env.mu + fit.mu * env.beta, fit.sigma * env.beta, fit.covariance * env.beta**2)


def _converge(tally: Tally, prior: float, draw_margin: float) -> Fit:
    sides = np.stack([tally.winner, tally.loser])
    network = Network(tally, prior)
    skill, sigma = np.zeros(tally.bots), np.zeros(tally.bots)
    # What is believed of a match's two bots without it; the winner's lead is in spreads.
    variances, lead = np.zeros(sides.shape), np.zeros(len(tally.count))

    for steps in range(1, MAX_STEPS):
        doubt = variances.sum(axis=0)
        spread = np.sqrt(2 + doubt)
        v, w = corrections(lead, draw_margin / spread, tally.drawn)
        slope, curvature = v / spread, w / spread**2
        stiffness = curvature / (1 - doubt * curvature)
        pull = slope - stiffness * (
            skill[sides[0]] - skill[sides[1]] - lead * spread - doubt * slope
        )

        step = network.step(skill, pull, stiffness)
        skill += step
        pull -= stiffness * (step[sides[0]] - step[sides[1]])
        lead = (skill[sides[0]] - skill[sides[1]] - doubt * pull) / spread

        messages = curvature / (1 - variances * curvature)
        precision = prior**-2 + tally.total(messages[0], messages[1])
        passed = 1 / np.maximum(precision[sides] - messages, prior**-2)
        # Lopsided results make the variances swing, so later steps go only part of the way.
        stride = min(max(8 / steps, 0.15), 1)
        variances = passed if stride == 1 else _towards(variances, passed, stride)

        before, sigma = sigma, precision**-0.5
        if np.abs([step, sigma - before]).max(initial=0) < TOLERANCE * max(prior, 1):
            break
    return Fit(skill, sigma, network.covariance(stiffness))


def corrections(lead: Floats, margin: Floats, drawn: Flags) -> tuple[Floats, Floats]:
    """TrueSkill's V and W for many matches at once, in forms that survive any upset."""
    excess = lead - margin
    v = sqrt(2 / pi) / erfcx(-excess / sqrt(2))
    w = v * (v + excess)
    if drawn.any():
        v[drawn], w[drawn] = _draw_corrections(lead[drawn], margin[drawn])
    return v, np.clip(w, 0, 1)


def _share_drawn(tally: Tally, skill: Floats, margin: float) -> float:
    lead = skill[tally.winner] - skill[tally.loser]
    chances = ndtr((margin - lead) / sqrt(2)) - ndtr((-margin - lead) / sqrt(2))
    return float(np.average(chances, weights=tally.count))


def _towards(old: Floats, new: Floats, stride: float) -> Floats:
    """On a logarithmic scale, since a variance may have to grow a millionfold."""
    return np.expm1((1 - stride) * np.log1p(old) + stride * np.log1p(new))


def _draw_corrections(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    ends = np.stack([-margin - np.abs(lead), margin - np.abs(lead)])
    below, above = log_ndtr(ends)
    log_chance = above + np.log(-np.expm1(below - above))
    density = np.exp(-(ends**2) / 2 - log(2 * pi) / 2 - log_chance)
    v = density[0] - density[1]
    return v * np.sign(lead), v**2 + ends[1] * density[1] - ends[0] * density[0]
