"""Which two bots should play next, so that the ratings learn most."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arena.stats.curves import logistic
from arena.stats.ratings.outcomes import Floats, Ints
from arena.stats.ratings.paired import fit_skill, gap_variances, laplacian

SCALE_WEIGHT = 0.1  # of each rating against the mean, beside 1 for a gap that is in doubt
SETTLED_WEIGHT = 0.3  # of a gap between neighbours whose order is plain
ASIDE_WEIGHT = 0.05  # of a newcomer's gap that its verdict does not need
CHECK_RANGE = 3.5  # log-odds, about 600 Elo: any further apart, a check shows nothing
SURPRISE = 2.0  # standard errors between a score and the ratings that call for more matches
FIRST_CHECK, LAST_CHECK = 12, 80  # matches: with a grandparent, and of a surprising meeting


@dataclass(frozen=True)
class Choice:
    first: int
    second: int


class Matchmaker:
    """A greedy optimal design: each choice most reduces the variance of the gaps that matter.

    It depends only on what it is given, so that a resumed run chooses the same.
    """

    def __init__(
        self,
        matches: Floats,
        points: Floats,
        pending: Floats,
        parents: Sequence[int | None],
        active: Sequence[int],
    ) -> None:
        """Until matches say otherwise, a bot is taken to be like its parent."""
        guess = np.zeros(matches.shape)
        for bot, parent in enumerate(parents):
            if bot:  # which also joins all bots into one group
                like = bot - 1 if parent is None else parent
                guess[bot, like] = guess[like, bot] = 1
                guess[bot, bot - 1] = guess[bot - 1, bot] = max(guess[bot, bot - 1], 0.01)
        self.skill = fit_skill(matches + guess, points + guess / 2, tolerance=0.05)
        self._gaps = self.skill[:, None] - self.skill
        share = logistic(self._gaps)
        variance = share * (1 - share)
        self._met = matches + pending
        precision = laplacian((self._met + guess) * variance) + 1 / len(guess)
        self._covariance = np.asarray(np.linalg.inv(precision), np.float64)
        self._variances = gap_variances(self._covariance)
        # A gap that is itself uncertain may well be smaller, and a match then teach more.
        likely = logistic(self._gaps / np.sqrt(1 + np.pi / 8 * self._variances))
        self._information = likely * (1 - likely)
        self._surprise = np.abs(points - matches * share) / np.sqrt(matches * variance + 1)
        self._parents, self._newcomer = parents, -1
        self._order: Ints = np.array(sorted(active, key=self.skill.__getitem__), dtype=np.int64)

    def aim_at_order(self) -> None:
        """The gaps between neighbours, most of all those in doubt, and a little the scale."""
        order, unit = self._order, np.identity(len(self.skill))
        gaps = [(SETTLED_WEIGHT + self._doubt(a, b), a, b) for a, b in pairwise(order)]
        scale = SCALE_WEIGHT**0.5 * (unit[order] - unit[order].mean(axis=0))
        first, second = np.triu_indices(len(order), 1)
        self._aim(np.vstack([self._contrasts(gaps), scale]), order[first], order[second])

    def aim_at(self, newcomer: int, rivals: Sequence[int]) -> None:
        """Only its matches: for its gaps to these rivals, and a little for its place."""
        others = self._order[self._order != newcomer]
        nearest = others[np.argsort(np.abs(self._gaps[newcomer, others]), kind="stable")[:2]]
        gaps = [(self._doubt(newcomer, rival), newcomer, rival) for rival in rivals]
        gaps += [(ASIDE_WEIGHT, newcomer, other) for other in (*rivals, *nearest)]
        self._newcomer = newcomer
        self._aim(self._contrasts(gaps), np.full(len(others), newcomer), others)

    def most_telling(self, matches: int) -> Choice:
        first, second = self._first, self._second
        information = matches * self._information[first, second]
        effects = gap_variances(self._effects)[first, second]
        variances = gap_variances(self._covariance)[first, second]
        return self._take(np.argmax(effects * information / (1 + information * variances)), matches)

    def check(self, matches: int, lot: int) -> Choice:
        """A test of the ratings themselves, which near neighbours alone would never give.

        A score that they do not explain comes first, then a newcomer's grandparent, then two
        bots that have met least.
        """
        first, second = self._first, self._second
        met = self._met[first, second]
        surprise = np.where(met < LAST_CHECK, self._surprise[first, second], 0)
        if surprise.max() > SURPRISE:
            return self._take(surprise.argmax(), matches)
        parent = self._parents[self._newcomer] if self._newcomer >= 0 else None
        grandparent = None if parent is None else self._parents[parent]
        if (due := (second == grandparent) & (met < FIRST_CHECK)).any():
            return self._take(due.argmax(), matches)
        if not (near := np.abs(self._gaps[first, second]) < CHECK_RANGE).any():
            return self.most_telling(matches)
        least = np.flatnonzero(near & (met == met[near].min()))
        return self._take(least[lot % len(least)], matches)

    def _doubt(self, bot: int, other: int) -> float:
        return float(np.exp(-(self._gaps[bot, other] ** 2) / self._variances[bot, other] / 8))

    def _contrasts(self, gaps: Sequence[tuple[float, int, int]]) -> Floats:
        rows = np.zeros((len(gaps), len(self.skill)))
        for row, (weight, bot, other) in zip(rows, gaps, strict=True):
            row[[bot, other]] = weight**0.5, -(weight**0.5)
        return rows

    def _aim(self, targets: Floats, first: Ints, second: Ints) -> None:
        self._first, self._second = first, second
        moved = targets @ self._covariance
        self._effects = moved.T @ moved

    def _take(self, candidate: np.intp, matches: int) -> Choice:
        """Count on what these matches will teach: a rank-one update, whatever their result."""
        a, b = int(self._first[candidate]), int(self._second[candidate])
        self._met[a, b] = self._met[b, a] = self._met[a, b] + matches
        shift = self._covariance[a] - self._covariance[b]
        information = matches * self._information[a, b]
        gain = shift * information / (1 + information * (shift[a] - shift[b]))
        effect = self._effects[a] - self._effects[b]
        change = np.outer(gain, effect - gain * (effect[a] - effect[b]) / 2)
        self._effects -= change + change.T
        self._covariance -= np.outer(gain, shift)
        return Choice(a, b)
