"""The `Pool` that deals out batches of pairs to Dask workers."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import groupby
from math import ceil
from time import sleep

from arena.execution.dask.bundles import Setup
from arena.execution.dask.connection import Connection
from arena.execution.dask.service import BatchResult
from arena.execution.dask.workers import GONE, Batch, RemoteWorker, RemoteWorkers
from arena.execution.pool import HEARTBEAT, Lost, Observer
from arena.match.job import Job
from arena.match.record import Record

BATCH_SECONDS = 1.0  # long beside what Dask takes for a task, and little to lose with a worker
MAX_BATCH = 500  # pairs

Take = Callable[[], Sequence[Job]]


class ClusterPool:
    """A pair's records come back together or not at all, so both are from one machine."""

    def __init__(
        self, connection: Connection, setup: Setup, most: int | None, observer: Observer
    ) -> None:
        self._workers = RemoteWorkers(connection, setup, observer)
        self._most = most
        self._backlog: deque[Sequence[Job]] = deque()  # pairs that were taken, but not begun
        self._batch_size = 1  # until the pace is known

    def close(self) -> None:
        self._workers.close()

    def play(self, take: Take) -> Iterator[list[Record | Lost]]:
        self._backlog.clear()
        while True:
            outcomes = self._collect()
            for worker in self._workers.update():
                outcomes += self._abandon(worker, "was lost")
            self._hand_out(take)
            if not outcomes and not self._under_way() and not self._fill_backlog(take, 1):
                return
            yield outcomes
            if futures := [future for worker in self._workers for future in worker.futures()]:
                wait(futures, HEARTBEAT, FIRST_COMPLETED)
            else:
                sleep(HEARTBEAT)

    def _under_way(self) -> int:
        return sum(len(worker.batches) for worker in self._workers)

    def _fill_backlog(self, take: Take, pairs: int) -> int:
        """Fill the backlog to so many pairs. Returns how many of them there are."""
        while len(self._backlog) < pairs and (jobs := take()):
            self._backlog += (list(pair) for _, pair in groupby(jobs, lambda job: job.pair))
        return min(pairs, len(self._backlog))

    def _hand_out(self, take: Take) -> None:
        free = self._workers.free_slots()
        if self._most:
            del free[self._most - self._under_way() :]
        left = self._fill_backlog(take, self._batch_size * len(free))
        while left:
            size = ceil(left / len(free))  # near the end of a round, all get a smaller batch
            free.pop(0).send([self._backlog.popleft() for _ in range(size)], 2 * BATCH_SECONDS)
            left -= size

    def _collect(self) -> list[Record | Lost]:
        outcomes: list[Record | Lost] = []
        for worker in self._workers:
            failure = ""
            for batch in [batch for batch in worker.batches if batch.result.done()]:
                try:
                    played = batch.result.result()
                except Exception as error:
                    failure = "was lost" if isinstance(error, GONE) else f"failed with {error!r}"
                else:
                    worker.batches.remove(batch)
                    outcomes += self._unpack(worker, batch, played)
            if failure:
                self._workers.remove(worker)
                outcomes += self._abandon(worker, failure)
        return outcomes

    def _unpack(
        self, worker: RemoteWorker, batch: Batch, played: BatchResult
    ) -> list[Record | Lost]:
        by_id = {outcome.id: outcome for outcome in played.outcomes}
        begun = [pair for pair in batch.pairs if pair[0].id in by_id]
        self._backlog.extendleft(reversed(batch.pairs[len(begun) :]))
        self._batch_size = min(MAX_BATCH, ceil(BATCH_SECONDS * len(begun) / played.seconds))
        outcomes: list[Record | Lost] = []
        for pair in begun:
            both = [by_id[job.id] for job in pair]
            if lost := next((outcome for outcome in both if isinstance(outcome, Lost)), None):
                both = [
                    Lost(job.id, f"on {worker.label}, {lost.reason}", lost.standstill)
                    for job in pair
                ]
            outcomes += both
        return outcomes

    def _abandon(self, worker: RemoteWorker, what: str) -> list[Lost]:
        """Each batch's first pair bears the loss; hundreds of warnings would say no more."""
        lost = []
        for first, *rest in (batch.pairs for batch in worker.batches):
            lost += [Lost(job.id, f"{worker.label} {what}") for job in first]
            self._backlog.extendleft(reversed(rest))
        return lost
