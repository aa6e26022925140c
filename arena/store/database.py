"""Opening matches.db, and what SQLite's failures mean to a user."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, InputError
from arena.store.schema import APPLICATION_ID, FORMAT

DATABASE = "matches.db"
BUSY_SECONDS = 30
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


class Damaged(sqlite3.DatabaseError):
    """Damage that SQLite itself does not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into messages."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGED:
            raise InputError(
                f"{path} is damaged or is not a results file ({error}). If it is a copy, copy "
                "the whole folder again"
            ) from error
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise ArenaError(
                f"cannot write {path}: the disk is full or failing ({error}). The matches "
                "stored so far are safe; free some space and run the same command again"
            ) from error
        raise ArenaError(f"cannot use {path}: {error}") from error


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """`mode` is SQLite's: ro, rw or rwc. Transactions are explicit."""
    uri, log = f"{path.absolute().as_uri()}?mode={mode}", Path(f"{path.resolve()}-wal")
    # SQLite reads a file that is marked WAL through an index beside it, which a read-only folder
    # has no room for. A running writer would have made one, so no locks are needed without it.
    unindexed = not (os.access(log.parent, os.W_OK) or Path(f"{path.resolve()}-shm").exists())
    if unindexed := unindexed and mode == "ro" and _is_marked_wal(path):
        uri += "&vfs=unix-none" if log.exists() else "&immutable=1"
    db = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=BUSY_SECONDS)
    if unindexed:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # which keeps the index in memory
    return db


def _is_marked_wal(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2"


def format_version(db: sqlite3.Connection, path: Path) -> int:
    """0 for an empty database. Refuses one that is not arena's, or is newer."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    _check_length(db, path)
    if tables and application != APPLICATION_ID:
        raise InputError(f"{path} is a database, but not one that arena wrote")
    if version > FORMAT:
        raise InputError(
            f"{path} has format version {version}, and this arena reads up to version {FORMAT}; "
            "upgrade arena to open it"
        )
    return int(version) if tables else 0


def from_json(text: str) -> Any:
    """A value that was stored as JSON."""
    try:
        return json.loads(text)
    except (ValueError, TypeError):
        raise Damaged("a row is garbled") from None


def _check_length(db: sqlite3.Connection, path: Path) -> None:
    """SQLite misses no whole page, but takes the lost end of the last one for zeros."""
    (page,) = db.execute("PRAGMA page_size").fetchone()
    log = Path(f"{path.resolve()}-wal")
    # A full disk can leave part of a page, which the log then still holds.
    if path.stat().st_size % page and not (log.exists() and log.stat().st_size):
        raise Damaged("its end is cut off")
