"""`arena replay`, and the ways to name one match on the command line."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import moves_options
from arena.cli.output import note
from arena.errors import InputError, quoted

if TYPE_CHECKING:
    from arena.replay.replay import Replay


@click.command("replay")
@click.argument("source", metavar="[RESULTS ID | RECORD.json]", required=False, type=Path)
@click.argument("match_id", metavar="", required=False)
@moves_options
@click.option("--at", metavar="N", type=int, help="Show the position after move N.")
@click.option(
    "--out",
    metavar="FILE",
    type=Path,
    help="Write the match to a .html, .gif, .png, .svg or .json file.",
)
@click.option("--logs", is_flag=True, help="Put the bots' output and tracebacks on the page.")
def command(
    source: Path | None,
    match_id: str | None,
    game: str | None,
    size: int | None,
    moves: str | None,
    at: int | None,
    out: Path | None,
    logs: bool,
) -> None:
    """Check a match against the rules and show it.

    In a terminal, you step through the match with the arrow keys. If the output is piped, every
    move is listed. At the end, arena shows what the bots printed. After a forfeit, it also shows
    the cause and a command to debug it.

    A page written with --out is meant to be shared, so it leaves out the bots' output and local
    paths unless you add --logs.

    \b
    Example:
      arena replay results/demo 17
      arena replay results/demo 17 --out match.html
      arena replay --game swarm --size 3 --moves "1. c3 c4 2. b3"
    """
    from arena.cli.stepper import step_through
    from arena.replay.analysis import latest_analysis
    from arena.replay.files import write_replay
    from arena.replay.text import result_text, transcript

    if logs and out and out.suffix.lower() != ".html":
        raise InputError(f"--logs is for a page, and {out} does not end in .html")
    replay = given_replay(source, match_id, game, size, moves)
    analysis = latest_analysis(source, replay) if source and match_id else None
    last = len(replay.moves)
    if at is not None and not 0 <= at <= last:
        raise InputError(f"--at must be from 0 to {last}, the number of moves; it is {at}")
    if out:
        write_replay(replay, out, at, analysis, logs)
        note(f"Wrote {out}")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        step_through(replay, at if at is not None else last if replay.forfeited else 0, analysis)
        click.echo(result_text(replay))
    else:
        click.echo(transcript(replay, last if at is None else at, analysis))


def given_replay(
    source: Path | None, match_id: str | None, game: str | None, size: int | None, moves: str | None
) -> "Replay":
    """The match that the arguments name: a stored one, a file, or pasted moves."""
    from arena.games import load_game
    from arena.match.move_text import read_moves
    from arena.replay.replay import Replay, read_replay, stored_replay

    if source is not None and (game, size, moves) == (None, None, None):
        return read_replay(source) if match_id is None else stored_replay(source, read_id(match_id))
    if source is not None or game is None or moves is None:
        raise click.UsageError("give RESULTS and ID, or RECORD.json, or --game and --moves")
    replay = Replay(read_moves(load_game(game, size), moves))
    if moves.strip() and not replay.moves:
        raise InputError(f"--moves holds no move: {quoted(moves)}; write them as in 'c3 c4'")
    return replay


def read_id(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 30):
        raise InputError(f"a match's id is a number, not {text!r}; arena matches lists them")
    return int(text)
