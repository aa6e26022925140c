"""The standard streams, and the messages that several commands print."""

import io
import os
import sys
from typing import Any, TextIO

import click

from arena.errors import ArenaError
from arena.wording import printable


class Unread(BrokenPipeError):
    """The reader of standard output has gone. Any other broken pipe is a failure."""


class _Stream(io.FileIO):
    """Drops what nobody reads any more, so that the work goes on and the exit status is true."""

    dropped: type[OSError] = BrokenPipeError
    stops = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except self.dropped:
            if self.stops:
                raise Unread from None
            return len(data)
        except OSError:
            self.dropped, self.stops = OSError, False  # or Python would fail again as it exits
            raise


def guard_streams() -> None:
    """Call it first of all: a closed descriptor would go to the next file that is opened."""
    for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        if stream is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            os.set_inheritable(number, True)
    sys.stdin = sys.stdin or os.fdopen(0, closefd=False)
    sys.stdout = _guarded(1, sys.stdout, BrokenPipeError)
    sys.stderr = _guarded(2, sys.stderr, OSError)


def _guarded(number: int, old: TextIO | None, dropped: type[OSError]) -> TextIO:
    if old is not None and old not in (sys.__stdout__, sys.__stderr__):
        return old  # the program that called us has put it there
    raw = _Stream(number, "w", closefd=False)
    raw.dropped = dropped
    prompt = old is None or bool(old.line_buffering or getattr(old, "write_through", False))
    encoding = old.encoding if old else "utf-8"
    return io.TextIOWrapper(
        io.BufferedWriter(raw), encoding, "backslashreplace", line_buffering=prompt
    )


def stop_when_unread() -> None:
    """For a command whose only work is to print: it ends when its reader does."""
    if sys.__stdout__ is None:
        raise ArenaError("standard output is closed, so there is nowhere to print")
    if isinstance(raw := getattr(getattr(sys.stdout, "buffer", None), "raw", None), _Stream):
        raw.stops = True


def color_allowed() -> bool:
    """See no-color.org. `click.echo` follows this already, unless it is told `color=True`."""
    return not os.environ.get("NO_COLOR")


def note(message: str) -> None:
    """Any message may quote a bot, so control characters are spelt out."""
    click.echo(printable(message), err=True)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def announce(address: str) -> None:
    """On a desktop it is opened too, unless a program reads what is printed."""
    click.echo(address)
    note("Open this address in a browser. Ctrl-C stops the server.")
    has_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if has_desktop and sys.stdout.isatty():
        click.launch(address)
