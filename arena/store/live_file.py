"""matches.db while it is written: its write-ahead log, and what others may do to it meanwhile."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep

from arena.errors import ArenaError
from arena.store.database import BUSY_SECONDS, connect, format_version
from arena.store.lock import is_same_file, remove_if_same

READER_PATIENCE = 10  # seconds, at the start
CLOSING_PATIENCE = 1  # and at the end, where there is another way
_HEADER = 20  # bytes; the last two say whether the file has a log, which none at rest does


class LiveFile:
    """Get it from `open_live`. SQLite itself would go on writing to a file that is gone."""

    def __init__(self, path: Path, db: sqlite3.Connection, handle: int) -> None:
        self.db = db
        self._name, self._path, self._handle = path, path.resolve(), handle
        self._status, self._header = os.fstat(handle), os.pread(handle, _HEADER, 0)
        logs = (Path(f"{self._path}{suffix}") for suffix in ("-wal", "-shm"))
        self._logs = {log: log.stat() for log in logs if log.exists()}

    def check(self) -> None:
        if what := self._mishap():
            raise ArenaError(
                f"{self._name} {what} while arena was writing it, so no more could be stored. "
                "The same command plays whatever that folder now lacks"
            )

    def close(self) -> None:
        """Leave one whole file, which can be copied or read from a read-only folder."""
        if self._is_overwritten():
            self._close_unwritten()
        elif self._mishap():
            self._checkpoint()  # into the file that was ours, wherever it is now
        elif self._checkpoint():
            self._drop_log()
            return
        else:
            self._replace_by_copy()
        self.db.close()
        for log, status in self._logs.items():  # SQLite would apply them to the file now here
            remove_if_same(log, status)

    def _mishap(self) -> str:
        if not is_same_file(self._path, self._status):
            return "was replaced" if self._path.exists() else "was removed or moved"
        if self._is_overwritten():
            return "was overwritten"
        lost = (log for log, status in self._logs.items() if not is_same_file(log, status))
        return next((f"lost its {log.name}" for log in lost), "")

    def _is_overwritten(self) -> bool:
        here = is_same_file(self._path, self._status)
        return here and os.pread(self._handle, _HEADER, 0) != self._header

    def _checkpoint(self) -> bool:
        """Move the log into the file. False if a reader holds on to an earlier state of it."""
        self.db.execute(f"PRAGMA busy_timeout = {CLOSING_PATIENCE * 1000}")
        _, logged, moved = self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        self.db.execute("PRAGMA busy_timeout = 0")
        return bool(logged == moved)

    def _drop_log(self) -> None:
        """It takes a moment with no reader. An idle one prevents it, but the log is empty."""
        # Else SQLite lets readers in once it has removed the log, and they make it anew.
        self.db.execute("PRAGMA locking_mode = EXCLUSIVE")
        deadline = monotonic() + CLOSING_PATIENCE
        while monotonic() < deadline:
            with suppress(sqlite3.Error):
                self.db.execute("PRAGMA journal_mode = DELETE")
                return
            sleep(0.002)

    def _replace_by_copy(self) -> None:
        """The reader keeps the old file. The copy has the same pages, so the log fits both."""
        copy = self._path.with_name(f".{self._path.name}-whole")
        copy.unlink(missing_ok=True)
        try:
            with closing(connect(copy, "rwc")) as target:
                self.db.backup(target)
                target.execute("PRAGMA journal_mode = DELETE")
            shutil.copymode(self._path, copy)
            copy.replace(self._path)
        finally:
            copy.unlink(missing_ok=True)

    def _close_unwritten(self) -> None:
        """On closing, SQLite moves its log into the file, unless that has changed its name."""
        aside = self._path.rename(self._path.with_name(f"{self._path.name}-kept"))
        try:
            self.db.close()
        finally:
            aside.rename(self._path)


@contextmanager
def open_live(path: Path) -> Iterator[LiveFile]:
    # Closing any descriptor of a file drops SQLite's locks on it, so ours is closed last.
    with ExitStack() as last, closing(connect(path, "rwc")) as db:
        format_version(db, path)  # a file that is not ours to write is left as it is
        _log_ahead(db, path)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("SELECT count(*) FROM sqlite_master").fetchall()  # makes the log's files
        file = LiveFile(path, db, last.enter_context(path.open("rb")).fileno())
        try:
            yield file
            file.check()
        except BaseException:
            with suppress(sqlite3.Error, OSError):  # the first error says more
                file.close()
            raise
        file.close()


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
            raise ArenaError(
                f"another program, such as an export, is reading {path}; wait for it to finish"
            )
    db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
