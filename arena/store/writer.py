"""Writing a results folder. One process at a time does."""

import json
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.games import Color, Game
from arena.games.source import source_of
from arena.match.record import Record
from arena.players.makeup import Makeup
from arena.store.database import DATABASE, explained, format_version
from arena.store.live_file import LiveFile, open_live
from arena.store.lock import locked as locked
from arena.store.reader import GAME_FILES, GameFile, Store
from arena.store.rows import match_row, play_text, write_notes
from arena.store.schema import FORMAT, SCHEMA, migration

_OURS = [DATABASE + suffix for suffix in ("", "-wal", "-shm", "-journal")]
_DERIVED = ["ratings.csv", "report.html", "show.html", "plots"]


class WritableStore(Store):
    """Get it from `write_store`, and make changes inside `transaction()`."""

    def __init__(self, folder: Path, file: LiveFile) -> None:
        super().__init__(folder, file.db)
        self._file = file
        self.read_ids()

    def check_in_place(self) -> None:
        """Raises `ArenaError` if the file has been removed or replaced, as a transaction does."""
        self._file.check()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside are stored, or none. Inside another, it is part of that."""
        if self.db.in_transaction:
            yield
            return
        self.check_in_place()
        try:
            self.db.execute("BEGIN IMMEDIATE")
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

    def add_board(self, game: Game) -> int:
        """The board's row, added if it is new. The text of a game's file is kept with it."""
        key = (game.name, game.size, json.dumps(game.options, sort_keys=True))
        if key not in self._board_ids:
            if self.db.execute("SELECT 1 FROM boards WHERE label = ?", (str(game),)).fetchone():
                raise InputError(f"an earlier {game} has other default options")
            query = "INSERT INTO boards (label, game, size, options) VALUES (?, ?, ?, ?)"
            self._board_ids[key] = self.db.execute(query, (str(game), *key)).lastrowid or 0
        if source := source_of(game):
            new = GameFile(game.name, source.digest, source.text)
            files = [*(file for file in self.game_files() if file != new), new]
            self.set_meta(GAME_FILES, [asdict(file) for file in files])
            self._kept.add((game.name, source.digest))
        return self._board_ids[key]

    def _board_id(self, record: Record) -> int:
        key = (record.game, record.size, json.dumps(record.options, sort_keys=True))
        kept = record.rules is None or (record.game, record.rules) in self._kept
        return (kept and self._board_ids.get(key)) or self.add_board(record.stored_game())

    def add(self, records: Iterable[Record]) -> None:
        versions = set()
        for record in records:
            board = self._board_id(record)
            black, white = self.bot_id(record.black), self.bot_id(record.white)
            row = match_row(record, board, black, white)
            self.db.execute(f"INSERT INTO matches VALUES (?{', ?' * (len(row) - 1)})", row)
            self.db.execute("INSERT INTO plays VALUES (?, ?)", (record.id, play_text(record)))
            self.continuations.keep(self.db, record)
            if record.notes:
                write_notes(self.db, record)
            if prints := record.fingerprint:
                versions |= {(black, prints["black"]), (white, prints["white"])}
        self.db.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", versions)

    def set_makeup(self, bot: str, makeup: Makeup) -> None:
        self.db.execute("REPLACE INTO makeups VALUES (?, ?)", (bot, json.dumps(makeup.as_json())))

    def renew_fingerprint(self, bot: str, old: str, new: str) -> None:
        """In the matches that it has played under the `old` one, set aside or not."""
        values = {"bot": self.bot_id(bot), "old": old, "new": new}
        for color in Color:
            key = f"""'"{color}":"'"""
            self.db.execute(
                f"""UPDATE plays SET play = replace(play, {key} || :old, {key} || :new)
                    WHERE id IN (SELECT id FROM matches WHERE {color} = :bot)""",
                values,
            )
        self.db.execute("UPDATE set_aside SET record = replace(record, :old, :new)", values)
        query = "UPDATE OR REPLACE fingerprints SET fingerprint = :new"
        self.db.execute(f"{query} WHERE bot = :bot AND fingerprint = :old", values)

    def read_ids(self) -> None:
        self._kept = {(file.game, file.rules) for file in self.game_files()}
        self._bot_ids = {name: key for key, name in self.bots().items()}
        rows = self.db.execute("SELECT game, size, options, id FROM boards")
        self._board_ids: dict[tuple[str, int, str], int] = {row[:3]: row[3] for row in rows}


def move_aside(folder: Path) -> Path | None:
    """Move the results to `<folder>.old-N` and return that. The user's own files stay."""
    if not (folder / DATABASE).exists():
        return None
    base = folder if folder.name not in ("", "..") else folder.resolve()
    names = (base.with_name(f"{base.name}.old-{number}") for number in count(1))
    aside = next(name for name in names if not name.exists())
    aside.mkdir()
    for name in [*_OURS, *_DERIVED]:
        if (folder / name).exists():
            shutil.move(folder / name, aside / name)
    return aside


@contextmanager
def write_store(folder: Path) -> Iterator[WritableStore]:
    """Lock the folder and open its store, making both if need be."""
    with locked(folder), write_locked_store(folder) as store:
        yield store


@contextmanager
def write_locked_store(folder: Path) -> Iterator[WritableStore]:
    path = folder / DATABASE
    with explained(path), open_live(path) as file:
        if (version := format_version(file.db, path)) < FORMAT:
            tables = f"{'' if version else SCHEMA} {migration(version)}"
            file.db.executescript(f"BEGIN; {tables}")
            with file.db:
                Store(folder, file.db).find_continuations()
                file.db.execute(f"PRAGMA user_version = {FORMAT}")
        yield WritableStore(folder, file)
