"""The `matches` table as a pandas DataFrame."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import pandas as pd

from arena.games import Color
from arena.match.record import End
from arena.store.reader import Store

_CHUNK = 50_000  # rows held as Python objects at once
_TYPES: dict[str, Any] = {
    **dict.fromkeys(["id", "round", "board", "black", "white", "opening", "length"], "int64"),
    **dict.fromkeys(["digest", "black_moves", "white_moves"], "int64"),
    **dict.fromkeys(["margin", "black_seconds", "black_slowest"], "float64"),
    **dict.fromkeys(["white_seconds", "white_slowest"], "float64"),
    "pair": "Int64",
    "swapped": "bool",
    "winner": pd.CategoricalDtype([color.value for color in Color]),
    "end": pd.CategoricalDtype([end.value for end in End]),
}


def read_matches(store: Store, boards: Iterable[int]) -> pd.DataFrame:
    """The matches on these boards in order of id. Bots and boards are still the store's ids."""
    where = f"WHERE board IN ({', '.join(map(str, boards))})"
    first_moves = store.db.execute(f"SELECT DISTINCT first_move FROM matches {where}")
    categories = sorted(move for (move,) in first_moves if move is not None)
    types = _TYPES | {"first_move": pd.CategoricalDtype(categories)}
    query = f"SELECT * FROM matches {where} ORDER BY id"
    cursor = store.db.execute(query)
    columns = [column[0] for column in cursor.description]
    chunks: list[pd.DataFrame] = []
    while (rows := cursor.fetchmany(_CHUNK)) or not chunks:
        chunks.append(pd.DataFrame(rows, columns=columns, dtype=object).astype(types))
    return pd.concat(chunks, ignore_index=True)


def with_plays(store: Store, matches: pd.DataFrame) -> pd.DataFrame:
    """`matches` with the columns seed, moves and detail."""
    query = "SELECT id, play FROM plays"
    plays = ((id_, json.loads(text)) for id_, text in store.db.execute(query))
    # Interned, a million matches share a few hundred strings.
    rows = [(id_, p["seed"], tuple(map(sys.intern, p["moves"])), p["detail"]) for id_, p in plays]
    extra = pd.DataFrame(rows, columns=["id", "seed", "moves", "detail"]).astype({"id": "int64"})
    return matches.merge(extra, on="id")
