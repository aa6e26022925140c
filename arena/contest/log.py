"""What a server tells its organiser. No trouble may flood that, or end a thread."""

import sqlite3
from contextlib import suppress
from threading import Lock
from time import monotonic
from traceback import format_exception

from arena.errors import ArenaError
from arena.execution.pool import Observer

QUIET_SECONDS = 600  # before the same warning is given again


class ServerLog:
    """An `Observer` that never raises, though its output may be on the disk that is full."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._lock = observer, Lock()
        self._said: dict[str, float] = {}

    def note(self, message: str) -> None:
        with suppress(OSError):
            self._observer.note(message)

    def warn(self, message: str) -> None:
        with self._lock, suppress(OSError):
            now = monotonic()
            self._said = {text: at for text, at in self._said.items() if at > now - QUIET_SECONDS}
            if message not in self._said:
                self._observer.warn(message)
                self._said[message] = now


def cause_of(error: Exception) -> str:
    """With a traceback only if it is a bug."""
    is_expected = isinstance(error, ArenaError | OSError | sqlite3.Error)
    return str(error) if is_expected else "".join(format_exception(error)).rstrip()
