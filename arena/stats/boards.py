"""Is a board fair? What its matches say about the game rather than about the bots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from arena.match.record import End
from arena.stats.summaries import CAUSES


@dataclass(frozen=True)
class Share:
    """One side's wins among the matches that somebody won."""

    wins: int
    decided: int


@dataclass(frozen=True)
class FirstMove:
    move: str
    played: int
    swapped: int
    black: Share


@dataclass(frozen=True)
class AlikeMoves:
    """First moves that the board's symmetries turn into one another, counted together."""

    moves: tuple[str, ...]  # in board order, played or not
    played: int
    swapped: int
    black: Share


@dataclass(frozen=True)
class BoardFigures:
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


def balance_of(matches: pd.DataFrame) -> BoardFigures:
    """`matches` are one board's rows of `Report.matches`."""
    forfeited = matches["end"].isin(CAUSES)
    finished = matches[~forfeited & ~matches["repeat"]]
    played_out = finished[finished["end"] == End.RULES.value]  # not resigned
    free = finished[finished["opening"] == 0]
    swapped = free["swapped"].astype(bool)
    first_moves = [
        FirstMove(str(move), len(rows), int(rows["swapped"].sum()), _share(rows, "black"))
        for move, rows in free.groupby("first_move", observed=True)
    ]
    return BoardFigures(
        forfeits=int(forfeited.sum()),
        repeats=int(matches["repeat"].sum()),
        from_openings=len(finished) - len(free),
        from_start=len(free),
        black=_share(free, "black"),
        swapped=int(swapped.sum()),
        white_after_swap=_share(free[swapped], "white"),
        white_without_swap=_share(free[~swapped], "white"),
        first_moves=tuple(sorted(first_moves, key=lambda first: -first.played)),
        lengths={int(length): count for length, count in _counts(played_out["length"]).items()},
        margins=_counts(played_out["margin"]),
    )


def pool_first_moves(
    first_moves: Iterable[FirstMove],
    cells: Sequence[str] = (),
    symmetries: Sequence[Sequence[int]] = (),
) -> tuple[AlikeMoves, ...]:
    """The most played first. `cells` and `symmetries` are as a `Game` gives them.

    With no symmetries nothing is pooled, and a move that names no cell never is.
    """
    alike = {
        cell: tuple(cells[image] for image in sorted({at, *(turn[at] for turn in symmetries)}))
        for at, cell in enumerate(cells)
    }
    groups: dict[tuple[str, ...], list[FirstMove]] = {}
    for first in first_moves:
        groups.setdefault(alike.get(first.move, (first.move,)), []).append(first)
    pooled = [
        AlikeMoves(
            moves,
            played=sum(first.played for first in own),
            swapped=sum(first.swapped for first in own),
            black=Share(sum(f.black.wins for f in own), sum(f.black.decided for f in own)),
        )
        for moves, own in groups.items()
    ]
    return tuple(sorted(pooled, key=lambda group: -group.played))


def _share(matches: pd.DataFrame, color: str) -> Share:
    return Share(int((matches["winner"] == color).sum()), int(matches["winner"].notna().sum()))


def _counts(values: "pd.Series[float]") -> dict[float, int]:
    counts = values.value_counts().sort_index()
    return dict(zip(counts.index.tolist(), counts.tolist(), strict=True))
