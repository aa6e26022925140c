import os
from contextlib import suppress
from pathlib import Path

import click

from arena.cli.options import bot_option
from arena.cli.output import note, warn


@click.command("debug")
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("match_id", metavar="ID", type=int)
@click.option("--at", type=int, metavar="N", help="Stop before move N.  [default: the forfeit]")
@bot_option(
    "--bot",
    "Debug this bot instead of the one that played. Give any bot, or the name of one in the"
    " results.",
)
@click.option(
    "--sandbox/--no-sandbox",
    default=None,
    help="Run the bot and its debugger under bubblewrap.  [default: if it is a stranger's, or the "
    "run had `sandbox: true`]",
)
def command(
    results: Path, match_id: int, at: int | None, bot: str | None, sandbox: bool | None
) -> None:
    """Stop in the debugger before a move of a match.

    The bot gets the same seed as in the match, and goes through its earlier turns first. A Python
    bot stops in pdb. An engine runs in gdb, or in lldb on macOS. There is no time limit.

    \b
    Examples:
      arena debug results/cup 17
      arena debug results/cup 17 --at 23 --bot my_bot@4
    """
    from arena.check.debug_session import entrant_of, has_changed, run_debugger, script, turn_at
    from arena.errors import InputError
    from arena.origin import foreign_folder
    from arena.players.entrant import Limits
    from arena.players.lookup import find_bot
    from arena.players.process.sandbox import prepared
    from arena.players.secrets import HIDDEN
    from arena.players.upgrades import upgraded
    from arena.report.project import project_of
    from arena.store.reader import open_store

    with open_store(results) as store:
        record, settings, makeups = store.record(match_id), store.meta("settings"), store.makeups()
        base = project_of(store)
    turn, entries = turn_at(record, at), settings.get("bots", {})
    mover = record.bot(turn.color)
    name = mover if bot is None else bot
    if bot is None and base is None:
        raise InputError(
            f"{store.folder} was imported, and does not say where the bots are; name one with --bot"
        )
    base = base or store.folder.absolute()
    if bot is not None and name != mover:
        with suppress(InputError):  # someone else's folder does not redefine what a spec names
            find_bot(name)
            entries = {other: entry for other, entry in entries.items() if other != name}
    foreign = foreign_folder(store.folder) is not None
    entrant = entrant_of(name, entries[name], base, foreign) if name in entries else find_bot(name)
    if name == mover:
        entrant = entrant.with_params((record.params or {}).get(turn.color))
    sandbox = True if sandbox is None and settings.get("sandbox") is True else sandbox
    limits = prepared(Limits(sandbox=sandbox), [entrant.program], base, store.folder)
    if turn.number > len(record.moves):
        note(f"Match {record.id}: {record.detail}")
    else:
        who = "the opening has" if turn.number <= record.opening else f"{mover} played"
        note(f"Match {record.id}, move {turn.number}: {who} {record.moves[turn.number - 1]}")
    if entrant.program.use != name:
        note(f"{name} is {entrant.program.use}")
    if limits.confines(entrant.program):
        note("The bot and the debugger are in the sandbox.")
    entry = entries.get(name, {})
    played_as = (record.fingerprint or {}).get(turn.color)
    makeup = makeups.get(name) or (entry and upgraded(entry, entrant.program, entrant.makeup))
    if name == mover and makeup and has_changed(entrant, makeup, played_as):
        warn(f"{name} has changed since this match, so it may not do as it did")
    if unset := [variable for variable in entry.get("env", ()) if variable not in os.environ]:
        warn(f"it played with {', '.join(unset)} set; values are not stored, so set them yourself")
    if HIDDEN in f"{entry.get('use')} {entry.get('params')}":
        warn("its secrets are not stored; to supply them, give --bot the bot with its parameters")
    run_debugger(
        entrant.program, script(record, turn, entrant, limits), limits, played_it=name == mover
    )
