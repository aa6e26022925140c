"""Which parameters mattered: a curve for each, fitted to all the steps of a tuning run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from scipy.special import chdtri

from arena.stats.fairness import ELO
from arena.tuning.spsa import Range, SpsaStep

ELO_PER_LEAD = 2 * ELO  # between nearly equal settings
FEW_VALUES = 12
_FEW_STEPS = 10
_RIDGE = 1e-3  # what the steps do not determine gets a huge variance

Curve = Callable[[Range, Sequence[float]], np.ndarray]  # its terms at these positions


@dataclass(frozen=True)
class Effect:
    """Bounds on the Elo between a parameter's best and worst values in its range."""

    at_least: float = 0  # with 99% confidence, as several parameters get the chance to pass 0
    at_most: float = inf  # with 95%


def effects(ranges: Sequence[Range], steps: Sequence[SpsaStep], swept: float) -> dict[str, Effect]:
    """`swept` is the share of their pairs that ended 2-0, for either side."""
    if len(steps) < 30 + 8 * len(ranges):
        return {each.name: Effect() for each in ranges}
    smooth = _fit(_parabola, 0.01, ranges, steps, swept)
    # A parabola misses that odd and even depths differ. This is a second chance, so it is strict.
    uneven = _fit(_by_value, 0.001, ranges, steps, swept)
    return {
        each.name: max(both, key=lambda effect: effect.at_least)
        for each, *both in zip(ranges, smooth, uneven, strict=True)
    }


def _fit(
    curve: Curve, risk: float, ranges: Sequence[Range], steps: Sequence[SpsaStep], swept: float
) -> Iterator[Effect]:
    """`risk` is the chance that an `at_least` is too high."""
    blocks = [_differences(curve, each, steps) for each in ranges]
    design = np.hstack(blocks)
    leads = np.array([step.lead for step in steps], dtype=float)
    prior = _RIDGE * np.eye(design.shape[1])
    inverse = np.linalg.inv(design.T @ design + prior)
    fit = inverse @ design.T @ leads
    # Robust errors (HC3), with a floor, so that bots that always split their pairs prove little.
    leverage = (design @ inverse * design).sum(axis=1)
    noise = ((leads - design @ fit) / (1 - leverage)) ** 2 + 10 / len(steps)
    # A value that was tried in a few steps may have had the same luck in all of them.
    noise = np.maximum(noise, noise.mean() * np.minimum(_FEW_STEPS * leverage, 1))
    covariance = inverse @ (design.T * noise @ design + prior) @ inverse
    # Equal bots sweep half of their pairs at most. Beyond that, an Elo point moves a score less.
    sensitivity = min(1, 2 * (1 - swept))
    own = slice(0, 0)
    for each, block in zip(ranges, blocks, strict=True):
        terms = block.shape[1]
        own = slice(own.stop, own.stop + terms)
        points = curve(each, each.grid)
        between = (points[:, None] - points).reshape(-1, terms)
        lead = between @ fit[own]
        error = np.sqrt((between @ covariance[own, own] * between).sum(axis=1).clip(0))
        # Scheffé's factors, so that a bound holds for all values of a range at once.
        below, above = np.sqrt(chdtri(terms, [risk, 0.05]))
        least, most = (float((lead + by * error).max()) for by in (-below, above))
        at_most = ELO_PER_LEAD * most / sensitivity if sensitivity else inf
        yield Effect(ELO_PER_LEAD * least, at_most)


def _differences(curve: Curve, range_: Range, steps: Sequence[SpsaStep]) -> np.ndarray:
    plus = [range_.position(step.plus[range_.name]) for step in steps]
    minus = [range_.position(step.minus[range_.name]) for step in steps]
    return np.subtract(curve(range_, plus), curve(range_, minus))


def _parabola(_: Range, positions: Sequence[float]) -> np.ndarray:
    centred = np.array(positions) - 0.5
    return np.column_stack([centred, centred**2])


def _by_value(range_: Range, positions: Sequence[float]) -> np.ndarray:
    """A term for each value but the first, if there are few."""
    if range_.kind == "float" or range_.high - range_.low >= FEW_VALUES:
        return _parabola(range_, positions)
    return np.isclose(np.array(positions)[:, None], range_.grid[1:]).astype(float)
