"""Elo from colour-swapped pairs, for fields in which some bots meet often and most never.

Ratings are in log-odds until they are shown. docs/improving.md gives the method.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import rustworkx

from arena.stats.curves import logistic, normal_quantile
from arena.stats.fairness import ELO
from arena.stats.ratings.outcomes import Z95, Fit, Floats, Ints, linked_groups

MAX_STEPS = 100
PRIOR_VARIANCE = 3.0  # a meeting's own spread counts for half after six even pairs
POWER = 0.8  # the chance that `matches_to_tell` are enough
CLEAR = 1.645  # standard errors by which each of a cycle's two telling scores is off a half
LEVEL = 0.4  # and the least score in its third meeting, where a short sweep is never clear
FALSE_CYCLE = 0.01  # the chance of reporting any cycle in a field that has none


@dataclass(frozen=True)
class Meetings:
    """Sums over the pairs of each row against each column."""

    matches: Floats
    points: Floats
    # For the spread of a pair's points: sums of points², points * matches and matches².
    squares: Floats
    products: Floats
    sizes: Floats

    @classmethod
    def of(cls, bots: int, first: Ints, second: Ints, points: Floats, matches: Floats) -> Self:
        """From an entry a pair, with the points of `first`."""
        cells = np.concatenate([first * bots + second, second * bots + first])
        won, played = np.concatenate([points, matches - points]), np.tile(matches, 2)
        terms = (played, won, won**2, won * played, played**2)
        sums = (np.bincount(cells, term, bots * bots).astype(float) for term in terms)
        return cls(*(total.reshape(bots, bots) for total in sums))

    @classmethod
    def in_frame(cls, matches: pd.DataFrame, bots: list[str]) -> Self:
        """Without the pairs that only repeat earlier matches, which are no new evidence."""
        black, white = (
            matches[side].cat.set_categories(bots).cat.codes.to_numpy(np.int64)
            for side in ("black", "white")
        )
        for_black = (matches["winner"] == "black") + matches["winner"].isna() / 2
        sides = {
            "pair": (matches["id"].to_numpy() + 1) // 2,
            "first": np.minimum(black, white),
            "second": np.maximum(black, white),
            "points": np.where(black < white, for_black, 1 - for_black),
            "matches": 1.0,
            "new": ~matches["repeat"].to_numpy(bool),
        }
        pairs = pd.DataFrame(sides).groupby(["pair", "first", "second"], as_index=False).sum()
        pairs = pairs[pairs["new"] > 0]
        columns = (pairs[name].to_numpy() for name in ("first", "second", "points", "matches"))
        return cls.of(len(bots), *columns)

    def scatter(self, share: Floats | float) -> Floats:
        """The sum of squares of the pairs' points about this share of their matches."""
        return np.maximum(self.squares - 2 * share * self.products + share**2 * self.sizes, 0)

    @property
    def lead(self) -> Floats:
        """By how many standard errors each row has won its own matches with each column."""
        return (self.points - self.matches / 2) / np.sqrt(self.scatter(0.5) + 1)


@dataclass(frozen=True)
class Gap:
    elo: float
    margin: float  # half the width of its 95% interval

    @property
    def is_clear(self) -> bool:
        return abs(self.elo) > self.margin


@dataclass(frozen=True)
class Ratings:
    """Only the gaps between bots of one group mean anything."""

    skill: Floats
    covariance: Floats
    groups: Ints
    dispersion: Floats  # of each meeting: its pairs' variance, over that of independent matches

    def gap(self, bot: int, other: int, among: int = 1) -> Gap | None:
        """None if no chain of matches links the two.

        If `other` was picked for its rating `among` several, the margin allows for its luck.
        """
        if self.groups[bot] != self.groups[other]:
            return None
        c = self.covariance
        variance = max(c[bot, bot] + c[other, other] - 2 * c[bot, other], 0)
        margin = _errors_needed(among) * ELO * variance**0.5
        return Gap(float(ELO * (self.skill[bot] - self.skill[other])), margin)

    def matches_to_tell(self, bot: int, other: int, among: int = 1) -> float:
        """How many more between the two would likely make their gap clear, if it is as it looks."""
        gap = self.gap(bot, other)
        assert gap is not None
        errors = _errors_needed(among) + normal_quantile(POWER)
        missing = (errors / max(abs(gap.elo) / ELO, 1e-6)) ** 2 - (Z95 * ELO / gap.margin) ** 2
        share = logistic(gap.elo / ELO)
        return float(missing * self.dispersion[bot, other] / (share * (1 - share)))


@dataclass(frozen=True)
class Cycle:
    """`bot` clearly beats one bot and clearly loses to another, which is no better than that."""

    bot: int
    beats: int
    loses_to: int


