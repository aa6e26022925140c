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
    "--language",
    type=click.Choice(["python", "cpp", "rust", "java", "javascript"], case_sensitive=False),
    help="Write a folder that plays at once as ./NAME/, instead of a package.",
)
@click.option(
    "--single-file",
    is_flag=True,
    help="Write just a bot and a tournament file into the current folder, instead of a package.",
)
def new_bot_command(name: str, language: str | None, single_file: bool) -> None:
    """Start a bot: a Python package with a test and a tournament, or a folder in any language.

    The Python and C++ bots search, and already beat `random`. The others pick among the legal
    moves that arena sends them. Nothing is ever overwritten.

    \b
    Examples:
      arena new-bot my-bot
      arena new-bot my-bot --single-file
      arena new-bot my-bot --language cpp
    """
    from arena.players.starter import write_starter

    if single_file and language:
        raise click.UsageError("--language writes a folder, so it cannot go with --single-file")
    bot, *others = write_starter(name, single_file, Path.cwd(), language)
    arena, pip = spelled("arena"), spelled("pip")
    run = f"{arena} run tournament.yaml"
    if language:
        steps = [f"{arena} check ./{name}/", f"{arena} duel ./{name}/ greedy --time 20ms"]
    elif single_file:
        steps = [f"{arena} check {bot}", run]
    else:
        steps = [f"{pip} install -e ./{name}", f"{arena} bots", f"cd {name}", run]
    rules = Path(name, "rules")
    shown = dict.fromkeys(f"{rules}/" if path.parent == rules else path for path in others)
    lines = [f"Wrote {bot}, which is the bot{', and:' if others else '.'}"]
    lines += [*(f"  {path}" for path in shown), "", "Next:", *(f"  {step}" for step in steps)]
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
