"""One bot against another: the Elo difference, from colour-swapped pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np
import pandas as pd

from arena.stats.fairness import ELO, elo_lead
from arena.stats.ratings.outcomes import Z95

FEWEST = 5  # distinct pairs, for an estimate from matches that have begun to repeat
TOO_FEW = "The matches repeat each other, and too few are distinct to tell which is stronger."


@dataclass(frozen=True)
class Duel:
    """All from the side of `first`, the bot that was entered first."""

    first: str
    second: str
    wins: int
    draws: int
    losses: int
    pairs: tuple[int, ...]  # distinct pairs that scored 0, 0.5, 1, 1.5 and 2; () if too few
    # These are None if repeats leave too few: a handful of games is no sample of the bots' play.
    elo: float | None
    margin: float | None  # half the width of the 95% interval of `elo`
    chance: float | None  # that `first` is the stronger

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses


def summarize_duel(matches: pd.DataFrame) -> Duel:
    """`matches` are those of exactly two bots, and there is at least one."""
    first, second = matches["black"].cat.categories
    as_black = matches["black"] == first
    won = as_black.where(matches["winner"] == "black", ~as_black) & matches["winner"].notna()
    halves = 2 * won + matches["winner"].isna()  # the first bot's half points
    losses, draws, wins = _counts(halves, 3)
    # A program that meets itself plays each game from both sides, and that is one pair.
    matches = matches.assign(repeat=matches["repeat"] & ~matches["mirror"])
    pairs = _whole_pairs(matches.assign(halves=halves, as_black=as_black))
    # Results imported without their pairs can only be taken match by match.
    paired = 2 * len(pairs) > 0.75 * len(matches)
    if paired:
        counts = _counts(pairs.loc[~pairs["repeat"], "halves"], 5)
    else:
        counts = _counts(halves[~matches["repeat"]], 3)
    enough = sum(counts) >= min(FEWEST, len(pairs) if paired else len(matches))
    estimate = elo_difference(counts) if enough else (None, None, None)
    return Duel(first, second, wins, draws, losses, counts if paired else (), *estimate)


def elo_difference(counts: Sequence[int]) -> tuple[float, float, float]:
    """Elo, its 95% margin, and the chance that it is above 0.

    `counts` are of the trials with each score, in even steps from all lost to all won.
    """
    shares, weights = np.linspace(0, 1, len(counts)), np.array(counts, dtype=float)
    observed = float(np.average(shares, weights=weights))
    if not (counts[0] and counts[-1]):
        # The spread of so one-sided a sample is too small, or 0: add half a trial won by each.
        weights[[0, -1]] += 0.5
    mean = float(np.average(shares, weights=weights))
    error = sqrt(np.average((shares - mean) ** 2, weights=weights) / weights.sum())
    low, high = mean - Z95 * error, mean + Z95 * error
    if low > 0 and high < 1:
        margin = (elo_lead(high) - elo_lead(low)) / 2
    else:  # one end is infinite, so go by the slope of the Elo curve
        margin = Z95 * error * ELO / (mean * (1 - mean))
    elo = elo_lead(observed if 0 < observed < 1 else mean)
    return elo, float(margin), NormalDist().cdf((mean - 0.5) / error)


def _counts(values: "pd.Series[int]", kinds: int) -> tuple[int, ...]:
    return tuple(np.bincount(values.to_numpy(np.int64), minlength=kinds).tolist())


def _whole_pairs(matches: pd.DataFrame) -> pd.DataFrame:
    pairs = matches.groupby(["folder", "pair"], observed=True).agg(
        halves=("halves", "sum"),
        matches=("halves", "size"),
        as_black=("as_black", "sum"),
        repeat=("repeat", "all"),
    )
    return pairs[(pairs["matches"] == 2) & (pairs["as_black"] == 1)]
