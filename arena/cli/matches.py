"""`arena matches`."""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.output import note, stop_when_unread
from arena.match.record import End


@click.command("matches")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--bot", metavar="B", help="Only the matches that this bot played.")
@click.option("--winner", metavar="B", help="Only those that this bot won.")
@click.option("--loser", metavar="B", help="Only those that this bot lost.")
@click.option(
    "--end",
    type=click.Choice([end.value for end in End], case_sensitive=False),
    help="Only those that ended this way.",
)
@click.option("--game", metavar="G", help="Only those of this game.")
@click.option("--size", type=int, metavar="N", help="Only those at this board size.")
def command(results: Path, **conditions: Any) -> None:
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
