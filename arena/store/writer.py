"""Writing a results folder. One process at a time does."""

import fcntl
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from arena.errors import ArenaError, InputError
from arena.games import load_game
from arena.match.record import Record
from arena.store.database import BUSY_SECONDS, DATABASE, connect, explained, has_tables
from arena.store.reader import Store
from arena.store.rows import match_row, play_text
from arena.store.schema import SCHEMA

READER_PATIENCE = 10  # seconds


class WritableStore(Store):
    """Get it from `write_store`, and make changes inside `transaction()`."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        super().__init__(folder, db)
        self.read_ids()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside are stored, or none."""
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.execute("COMMIT")
        except BaseException:
            with suppress(sqlite3.Error):
                self.db.rollback()
                self.read_ids()
            raise

    def set_meta(self, key: str, value: Any) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def bot_id(self, name: str) -> int:
        """The bot's row, added if it is new."""
        if name not in self._bot_ids:
            query = "INSERT INTO bots (name) VALUES (?)"
            self._bot_ids[name] = self.db.execute(query, (name,)).lastrowid or 0
        return self._bot_ids[name]

    def board_id(self, game: str, size: int, options: dict[str, Any]) -> int:
        """The board's row, added if it is new. `options` are all of them, defaults too."""
        key = (game, size, json.dumps(options, sort_keys=True))
        if key not in self._board_ids:
            row = (str(load_game(game, size, **options)), *key)
            query = "INSERT INTO boards (label, game, size, options) VALUES (?, ?, ?, ?)"
            self._board_ids[key] = self.db.execute(query, row).lastrowid or 0
        return self._board_ids[key]

    def add(self, records: Iterable[Record]) -> None:
        versions = set()
        for record in records:
            board = self.board_id(record.game, record.size, record.options)
            black, white = self.bot_id(record.black), self.bot_id(record.white)
            row = match_row(record, board, black, white)
            self.db.execute(f"INSERT INTO matches VALUES (?{', ?' * (len(row) - 1)})", row)
            self.db.execute("INSERT INTO plays VALUES (?, ?)", (record.id, play_text(record)))
            if prints := record.fingerprint:
                versions |= {(black, prints["black"]), (white, prints["white"])}
        self.db.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", versions)

    def read_ids(self) -> None:
        self._bot_ids = {name: key for key, name in self.bots().items()}
        rows = self.db.execute("SELECT game, size, options, id FROM boards")
        self._board_ids: dict[tuple[str, int, str], int] = {row[:3]: row[3] for row in rows}


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder and claim it. The system drops the claim however this process ends."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} cannot hold results: a file is in the way") from None
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError(f"another arena is already writing to {folder}") from None
        try:
            yield
        finally:
            if is_new:
                with suppress(OSError):
                    folder.rmdir()  # works only if nothing was stored
    finally:
        os.close(handle)


@contextmanager
def write_store(folder: Path) -> Iterator[WritableStore]:
    """Lock the folder and open its store, making both if need be."""
    with locked(folder), write_locked_store(folder) as store:
        yield store


@contextmanager
def write_locked_store(folder: Path) -> Iterator[WritableStore]:
    path = folder / DATABASE
    with explained(path), closing(connect(path, "rwc")) as db:
        exists = has_tables(db, path)
        _log_ahead(db, path)
        db.execute("PRAGMA synchronous = NORMAL")
        if not exists:
            db.executescript(SCHEMA)
        try:
            yield WritableStore(folder, db)
        finally:
            # At rest the store is one file, which can be copied or read from a read-only folder.
            with suppress(sqlite3.Error):
                db.execute("PRAGMA busy_timeout = 0")
                db.execute("PRAGMA journal_mode = DELETE")


def _log_ahead(db: sqlite3.Connection, path: Path) -> None:
    """With WAL, readers go on during a run, and a power cut can lose only the last commits.

    Changing to it has to wait for readers, and SQLite's own waiting is deaf to Ctrl-C.
    """
    db.execute("PRAGMA busy_timeout = 100")
    deadline = monotonic() + READER_PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        if monotonic() > deadline:
            raise ArenaError(f"another program, such as an export, is reading {path}; let it end")
    db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
