"""Reading a results folder, also while a run writes to it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.match.record import Record
from arena.store.database import DATABASE, connect, explained, has_tables
from arena.store.rows import SELECT_RECORDS, read_record


class EmptyStore(InputError):
    """A run was stopped before it stored anything."""


class Board(NamedTuple):
    label: str
    game: str
    size: int
    options: dict[str, Any]


class Bye(NamedTuple):
    round: int
    bot: str
    points: float


class Store:
    """The contents of one results folder. Get it from `open_store`."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db

    def meta(self, key: str) -> Any:
        """One of the JSON values that docs/results.md lists, or None."""
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def boards(self) -> dict[int, Board]:
        rows = self.db.execute("SELECT id, label, game, size, options FROM boards ORDER BY id")
        return {key: Board(label, game, size, json.loads(o)) for key, label, game, size, o in rows}

    def bots(self) -> dict[int, str]:
        """Everyone who is scheduled or has played, in order of entry."""
        return dict(self.db.execute("SELECT id, name FROM bots ORDER BY id"))

    def fingerprints(self) -> dict[str, set[str]]:
        """The versions of each bot that have played."""
        found: dict[str, set[str]] = {}
        query = "SELECT name, fingerprint FROM fingerprints JOIN bots ON id = bot"
        for name, fingerprint in self.db.execute(query):
            found.setdefault(name, set()).add(fingerprint)
        return found

    def byes(self) -> list[Bye]:
        query = "SELECT round, name, points FROM byes JOIN bots ON id = bot ORDER BY round"
        return [Bye(*row) for row in self.db.execute(query)]

    def played(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM matches").fetchone()[0])

    def scheduled(self) -> int:
        """The matches in the stored schedule: of a Swiss, the rounds paired so far."""
        return 2 * int(self.db.execute("SELECT max(id) FROM pairs").fetchone()[0] or 0)

    def record(self, match_id: int) -> Record:
        if 0 < match_id < 2**63:
            row = self.db.execute(f"{SELECT_RECORDS} WHERE m.id = ?", (match_id,)).fetchone()
            if row:
                return read_record(row)
        if 0 < match_id <= self.scheduled():
            raise InputError(f"match {match_id} of {self.folder} has not been played yet")
        last = self.db.execute("SELECT max(id) FROM matches").fetchone()[0]
        known = f"its ids go up to {last}" if last else "it has no matches yet"
        raise InputError(f"{self.folder} has no match {match_id}; {known}")

    def records(self) -> Iterator[Record]:
        """Every record in order of id, one in memory at a time."""
        return map(read_record, self.db.execute(f"{SELECT_RECORDS} ORDER BY m.id"))


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """A read-only snapshot: matches that finish meanwhile do not appear in it."""
    if folder.name == DATABASE and folder.is_file():
        folder = folder.parent
    path = folder / DATABASE
    if not path.is_file():
        raise InputError(_not_results(folder))
    # Only a writer can roll back the journal of a run that was killed while opening the store.
    mode = "rw" if path.with_name(f"{DATABASE}-journal").exists() else "ro"
    with explained(path), closing(connect(path, mode)) as db:
        db.execute("BEGIN")
        if not has_tables(db, path) or not db.execute("SELECT 1 FROM meta").fetchone():
            raise EmptyStore(f"{path} is empty: no run has stored anything in it")
        yield Store(folder, db)


def _not_results(folder: Path) -> str:
    problem = f"it has no {DATABASE}" if folder.is_dir() else "it is a file"
    if not folder.exists():
        problem = "it does not exist"
    near = [*sorted(folder.glob(f"*/{DATABASE}")), Path("results", folder.stem, DATABASE)]
    hint = next((f"; did you mean {path.parent}?" for path in near if path.is_file()), "")
    return f"{folder} is not a results folder: {problem}{hint}"
