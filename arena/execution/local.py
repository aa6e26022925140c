"""Playing on this machine, in worker processes."""

import select
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from time import monotonic
from typing import Any, Self

from arena.execution.pool import HEARTBEAT, Lost
from arena.execution.worker import CLOSE_IDLE, TaskEncoder
from arena.match.job import Job
from arena.players.process.probe import Probe

CLOSING_SECONDS = 5  # for another worker to close its idle bots


def available_cores() -> int:
    """The cores that this process may use, given its affinity and a container's quota."""
    from loky import cpu_count  # slow to import

    return int(cpu_count())


class Worker:
    """A fresh interpreter and not a fork, so that the caller's script is never run again."""

    def __init__(self, encoder: TaskEncoder) -> None:
        self._encoder = encoder
        self.task: Job | Probe | None = None
        self.queue: deque[Job | Probe] = deque()  # the rest of its batch
        with ExitStack() as undo, ExitStack() as far_ends:
            self.pipe, far_pipe = Pipe()
            undo.enter_context(self.pipe)
            fds = [far_ends.enter_context(far_pipe).fileno()]
            self.lifeline, far_line = socket.socketpair()
            undo.enter_context(self.lifeline)
            fds.append(far_ends.enter_context(far_line).fileno())
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena.execution.worker", *map(str, fds)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=fds,
                start_new_session=True,  # Ctrl-C is for the runner alone
            )
            undo.pop_all()
        self.lifeline.settimeout(CLOSING_SECONDS)

    def send(self, task: Job | Probe | None) -> None:
        self.task = task
        with suppress(OSError):  # if it has died, the next read tells
            self.pipe.send_bytes(self._encoder.encode(task))

    def end(self, deadline: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(0, deadline - monotonic()))
        self.process.kill()
        self.process.wait()
        self.pipe.close()
        self.lifeline.close()


class LocalPool:
    """A `Pool` that also takes probes. Workers start when needed, and again if they die."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: dict[int, Worker] = {}  # by descriptor
        self._events = select.poll()
        self._encoder = TaskEncoder()
        self._requeued: deque[Job | Probe] = deque()  # what dead workers had not begun

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def busy(self) -> int:
        """How many workers have a task."""
        return sum(worker.task is not None for worker in self._workers.values())

    def close(self) -> None:
        for worker in self._workers.values():
            if worker.task:
                worker.process.kill()
            else:
                worker.send(None)
        self._requeued.clear()
        deadline = monotonic() + 0.5
        for fd in list(self._workers):
            self._drop(fd, deadline)

    def play(self, take: Callable[[], Sequence[Job | Probe]]) -> Iterator[list[Any]]:
        """Yields records for jobs, results for probes, and `Lost` for either."""
        outcomes: list[Any] = []
        while True:
            # First, so that nobody waits while the caller stores the outcomes.
            outcomes += self._hand_out(take)
            if not (busy := self.busy) and not outcomes:
                return
            yield outcomes
            ready = self._events.poll(HEARTBEAT * 1000) if busy else []
            outcomes = [outcome for fd, _ in ready for outcome in self._receive(fd)]

    def _hand_out(self, take: Callable[[], Sequence[Job | Probe]]) -> list[Lost]:
        for worker in self._workers.values():
            if worker.task is None:
                worker.queue = worker.queue or self._next_batch(take)
                if worker.queue:
                    worker.send(worker.queue.popleft())
        while len(self._workers) < self.size and (tasks := self._next_batch(take)):
            try:
                worker = Worker(self._encoder)
            except OSError as error:
                self.size = max(1, len(self._workers))
                lost = Lost(tasks.popleft().id, f"cannot start a worker: {error}")
                self._requeued += tasks
                return [lost]
            self._workers[worker.pipe.fileno()] = worker
            self._events.register(worker.pipe, select.POLLIN)
            worker.queue.extend(tasks)
            worker.send(worker.queue.popleft())
        return []

    def _next_batch(self, take: Callable[[], Sequence[Job | Probe]]) -> deque[Job | Probe]:
        batch, self._requeued = self._requeued, deque()
        return batch or deque(take() or self._steal())

    def _steal(self) -> list[Job | Probe]:
        """At the end of a round, an idle worker is worth more than a warm bot."""
        return next(([w.queue.pop()] for w in self._workers.values() if w.queue), [])

    def _receive(self, fd: int) -> list[Any]:
        worker = self._workers[fd]
        try:
            outcome = worker.pipe.recv()
        except (EOFError, OSError):
            self._drop(fd, 0)
            self._requeued += worker.queue
            return [Lost(worker.task.id, "its worker process died")] if worker.task else []
        if isinstance(outcome, str) and outcome == CLOSE_IDLE:
            closed = self._close_idle([w for w in self._workers.values() if w is not worker])
            with suppress(OSError):
                worker.pipe.send(closed)
            return []
        worker.task = None
        return [outcome]

    def _close_idle(self, workers: list[Worker]) -> bool:
        """Have them close their idle bots. True if they had any."""
        for worker in workers:
            with suppress(OSError):
                worker.lifeline.send(b"?")
        closed = False
        for worker in workers:
            with suppress(OSError):
                closed |= any(worker.lifeline.recv(64))
        return closed

    def _drop(self, fd: int, deadline: float) -> None:
        self._events.unregister(fd)
        self._workers.pop(fd).end(deadline)
