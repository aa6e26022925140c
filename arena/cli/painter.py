"""A second process for the plots of a run, which loads matplotlib while this one loads pandas.

It starts only after the last match, so it takes no time from any bot.
"""

import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

from arena.report.plotted import Painter, Plotted


@contextmanager
def forked_painter() -> Iterator[Painter]:
    """For one report. It draws from when it is called, until its pictures are asked for."""
    ours, theirs = Pipe()

    def paint(plotted: Plotted) -> Iterator[tuple[str, bytes]]:
        with suppress(ConnectionError):  # if it has died, the read tells
            ours.send(plotted)
        return _received(ours, plotted)

    # The child keeps them blocked: it is this process that answers Ctrl-C, and ends the child.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    with ExitStack() as stack:
        stack.enter_context(ours)
        try:
            # Without a home to write in, matplotlib makes a folder. The child removes it, or this
            # process does, if it has killed the child.
            scratch = tempfile.TemporaryDirectory(prefix="arena-")
            stack.enter_context(scratch)
            if not (child := os.fork()):
                ours.close()
                _serve(theirs, scratch)
            stack.callback(_end, child)
        except OSError:  # there is no room for a second process
            pass
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield paint


def _end(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # if SIGCHLD is ignored
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _received(pipe: Connection, plotted: Plotted) -> Iterator[tuple[str, bytes]]:
    """If the child fails in any way, this process draws them, and shows any error itself."""
    try:
        yield from pipe.recv()
    except (EOFError, OSError):
        from arena.report.plots import draw_plots

        yield from draw_plots(plotted)


def _serve(pipe: Connection, scratch: tempfile.TemporaryDirectory[str]) -> None:
    try:
        with scratch as tempfile.tempdir:
            from arena.report.plots import draw_plots

            pipe.send(list(draw_plots(pipe.recv())))
    finally:
        os._exit(0)
