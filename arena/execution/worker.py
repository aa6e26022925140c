"""A worker process, `python -m arena.execution.worker FD LIFELINE`, and how tasks are sent to it.

It referees one match at a time. Tasks and outcomes pass over FD. A thread listens on LIFELINE,
so that even in mid-match the worker closes its idle bots on request, and ends with the runner.
"""

import os
import pickle
import select
import sys
import threading
import warnings
from contextlib import suppress
from functools import lru_cache
from multiprocessing.connection import Connection
from typing import Any

from arena.errors import ArenaError
from arena.execution.pool import Lost
from arena.games.faults import RulesFault, is_built_in, rules_blamed
from arena.games.source import source_of
from arena.match.job import Job
from arena.match.record import Record
from arena.match.referee import play_match
from arena.players.process.cache import ProcessCache
from arena.players.process.probe import Probe, ProbeResult, run_probe
from arena.players.process.stopwatch import Standstill

CLOSE_IDLE = "close idle"  # a worker's request in mid-task; the answer is whether any were closed
_REMEMBERED = 4096
_SHARED = ("game", "black", "white", "limits")
_load_part = lru_cache(_REMEMBERED)(pickle.loads)
_IDLE = 20  # milliseconds without a task, after which the last match's bots are stopped too


class TaskEncoder:
    """Jobs share their boards, entrants and limits. Pickling those anew each time would slow a
    quick match by a sixth, so both ends remember them."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, bytes]] = {}  # holding a part keeps its id in use

    def encode(self, task: Job | Probe | None) -> bytes:
        if not isinstance(task, Job):
            return pickle.dumps(task)
        fields = {name: getattr(task, name) for name in task.__dataclass_fields__}
        return pickle.dumps(fields | {name: self._part(fields[name]) for name in _SHARED})

    def _part(self, part: object) -> bytes:
        if id(part) not in self._known:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            self._known[id(part)] = part, pickle.dumps(part)
        _, pickled = self._known[id(part)]
        return pickled


def decode(message: bytes) -> Job | Probe | None:
    task: dict[str, Any] | Probe | None = pickle.loads(message)
    if not isinstance(task, dict):
        return task
    return Job(**task | {name: _load_part(task[name]) for name in _SHARED})


def perform(task: Job | Probe, cache: ProcessCache) -> Record | ProbeResult | Lost:
    try:
        if isinstance(task, Job):
            cache.freeze_all_but(task.black, task.white)
            return play_match(task, cache) if is_built_in(task.game) else _play_new(task, cache)
        cache.freeze_all_but()
        return run_probe(task, cache)
    except (ArenaError, OSError) as error:
        return Lost(task.id, str(error), isinstance(error, Standstill))
    except Exception as error:  # most likely in a plugin game's rules
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        return Lost(task.id, f"{error!r} in {place.filename}, line {place.lineno}")


def _play_new(job: Job, cache: ProcessCache) -> Record | Lost:
    """A match of a game that is not built in, whose rules may be at fault."""
    from arena.match.forfeit_review import examine

    try:
        with rules_blamed([job.game]):
            record = play_match(job, cache)
        examine(job, record)
    except RulesFault as fault:
        return Lost(job.id, str(fault), final=source_of(job.game) is not None)
    return record


def listen(lifeline: int, cache: ProcessCache) -> None:
    """However the runner ends, its socket closes. Each bot's supervisor does the same for us.

    This reads, because macOS does not report a hang-up to a `poll` that asks for nothing else.
    """
    try:
        with suppress(OSError):
            while os.read(lifeline, 1):
                os.write(lifeline, bytes([cache.close_idle()]))
    finally:
        os._exit(0)


def main(fd: int, lifeline: int) -> None:
    warnings.simplefilter("ignore")  # they would break up the runner's progress bar
    runner: Connection[Any, Any] = Connection(fd)

    def close_elsewhere() -> bool:
        runner.send(CLOSE_IDLE)
        return bool(runner.recv())

    cache = ProcessCache(lazy=True, close_elsewhere=close_elsewhere)
    threading.Thread(target=listen, args=[lifeline, cache], daemon=True).start()
    incoming = select.poll()
    incoming.register(fd, select.POLLIN)
    try:
        with cache:
            while task := decode(runner.recv_bytes()):
                runner.send_bytes(pickle.dumps(perform(task, cache)))
                if not incoming.poll(_IDLE):
                    cache.freeze_all_but()
    except (EOFError, ConnectionError):
        pass
    os._exit(0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
