"""Which matches of a large run are worth their room in the page."""

import numpy as np
import pandas as pd

from arena.match.record import End
from arena.stats.report import Report
from arena.views.report.figures import bot_places

# Making a frame costs roughly in proportion to the board's cells. This much takes a few seconds.
WORK = 8_000_000
MAX_REPLAYS = 2_000


def annotated(report: Report) -> pd.DataFrame:
    """The matches, with the bots as places in the standings, and the columns forfeit, loser and
    upset (by how much the loser is rated above the winner, or 0 unless the winner's rating is
    below the loser's whole interval: between equals, no result is a surprise)."""
    matches, places = report.matches, bot_places(report)
    black, white = (_places(matches[side], places) for side in ("black", "white"))
    mu, low = (report.overall.standings[column].to_numpy() for column in ("mu", "low"))
    black_won, forfeit = matches["winner"] == "black", matches["end"] != End.RULES.value
    winner, loser = np.where(black_won, black, white), np.where(black_won, white, black)
    fought = matches["winner"].notna() & ~forfeit
    return matches[["id", "folder", "round", "board", "size", "winner", "end", "length"]].assign(
        black=black,
        white=white,
        loser=loser,
        forfeit=forfeit,
        upset=np.where(fought & (mu[winner] < low[loser]), mu[loser] - mu[winner], 0),
    )


def varied_forfeits(matches: pd.DataFrame) -> pd.DataFrame:
    """In an order that shows each bot's every kind of failure before any kind twice."""
    forfeits = matches[matches["forfeit"]]
    turn = forfeits.groupby(["loser", "end"], observed=True).cumcount()
    return forfeits.loc[turn.sort_values(kind="stable").index]


def select(matches: pd.DataFrame) -> pd.DataFrame:
    """All if they fit. Otherwise forfeits and then the greatest upsets get up to a third of the
    room each, and the rest goes round the pairings, from the top of the standings down."""
    upsets = matches[matches["upset"] > 0].sort_values("upset", ascending=False, kind="stable")
    first = pd.concat([_fitting(varied_forfeits(matches), 1 / 3), _fitting(upsets, 1 / 3)])
    return _fitting(pd.concat([first, _round_the_pairings(matches.drop(first.index))]), 1)


def _round_the_pairings(matches: pd.DataFrame) -> pd.DataFrame:
    sides = matches[["black", "white"]].to_numpy()
    upper, lower = sides.min(axis=1), sides.max(axis=1)
    on_board = matches.groupby([upper, lower, "board"], observed=True).cumcount().to_numpy()
    # Each pairing starts on another board, so that no board is left out.
    boards = matches["board"].cat
    shifted = (boards.codes.to_numpy() + upper + lower) % max(1, len(boards.categories))
    return matches.iloc[np.lexsort((upper, lower, shifted, on_board))[:MAX_REPLAYS]]


def _fitting(matches: pd.DataFrame, share: float) -> pd.DataFrame:
    size = matches["size"].clip(3, 13)
    work = (matches["length"] + 1) * (3 * size * (size - 1) + 1)
    return matches[work.cumsum() <= share * WORK].head(int(share * MAX_REPLAYS))


def _places(bots: "pd.Series[str]", places: dict[str, int]) -> "np.typing.NDArray[np.int64]":
    by_code = np.array([places[bot] for bot in bots.cat.categories], dtype=np.int64)
    return by_code[bots.cat.codes.to_numpy()]
