"""One Dask worker as the runner sees it, and the checks that it must pass to get a job."""

from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from distributed import KilledWorker

from arena.errors import ArenaError
from arena.match.job import Job
from arena.tournament.cluster.link import Link, new_key
from arena.tournament.cluster.parcels import MAX_BOT_BYTES, MAX_TOTAL_BYTES, Parcel
from arena.tournament.cluster.station import (
    Closed,
    Field,
    Played,
    Station,
    Survey,
    at_station,
    open_station,
)

GONE = (Closed, KilledWorker, CancelledError)  # how a task fails when its worker has left


@dataclass(frozen=True)
class Batch:
    pairs: Sequence[Sequence[Job]]
    result: Future[Played]


class Member:
    def __init__(self, link: Link, address: str, about: Mapping[str, Any]) -> None:
        name = str(about["name"])
        self.label = f"Dask worker {address}" + (f" ({name})" if name != address else "")
        self.address, self.lease = address, new_key("lease")
        self.survey: Survey | None = None
        self.ready = False
        self.refusal = ""
        self.batches: list[Batch] = []
        self._link, self._threads = link, int(about["nthreads"])
        self._check: Future[Any] | None = None

    @property
    def load(self) -> int:
        """The cores that it is using. Trying the bots takes one."""
        return len(self.batches) + bool(self.survey and self._check)

    @property
    def slots(self) -> int:
        return min(self._threads, self.survey.share.cores) if self.survey else 0

    def futures(self) -> list[Future[Any]]:
        return [batch.result for batch in self.batches] + ([self._check] if self._check else [])

    def checks(
        self, field: Field, parcels: Mapping[str, Parcel], has_room: Callable[["Member"], bool]
    ) -> Generator[None, None, None]:
        """Yields while it waits. Raises `ArenaError` with the reason if the worker will not do."""
        link, wanted = self._link, version("hexarena")
        found = yield from self._result(link.lease(self.address, self.lease))
        if found != wanted:
            raise ArenaError(f"it has arena {found}, and this is {wanted}")
        survey = yield from self._result(link.call(self.address, open_station, self.lease, field))
        for entrant in field.entrants:
            if entrant.name in survey.missing and entrant.name not in parcels:
                why = survey.missing[entrant.name] + (_TOO_LARGE if entrant.source else "")
                raise ArenaError(f"it does not have the same {entrant.name}: {why}")
        self.survey = survey
        while not has_room(self):
            yield
        needed = {name: parcels[name] for name in survey.missing}
        yield from self._result(self._call(Station.try_bots, needed))
        self.ready = True

    def send(self, pairs: Sequence[Sequence[Job]], seconds: float) -> None:
        self.batches.append(Batch(pairs, self._call(Station.play, pairs, seconds)))

    def dismiss(self) -> None:
        """Its station closes with the lease."""
        for future in self.futures():
            future.cancel()
        self._link.release(self.lease)
        self.ready, self.survey, self._check = False, None, None

    def _call(self, method: Callable[..., object], *args: object) -> Future[Any]:
        return self._link.call(self.address, at_station, self.lease, method, *args)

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


_TOO_LARGE = (
    f" (it is too large to send: the limits are {MAX_BOT_BYTES >> 20} MB a bot and "
    f"{MAX_TOTAL_BYTES >> 20} MB in all)"
)
