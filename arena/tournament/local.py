"""Playing on this machine, in worker processes."""

import os
import select
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import ceil
from multiprocessing import Pipe
from pathlib import Path
from time import monotonic
from typing import Any, Self

from arena.match.job import Job
from arena.match.trial import Trial
from arena.tournament.orders import Packer
from arena.tournament.pool import HEARTBEAT, Lost


def available_cores() -> int:
    """The cores that this process may use, also within a container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, ceil(quota / period))
    return cores


class Worker:
    """A fresh interpreter and not a fork, so that the caller's script is never run again."""

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self.task: Job | Trial | None = None
        self.queue: deque[Job | Trial] = deque()  # the rest of its batch
        self.pipe, far_end = Pipe()
        with far_end:
            try:
                self.process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "arena.tournament.worker", str(far_end.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[far_end.fileno()],
                    start_new_session=True,  # Ctrl-C is for the runner alone
                )
            except OSError:
                self.pipe.close()
                raise

    def send(self, task: Job | Trial | None) -> None:
        self.task = task
        with suppress(OSError):  # if it has died, the next read tells
            self.pipe.send_bytes(self._packer.pack(task))

    def end(self, deadline: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(0, deadline - monotonic()))
        self.process.kill()
        self.process.wait()
        self.pipe.close()


class LocalPool:
    """A `Pool` that also takes trials. Workers start when needed, and again if they die."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: dict[int, Worker] = {}  # by descriptor
        self._events = select.poll()
        self._packer = Packer()
        self._orphans: deque[Job | Trial] = deque()  # what dead workers had not begun

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in self._workers.values():
            if worker.task:
                worker.process.kill()
            else:
                worker.send(None)
        self._orphans.clear()
        deadline = monotonic() + 0.5
        for fd in list(self._workers):
            self._drop(fd, deadline)

    def play(self, take: Callable[[], Sequence[Job | Trial]]) -> Iterator[list[Any]]:
        """Yields records for jobs, verdicts for trials, and `Lost` for either."""
        outcomes: list[Any] = []
        while True:
            # First, so that nobody waits while the caller stores the outcomes.
            outcomes += self._hand_out(take)
            busy = any(worker.task for worker in self._workers.values())
            if not busy and not outcomes:
                return
            yield outcomes
            ready = self._events.poll(HEARTBEAT * 1000) if busy else []
            outcomes = [outcome for fd, _ in ready for outcome in self._receive(fd)]

    def _hand_out(self, take: Callable[[], Sequence[Job | Trial]]) -> list[Lost]:
        for worker in self._workers.values():
            if worker.task is None:
                worker.queue = worker.queue or self._next_batch(take)
                if worker.queue:
                    worker.send(worker.queue.popleft())
        while len(self._workers) < self.size and (tasks := self._next_batch(take)):
            try:
                worker = Worker(self._packer)
            except OSError as error:
                self.size = max(1, len(self._workers))
                lost = Lost(tasks.popleft().id, f"cannot start a worker: {error}")
                self._orphans += tasks
                return [lost]
            self._workers[worker.pipe.fileno()] = worker
            self._events.register(worker.pipe, select.POLLIN)
            worker.queue.extend(tasks)
            worker.send(worker.queue.popleft())
        return []

    def _next_batch(self, take: Callable[[], Sequence[Job | Trial]]) -> deque[Job | Trial]:
        batch, self._orphans = self._orphans, deque()
        return batch or deque(take() or self._steal())

    def _steal(self) -> list[Job | Trial]:
        """At the end of a round, an idle worker is worth more than a warm bot."""
        return next(([w.queue.pop()] for w in self._workers.values() if w.queue), [])

    def _receive(self, fd: int) -> list[Any]:
        worker = self._workers[fd]
        try:
            outcome = worker.pipe.recv()
        except (EOFError, OSError):
            self._drop(fd, 0)
            self._orphans += worker.queue
            return [Lost(worker.task.id, "its worker process died")] if worker.task else []
        worker.task = None
        return [outcome]

    def _drop(self, fd: int, deadline: float) -> None:
        self._events.unregister(fd)
        self._workers.pop(fd).end(deadline)
