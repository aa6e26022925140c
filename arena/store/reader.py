"""Reading a results folder, also while a run writes to it."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.games import Game
from arena.games.registry import stored_game
from arena.match.record import Record
from arena.players.makeup import Makeup
from arena.store.database import DATABASE, connect, explained, format_version, from_json
from arena.store.repeats import Continuations
from arena.store.rows import SELECT_RECORDS, read_record, stored_notes, with_notes
from arena.store.schema import added_since

GAME_FILES = "game_files"  # in the table `meta`
VOID = "(SELECT id FROM cancelled WHERE walkover = 0)"  # matches paired from a result since redone
_NOT_THERE = {
    VOID: "is void, because it was paired from a result that was set aside",
    "cancelled": "is not played, because one of its bots withdrew",
    "set_aside": "was set aside, and has not been played again yet",
}


@dataclass(frozen=True, slots=True)
class GameFile:
    """The text of a game's file, as a store keeps it. Reading it runs nothing."""

    game: str
    rules: str  # the digest that it is stored under, which only `Source.digest` can confirm
    text: str


def _read_game_files(stored: Any) -> list[GameFile]:
    """A game's latest version comes last."""
    found = []
    for entry in stored if isinstance(stored, list) else ():
        match entry:
            case {"game": str(game), "rules": str(rules), "text": str(text)}:
                found.append(GameFile(game, rules, text))
    return found


class EmptyStore(InputError):
    """A run was stopped before it stored anything."""


class Board(NamedTuple):
    label: str
    game: str
    size: int
    options: dict[str, Any]
    rules: str | None = None  # of a game in a file: the digest of its latest version

    @property
    def named_size(self) -> int | None:
        """Its size, if its label has the form `game-size`, which OpenSpiel's do not."""
        return self.size if self.label.startswith(f"{self.game}-{self.size}") else None

    def stored_game(self) -> Game:
        return stored_game(self.game, self.size, self.options, self.rules)


class Bye(NamedTuple):
    round: int
    bot: str
    points: float
    walkover: bool = False  # it had an opponent, who withdrew

    @property
    def kind(self) -> str:
        return "walkover" if self.walkover else "bye"


class Store:
    """The contents of one results folder. Get it from `open_store`."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        self.continuations = Continuations()

    def meta(self, key: str) -> Any:
        """One of the JSON values that docs/results.md lists, or None."""
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return from_json(row[0]) if row else None

    def version(self) -> int:
        """The format of the file, which only a writer raises."""
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def boards(self) -> dict[int, Board]:
        rows = self.db.execute("SELECT id, label, game, size, options FROM boards ORDER BY id")
        latest = {file.game: file.rules for file in self.game_files()}
        return {
            key: Board(label, game, size, from_json(options), latest.get(game))
            for key, label, game, size, options in rows
        }

    def game_files(self) -> list[GameFile]:
        return _read_game_files(self.meta(GAME_FILES))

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

    def makeups(self) -> dict[str, Makeup]:
        rows = self.db.execute("SELECT bot, makeup FROM makeups")
        return {bot: Makeup.from_json(from_json(text)) for bot, text in rows}

    def byes(self) -> list[Bye]:
        """Also the points for matches whose other bot withdrew."""
        query = """
            SELECT round, name, points, 0 FROM byes JOIN bots ON id = bot UNION ALL
            SELECT round, name, CAST(count(*) AS REAL), 1 FROM cancelled c
            CROSS JOIN pairs p ON p.id = (c.id + 1) / 2 JOIN bots b ON b.id = walkover
            GROUP BY round, name ORDER BY round
        """
        return [Bye(r, bot, points, bool(w)) for r, bot, points, w in self.db.execute(query)]

    def played(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM matches").fetchone()[0])

    def last_id(self) -> int:
        return int(self.db.execute("SELECT max(id) FROM matches").fetchone()[0] or 0)

    def scheduled(self) -> int:
        """The matches in the stored schedule: of a format that reacts, those paired so far."""
        return 2 * int(self.db.execute("SELECT max(id) FROM pairs").fetchone()[0] or 0)

    def cancelled(self) -> int:
        """The scheduled matches that will not be played, because a bot withdrew."""
        return int(self.db.execute("SELECT count(*) FROM cancelled").fetchone()[0])

    def record(self, match_id: int, notes: bool = True) -> Record:
        if 0 < match_id < 2**63:
            row = self.db.execute(f"{SELECT_RECORDS} WHERE m.id = ?", (match_id,)).fetchone()
            if row:
                return self._noted(read_record(row)) if notes else read_record(row)
        if 0 < match_id <= self.scheduled():
            for table, why in _NOT_THERE.items():
                if self.db.execute(f"SELECT 1 FROM {table} WHERE id = ?", (match_id,)).fetchone():
                    raise InputError(f"match {match_id} of {self.folder} {why}")
            raise InputError(f"match {match_id} of {self.folder} has not been played yet")
        last = self.last_id()
        known = f"its ids go up to {last}" if last else "it has no matches yet"
        raise InputError(f"{self.folder} has no match {match_id}; {known}")

    def records(self, notes: bool = False) -> Iterator[Record]:
        """Every record in order of id, one in memory at a time."""
        records = map(read_record, self.db.execute(f"{SELECT_RECORDS} ORDER BY m.id"))
        return map(self._noted, records) if notes else records

    def find_continuations(self, ids: Iterable[int] | None = None) -> None:
        """Of these matches or of all, in a store from before format 3, which lacks them.
        A reader's go into a temporary table."""
        if self.version() >= 3:
            return
        query = f"{SELECT_RECORDS} WHERE opening AND m.id NOT IN (SELECT id FROM continuations)"
        among = "" if ids is None else f" AND m.id IN ({', '.join(map(str, ids))})"
        for row in self.db.execute(query + among):
            self.continuations.keep(self.db, read_record(row))

    def _noted(self, record: Record) -> Record:
        return with_notes(record, stored_notes(self.db, record.id))


@contextmanager
def open_store(folder: Path, repair: bool = True) -> Iterator[Store]:
    """A read-only snapshot: matches that finish meanwhile do not appear in it.

    Only a writer can roll back the journal of a run that was killed while opening the store.
    Without `repair`, such a store is refused.
    """
    if folder.name == DATABASE and folder.is_file():
        folder = folder.parent
    path = folder / DATABASE
    if not path.is_file():
        raise InputError(not_results(folder))
    mode = "rw" if repair and path.with_name(f"{DATABASE}-journal").exists() else "ro"
    with explained(path), closing(connect(path, mode)) as db:
        db.execute("BEGIN")
        if (
            not (version := format_version(db, path))
            or not db.execute("SELECT 1 FROM meta").fetchone()
        ):
            raise EmptyStore(f"{path} is empty: no run has stored anything in it")
        for table in added_since(version):  # empty and temporary: reading alters nothing
            db.execute(f"CREATE TEMP TABLE {table}")
        yield Store(folder, db)


def not_results(folder: Path) -> str:
    problem = f"it has no {DATABASE}" if folder.is_dir() else "it is a file"
    if not folder.exists():
        problem = "it does not exist"
    hint = f"; did you mean {near}?" if (near := nearby_results(folder)) else ""
    return f"{folder} is not a results folder: {problem}{hint}"


def nearby_results(folder: Path) -> Path | None:
    """A results folder that may have been meant."""
    near = [*sorted(folder.glob(f"*/{DATABASE}")), Path("results", folder.stem, DATABASE)]
    return next((path.parent for path in near if path.is_file()), None)
