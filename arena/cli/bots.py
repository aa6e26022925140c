import click


@click.command("bots")
def command() -> None:
    """List the installed bots, with their parameters and packages.

    \b
    Example:
      arena bots
    """
    from concurrent.futures import ThreadPoolExecutor

    from arena import plugins
    from arena.cli.output import show_plugins
    from arena.players.host.describe import describe

    bots = plugins.installed("bot")
    with ThreadPoolExecutor() as threads:
        found = list(threads.map(describe, [bot.target for bot in bots]))
    show_plugins(bots, [(d.summary, {"parameters": d.parameters, "plays": d.games}) for d in found])