def laplacian(weights: Floats) -> Floats:
    """The precision of the ratings, from that which each meeting gives to its gap."""
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def gap_variances(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    return own[:, None] + own - 2 * covariance


def fit_skill(matches: Floats, points: Floats, tolerance: float = 1e-7) -> Floats:
    """Bradley-Terry with Firth's correction, which keeps a bot that never lost finite.

    A prior about the mean would do that too, but would shrink a long chain of versions.
    """
    centring = _centring(_groups(matches))
    rows, columns = np.nonzero(matches)
    played, won = matches[rows, columns], points[rows, columns]
    skill, weights = np.zeros(len(matches)), np.zeros(matches.shape)
    for _ in range(MAX_STEPS):
        share = logistic(skill[rows] - skill[columns])
        weights[rows, columns] = information = played * share * (1 - share)
        inverse = np.asarray(np.linalg.inv(laplacian(weights) + centring), np.float64)
        leverage = np.multiply(information, gap_variances(inverse)[rows, columns])
        slope = np.bincount(rows, won + leverage / 2 - (played + leverage) * share, len(skill))
        weights[rows, columns] = information * (1 + leverage / played)
        step = np.linalg.solve(laplacian(weights) + centring, slope)
        longest = np.abs(step[rows] - step[columns]).max(initial=0)
        skill += step / max(longest / 3, 1)
        if longest < tolerance:
            break
    return skill


def rate(meetings: Meetings) -> Ratings:
    """The errors come from how the pairs really scattered (a sandwich estimate).

    So they allow for openings that decide both matches, for draws, and for a poor fit.
    """
    groups, skill = _groups(meetings.matches), fit_skill(meetings.matches, meetings.points)
    share = logistic(skill[:, None] - skill)
    expected, found = meetings.matches * share * (1 - share), meetings.scatter(share)
    usual = max(found.sum() / (expected.sum() + PRIOR_VARIANCE), 1)
    dispersion = (found + usual * PRIOR_VARIANCE) / (expected + PRIOR_VARIANCE)
    inverse = np.linalg.inv(laplacian(expected) + _centring(groups))
    return Ratings(skill, inverse @ laplacian(dispersion * expected) @ inverse, groups, dispersion)


def fit_ladder(matches: pd.DataFrame) -> Fit:
    """Elo against the first bot of each group, in the order of the categories of `black`."""
    ratings = rate(Meetings.in_frame(matches, list(matches["black"].cat.categories)))
    first = np.unique(ratings.groups, return_index=True)[1][ratings.groups]
    covariance = ratings.covariance - ratings.covariance[first]
    covariance = (covariance - covariance[:, first]) * ELO**2
    elo = ELO * (ratings.skill - ratings.skill[first])
    return Fit(elo, np.sqrt(covariance.diagonal()), covariance, has_prior=False)


def unbounded(meetings: Meetings, bot: int) -> list[int]:
    """The bots that are linked to this one only through meetings that one side swept."""
    scored = rustworkx.PyDiGraph.from_adjacency_matrix(meetings.points)
    both_ways = {bot} | (rustworkx.ancestors(scored, bot) & rustworkx.descendants(scored, bot))
    groups = _groups(meetings.matches)
    return sorted({*np.flatnonzero(groups == groups[bot]).tolist()} - both_ways)


def cycles(meetings: Meetings) -> Iterator[Cycle]:
    """Three bots whose scores fit no one order, by more than chance allows in so many threes.

    Each three comes once, from the side of its latest bot that qualifies, latest first.
    """
    met, lead = (meetings.matches > 0).astype(float), meetings.lead
    threes = max(np.trace(met @ met @ met) / 6, 1)
    needed = -normal_quantile(FALSE_CYCLE / 2 / threes)
    played = meetings.matches + 1
    share = (meetings.points + 0.5) / played
    odds, expected = np.log(share / (1 - share)), played * share * (1 - share)
    dispersion = (meetings.scatter(share) + PRIOR_VARIANCE) / (expected + PRIOR_VARIANCE)
    variance = dispersion / expected
    seen = set()
    for bot in reversed(range(len(met))):
        beaten, better = np.flatnonzero(lead[bot] > CLEAR), np.flatnonzero(lead[bot] < -CLEAR)
        between = np.ix_(beaten, better)
        # Under any one order, the log-odds round a triangle sum to 0.
        total = odds[bot, beaten, None] + odds[between] + odds[better, bot]
        error = np.sqrt(variance[bot, beaten, None] + variance[between] + variance[better, bot])
        level = (met[between] > 0) & (lead[between] > -CLEAR) & (share[between] >= LEVEL)
        found = level & (total > needed * error)
        for row, column in np.argwhere(found)[::-1]:
            cycle = Cycle(bot, int(beaten[row]), int(better[column]))
            if (three := frozenset(vars(cycle).values())) not in seen:
                seen.add(three)
                yield cycle


def _errors_needed(comparisons: int) -> float:
    """Bonferroni's: so that luck passes none of them, in 95% of cases."""
    return -normal_quantile(0.025 / comparisons)


def _groups(matches: Floats) -> Ints:
    return linked_groups(len(matches), *np.nonzero(matches))


def _centring(groups: Ints) -> Floats:
    """Added to a precision, it holds each group's mean at 0 and changes no gap."""
    together = groups[:, None] == groups
    return np.asarray(together / together.sum(axis=1))
