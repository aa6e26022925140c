"""A second process for the plots of a run, which loads matplotlib while this one loads pandas.

It starts only after the last match, so it takes no time from any bot.
"""

import os
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

from arena.errors import ArenaError
from arena.report.plotted import Painter, Plotted


@contextmanager
def forked_painter() -> Iterator[Painter]:
    """For one report. It draws from when it is called, until its pictures are asked for."""
    ours, theirs = Pipe()

    def paint(plotted: Plotted) -> Iterator[tuple[str, bytes]]:
        with suppress(ConnectionError):  # if it has died, the read tells
            ours.send(plotted)
        return _received(ours)

    # The child keeps them blocked: it is this process that answers Ctrl-C, and ends the child.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    child = 0
    try:
        try:
            if not (child := os.fork()):
                ours.close()
                _serve(theirs)
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield paint
    finally:
        ours.close()
        if child:
            with suppress(ProcessLookupError, ChildProcessError):  # if SIGCHLD is ignored
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _received(pipe: Connection) -> Iterator[tuple[str, bytes]]:
    try:
        yield from pipe.recv()
    except (EOFError, ConnectionError):
        raise ArenaError("the process that draws the plots failed; try `arena report`") from None


def _serve(pipe: Connection) -> None:
    try:
        from arena.report.plots import draw_plots

        with suppress(EOFError, ConnectionError):  # the parent was killed
            pipe.send(list(draw_plots(pipe.recv())))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
