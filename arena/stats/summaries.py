"""Plain counts of a frame of matches. `Section` in report/report.py documents the columns."""

from typing import Any

import pandas as pd

from arena.match.record import End

CAUSES = [end.value for end in End if end.is_forfeit]


def sides_of(matches: pd.DataFrame) -> pd.DataFrame:
    """Two rows for each match, one from each bot's point of view."""
    drawn, forfeited = matches["winner"].isna(), matches["end"].isin(CAUSES)

    def side(own: str, other: str) -> pd.DataFrame:
        won, lost = matches["winner"] == own, matches["winner"] == other
        columns = {
            "bot": matches[own],
            "opponent": matches[other],
            "round": matches["round"],
            "as_black": own == "black",
            "wins": won,
            "draws": drawn,
            "losses": lost,
            "points": won + drawn / 2,
            "forfeits": lost & forfeited,
            "end": matches["end"],
        }
        timing = {name: matches[f"{own}_{name}"] for name in ("moves", "seconds", "slowest")}
        return pd.DataFrame(columns | timing)

    return pd.concat([side("black", "white"), side("white", "black")], ignore_index=True)


def totals(sides: pd.DataFrame, by: list[str], every_bot: bool = False) -> pd.DataFrame:
    """Matches, wins, draws, losses, forfeits and points, indexed by the columns `by`."""
    grouped = sides.groupby(by, observed=not every_bot)
    table = grouped[["wins", "draws", "losses", "forfeits", "points"]].sum()
    table.insert(0, "matches", table["wins"] + table["draws"] + table["losses"])
    return table


def cross_table(sides: pd.DataFrame) -> pd.DataFrame:
    return totals(sides, ["bot", "opponent"]).drop(columns="forfeits").reset_index()


def color_scores(sides: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for color, rows in (("black", sides["as_black"]), ("white", ~sides["as_black"])):
        points = sides.loc[rows, ["bot", "points"]].groupby("bot", observed=False)["points"]
        columns |= {
            f"{color}_matches": points.size(),
            f"{color}_points": points.sum(),
            f"{color}_score": points.mean(),
        }
    return pd.DataFrame(columns)


def forfeits_by_cause(sides: pd.DataFrame) -> pd.DataFrame:
    lost = sides[sides["forfeits"]]
    flags = pd.DataFrame({cause: lost["end"] == cause for cause in CAUSES})
    return flags.groupby(lost["bot"], observed=False).sum()


def time_use(sides: pd.DataFrame) -> pd.DataFrame:
    table = sides.groupby("bot", observed=False).agg(
        moves=("moves", "sum"), seconds=("seconds", "sum"), slowest=("slowest", "max")
    )
    timed = table["moves"] > 0
    table["mean"] = table["seconds"] / table["moves"].where(timed)
    table["slowest"] = table["slowest"].where(timed)
    return table[["moves", "seconds", "mean", "slowest"]]


def pairing_scores(matches: pd.DataFrame) -> pd.DataFrame:
    """One row for each pairing, in schedule order; `first` had Black first."""
    if matches.empty:  # grouping nothing is as slow as grouping thousands
        return pd.DataFrame(columns=["round", "first", "second", "first_points", "second_points"])
    black, white = matches["black"].cat.codes, matches["white"].cat.codes
    pairing = [
        matches["round"],
        black.where(black < white, white),
        black.where(black > white, white),
    ]
    first = black.groupby(pairing).transform("first")
    black_points = (matches["winner"] == "black") + matches["winner"].isna() / 2
    points = black_points.where(black == first, 1 - black_points)
    table = matches[["round", "black", "white"]].assign(points=points, rest=1 - points)
    rounds = table.groupby(pairing, sort=False).agg(
        round=("round", "first"),
        first=("black", "first"),
        second=("white", "first"),
        first_points=("points", "sum"),
        second_points=("rest", "sum"),
    )
    return rounds.reset_index(drop=True).astype({"first": str, "second": str})
