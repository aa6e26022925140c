"""One run's place on a Dask worker: its bots' files, and arena's own workers, kept warm.

Matches are refereed in those processes, so a clock never waits for Dask's threads, and every
bot dies with the Dask worker. The functions at the end are the tasks that the runner sends.
"""

import asyncio
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Condition, Thread
from time import monotonic, sleep
from typing import Any

from distributed import get_worker

from arena.errors import ArenaError
from arena.games import Game, native
from arena.match.job import Job, Side
from arena.match.record import Record
from arena.match.trial import Trial
from arena.players.entrant import Entrant, Limits
from arena.players.sandbox import require_sandbox
from arena.tournament.cluster.machine import Share, own_share
from arena.tournament.cluster.parcels import Parcel, find_here, unpack
from arena.tournament.local import LocalPool
from arena.tournament.pool import HEARTBEAT, Lost

_STAYING = ("running", "paused", "closing_gracefully")


class Closed(Exception):
    """The run is over, or the Dask worker is leaving or has been restarted."""


@dataclass(frozen=True)
class Field:
    """The tournament as the runner sees it, with the runner's paths."""

    entrants: tuple[Entrant, ...]
    boards: tuple[Game, ...]
    limits: Limits
    base: Path
    path: Path | None


@dataclass(frozen=True)
class Survey:
    share: Share
    native: bool
    missing: dict[str, str]  # the bots that it does not have, each with the reason


@dataclass(frozen=True)
class Played:
    outcomes: list[Record | Lost]  # of the batch's first pairs: all, unless time ran out
    seconds: float


class Station:
    """Dask's threads use it side by side, each with a worker of its own."""

    def __init__(self, field: Field, folder: Path) -> None:
        self._field, self._folder, self._limits = field, folder, field.limits
        self._entrants = {entrant.name: entrant for entrant in field.entrants}
        self._idle: list[LocalPool] = []
        self._busy = 0
        self._change = Condition()
        self.closed = False

    def survey(self) -> Survey:
        if self._limits.sandbox:
            require_sandbox()
        missing = {}
        for entrant in self._playing():
            found = find_here(entrant, self._field.base, self._field.path)
            if found.problem:
                missing[entrant.name] = found.problem
            else:
                self._entrants[entrant.name] = found
        return Survey(own_share(), native.in_use(), missing)

    def try_bots(self, parcels: Mapping[str, Parcel]) -> None:
        """Unpack the bots that were missing, and raise unless every bot starts."""
        with self._worker() as pool:
            for number, (name, parcel) in enumerate(parcels.items()):
                folder = self._folder / str(number)
                self._entrants[name] = unpack(self._entrants[name], parcel, folder)
            if self._limits.sandbox:
                rivals = [entrant.files[0] for entrant in self._playing() if entrant.source]
                hidden = dict.fromkeys([*self._limits.hidden, Path.cwd(), *rivals])
                self._limits = replace(self._limits, hidden=tuple(hidden))
            for entrant in self._playing():
                [verdict] = self._perform(
                    pool, [Trial(0, entrant, self._field.boards, self._limits)]
                )
                if isinstance(verdict, Lost):
                    raise ArenaError(
                        f"arena failed while starting {entrant.name}: {verdict.reason}"
                    )
                if verdict.problem:
                    raise ArenaError(f"{entrant.name} {verdict.problem}")

    def play(self, pairs: Sequence[Sequence[Job]], seconds: float) -> Played:
        """No further pair is begun after `seconds`."""
        started = monotonic()
        outcomes = []
        with self._worker() as pool:
            for pair in pairs:
                outcomes += self._perform(pool, [self._localized(job) for job in pair])
                if monotonic() - started > seconds:
                    break
        return Played(outcomes, monotonic() - started)

    def close(self) -> None:
        with self._change:
            self.closed = True
            self._change.wait_for(lambda: not self._busy)
            while self._idle:
                self._idle.pop().close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _playing(self) -> list[Entrant]:
        """The others could not start on the runner, and forfeit wherever they are."""
        return [entrant for entrant in self._entrants.values() if not entrant.problem]

    def _localized(self, job: Job) -> Job:
        black, white = (
            Side(self._entrants[side.entrant.name], side.time) for side in (job.black, job.white)
        )
        return replace(job, black=black, white=white, limits=self._limits)

    def _perform(self, pool: LocalPool, tasks: Sequence[Job | Trial]) -> list[Any]:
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


def _stations(dask_worker: Any) -> dict[str, Station]:
    """By the keys of their leases."""
    stations: dict[str, Station] = vars(dask_worker).setdefault("arena_stations", {})
    return stations


def _close_with_lease(dask_worker: Any, lease: str) -> None:
    while lease in dask_worker.data and dask_worker.status.name in _STAYING:
        sleep(HEARTBEAT)
    _stations(dask_worker).pop(lease).close()


def open_station(lease: str, field: Field) -> Survey:
    dask_worker = get_worker()
    station = Station(field, Path(dask_worker.local_directory, lease).absolute())
    _stations(dask_worker)[lease] = station
    Thread(target=_close_with_lease, args=[dask_worker, lease], daemon=True).start()
    return station.survey()


def at_station(lease: str, method: Callable[..., Any], *args: object) -> Any:
    if (station := _stations(get_worker()).get(lease)) is None:
        raise Closed
    return method(station, *args)


async def close_stations(leases: Sequence[str], dask_worker: Any) -> None:
    for station in filter(None, map(_stations(dask_worker).get, leases)):
        await asyncio.to_thread(station.close)
