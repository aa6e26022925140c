"""Who beat whom, as arrays: what every rating method takes, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Z95 = 1.959963984540054  # standard deviations to each end of a 95% interval


def linked_groups(bots: int, first: Ints, second: Ints) -> Ints:
    """Connected components, numbered from 0 in the order of their first bots."""
    head = np.arange(bots)
    while (head[first] != head[second]).any():
        ends = head[first], head[second]
        np.minimum.at(head, np.maximum(*ends), np.minimum(*ends))
        while (head[head] != head).any():
            head = head[head]
    return np.unique(head, return_inverse=True)[1].astype(np.int64)


@dataclass(frozen=True)
class Tally:
    """One entry for each different result, with how often it came up. Bots count from 0."""

    bots: int
    winner: Ints  # of a draw, either bot
    loser: Ints
    drawn: Flags
    count: Ints

    def total(self, to_winner: Floats, to_loser: Floats) -> Floats:
        """For each bot, the sum over its matches of a value given for each entry."""
        won = np.bincount(self.winner, self.count * to_winner, self.bots)
        lost = np.bincount(self.loser, self.count * to_loser, self.bots)
        return np.add(won, lost, dtype=np.float64)

    @cached_property
    def groups(self) -> Ints:
        """A label for each bot, shared by those that a chain of matches links."""
        return linked_groups(self.bots, self.winner, self.loser)


@dataclass(frozen=True)
class Outcomes:
    """One entry for each match, in schedule order."""

    bots: int
    winner: Ints
    loser: Ints
    drawn: Flags
    repeat: Flags

    def __len__(self) -> int:
        return len(self.winner)

    def __getitem__(self, which: slice | Flags) -> Self:
        columns = (self.winner[which], self.loser[which], self.drawn[which], self.repeat[which])
        return type(self)(self.bots, *columns)

    def tally(self) -> Tally:
        """Repeats are left out: they are no new evidence."""
        return next(self.tallies([len(self)]))

    def tallies(self, stops: Sequence[int]) -> Iterator[Tally]:
        """The tally of the first so many matches, for each of `stops`, which ascend."""
        results = (self.winner * self.bots + self.loser) * 2 + self.drawn
        codes = count = np.zeros(0, dtype=np.int64)
        for start, stop in pairwise([0, *stops]):
            new = results[start:stop][~self.repeat[start:stop]]
            new, times = np.unique(new, return_counts=True)
            codes, places = np.unique(np.concatenate([codes, new]), return_inverse=True)
            count = np.bincount(places, np.concatenate([count, times])).astype(np.int64)
            winner, loser = np.divmod(codes // 2, max(self.bots, 1))
            yield Tally(self.bots, winner, loser, codes % 2 == 1, count)


@dataclass(frozen=True)
class Fit:
    """Ratings. `covariance` is that of the errors in `mu`, and gives intervals and chances."""

    mu: Floats
    sigma: Floats
    covariance: Floats
    has_prior: bool = True  # which holds a bot with few matches near the middle

    @property
    def margin(self) -> Floats:
        """Half the width of each 95% interval."""
        return Z95 * np.sqrt(self.covariance.diagonal())
