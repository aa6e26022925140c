import click

from arena.cli.options import complete_bot, sandbox_option


@click.command("engine")
@click.argument("bot", shell_complete=complete_bot)
@sandbox_option
def command(bot: str, sandbox: bool | None) -> None:
    """Serve a Python bot as a UGI engine on standard input and output.

    \b
    Example:
      arena engine 'mcts(iterations=500)'
    """
    import os

    from arena.players.entrant import Limits
    from arena.players.lookup import find_bot
    from arena.players.process.sandbox import confine, prepared
    from arena.players.program import bot_environment

    entrant = find_bot(bot)
    argv, environment = entrant.program.argv(entrant.params), bot_environment(entrant.program)
    if (limits := prepared(Limits(sandbox=sandbox), [entrant.program])).confines(entrant.program):
        argv, environment = confine(argv, environment, entrant.program, limits)
    os.chdir(entrant.program.folder)
    os.execve(argv[0], argv, environment)
