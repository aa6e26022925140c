"""A results folder as pandas DataFrames."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Results:
    """docs/results.md describes the columns."""

    folder: Path
    matches: pd.DataFrame = field(repr=False)
    standings: pd.DataFrame = field(repr=False)


def load_results(folder: str | os.PathLike[str]) -> Results:
    """The matches and standings in a results folder, as they are now.

    Raises `ValueError` if the folder holds no results.
    """
    from arena.stats.report import overall_standings
    from arena.store.frames import with_plays
    from arena.store.reader import open_store

    path, matches, standings = overall_standings(Path(folder).expanduser())
    # Categories save memory, but surprise whoever groups or compares by them.
    texts = matches.select_dtypes("category").columns
    matches = matches.astype(dict.fromkeys(texts, object)).infer_objects()
    matches = matches.drop(columns=["folder", "digest"])
    black_won, decided = matches["winner"] == "black", matches["winner"].notna()
    matches["winner_bot"] = matches["black"].where(black_won, matches["white"]).where(decided)
    matches["loser_bot"] = matches["white"].where(black_won, matches["black"]).where(decided)
    with open_store(path) as store:
        return Results(path, with_plays(store, matches), standings)
