import click


@click.command("games")
def command() -> None:
    """List the installed games, with their sizes, options and packages.

    \b
    Example:
      arena games
    """
    from arena import plugins
    from arena.cli.output import show_plugins

    games = plugins.installed("game")
    show_plugins(games, [describe(game.name) for game in games])


def describe(name: str) -> tuple[str, dict[str, str]]:
    from arena.errors import InputError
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
