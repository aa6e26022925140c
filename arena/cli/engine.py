import click

from arena.cli.completion import complete_bot


@click.command("engine")
@click.argument("bot", shell_complete=complete_bot)
def command(bot: str) -> None:
    """Serve a Python bot as a UGI engine on standard input and output.

    \b
    Example:
      arena engine 'mcts(iterations=500)'
    """
    import os

    from arena.players.entrant import bot_environment
    from arena.players.finding import find_bot

    entrant = find_bot(bot)
    argv, environment = entrant.argv(), bot_environment()
    os.chdir(entrant.folder)
    os.execve(argv[0], argv, environment)
