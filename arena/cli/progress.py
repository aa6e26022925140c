"""Showing work as it goes: a bar on a terminal, and otherwise a plain line now and then."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from time import monotonic
from typing import TYPE_CHECKING, Self

from arena.cli import output
from arena.wording import counted, duration, printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from arena.tournament.loop import Progress

PLAIN_INTERVAL = 15.0  # seconds between lines at first; it grows with the length of the run
QUIET_START = 2.0  # seconds for which bots are checked without a word


class Meter:
    """Shows on standard error how far some work is."""

    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._started = self._last_line = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def note(self, message: str) -> None:
        if self._bar:
            self._bar.console.print(printable(message), soft_wrap=True)
        else:
            output.note(message)

    def warn(self, message: str) -> None:
        self.note(f"Warning: {message}")

    def begin(self, message: str, total: int) -> None:
        self._started = monotonic()
        self.note(message)
        if self._bar:
            self._bar.stop()
        self._bar = _new_bar() if sys.stderr.isatty() else None
        if self._bar:
            self._bar.add_task("", total=total)
            self._bar.start()

    def show(
        self, done: float, count: str, status: Sequence[str] = (), interval: float = PLAIN_INTERVAL
    ) -> None:
        """`count` says in words what the bar would show."""
        now = monotonic()
        if self._bar:
            task = self._bar.task_ids[0]
            self._bar.update(task, completed=done, description=", ".join(status), refresh=True)
        elif now - self._last_line >= max(interval, (now - self._started) / 10):
            self._last_line = now
            self.note(", ".join([count, *status]))

    def time_left(self, done: float, left: float) -> str:
        """At the pace of the work that was done since `begin`."""
        return f"{duration((monotonic() - self._started) * left / done, rough=True)} left"


class Display(Meter):
    """A `RunObserver`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.latest: Progress | None = None
        self._title = title
        self._first_played, self._probing = 0, False

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if latest := self.latest:
            seconds = monotonic() - self._started
            took = duration(seconds, rough=seconds >= 10)
            counts = ", ".join([_count(latest), *_status(latest)])
            output.note(f"{self._title}: {counts}, in {took}")

    def probing(self, done: int, total: int) -> None:
        now = monotonic()
        if not self._probing and done < total and now - self._started >= QUIET_START:
            self._probing, self._last_line = True, now
            self.begin(
                f"{self._title}: checking that {total:,} bots start ({done:,} so far)", total
            )
        if self._probing:
            self.show(done, f"{done:,} of {total:,} bots checked", interval=PLAIN_INTERVAL / 3)

    def progress(self, progress: Progress) -> None:
        left = progress.total - progress.played
        if self.latest is None:
            self._first_played = progress.played
            resumed = f" ({progress.played:,} are stored already)" if progress.played else ""
            most = "up to " if progress.may_stop else ""
            self.begin(f"{self._title}: playing {most}{left:,} matches{resumed}", progress.total)
        self.latest, status = progress, _status(progress)
        if (played := progress.played - self._first_played) and not progress.may_stop:
            status.append(self.time_left(played, left))
        self.show(progress.played, _count(progress), status)


def _new_bar() -> Bar | None:
    """None if the terminal cannot redraw a line. rich is imported late, as a log does without."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
    from rich.progress import Progress as Bar

    console = Console(stderr=True, highlight=False, markup=False, emoji=False)
    status = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(bar_width=20), MofNCompleteColumn(), status)
    bar = Bar(*columns, console=console, transient=True, auto_refresh=False)
    return bar if console.is_interactive else None


def _count(progress: Progress) -> str:
    total = "" if progress.may_stop else f" of {progress.total:,}"
    return f"{progress.played:,}{total} matches"


def _status(progress: Progress) -> list[str]:
    return [counted(progress.forfeits, "forfeit"), *progress.status]
