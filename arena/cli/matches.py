"""The commands that list, set aside, export and import the matches of a results folder."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import formats_option
from arena.cli.output import note, stop_when_unread, warn
from arena.match.record import End
from arena.wording import counted, few

if TYPE_CHECKING:
    from arena.store.reader import Board
    from arena.store.selection import Listed

_bot_option = click.option("--bot", metavar="B", help="Select the matches that this bot played.")
_end_option = click.option(
    "--end",
    type=click.Choice([end.value for end in End], case_sensitive=False),
    help="Select the matches that ended this way.",
)
_game_option = click.option("--game", metavar="G", help="Select the matches of this game.")
_size_option = click.option(
    "--size", type=int, metavar="N", help="Select the matches at this board size."
)


@click.command("matches")
@click.argument("results", type=click.Path(path_type=Path))
@_bot_option
@click.option("--winner", metavar="B", help="Select the matches that this bot won.")
@click.option("--loser", metavar="B", help="Select the matches that this bot lost.")
@_end_option
@_game_option
@_size_option
def matches_command(results: Path, **conditions: Any) -> None:
    """List matches, with the ids that `arena replay` takes.

    \b
    Example:
      arena matches results/demo --loser mcts --game swarm
    """
    from arena.store.reader import open_store
    from arena.store.selection import Selection, list_matches

    stop_when_unread()
    with open_store(results) as store:
        matches = list_matches(store, Selection(**conditions))
        lines = _match_lines(
            matches, store.bots().values(), store.boards().values(), store.last_id()
        )
        if header := next(lines, None):
            sys.stdout.write(header)
            sys.stdout.writelines(lines)
        else:
            note("No match fits." if store.played() else "No match has been played yet.")


def _match_lines(
    matches: Iterable["Listed"], bots: Iterable[str], boards: Iterable["Board"], last_id: int | None
) -> Iterator[str]:
    """A header and a line for each match; nothing at all if there is no match.

    The other arguments give the columns' widths, so that printing can start at once.
    """
    from rich.cells import cell_len

    from arena.report.layout import pad

    names = max(map(cell_len, ["Winner", *bots]))
    labels = max(map(cell_len, ["Board", *(board.label for board in boards)]))
    ids = max(len(str(last_id)), 2)

    def line(id_: object, round_: object, board: str, *bots: str, end: str, moves: object) -> str:
        players = "  ".join(pad(bot, names) for bot in bots)
        return f"{id_:>{ids}}  {round_:>5}  {pad(board, labels)}  {players}  {end:<7}  {moves:>5}\n"

    for index, match in enumerate(matches):
        if index == 0:
            yield line("Id", "Round", "Board", "Black", "White", "Winner", end="End", moves="Moves")
        winner = {"black": match.black, "white": match.white, None: "(draw)"}[match.winner]
        players = (match.black, match.white, winner)
        yield line(match.id, match.round, match.board, *players, end=match.end, moves=match.length)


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
    from arena.store.selection import Selection
    from arena.tournament.redo import set_aside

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


@click.command("export")
@click.argument("results", type=click.Path(path_type=Path))
@formats_option(
    "jsonl",
    "csv",
    "pgn",
    "npz",
    help="JSON Lines for `arena import`, CSV for spreadsheets, PGN for Ordo and BayesElo, or"
    " NumPy's npz of positions to train on.",
)
@_game_option
@_size_option
@click.option(
    "--set-aside", is_flag=True, help="Print only the matches that `arena redo` set aside."
)
@click.option("--notes", is_flag=True, help="Add what the bots said and printed with each move.")
def export_command(
    results: Path, form: str, game: str | None, size: int | None, set_aside: bool, notes: bool
) -> None:
    """Export the record of every match to standard output.

    The records are printed in order of id.

    \b
    Examples:
      arena export results/demo > demo.jsonl
      arena export results/demo --format npz --game swarm --size 3 > demo.npz
    """
    from arena.store.exporter import export, selected
    from arena.store.reader import open_store

    if notes and form != "jsonl":
        raise click.UsageError(f"--notes needs --format jsonl: {form} has no place for them")
    if form == "npz" and sys.stdout.isatty():
        raise click.UsageError("an npz is not text; send it to a file: > positions.npz")
    stop_when_unread()
    with open_store(results) as store:
        records = partial(selected, store, game, size, set_aside)
        if form == "npz":
            from arena.store.positions import write_npz

            write_npz(records, sys.stdout.buffer)
        else:
            export(store, form, sys.stdout, records(notes), notes)


@click.command("import")
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The results folder to create.",
)
def import_command(file: Path, out: Path) -> None:
    """Make a results folder from records in JSON Lines.

    Every record is replayed against the rules. If one is wrong, nothing is imported. FILE may
    be - for standard input.

    \b
    Example:
      arena import demo.jsonl --out results/copy
    """
    from arena.store.importer import import_records

    count = import_records(Path("/dev/stdin") if str(file) == "-" else file, out)
    click.echo(f"Imported {counted(count, 'match')} into {out}")
    note(f"For the ratings: arena report {shlex.quote(str(out))}")
