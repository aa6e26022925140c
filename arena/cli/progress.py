"""Showing a run as it goes: a bar on a terminal, and otherwise a plain line now and then."""

from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bar

from arena.cli import output
from arena.tournament.loop import Progress

PLAIN_INTERVAL = 15.0  # seconds between lines at first; it grows with the length of the run


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:,.1f} days"


class Display:
    """An `Observer` that writes to standard error."""

    def __init__(self, title: str) -> None:
        self.latest: Progress | None = None
        self._title = title
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False)
        self._bar: Bar | None = None
        self._first_played = 0
        self._started = self._last_line = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        if latest := self.latest:
            took = duration(monotonic() - self._started)
            output.note(f"{self._title}: {self._counts(latest)}, in {took}")

    def note(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def warn(self, message: str) -> None:
        self.note(f"Warning: {message}")

    def progress(self, progress: Progress) -> None:
        now = monotonic()
        if self.latest is None:
            self._begin(progress)
        self.latest = progress
        if self._bar:
            status = ", ".join(self._status(progress) + self._time_left(progress))
            task = self._bar.task_ids[0]
            self._bar.update(task, completed=progress.played, description=status, refresh=True)
        elif now - self._last_line >= max(PLAIN_INTERVAL, (now - self._started) / 10):
            self._last_line = now
            self.note(", ".join([self._counts(progress), *self._time_left(progress)]))

    def _begin(self, progress: Progress) -> None:
        self._first_played, self._started = progress.played, monotonic()
        resumed = f" ({progress.played:,} are stored already)" if progress.played else ""
        most = "up to " if progress.sprt else ""
        self.note(
            f"{self._title}: playing {most}{progress.total - progress.played:,} matches{resumed}"
        )
        if self._console.is_interactive:
            status = TextColumn("{task.description}", markup=False)
            columns = (BarColumn(bar_width=20), MofNCompleteColumn(), status)
            self._bar = Bar(*columns, console=self._console, transient=True, auto_refresh=False)
            self._bar.add_task("", total=progress.total)
            self._bar.start()

    def _counts(self, progress: Progress) -> str:
        total = "" if progress.sprt else f" of {progress.total:,}"
        return ", ".join([f"{progress.played:,}{total} matches", *self._status(progress)])

    def _status(self, progress: Progress) -> list[str]:
        parts = [f"{progress.forfeits:,} forfeit{'s' * (progress.forfeits != 1)}"]
        if sprt := progress.sprt:
            parts.append("LLR {:+.2f} (stops at {:+.2f} or {:+.2f})".format(sprt.llr, *sprt.bounds))
        return parts

    def _time_left(self, progress: Progress) -> list[str]:
        played = progress.played - self._first_played
        if not played or progress.sprt:
            return []
        pace = (monotonic() - self._started) / played
        return [f"{duration(pace * (progress.total - progress.played))} left"]
