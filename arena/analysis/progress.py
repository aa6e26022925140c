"""Showing an analysis as it goes: a bar on a terminal, and otherwise a line now and then."""

from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from arena.wording import counted, duration, printable

PLAIN_INTERVAL = 15.0  # seconds


class AnalysisDisplay:
    """An analysis's `AnalysisObserver` that writes to standard error."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False)
        columns = (BarColumn(bar_width=20), TextColumn("{task.description}", markup=False))
        self._bar = Bar(*columns, console=self._console, transient=True)
        self._total = 0
        self._started = self._last_line = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.task_ids:
            self._bar.stop()

    def begin(self, matches: int, stored: int, seconds: float) -> None:
        self._total, self._started = matches, monotonic()
        reused = f" ({stored:,} more done already)" if stored else ""
        about = duration(seconds, rough=True)
        self._note(f"Analysing {counted(matches, 'match')}{reused}, which will take about {about}")
        if self._console.is_interactive:
            self._bar.add_task("", total=matches)
            self._bar.start()

    def progress(self, matches: float) -> None:
        now = monotonic()
        status = f"{int(matches):,} of {counted(self._total, 'match')}"
        if matches > 0.2:
            left = (now - self._started) * (self._total / matches - 1)
            status += f", {duration(left, rough=True)} left"
        if self._bar.task_ids:
            self._bar.update(self._bar.task_ids[0], completed=matches, description=status)
        elif now - self._last_line >= max(PLAIN_INTERVAL, (now - self._started) / 10):
            self._last_line = now
            self._note(status)

    def warn(self, message: str) -> None:
        self._note(f"Warning: {message}")

    def _note(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)
