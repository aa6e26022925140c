"""The Dask workers as the runner sees them: who may play, and who has a core free."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Self

from distributed import KilledWorker

from arena.errors import ArenaError
from arena.execution.dask.bundles import (
    MAX_BOT_BYTES,
    MAX_TOTAL_BYTES,
    Bundle,
    Setup,
    pack,
    travels,
)
from arena.execution.dask.connection import Connection, new_key
from arena.execution.dask.service import (
    BatchResult,
    Closed,
    CpuShare,
    Inventory,
    Service,
    call_service,
    close_services,
    cores_of,
    open_service,
)
from arena.execution.pool import NoWorkerFits, Observer
from arena.games import native
from arena.match.job import Job

GONE = (Closed, KilledWorker, CancelledError)  # how a task fails when its worker has left
_TOO_LARGE = (
    f" (it is too large to send: the limits are {MAX_BOT_BYTES >> 20} MB a bot and "
    f"{MAX_TOTAL_BYTES >> 20} MB in all)"
)


@dataclass(frozen=True)
class Batch:
    pairs: Sequence[Sequence[Job]]
    result: Future[BatchResult]


class RemoteWorker:
    def __init__(self, connection: Connection, address: str, about: Mapping[str, Any]) -> None:
        name = str(about["name"])
        self.label = f"Dask worker {address}" + (f" ({name})" if name != address else "")
        self.address, self.lease = address, new_key("lease")
        self.inventory: Inventory | None = None
        self.ready = False
        self.refusal = ""
        self.batches: list[Batch] = []
        self._connection, self._threads = connection, int(about["nthreads"])
        self._check: Future[Any] | None = None

    @property
    def load(self) -> int:
        """The cores that it is using. Trying the bots takes one."""
        return len(self.batches) + bool(self.inventory and self._check)

    @property
    def slots(self) -> int:
        return min(self._threads, self.inventory.share.cores) if self.inventory else 0

    def futures(self) -> list[Future[Any]]:
        return [batch.result for batch in self.batches] + ([self._check] if self._check else [])

    def checks(
        self, setup: Setup, bundles: Mapping[str, Bundle], has_room: Callable[[Self], bool]
    ) -> Iterator[None]:
        """Yields while it waits. Raises `ArenaError` with the reason if the worker will not do."""
        connection, wanted = self._connection, version("hexarena")
        found = yield from self._result(connection.lease(self.address, self.lease))
        if found != wanted:
            raise ArenaError(f"it has arena {found}, and this is {wanted}")
        opening = connection.call(self.address, open_service, self.lease, setup)
        inventory = yield from self._result(opening)
        if native.in_use() and not inventory.native:  # bots that search would be far weaker there
            raise ArenaError("it lacks the native rules; install arena there with a C++ compiler")
        for entrant in setup.entrants:
            if (why := inventory.missing.get(entrant.name)) and entrant.name not in bundles:
                why += _TOO_LARGE if travels(entrant.program) else ""
                raise ArenaError(f"it does not have the same {entrant.name}: {why}")
        self.inventory = inventory
        while not has_room(self):
            yield
        needed = {name: bundles[name] for name in inventory.missing}
        yield from self._result(self._call(Service.probe_bots, needed))
        self.ready = True

    def send(self, pairs: Sequence[Sequence[Job]], seconds: float) -> None:
        self.batches.append(Batch(pairs, self._call(Service.play, pairs, seconds)))

    def release(self) -> None:
        """Its service closes with the lease."""
        for future in self.futures():
            future.cancel()
        self._connection.release(self.lease)
        self.ready, self.inventory, self._check = False, None, None

    def _call(self, method: Callable[..., object], *args: object) -> Future[Any]:
        return self._connection.call(self.address, call_service, self.lease, method, *args)

    def _result(self, future: Future[Any]) -> Generator[None, None, Any]:
        self._check = future
        while not future.done():
            yield
        self._check = None
        try:
            return future.result()
        except (ArenaError, *GONE):
            raise
        except PackageNotFoundError:
            raise ArenaError("arena is not installed there") from None
        except Exception as error:  # such as a plugin game that it lacks
            raise ArenaError(f"{type(error).__name__}: {error}") from None


class RemoteWorkers:
    def __init__(self, connection: Connection, setup: Setup, observer: Observer) -> None:
        self._connection, self._setup, self._observer = connection, setup, observer
        self._bundles = pack(setup.entrants)
        self._workers: dict[str, RemoteWorker] = {}
        self._checks: dict[RemoteWorker, Iterator[None]] = {}
        self._any_passed = self._waiting = False

    def __iter__(self) -> Iterator[RemoteWorker]:
        return iter(list(self._workers.values()))

    def update(self) -> list[RemoteWorker]:
        """Take in new workers and move their checks on. Returns those that have left."""
        present = self._connection.workers()
        left = [worker for worker in self if worker.address not in present]
        for worker in left:
            self.remove(worker)
        for address, about in present.items():
            if address not in self._workers:
                worker = self._workers[address] = RemoteWorker(self._connection, address, about)
                self._checks[worker] = worker.checks(self._setup, self._bundles, self._has_room)
        for worker in list(self._checks):
            self._advance(worker)
        self._note_if_waiting()
        return left

    def remove(self, worker: RemoteWorker) -> None:
        """If the worker is still there, it is checked again like a new one."""
        worker.release()
        del self._workers[worker.address]
        self._checks.pop(worker, None)

    def free_slots(self) -> list[RemoteWorker]:
        """A worker for each batch that may start now, the least busy first."""
        room = self._room()
        slots = [(n, w) for w in self if w.ready for n in range(w.load, w.slots)]
        free = []
        for _, worker in sorted(slots, key=lambda slot: slot[0]):
            if worker.inventory and room[machine := worker.inventory.share.machine] > 0:
                room[machine] -= 1
                free.append(worker)
        return free

    def close(self) -> None:
        """The leases would end the bots too, but only after the runner has gone."""
        opened = [worker for worker in self if worker.inventory]
        addresses, leases = [w.address for w in opened], [w.lease for w in opened]
        self._connection.interrupt(addresses, close_services, leases)
        for worker in self:
            worker.release()

    def _room(self) -> Counter[str]:
        """The idle cores of each machine."""
        shares: defaultdict[str, list[CpuShare]] = defaultdict(list)
        room: Counter[str] = Counter()
        for worker in self:
            if worker.inventory:
                shares[worker.inventory.share.machine].append(worker.inventory.share)
                room[worker.inventory.share.machine] -= worker.load
        room.update({machine: cores_of(parts) for machine, parts in shares.items()})
        return room

    def _has_room(self, worker: RemoteWorker) -> bool:
        return worker.inventory is not None and self._room()[worker.inventory.share.machine] > 0

    def _advance(self, worker: RemoteWorker) -> None:
        try:
            next(self._checks[worker])
        except GONE:
            self.remove(worker)
        except ArenaError as error:
            self._connection.workers()  # if the scheduler is lost, the worker is not to blame
            del self._checks[worker]
            worker.release()
            worker.refusal = f"{worker.label} gets no matches: {error}"
            self._fail_if_all_refused()
            self._observer.warn(worker.refusal)
        except StopIteration:
            del self._checks[worker]
            self._any_passed = True

    def _fail_if_all_refused(self) -> None:
        if not self._any_passed and all(worker.refusal for worker in self):
            lines = [f"  {worker.refusal}" for worker in self]
            raise NoWorkerFits("\n".join(["no Dask worker can play this tournament", *lines]))

    def _note_if_waiting(self) -> None:
        absent = all(worker.refusal for worker in self)
        if absent and not self._waiting:
            self._observer.note(f"Waiting for a Dask worker to join {self._connection.address}.")
        self._waiting = absent
