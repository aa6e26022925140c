"""Checking each upload as `arena check` does, before any further match starts.

A check is a process of its own, since the server's threads would disturb its clocks.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from threading import Condition, Thread
from time import monotonic, sleep

from arena.contest.log import cause_of
from arena.contest.registry import Registry, Upload
from arena.contest.settings import Contest
from arena.contest.uploads import entrant_of, folder_of
from arena.errors import ArenaError
from arena.execution.pool import Observer
from arena.replay.public import without_paths

RETRY_SECONDS = 10  # after a failure that was not the upload's; it doubles each time
LONGEST_WAIT = 600


class Unbuildable(ArenaError):
    """This machine lacks an upload's toolchain, so the upload goes on waiting."""

    def __init__(self, tool: str, need: str) -> None:
        super().__init__(f"Building it on the server {need}.")
        self._tool, self._found = tool, shutil.which(tool)

    def still_holds(self) -> bool:
        return shutil.which(self._tool) == self._found


def judge(contest: Contest, registry: Registry, upload: Upload) -> None:
    """Store its verdict. Code that has passed before passes at once."""
    try:
        problem = "" if registry.number_of(upload) else _problem(contest, registry, upload)
    except Unbuildable as error:
        registry.keep_waiting(upload, str(error))
        raise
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
        said = checker.stdout.read().decode(errors="replace").rstrip().rpartition("\n")[2]
        if checker.wait():
            raise ArenaError(said or "its process was killed")
    if "lacking" in (answer := json.loads(said)):
        raise Unbuildable(answer["lacking"], answer["need"])
    return for_entrant(answer["failed"].encode(errors="replace").decode(), registry, upload)


def for_entrant(text: str, registry: Registry, upload: Upload) -> str:
    """With their own files by their own names, and none of the server's paths."""
    return without_paths(text.replace(f"{folder_of(registry, upload)}{os.sep}", ""))


class Checks:
    """Entrants take turns, with one upload at a time, so nobody can hold up all the others."""

    def __init__(
        self, contest: Callable[[], Contest], registry: Registry, threads: int, observer: Observer
    ) -> None:
        self._contest, self._registry, self._observer = contest, registry, observer
        self._change = Condition()
        self._busy: set[str] = set()
        self._last_turn: dict[str, float] = {}
        self._retries: dict[int, tuple[float, float]] = {}  # by upload: when, and after what wait
        self._unbuildable: dict[
            int, Unbuildable
        ] = {}  # a build is too dear to try on the off chance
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
            while not (due := [*filter(self._is_due, self._registry.waiting())]):
                self._change.wait(RETRY_SECONDS)
            upload = min(due, key=lambda each: self._last_turn.get(each.bot, 0))
            self._last_turn[upload.bot] = monotonic()
            self._busy.add(upload.bot)
            return upload

    def _is_due(self, upload: Upload) -> bool:
        if (lack := self._unbuildable.get(upload.id)) and lack.still_holds():
            return False
        at, _ = self._retries.get(upload.id, (0, 0))
        return upload.bot not in self._busy and at <= monotonic()

    def _work(self) -> None:
        while True:
            try:
                self._check(self._next())
            except Exception as error:
                self._observer.warn(f"no upload can be checked: {cause_of(error)}")
                sleep(RETRY_SECONDS)

    def _check(self, upload: Upload) -> None:
        """One that cannot be checked holds up none of its entrant's later ones."""
        try:
            judge(self._contest(), self._registry, upload)
        except Unbuildable as lack:
            self._unbuildable[upload.id] = lack
            self._observer.warn(f"{upload.bot}'s upload waits. {lack}")
        except Exception as error:
            _, waited = self._retries.get(upload.id, (0, 0))
            wait = min(2 * waited or RETRY_SECONDS, LONGEST_WAIT)
            self._retries[upload.id] = monotonic() + wait, wait
            cause = cause_of(error)
            self._observer.warn(f"{upload.bot}'s upload waits to be checked again: {cause}")
        finally:
            self._busy.discard(upload.bot)
