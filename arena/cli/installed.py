"""`arena bots` and `arena games`, which list what is installed."""

from collections.abc import Mapping, Sequence

import click

from arena import plugins
from arena.errors import InputError
from arena.plugins import Plugin


@click.command("bots")
def bots_command() -> None:
    """List the installed bots, with their parameters and packages.

    \b
    Example:
      arena bots
    """
    from concurrent.futures import ThreadPoolExecutor

    from arena.players.host.description import describe

    bots = plugins.installed("bot")
    with ThreadPoolExecutor() as threads:
        found = list(threads.map(describe, [bot.target for bot in bots]))
    _show(bots, [(d.summary, {"parameters": d.parameters, "plays": d.games}) for d in found])


@click.command("games")
def games_command() -> None:
    """List the installed games, with their sizes, options and packages.

    \b
    Example:
      arena games
    """
    games = plugins.installed("game")
    _show(games, [_describe_game(game.name) for game in games])


def _describe_game(name: str) -> tuple[str, dict[str, str]]:
    from arena.games import game_class
    from arena.specs import write_scalar

    try:
        cls = game_class(name)
    except InputError as error:
        return f"Broken: {error}", {}
    default = cls.default_size or cls.sizes[0]
    sizes = [f"{size} (default)" if size == default else str(size) for size in cls.sizes]
    options = [f"{key}={write_scalar(value)}" for key, value in cls.default_options.items()]
    summary = (cls.__doc__ or "").strip().partition("\n")[0]
    return summary, {"sizes": ", ".join(sizes), "options": ", ".join(options)}


def _show(listed: Sequence[Plugin], facts: Sequence[tuple[str, Mapping[str, str]]]) -> None:
    """`facts` has a summary and labelled details for each plugin."""
    width = max((len(plugin.name) for plugin in listed), default=0) + 2
    for plugin, (summary, details) in zip(listed, facts, strict=True):
        rivals = [
            other.package
            for other in listed
            if other.name.lower() == plugin.name.lower() and other.target != plugin.target
        ]
        labelled = {**details, "from": plugin.package, "unusable, as also in": ", ".join(rivals)}
        click.echo(f"{plugin.name:{width}}{summary}".rstrip())
        for label, text in labelled.items():
            if text:
                click.echo(f"{'':{width}}  {label}: {text}")
