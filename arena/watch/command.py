import select
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic, sleep, thread_time
from typing import TYPE_CHECKING

import click

from arena.cli.interrupts import interrupt_on_hangup
from arena.cli.options import port_option
from arena.cli.output import Unread, stop_when_unread
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.watch.watcher import Snapshot, Watcher

INTERVAL = 1.0  # seconds between refreshes
SHARE = 0.1  # of the time at most: a field that is slow to rate is refreshed less often
PLAIN_INTERVAL = 5.0  # between printed updates at first; it grows with the time watched
RESIZE_INTERVAL = 0.2


@click.command("watch")
@click.argument("results", type=Path)
@click.option(
    "--web",
    is_flag=True,
    help="Show the run as a web page on this machine, for example for a projector.",
)
@port_option
def command(results: Path, web: bool, port: int | None) -> None:
    """Follow a run from another terminal, or in a browser.

    Watching changes nothing in the results. If the run has not begun, arena waits for it. Press
    Ctrl-C to stop. If the output goes to a file or a pipe, the command ends when the run does.

    \b
    Example:
      arena watch results/demo
      arena watch results/demo --web
    """
    from rich.console import Console

    from arena.watch.watcher import watching

    if port and not web:
        raise InputError("--port needs --web")
    interrupt_on_hangup()  # to remove the temporary copy
    with watching(results) as watcher:
        if web:
            serve(watcher, port)
        elif sys.stdout and sys.stdout.isatty() and not Console().is_dumb_terminal:
            redraw(watcher)
        else:
            print_updates(watcher)


def snapshots(watcher: "Watcher", wait: Callable[[float], None] = sleep) -> Iterator["Snapshot"]:
    """A rare slow refresh is not waited for: the watcher spaces those out itself."""
    last_cost = 0.0
    while True:
        started = thread_time()
        yield watcher.refresh()
        cost = thread_time() - started
        wait(max(INTERVAL, min(cost, last_cost) / SHARE))
        last_cost = cost


def redraw(watcher: "Watcher") -> None:
    from rich.console import Console
    from rich.control import Control
    from rich.text import Text

    from arena.watch.text import fitted

    console = Console(highlight=False)
    snapshot, size = watcher.refresh(), console.size

    def draw() -> None:
        nonlocal size
        size = console.size
        text = Text("\n".join(fitted(snapshot, size.width, size.height)), no_wrap=True)
        text.stylize("bold", 0, len(text.plain.partition("\n")[0]))
        with console:  # one write, which does not flicker
            console.control(Control.home())
            screen.update(text)

    def wait(seconds: float) -> None:
        for _ in range(round(seconds / RESIZE_INTERVAL)):
            sleep(RESIZE_INTERVAL)
            if console.size != size:
                draw()

    try:
        with console.screen(hide_cursor=False) as screen:  # Ctrl-Z would leave it hidden
            for snapshot in snapshots(watcher, wait):  # noqa: B007 (`draw` uses it)
                draw()
    finally:
        click.echo("\n".join(fitted(snapshot, size.width, size.height - 3)))


def print_updates(watcher: "Watcher") -> None:
    from arena.watch.text import in_full
    from arena.watch.watcher import Phase

    stop_when_unread()
    started = printed_at = monotonic()
    last_state = last_played = None
    for snapshot in snapshots(watcher, wait_for_reader):
        now, figures = monotonic(), snapshot.figures
        state = snapshot.phase, snapshot.problem, figures and figures.planned
        played = figures and figures.played
        due = now - printed_at >= max(PLAIN_INTERVAL, (now - started) / 10)
        if state != last_state or (played != last_played and due):
            click.echo(("\n" if last_state else "") + in_full(snapshot))
            last_state, last_played, printed_at = state, played, now
        if snapshot.phase is Phase.FINISHED:
            return


def wait_for_reader(seconds: float) -> None:
    """Sleep, unless the pipe's reader goes: of a stopped run there is no write that could fail."""
    poll = select.poll()
    poll.register(1, select.POLLERR | select.POLLHUP)
    if poll.poll(1000 * seconds):
        raise Unread


def serve(watcher: "Watcher", port: int | None) -> None:
    from threading import Thread

    from arena.cli.output import announce
    from arena.watch.server import watch_app
    from arena.web.server import listen

    seen = watcher.refresh()
    server = listen(watch_app(lambda: seen), port)
    Thread(target=server.serve_forever, daemon=True).start()
    announce(f"http://{server.host}:{server.port}/")
    for seen in snapshots(watcher):  # noqa: B007 (requests use it)
        pass
