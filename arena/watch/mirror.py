"""A private copy of a store that follows it, so that slow work on the copy holds up no run.

A run needs moments with no reader, to begin and to end its write-ahead log. So the original is
opened for one short read at a time, and only the rows that are new are taken from it.
"""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arena.match.record import End, Record
from arena.store.database import DATABASE, connect, explained
from arena.store.reader import Store, open_store
from arena.store.schema import FORMAT, SCHEMA, migration

PORTION = 4_000  # rows of a table in one read, which then takes some milliseconds
LATEST = 12  # whole records in one read
_LAST_ID = 2**63 - 1
_SMALL_TABLES = ("meta", "boards", "bots", "byes", "fingerprints")
_FORFEITS = {end.value for end in End if end.is_forfeit}
_IN_GAPS = """
    SELECT m.* FROM json_each(?) gap CROSS JOIN matches m
    ON m.id BETWEEN json_extract(gap.value, '$[0]') AND json_extract(gap.value, '$[1]') LIMIT ?
"""

Row = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Match:
    """The start of a row of `matches`, and one more. Bots and boards are the store's ids."""

    id: int
    pair: int | None
    round: int
    board: int
    black: int
    white: int
    winner: str | None
    end: str
    opening: int
    length: int
    first_move: str | None
    swapped: int
    margin: float | None
    digest: int
    continuation: int

    @property
    def forfeited(self) -> bool:
        return self.end in _FORFEITS


_COLUMNS = [field.name for field in fields(Match)][:-1]


@dataclass(frozen=True)
class Portion:
    anew: bool  # what came before no longer holds, and comes again if it is still there
    matches: list[Match]
    latest: list[Record]  # the last of them
    more: bool  # until this is false, the copy is no state that the original was ever in


@dataclass(frozen=True)
class _Identity:
    """While this stays the same, rows are only added."""

    file: int
    settings: Any
    bots: dict[int, str]
    set_aside: int | None
    cancelled: int


class Mirror:
    """Get it from `mirror_of`. `store` is the copy: it has the moves of forfeits only."""

    def __init__(self, folder: Path, store: Store) -> None:
        self.folder, self.store = folder, store
        self.forget()

    def forget(self) -> None:
        """The next portion starts anew."""
        self._identity: _Identity | None = None
        self._gaps = [(1, _LAST_ID)]  # ids not seen yet, ends included: they come in any order
        self._witness: Row | None = None

    def follow(self) -> Portion:
        """Copy the next portion. Raises `ArenaError` if the original cannot be read."""
        file = (self.folder / DATABASE).stat().st_ino
        with open_store(self.folder, repair=False) as original:
            identity = _identity_of(original, file)
            if anew := identity != self._identity or not self._is_witnessed(original):
                self.forget()
            tables = self._read(original, anew)
            known: dict[int, Any] = dict(tables["continuations"])
            rows = (row[: len(_COLUMNS)] for row in tables["matches"])
            rows = ((*row, known.get(row[0], row[-1])) for row in rows)
            matches = [Match(*row) for row in rows]
            more = PORTION in (len(matches), len(tables["pairs"]))
            latest = [original.record(match.id) for match in matches[-LATEST:]]
        self._identity = None  # until the copy has it all
        self._write(tables, anew)
        self._identity = identity
        self._gaps = _without(self._gaps, sorted(match.id for match in matches))
        self._witness = tables["matches"][-1] if matches else self._witness
        return Portion(anew, matches, latest, more)

    def _is_witnessed(self, original: Store) -> bool:
        """A new file may get the old one's inode and settings, but not its moves' times."""
        if self._witness is None:
            return True
        found = original.db.execute("SELECT * FROM matches WHERE id = ?", self._witness[:1])
        return bool(found.fetchone() == self._witness)

    def _read(self, original: Store, anew: bool) -> dict[str, list[Row]]:
        def rows(query: str, *values: Any) -> list[Row]:
            return original.db.execute(query, values).fetchall()

        tables = {table: rows(f"SELECT * FROM {table}") for table in _SMALL_TABLES}
        if anew:
            tables["cancelled"] = rows("SELECT * FROM cancelled")
            tables["set_aside"] = rows("SELECT id, '' FROM set_aside")
        known = 0 if anew else self.store.scheduled() // 2
        for table, key in (("pairs", "id"), ("pair_details", "pair")):
            query = f"SELECT * FROM {table} WHERE {key} BETWEEN ? AND ?"
            tables[table] = rows(query, known + 1, known + PORTION)
        tables["matches"] = rows(_IN_GAPS, json.dumps(self._gaps), PORTION)
        original.find_continuations(ids := [row[0] for row in tables["matches"]])
        query = "SELECT * FROM continuations WHERE id IN (SELECT value FROM json_each(?))"
        tables["continuations"] = rows(query, json.dumps(ids))
        end = _COLUMNS.index("end")
        forfeits = json.dumps([row[0] for row in tables["matches"] if row[end] in _FORFEITS])
        query = "SELECT * FROM plays WHERE id IN (SELECT value FROM json_each(?))"
        return tables | {"plays": rows(query, forfeits)}

    def _write(self, tables: dict[str, list[Row]], anew: bool) -> None:
        with explained(self.store.folder), self.store.db as db:
            db.execute("BEGIN")
            for table, rows in tables.items():
                if anew or table in _SMALL_TABLES:
                    db.execute(f"DELETE FROM {table}")
                if rows:
                    marks = ", ".join("?" * len(rows[0]))
                    db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)


@contextmanager
def mirror_of(folder: Path) -> Iterator[Mirror]:
    """The copy is a results folder among the temporary files. `folder` need not exist yet."""
    with (
        TemporaryDirectory(prefix="arena-watch-") as scratch,
        explained(Path(scratch)),
        closing(connect(Path(scratch, DATABASE), "rwc")) as db,
    ):
        db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;")
        db.executescript(f"{SCHEMA} {migration(0)} PRAGMA user_version = {FORMAT};")
        yield Mirror(folder, Store(Path(scratch), db))


def _identity_of(original: Store, file: int) -> _Identity:
    (set_aside,) = original.db.execute("SELECT max(rowid) FROM set_aside").fetchone()
    settings, bots = original.meta("settings"), original.bots()
    return _Identity(file, settings, bots, set_aside, original.cancelled())


def _without(gaps: list[tuple[int, int]], ids: Sequence[int]) -> list[tuple[int, int]]:
    """Both are in order."""
    left = []
    for low, high in gaps:
        for found in ids[bisect_left(ids, low) : bisect_left(ids, high + 1)]:
            if low < found:
                left.append((low, found - 1))
            low = found + 1
        if low <= high:
            left.append((low, high))
    return left
