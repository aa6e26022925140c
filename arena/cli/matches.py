"""`arena matches` and `arena redo`, which select stored matches by the same options."""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.output import note, stop_when_unread, warn
from arena.match.record import End

_bot_option = click.option("--bot", metavar="B", help="Select the matches that this bot played.")
_end_option = click.option(
    "--end",
    type=click.Choice([end.value for end in End], case_sensitive=False),
    help="Select the matches that ended this way.",
)


@click.command("matches")
@click.argument("results", type=click.Path(path_type=Path))
@_bot_option
@click.option("--winner", metavar="B", help="Select the matches that this bot won.")
@click.option("--loser", metavar="B", help="Select the matches that this bot lost.")
@_end_option
@click.option("--game", metavar="G", help="Select the matches of this game.")
@click.option("--size", type=int, metavar="N", help="Select the matches at this board size.")
def matches_command(results: Path, **conditions: Any) -> None:
    """List matches, with the ids that `arena replay` takes.

    \b
    Example:
      arena matches results/demo --loser mcts --game swarm
    """
    from arena.report.match_list import match_lines
    from arena.store.reader import open_store
    from arena.store.selection import Selection, list_matches

    stop_when_unread()
    with open_store(results) as store:
        matches = list_matches(store, Selection(**conditions))
        lines = match_lines(
            matches, store.bots().values(), store.boards().values(), store.last_id()
        )
        if header := next(lines, None):
            sys.stdout.write(header)
            sys.stdout.writelines(lines)
        else:
            note("No match fits." if store.played() else "No match has been played yet.")


@click.command("redo")
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("ids", metavar="[ID]...", nargs=-1, type=int)
@_bot_option
@_end_option
def redo_command(results: Path, ids: tuple[int, ...], bot: str | None, end: str | None) -> None:
    """Set matches aside, so that the next run plays them again.

    A match is set aside only if it meets every condition that you give. To see the matches first,
    run `arena matches` with the same options. The old records are kept, and `arena export
    --set-aside` prints them.

    \b
    Examples:
      arena redo results/cup 17 18
      arena redo results/cup --bot ada --end timeout
    """
    from arena.store.redo import set_aside
    from arena.store.selection import Selection
    from arena.wording import counted, few

    if not ids and bot is None and end is None:
        raise click.UsageError("say which matches: give ids, --bot or --end")
    done = set_aside(results, ids, Selection(bot=bot, end=end))
    if done.kept:
        warn(
            "a withdrawn bot's matches cannot be played again, "
            f"so these are not set aside: {few(done.kept)}"
        )
    if not done.ids:
        note("No match fits, so nothing was set aside.")
        return
    click.echo(f"Set aside {counted(len(done.ids), 'match')}: {few(done.ids, 20)}")
    note("The next run plays them again. If you have fixed a bot, run with --allow-changed.")
