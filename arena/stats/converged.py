"""Converged TrueSkill: the ratings at which no match's message would change any more.

Passing messages to and fro reaches that point slowly when some bots are linked by few matches and
others by many. So the means take Newton steps towards it, and only the variances are passed.
"""

from math import log, pi, sqrt

import numpy as np
from scipy.special import erfcx, log_ndtr
from trueskill import TrueSkill, calc_draw_margin

from arena.stats.network import MAX_STEPS, Network
from arena.stats.outcomes import Fit, Flags, Floats, Tally

TOLERANCE = 1e-7  # in units of beta, as is all else until the result
LONGEST_STEP = 3.0


def fit_trueskill(tally: Tally, env: TrueSkill) -> Fit:
    prior = env.sigma / env.beta
    draw_margin = calc_draw_margin(env.draw_probability, 2, env) / env.beta
    sides = np.stack([tally.winner, tally.loser])
    network = Network(tally, prior)
    skill, sigma = np.zeros(tally.bots), np.zeros(tally.bots)
    # What is believed of the two bots of a match when that one match is left out.
    variances, lead = np.zeros(sides.shape), np.zeros(len(tally.count))

    for _ in range(MAX_STEPS):
        doubt = variances.sum(axis=0)
        spread = np.sqrt(2 + doubt)
        v, w = corrections(lead / spread, draw_margin / spread, tally.drawn)
        slope, curvature = v / spread, w / spread**2
        stiffness = curvature / (1 - doubt * curvature)
        pull = slope - stiffness * (skill[sides[0]] - skill[sides[1]] - lead - doubt * slope)

        step = network.step(skill, pull, stiffness)
        longest = np.abs(step).max(initial=0)
        step *= LONGEST_STEP / max(longest, LONGEST_STEP)
        skill += step
        pull -= stiffness * (step[sides[0]] - step[sides[1]])

        messages = curvature / (1 - variances * curvature)
        precision = prior**-2 + tally.total(messages[0], messages[1])
        variances = 1 / np.maximum(precision[sides] - messages, prior**-2)
        lead = skill[sides[0]] - skill[sides[1]] - doubt * pull

        before, sigma = sigma, precision**-0.5
        if max(longest, np.abs(sigma - before).max(initial=0)) < TOLERANCE:
            break
    covariance = network.covariance(stiffness) * env.beta**2
    return Fit(env.mu + skill * env.beta, sigma * env.beta, covariance)


def corrections(lead: Floats, margin: Floats, drawn: Flags) -> tuple[Floats, Floats]:
    """TrueSkill's V and W for many matches at once, in forms that survive any upset."""
    excess = lead - margin
    v = sqrt(2 / pi) / erfcx(-excess / sqrt(2))
    w = v * (v + excess)
    if drawn.any():
        v[drawn], w[drawn] = _draw_corrections(lead[drawn], margin[drawn])
    return v, np.clip(w, 0, 1)


def _draw_corrections(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    ends = np.stack([-margin - np.abs(lead), margin - np.abs(lead)])
    below, above = log_ndtr(ends)
    log_chance = above + np.log(-np.expm1(below - above))
    density = np.exp(-(ends**2) / 2 - log(2 * pi) / 2 - log_chance)
    v = density[0] - density[1]
    return v * np.sign(lead), v**2 + ends[1] * density[1] - ends[0] * density[0]
