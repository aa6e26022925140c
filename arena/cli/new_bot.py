import click


@click.command("new-bot")
@click.argument("name")
@click.option(
    "--single-file",
    is_flag=True,
    help="Write just a bot and a tournament file into the current folder, instead of a package.",
)
def command(name: str, single_file: bool) -> None:
    """Start a bot: a small package with a test and a tournament.

    The bot already beats `random`. Nothing is ever overwritten.

    \b
    Examples:
      arena new-bot my-bot
      arena new-bot my-bot --single-file
    """
    from pathlib import Path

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
    import shlex
    import shutil
    import sysconfig
    from pathlib import Path
    from sys import executable

    script = Path(sysconfig.get_path("scripts"), program)
    if shutil.which(program) == str(script):
        return program
    return shlex.join([str(script)] if script.exists() else [executable, "-m", program])
