"""The ways to name one match on the command line."""

from pathlib import Path

import click

from arena.errors import InputError, quoted
from arena.games import load_game
from arena.match.move_text import read_moves
from arena.replay.replay import Replay, read_replay, stored_replay


def given_replay(
    source: Path | None, match_id: str | None, game: str | None, size: int | None, moves: str | None
) -> Replay:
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
