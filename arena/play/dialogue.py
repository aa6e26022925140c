"""`arena play` in the terminal: what is asked, and what each answer does."""

import sys
from contextlib import suppress

import click

from arena.cli.output import stop_when_unread
from arena.errors import ArenaError, did_you_mean
from arena.play import text
from arena.play.human_match import HumanMatch
from arena.wording import one_line, printable

COMMANDS = ("moves", "rules", "hint", "undo", "help", "quit")


def play_in_terminal(match: HumanMatch) -> None:
    stop_when_unread()
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` its editing keys)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    click.echo(text.greeting(match))
    try:
        while True:
            while match.bots_turn:
                match.reply()
                if not match.resigned:
                    click.echo(text.last_move(match))
            click.echo(text.position(match))
            if not match.persons_turn or not take_turn(match):
                break
    finally:
        click.echo(f"\n{text.farewell(match.replay())}")


def take_turn(match: HumanMatch) -> bool:
    """Answer lines until one changes the position. False if the person leaves instead."""
    offered: dict[str, str] = {}  # a cell's outcomes, by the number that picks each
    while True:
        try:
            typed = input(f"{match.color}> ").strip()
        except EOFError:
            return False
        word = typed.lower()
        typed = offered.get(word, typed)
        try:
            if word in ("quit", "exit", "resign"):
                return False
            if word in ("", "help", "?"):
                click.echo(text.HELP)
            elif word == "rules":
                click.echo(text.rules(match))
            elif word == "moves":
                click.echo(text.legal_moves(match.state))
            elif word == "hint":
                click.echo(f"Hint: {one_line(match.hint())}")
            elif word == "undo":
                match.undo()
                click.echo("Your last move is taken back.")
                return True
            elif len(outcomes := match.moves_by_cell().get(typed.lower(), [])) > 1:
                offered = {str(number): move for number, move in enumerate(outcomes, 1)}
                click.echo(text.outcomes(typed.lower(), offered))
            else:
                match.play(typed)
                click.echo(text.last_move(match))
                return True
        except ArenaError as error:
            guess = "" if word in COMMANDS else did_you_mean(word, COMMANDS)
            click.echo(printable(f"{error}{guess}"))
