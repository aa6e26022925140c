"""The options that several commands share, and what the shell offers for a bot or a game."""

from collections.abc import Callable
from glob import escape
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from arena import plugins

F = TypeVar("F", bound=Callable[..., Any])


def complete_game(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    return _registered("game", typed)


def complete_bot(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    names = _registered("bot", typed)
    if not names:
        return [CompletionItem(typed, type="file")]
    # A shell cannot mix words with its own file completion.
    files = sorted(path.name for path in Path().glob(f"{escape(typed)}*"))
    return [CompletionItem(name) for name in [*names, *files] if not name.startswith(".")]


def _registered(kind: str, typed: str) -> list[str]:
    return [plugin.name for plugin in plugins.installed(kind) if plugin.name.startswith(typed)]


def require_even(_: click.Context, __: click.Parameter, matches: int | None) -> int | None:
    if matches and matches % 2:
        raise click.BadParameter("must be even, so that each bot plays both colours equally often")
    return matches


def bot_option(name: str, help: str) -> Callable[[F], F]:
    return click.option(name, metavar="BOT", shell_complete=complete_bot, help=help)


def out_option(help: str) -> Callable[[F], F]:
    return click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help=help)


def formats_option(*formats: str, help: str = "The format of the output.") -> Callable[[F], F]:
    """The first is the default."""
    kind = click.Choice(formats, case_sensitive=False)
    return click.option(
        "--format", "form", type=kind, default=formats[0], show_default=True, help=help
    )


game_option = click.option(
    "--game",
    default="swarm",
    show_default=True,
    metavar="G",
    shell_complete=complete_game,
    help="The game to play.",
)
size_option = click.option(
    "--size", type=int, metavar="N", help="The board size.  [default: the game's]"
)
time_option = click.option(
    "--time",
    default="50ms",
    show_default=True,
    metavar="T",
    help="The time for each move, or a time for the whole match plus an increment, such as "
    "5s+50ms.",
)
openings_option = click.option(
    "--openings",
    default="auto",
    show_default=True,
    metavar="O",
    help="How matches begin: auto, balanced, none, a number of random moves, or a file with one"
    " opening on each line.",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 4096),
    metavar="N",
    help="How many matches to play at once.  [default: the available cores]",
)
cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Play on a Dask cluster. Give its address, such as tcp://HOST:8786, or `local` to start"
    " one on this machine.",
)
seed_option = click.option(
    "--seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="The seed for the openings and the bots' random numbers.",
)
format_option = formats_option("table", "json")
fresh_option = click.option(
    "--fresh", is_flag=True, help="Move the old results aside and start again."
)
allow_changed_option = click.option(
    "--allow-changed", is_flag=True, help="Resume although a bot's code has changed."
)
sandbox_option = click.option(
    "--sandbox/--no-sandbox",
    default=None,
    help="Run every bot in the sandbox, or none of them.  [default: only strangers' bots]",
)
port_option = click.option(
    "--port",
    type=click.IntRange(1024, 65535),
    metavar="N",
    help="The port on which --web serves the page.  [default: a free one]",
)


def run_options(command: F) -> F:
    """Those of a command that makes up its own tournament and runs it."""
    options = (
        seed_option,
        out_option(
            "The results folder. If it already holds a run, that run is resumed."
            "  [default: a new one]"
        ),
        workers_option,
        cluster_option,
        sandbox_option,
        format_option,
        fresh_option,
        allow_changed_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def moves_options(command: F) -> F:
    """Those of a command that takes pasted moves in place of a stored match."""
    game = click.option(
        "--game",
        metavar="G",
        shell_complete=complete_game,
        help="The game in which --moves were played, such as 'cilchefor(pie=false)'.",
    )
    moves = click.option(
        "--moves",
        metavar="TEXT",
        help="Use these moves instead of a stored match. Move numbers and commas are optional.",
    )
    return game(size_option(moves(command)))
