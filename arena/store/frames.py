"""The `matches` table as a pandas DataFrame."""

import struct
import sys
from collections.abc import Iterable
from io import BytesIO
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd

from arena.games import Color
from arena.match.record import End
from arena.store.database import Damaged, from_json
from arena.store.reader import Store
from arena.store.repeats import CONTINUATION

_NULL = -(2**62)
_WINNERS, _ENDS = [color.value for color in Color], [end.value for end in End]
_COLUMNS = [
    *("id", "pair", "round", "board", "black", "white", "winner", "end", "opening", "length"),
    *("first_move", "swapped", "margin", "digest", "continuation"),
    *("black_moves", "black_seconds", "black_slowest"),
    *("white_moves", "white_seconds", "white_slowest"),
]
_REALS = ["margin", "black_seconds", "black_slowest", "white_seconds", "white_slowest"]
_INTEGERS = [name for name in _COLUMNS if name not in (*_REALS, "first_move")]


def read_matches(store: Store, boards: Iterable[int]) -> pd.DataFrame:
    """The matches on these boards in order of id. Bots and boards are still the store's ids."""
    # With no index to choose, SQLite goes through the rows in order of id.
    source = f"FROM matches NOT INDEXED WHERE board IN ({', '.join(map(str, boards))})"
    store.find_continuations()
    try:
        columns = _by_column(store, source) | _by_row(store, source)
    except (ValueError, struct.error):
        raise Damaged("a row is garbled") from None
    if len({len(column) for column in columns.values()}) > 1:
        raise Damaged("a row is garbled")
    columns |= {
        "pair": pd.arrays.IntegerArray(columns["pair"], columns["pair"] == _NULL),
        "winner": pd.Categorical.from_codes(columns["winner"], pd.Index(_WINNERS)),
        "end": pd.Categorical.from_codes(columns["end"], pd.Index(_ENDS)),
        "swapped": columns["swapped"] != 0,
        "margin": np.where(columns["margin"] == _NULL, np.nan, columns["margin"]),
    }
    return pd.DataFrame({name: columns[name] for name in _COLUMNS})


def _as_number(name: str) -> str:
    def place(names: list[str]) -> str:
        return " ".join(f"WHEN '{name}' THEN {code}" for code, name in enumerate(names))

    coded = {name: f"ifnull({name}, {_NULL})" for name in ("pair", "margin")} | {
        "winner": f"CASE ifnull(winner, '') {place(_WINNERS)} WHEN '' THEN -1 END",
        "end": f'CASE "end" {place(_ENDS)} END',
        "continuation": CONTINUATION.format("matches"),
    }
    return coded.get(name, name)


def _by_column(store: Store, source: str) -> dict[str, Any]:
    """A whole column as one text comes much sooner than a Python object for each value."""
    lists = ", ".join(f"group_concat({_as_number(name)})" for name in _INTEGERS)
    query = f"SELECT json_group_array(first_move), {lists} {source}"
    moves, *texts = store.db.execute(query).fetchone()
    integers = dict(zip(_INTEGERS, map(_integers, texts), strict=True))
    return integers | {"first_move": _categories(from_json(moves))}


def _integers(text: str | None) -> Any:
    if not text:
        return np.zeros(0, np.int64)
    if text.encode().translate(None, b"0123456789,-"):  # NumPy 2.0 would read 1.9 as 1
        raise ValueError
    return np.loadtxt([text], np.int64, delimiter=",", ndmin=1)


def _categories(moves: list[str | None]) -> Any:
    return pd.Categorical(moves, pd.Index(sorted(filter(None, set(moves)))))


def _by_row(store: Store, source: str) -> dict[str, Any]:
    """As text, these would lose their last digits."""
    cursor = store.db.execute(f"SELECT {', '.join(map(_as_number, _REALS))} {source}")
    packed = BytesIO()
    packed.writelines(starmap(struct.Struct("d" * len(_REALS)).pack, cursor))
    rows = np.frombuffer(packed.getbuffer()).reshape(-1, len(_REALS))
    return dict(zip(_REALS, rows.T, strict=True))


def with_plays(store: Store, matches: pd.DataFrame) -> pd.DataFrame:
    """`matches` with the columns seed, moves and detail."""
    query = "SELECT id, play FROM plays"
    plays = ((id_, from_json(text)) for id_, text in store.db.execute(query))
    # Interned, a million matches share a few hundred strings.
    rows = [(id_, p["seed"], tuple(map(sys.intern, p["moves"])), p["detail"]) for id_, p in plays]
    extra = pd.DataFrame(rows, columns=["id", "seed", "moves", "detail"]).astype({"id": "int64"})
    return matches.merge(extra, on="id")
