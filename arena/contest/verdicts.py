"""Checking each upload as `arena check` does, in order and before any further match starts.

A check is a process of its own, since the server's threads would disturb its clocks.
"""

import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from threading import Condition, Thread
from time import monotonic

from arena.contest.registry import Registry, Upload
from arena.contest.settings import Contest
from arena.contest.uploads import entrant_of, folder_of
from arena.errors import ArenaError
from arena.execution.pool import Observer
from arena.replay.public import without_paths

RETRY_SECONDS = 10  # after a failure that was not the upload's


def judge(contest: Contest, registry: Registry, upload: Upload) -> None:
    """Store its verdict. Code that has passed before passes at once."""
    problem = "" if registry.number_of(upload) else _problem(contest, registry, upload)
    with registry.transaction():
        registry.settle(upload, problem)
        if problem and registry.code(upload) is None:
            shutil.rmtree(folder_of(registry, upload), ignore_errors=True)


def _problem(contest: Contest, registry: Registry, upload: Upload) -> str:
    task = entrant_of(contest, registry, upload), contest.config.boards, contest.limits
    command = [sys.executable, "-P", "-m", "arena.contest.checker"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, start_new_session=True
    ) as checker:
        assert checker.stdin and checker.stdout
        checker.stdin.write(pickle.dumps(task))
        checker.stdin.flush()
        said = checker.stdout.read().decode(errors="replace").rstrip()
        if checker.wait():
            raise ArenaError(said.rpartition("\n")[2] or "its process was killed")
    return for_entrant(said, registry, upload)


def for_entrant(text: str, registry: Registry, upload: Upload) -> str:
    """With their own files by their own names, and none of the server's paths."""
    return without_paths(text.replace(f"{folder_of(registry, upload)}{os.sep}", ""))


class Checks:
    """An entrant's uploads are checked one at a time, so nobody can hold up all the others."""

    def __init__(
        self, contest: Callable[[], Contest], registry: Registry, threads: int, observer: Observer
    ) -> None:
        self._contest, self._registry, self._observer = contest, registry, observer
        self._change = Condition()
        self._busy: set[str] = set()
        self._retry_at: dict[str, float] = {}
        for _ in range(threads):
            Thread(target=self._work, daemon=True).start()

    @property
    def running(self) -> int:
        return len(self._busy)

    def wake(self) -> None:
        with self._change:
            self._change.notify()

    def _next(self) -> Upload:
        with self._change:
            while True:
                for upload in self._registry.waiting():
                    is_due = self._retry_at.get(upload.bot, 0) <= monotonic()
                    if is_due and upload.bot not in self._busy:
                        self._busy.add(upload.bot)
                        return upload
                self._change.wait(RETRY_SECONDS)

    def _work(self) -> None:
        while True:
            upload = self._next()
            try:
                judge(self._contest(), self._registry, upload)
            except (ArenaError, OSError, sqlite3.Error) as error:
                self._retry_at[upload.bot] = monotonic() + RETRY_SECONDS
                self._observer.warn(f"{upload.bot}'s upload waits to be checked again: {error}")
            finally:
                self._busy.discard(upload.bot)
