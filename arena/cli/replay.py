import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.output import note
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.views.replay.model import Replay


@click.command("replay")
@click.argument("source", metavar="[RESULTS ID | RECORD.json]", required=False, type=Path)
@click.argument("match_id", metavar="", required=False)
@click.option("--game", metavar="G", help="The game of --moves, such as 'cilchefor(pie=false)'.")
@click.option("--size", metavar="N", type=int, help="Its size, if not the default.")
@click.option("--moves", metavar="TEXT", help="Moves, with or without numbers and commas.")
@click.option("--at", metavar="N", type=int, help="Show the position after move N.")
@click.option("--out", metavar="FILE", type=Path, help="Write .html, .gif, .png, .svg or .json.")
def command(
    source: Path | None,
    match_id: str | None,
    game: str | None,
    size: int | None,
    moves: str | None,
    at: int | None,
    out: Path | None,
) -> None:
    """Check a match against the rules and show it.

    On a terminal, step with the arrow keys; when piped, every move is listed. Both end with what
    the bots printed and, after a forfeit, its cause and a command to debug it.

    \b
    Example:
      arena replay results/demo 17
      arena replay results/demo 17 --out match.html
      arena replay --game swarm --size 3 --moves "1. c3 c4 2. b3"
    """
    from arena.cli.stepping import step_through
    from arena.views.replay.files import write_replay
    from arena.views.replay.text import aftermath, transcript

    if source is not None and (game, size, moves) == (None, None, None):
        replay = recorded(source, match_id)
    elif source is None and game is not None and moves is not None:
        replay = pasted(game, size, moves)
    else:
        raise click.UsageError("give RESULTS and ID, or RECORD.json, or --game and --moves")
    last = len(replay.moves)
    if at is not None and not 0 <= at <= last:
        raise InputError(f"--at must be from 0 to {last}, the number of moves; it is {at}")
    if out:
        write_replay(replay, out, at)
        note(f"Wrote {out}")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        step_through(replay, at if at is not None else last if replay.forfeited else 0)
        click.echo(aftermath(replay))
    else:
        click.echo(transcript(replay, last if at is None else at))


def pasted(name: str, size: int | None, moves: str) -> "Replay":
    from arena.games import load_game
    from arena.views.board.frames import frames_of
    from arena.views.replay.model import Replay
    from arena.views.replay.pasted import read_moves

    game = load_game(name, size)
    return Replay(game, frames_of(game, read_moves(game, moves)))


def recorded(source: Path, match_id: str | None) -> "Replay":
    from arena.views.replay.sources import from_file, from_results

    if match_id is None:
        return from_file(source)
    if not (match_id.isascii() and match_id.isdigit() and len(match_id) < 30):
        raise InputError(f"a match's id is a number, not {match_id!r}; arena matches lists them")
    return from_results(source, int(match_id))
