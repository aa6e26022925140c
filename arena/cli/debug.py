from pathlib import Path

import click

from arena.cli.output import note


@click.command("debug")
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("match_id", metavar="ID", type=int)
def command(results: Path, match_id: int) -> None:
    """Put a bot that forfeited back in that position, under a debugger.

    The bot gets the same seed and is shown its earlier turns first. A Python bot stops in pdb,
    and an engine runs in gdb. There is no sandbox and no deadline.

    \b
    Example:
      arena debug results/cup 17
    """
    import shutil
    import signal
    import subprocess
    import sys
    from tempfile import NamedTemporaryFile

    from arena.errors import ArenaError
    from arena.players.entrant import bot_environment
    from arena.store.reader import open_store
    from arena.tournament.debugging import forfeiter, script

    with open_store(results) as store:
        record = store.record(match_id)
        color, entrant = forfeiter(store, record)
    if entrant.command and not shutil.which("gdb"):
        raise ArenaError("debugging an engine needs gdb (on Debian: apt install gdb)")
    note(f"Match {record.id}: {record.detail}")
    with NamedTemporaryFile("w", suffix=".ugi") as file:
        file.write(script(record, color, entrant))
        file.flush()
        if entrant.command:
            import shlex

            program, *arguments = entrant.command
            start = f"run {shlex.join(arguments)} < {shlex.quote(file.name)}"
            argv = ["gdb", "-quiet", "-ex", start, program]
        else:
            recipe = entrant.argv()[-1]
            argv = [sys.executable, "-P", "-m", "arena.players.debugger", recipe, file.name]
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the debugger
        subprocess.run(argv, cwd=entrant.folder, env=bot_environment())
