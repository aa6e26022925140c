"""One run's part on a Dask worker: its bots' files, and arena's own workers, kept warm.

Matches are refereed in those processes, so a clock never waits for Dask's threads, and every
bot dies with the Dask worker. The functions at the end are the tasks that the runner sends.
"""

import asyncio
import os
import shutil
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Condition, Thread
from time import monotonic, sleep
from typing import Any

from distributed import get_worker

from arena.errors import ArenaError
from arena.execution.dask.bundles import Bundle, Setup, find_here, unpack
from arena.execution.local import LocalPool, available_cores
from arena.execution.pool import HEARTBEAT, Lost
from arena.games import Color, native
from arena.games.digests import changed_rules, rules_digests
from arena.match.job import Job
from arena.match.record import Record
from arena.players.entrant import Entrant
from arena.players.makeup import Reading
from arena.players.process.probe import Probe
from arena.players.process.sandbox import prepared

_STAYING = ("running", "paused", "closing_gracefully")


@dataclass(frozen=True)
class CpuShare:
    """What one process may use of its machine. A container or a Slurm job has only a part."""

    machine: str
    host: str  # containers on one machine differ in this
    cpus: frozenset[int]
    cores: int  # fewer than `cpus` under a quota


def own_share() -> CpuShare:
    machine = host = socket.gethostname()
    with suppress(OSError):
        machine = Path("/proc/sys/kernel/random/boot_id").read_text()
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = affinity(0) if affinity else range(os.cpu_count() or 1)
    return CpuShare(machine, host, frozenset(cpus), available_cores())


def cores_of(shares: Iterable[CpuShare]) -> int:
    """The cores that these shares of one machine have between them."""
    distinct = set(shares)
    cpus = {cpu for share in distinct for cpu in share.cpus}
    return min(len(cpus), sum(share.cores for share in distinct))


class Closed(Exception):
    """The run is over, or the Dask worker is leaving or has been restarted."""


@dataclass(frozen=True)
class Inventory:
    share: CpuShare
    native: bool
    missing: dict[str, str]  # the bots that it does not have, each with the reason


@dataclass(frozen=True)
class BatchResult:
    outcomes: list[Record | Lost]  # of the batch's first pairs: all, unless time ran out
    seconds: float


class Service:
    """Dask's threads use it side by side, each with a worker of its own."""

    def __init__(self, setup: Setup, folder: Path) -> None:
        self._setup, self._folder, self._limits = setup, folder, setup.limits
        self._entrants = {entrant.name: entrant for entrant in setup.entrants}
        self._idle: list[LocalPool] = []
        self._busy = 0
        self._change = Condition()
        self.closed = False

    def take_inventory(self) -> Inventory:
        """Raises if the rules of a game are not the runner's."""
        for game, digests in rules_digests(self._setup.boards).items():
            if differing := changed_rules(self._setup.rules.get(game, digests), digests):
                raise ArenaError(f"it has other rules for {game}: {differing[0]} differs")
        missing = {}
        for entrant in self._playing():
            found = find_here(entrant, self._setup.base, self._setup.path)
            if found.program.problem:
                missing[entrant.name] = found.program.problem
            else:
                self._enter(found)
        return Inventory(own_share(), native.in_use(), missing)

    def probe_bots(self, bundles: Mapping[str, Bundle]) -> None:
        """Unpack the bots that were missing, and raise unless every bot starts."""
        with self._worker() as pool:
            for number, (name, bundle) in enumerate(bundles.items()):
                folder = self._folder / str(number)
                self._enter(unpack(self._entrants[name], bundle, folder))
            self._limits = prepared(self._limits, [each.program for each in self._playing()])
            for entrant in self._playing():
                probe = Probe(0, entrant, self._setup.boards, self._limits)
                [result] = self._perform(pool, [probe])
                if isinstance(result, Lost):
                    raise ArenaError(f"arena failed while starting {entrant.name}: {result.reason}")
                if result.problem:
                    raise ArenaError(f"{entrant.name} {result.problem}")

    def play(self, pairs: Sequence[Sequence[Job]], seconds: float) -> BatchResult:
        """No further pair is begun after `seconds`."""
        started = monotonic()
        outcomes = []
        with self._worker() as pool:
            for pair in pairs:
                outcomes += self._perform(pool, [self._localized(job) for job in pair])
                if monotonic() - started > seconds:
                    break
        for record in (outcome for outcome in outcomes if isinstance(outcome, Record)):
            for color, reading in record.readings.items():  # only this machine has the files
                assert isinstance(reading, Reading)
                entrant = self._entrants[record.bot(Color(color))]
                missing = {path: "" for path in reading.looked if not os.path.lexists(path)}
                seen = entrant.makeup.seen(replace(reading, looked=missing), entrant.program)
                record.readings[color] = replace(seen, elsewhere=True)
        return BatchResult(outcomes, monotonic() - started)

    def close(self) -> None:
        with self._change:
            self.closed = True
            self._change.wait_for(lambda: not self._busy)
            while self._idle:
                self._idle.pop().close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _enter(self, entrant: Entrant) -> None:
        stranger = self._entrants[entrant.name].program.stranger  # only the runner's user can say
        program = replace(entrant.program, tuning=self._setup.tuning, stranger=stranger)
        self._entrants[entrant.name] = replace(entrant, program=program)

    def _playing(self) -> list[Entrant]:
        """The others could not start on the runner, and forfeit wherever they are."""
        return [entrant for entrant in self._entrants.values() if not entrant.program.problem]

    def _localized(self, job: Job) -> Job:
        black, white = (
            replace(side, program=self._entrants[side.name].program)
            for side in (job.black, job.white)
        )
        return replace(job, black=black, white=white, limits=self._limits)

    def _perform(self, pool: LocalPool, tasks: Sequence[Job | Probe]) -> list[Any]:
        batches = iter([tasks])
        outcomes = []
        for finished in pool.play(lambda: next(batches, ())):
            if self.closed:
                raise Closed
            outcomes += finished
        return outcomes

    @contextmanager
    def _worker(self) -> Iterator[LocalPool]:
        with self._change:
            if self.closed:
                raise Closed
            pool = self._idle.pop() if self._idle else LocalPool(1)
            self._busy += 1
        try:
            yield pool
        except BaseException:
            pool.close()
            raise
        finally:
            with self._change:
                self._idle.append(pool)
                self._busy -= 1
                self._change.notify_all()


def _services(dask_worker: Any) -> dict[str, Service]:
    """By the keys of their leases."""
    services: dict[str, Service] = vars(dask_worker).setdefault("arena_services", {})
    return services


def _close_with_lease(dask_worker: Any, lease: str) -> None:
    while lease in dask_worker.data and dask_worker.status.name in _STAYING:
        sleep(HEARTBEAT)
    _services(dask_worker).pop(lease).close()


def open_service(lease: str, setup: Setup) -> Inventory:
    dask_worker = get_worker()
    service = Service(setup, Path(dask_worker.local_directory, lease).absolute())
    _services(dask_worker)[lease] = service
    Thread(target=_close_with_lease, args=[dask_worker, lease], daemon=True).start()
    return service.take_inventory()


def call_service(lease: str, method: Callable[..., Any], *args: object) -> Any:
    if (service := _services(get_worker()).get(lease)) is None:
        raise Closed
    return method(service, *args)


async def close_services(leases: Sequence[str], dask_worker: Any) -> None:
    for service in filter(None, map(_services(dask_worker).get, leases)):
        await asyncio.to_thread(service.close)
