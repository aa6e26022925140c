"""`arena new-bot` and `arena engine`, which start a bot and serve one to other programs."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

import click

from arena.cli.options import complete_bot, sandbox_option


@click.command("new-bot")
@click.argument("name")
@click.option(
    "--single-file",
    is_flag=True,
    help="Write just a bot and a tournament file into the current folder, instead of a package.",
)
def new_bot_command(name: str, single_file: bool) -> None:
    """Start a bot: a small package with a test and a tournament.

    The bot already beats `random`. Nothing is ever overwritten.

    \b
    Examples:
      arena new-bot my-bot
      arena new-bot my-bot --single-file
    """
    from arena.players.starter import write_starter

    bot, *others = write_starter(name, single_file, Path.cwd())
    arena, pip = spelled("arena"), spelled("pip")
    if single_file:
        steps = [f"{arena} check {bot}"]
    else:
        steps = [f"{pip} install -e ./{name}", f"{arena} bots", f"cd {name}"]
    lines = [f"Wrote {bot}, which is the bot, and:", *(f"  {path}" for path in others)]
    lines += ["", "Next:", *(f"  {step}" for step in [*steps, f"{arena} run tournament.yaml"])]
    click.echo("\n".join(lines))


def spelled(program: str) -> str:
    """How to run this environment's `program`: the environment may not be activated."""
    script = Path(sysconfig.get_path("scripts"), program)
    if shutil.which(program) == str(script):
        return program
    return shlex.join([str(script)] if script.exists() else [sys.executable, "-m", program])


@click.command("engine")
@click.argument("bot", shell_complete=complete_bot)
@sandbox_option
def engine_command(bot: str, sandbox: bool | None) -> None:
    """Serve a Python bot as a UGI engine on standard input and output.

    \b
    Example:
      arena engine 'mcts(iterations=500)'
    """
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
