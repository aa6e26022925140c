"""contest.db: the entrants, and all that they have handed in or asked for.

An upload's files are kept here too, so that one synced commit stores all of it or nothing.
"""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.store.database import DATABASE, connect, explained

REGISTRY = "contest.db"
FORMAT = 1  # PRAGMA user_version
APPLICATION_ID = 0x4152_4354  # "ARCT"
DAY = 24 * 3600
_SCHEMA = [
    "TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",  # values are JSON
    # The organiser's own bots have no token. Of the others' only the hash is kept.
    "TABLE entrants (bot TEXT PRIMARY KEY, token TEXT UNIQUE)",
    # The rows of the roster. A team has several.
    "TABLE members (bot TEXT NOT NULL, name TEXT NOT NULL, id TEXT NOT NULL)",
    # `state` is checking, active or failed. Uploads of the same code share a `number`.
    """TABLE uploads (id INTEGER PRIMARY KEY, bot TEXT NOT NULL, at REAL NOT NULL,
        digest TEXT NOT NULL, state TEXT NOT NULL, number INTEGER, problem TEXT NOT NULL)""",
    "INDEX uploads_by_bot ON uploads (bot)",
    "INDEX uploads_by_state ON uploads (state)",
    "TABLE code (digest TEXT PRIMARY KEY, zip BLOB NOT NULL)",
    """TABLE challenges (id INTEGER PRIMARY KEY, bot TEXT NOT NULL, at REAL NOT NULL,
        own INTEGER NOT NULL REFERENCES uploads, rival INTEGER NOT NULL REFERENCES uploads)""",
    "INDEX challenges_by_bot ON challenges (bot)",
    # A later rating replaces an earlier one of the same `step`, which keeps the history short.
    """TABLE ratings (bot TEXT, step TEXT, at REAL, version TEXT, mu REAL, low REAL, high REAL,
        PRIMARY KEY (bot, step))""",
]


@dataclass(frozen=True, slots=True)
class Upload:
    id: int
    bot: str
    at: float
    digest: str
    state: str
    number: int | None
    problem: str  # why it failed; or, while it is `checking`, why it has to wait

    @property
    def version(self) -> str:
        """Empty unless it passed."""
        return f"{self.bot}@{self.number}" if self.number else ""

    def as_json(self) -> dict[str, Any]:
        version, problem = self.version or None, self.problem or None
        return {"id": self.id, "version": version, "state": self.state, "problem": problem}


