"""A worker process: `python -m arena.tournament.worker FD`. It referees one match at a time."""

import os
import pickle
import select
import sys
import threading
import warnings
from multiprocessing.connection import Connection

from arena.errors import ArenaError
from arena.match.job import Job
from arena.match.record import Record
from arena.match.referee import play_match
from arena.match.trial import Trial, Verdict, try_bot
from arena.players.bench import Bench
from arena.tournament.orders import unpack
from arena.tournament.pool import Lost

_IDLE = 20  # milliseconds without a task, after which the last match's bots are stopped too


def perform(task: Job | Trial, bench: Bench) -> Record | Verdict | Lost:
    try:
        if isinstance(task, Job):
            bench.rest(task.black.entrant, task.white.entrant)
            return play_match(task, bench)
        bench.rest()
        return try_bot(task, bench)
    except (ArenaError, OSError) as error:
        return Lost(task.id, str(error))
    except Exception as error:  # most likely in a plugin game's rules
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        return Lost(task.id, f"{error!r} in {place.filename}, line {place.lineno}")


def exit_with_runner(fd: int) -> None:
    """However the runner ends, its socket closes. Each bot's keeper does the same for us."""
    hangup = select.poll()
    hangup.register(fd, select.POLLHUP)
    hangup.poll()
    os._exit(0)


def main(fd: int) -> None:
    warnings.simplefilter("ignore")  # they would break up the runner's progress bar
    threading.Thread(target=exit_with_runner, args=[fd], daemon=True).start()
    runner: Connection[bytes, bytes] = Connection(fd)
    orders = select.poll()
    orders.register(fd, select.POLLIN)
    try:
        with Bench(lazy=True) as bench:
            while task := unpack(runner.recv_bytes()):
                runner.send_bytes(pickle.dumps(perform(task, bench)))
                if not orders.poll(_IDLE):
                    bench.rest()
    except (EOFError, ConnectionError):
        pass
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
