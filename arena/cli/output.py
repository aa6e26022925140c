"""Messages for the person at the terminal. Results go to standard output, these do not."""

import click


def note(message: str) -> None:
    click.echo(message, err=True)


def warn(message: str) -> None:
    note(f"Warning: {message}")
