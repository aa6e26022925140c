"""Is a board fair? What its matches say about the game rather than about the bots."""

from dataclasses import dataclass
from math import sqrt

import pandas as pd

from arena.match.record import End
from arena.stats.outcomes import Z95


@dataclass(frozen=True)
class Share:
    """One side's wins among the matches that somebody won."""

    wins: int
    decided: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which holds up in small and one-sided samples."""
        if not self.decided:
            return 0.0, 1.0
        weight = self.decided + Z95**2
        middle = (self.wins + Z95**2 / 2) / weight
        half = Z95 * sqrt(self.wins * (1 - self.wins / self.decided) + Z95**2 / 4) / weight
        return max(0.0, middle - half), min(1.0, middle + half)


@dataclass(frozen=True)
class FirstMove:
    move: str
    played: int
    swapped: int
    black: Share


@dataclass(frozen=True)
class Balance:
    """A forfeit says nothing about the game and a repeat nothing new, so neither counts anywhere.

    A given opening may favour either side and takes choices from the bots, so those matches count
    only towards `lengths` and `margins`.
    """

    forfeits: int
    repeats: int
    from_openings: int
    from_start: int
    black: Share
    swapped: int
    white_after_swap: Share
    white_without_swap: Share
    first_moves: tuple[FirstMove, ...]  # the most played first
    lengths: dict[int, int]  # matches of each length
    margins: dict[float, int]  # Black's score less White's, where scores are numbers


def balance_of(matches: pd.DataFrame) -> Balance:
    """`matches` are one board's rows of `Report.matches`."""
    by_rules = matches["end"] == End.RULES.value
    finished = matches[by_rules & ~matches["repeat"]]
    free = finished[finished["opening"] == 0]
    swapped = free["swapped"].astype(bool)
    first_moves = [
        FirstMove(str(move), len(rows), int(rows["swapped"].sum()), _share(rows, "black"))
        for move, rows in free.groupby("first_move", observed=True)
    ]
    return Balance(
        forfeits=int((~by_rules).sum()),
        repeats=int(matches["repeat"].sum()),
        from_openings=len(finished) - len(free),
        from_start=len(free),
        black=_share(free, "black"),
        swapped=int(swapped.sum()),
        white_after_swap=_share(free[swapped], "white"),
        white_without_swap=_share(free[~swapped], "white"),
        first_moves=tuple(sorted(first_moves, key=lambda first: -first.played)),
        lengths={int(length): count for length, count in _counts(finished["length"]).items()},
        margins=_counts(finished["margin"]),
    )


def _share(matches: pd.DataFrame, color: str) -> Share:
    return Share(int((matches["winner"] == color).sum()), int(matches["winner"].notna().sum()))


def _counts(values: "pd.Series[float]") -> dict[float, int]:
    counts = values.value_counts().sort_index()
    return dict(zip(counts.index.tolist(), counts.tolist(), strict=True))
