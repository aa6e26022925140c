"""Messages for the person at the terminal. Results go to standard output, these do not."""

import os

import click


def color_allowed() -> bool:
    """See no-color.org. `click.echo` follows this already, unless it is told `color=True`."""
    return not os.environ.get("NO_COLOR")


def note(message: str) -> None:
    click.echo(message, err=True)


def warn(message: str) -> None:
    note(f"Warning: {message}")