class Registry:
    """Any thread may use it, and so may a command while the server runs."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        self.folder, self.path = folder, folder / REGISTRY
        self._local = threading.local()
        if not self.path.exists():
            if (folder / DATABASE).exists():
                raise InputError(f"{folder} holds results, but not a contest; use another --out")
            if not create:
                raise InputError(f"{folder} holds no contest; begin with `arena contest invite`")
            folder.mkdir(0o700, parents=True, exist_ok=True)  # for everybody's code and logs
            self.path.touch(0o600)
        with explained(self.path):
            self._prepare()

    def _prepare(self) -> None:
        found = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
        application, tables = self.db.execute(found).fetchone()
        if tables and application != APPLICATION_ID:
            raise InputError(f"{self.path} is a database, but not a contest's")
        if (version := self.number("PRAGMA user_version")) > FORMAT:
            raise InputError(
                f"{self.path} has format version {version}, and this arena reads up to version "
                f"{FORMAT}; upgrade arena to open it"
            )
        if not tables:
            self.db.execute("PRAGMA journal_mode = WAL")
            with self.transaction():
                for definition in _SCHEMA:
                    self.db.execute("CREATE " + definition.replace(" ", " IF NOT EXISTS ", 1))
                self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.db.execute(f"PRAGMA user_version = {FORMAT}")

    @property
    def db(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            self._local.db = connect(self.path, "rw")
            self._local.db.execute("PRAGMA synchronous = FULL")
        db: sqlite3.Connection = self._local.db
        return db

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with explained(self.path), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def number(self, query: str, *values: object) -> int:
        return int(self.db.execute(query, values).fetchone()[0] or 0)

    def meta(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_meta(self, key: str, value: Any) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def entrants(self) -> dict[str, bool]:
        """In order of entry, each with whether it was invited and is not the organiser's own."""
        rows = self.db.execute("SELECT bot, token IS NOT NULL FROM entrants ORDER BY rowid")
        return {bot: bool(invited) for bot, invited in rows}

    def new_token(self, bot: str) -> str:
        """It ends any earlier one. It is too long to guess, so a plain hash protects it."""
        token = secrets.token_hex(16)
        query = "INSERT INTO entrants VALUES (?1, ?2) ON CONFLICT (bot) DO UPDATE SET token = ?2"
        self.db.execute(query, (bot, _hashed(token)))
        return token

    def holder_of(self, token: str) -> str | None:
        row = self.db.execute("SELECT bot FROM entrants WHERE token = ?", [_hashed(token)])
        return next((bot for (bot,) in row), None)

    def members(self) -> list[tuple[str, str, str]]:
        return self.db.execute("SELECT bot, name, id FROM members ORDER BY rowid").fetchall()

    def uploads(self, condition: str, *values: object) -> list[Upload]:
        rows = self.db.execute(f"SELECT * FROM uploads WHERE {condition} ORDER BY id", values)
        return [Upload(*row) for row in rows]

    def upload(self, id_: int) -> Upload:
        return self.uploads("id = ?", id_)[0]

    def waiting(self) -> list[Upload]:
        return self.uploads("state = 'checking'")

    def current(self, until: float = float("inf")) -> dict[str, Upload]:
        """Each entrant's last good upload."""
        last = "SELECT max(id) FROM uploads WHERE state = 'active' AND at <= ? GROUP BY bot"
        return {upload.bot: upload for upload in self.uploads(f"id IN ({last})", until)}

    def revision(self) -> tuple[int, int]:
        """It changes with every upload and every verdict."""
        query = """SELECT ifnull((SELECT max(id) FROM uploads), 0),
            (SELECT count(*) FROM uploads WHERE state = 'checking')"""
        last, waiting = self.db.execute(query).fetchone()
        return last, waiting

    def in_last_day(self, table: str, bot: str, now: float) -> list[float]:
        """When each of an entrant's uploads or challenges came."""
        query = f"SELECT at FROM {table} WHERE bot = ? AND at > ? ORDER BY at"
        return [at for (at,) in self.db.execute(query, (bot, now - DAY))]

    def add_upload(self, bot: str, at: float, digest: str, code: bytes | None) -> Upload:
        """In a transaction. It waits for its verdict."""
        if code is not None:
            self.db.execute("INSERT OR IGNORE INTO code VALUES (?, ?)", (digest, code))
        query = "INSERT INTO uploads VALUES (NULL, ?, ?, ?, 'checking', NULL, '')"
        return self.upload(self.db.execute(query, (bot, at, digest)).lastrowid or 0)

    def number_of(self, upload: Upload) -> int:
        """That of the version which has this code already, or 0."""
        query = "SELECT max(number) FROM uploads WHERE bot = ? AND digest = ?"
        return self.number(query, upload.bot, upload.digest)

    def keep_waiting(self, upload: Upload, reason: str) -> None:
        query = "UPDATE uploads SET problem = ? WHERE id = ? AND state = 'checking'"
        with self.transaction():
            self.db.execute(query, (reason, upload.id))

    def settle(self, upload: Upload, problem: str) -> Upload:
        """In a transaction. The first verdict stands, and code that failed is not kept."""
        last = self.number("SELECT max(number) FROM uploads WHERE bot = ?", upload.bot)
        verdict = ("failed", None) if problem else ("active", self.number_of(upload) or last + 1)
        self.db.execute(
            "UPDATE uploads SET state = ?, number = ?, problem = ? "
            "WHERE id = ? AND state = 'checking'",
            (*verdict, problem, upload.id),
        )
        if problem and not self.uploads("digest = ? AND state != 'failed'", upload.digest):
            self.db.execute("DELETE FROM code WHERE digest = ?", (upload.digest,))
        return self.upload(upload.id)

    def code(self, upload: Upload) -> bytes | None:
        row = self.db.execute("SELECT zip FROM code WHERE digest = ?", (upload.digest,))
        return next((code for (code,) in row), None)


def _hashed(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
