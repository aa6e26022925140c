"""A record as rows of the `matches`, `plays` and `notes` tables, and back."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from arena.games import SWAP, Color, traits_of
from arena.match.record import End, Record
from arena.players.notes import Note
from arena.store.database import Damaged, from_json
from arena.store.repeats import digest

SELECT_RECORDS = """
SELECT m.id, pair, round, game, size, options, b.name, w.name, winner, "end", opening, play
FROM matches m JOIN plays USING (id) JOIN boards ON boards.id = board
JOIN bots b ON b.id = black JOIN bots w ON w.id = white
"""


def margin(score: dict[str, Any]) -> float | None:
    """Black's score less White's; of lists, at the first place where they differ."""
    black, white = score["black"], score["white"]
    if isinstance(black, list) and isinstance(white, list):
        places = zip_longest(black, white, fillvalue=0)
        black, white = next(((b, w) for b, w in places if b != w), (0, 0))
    numbers = isinstance(black, int | float) and isinstance(white, int | float)
    return float(black - white) if numbers else None


def match_row(record: Record, board: int, black: int, white: int) -> tuple[Any, ...]:
    moves = record.moves
    timing: list[float] = []
    for side in _seconds_by_color(record):
        used = [seconds for seconds in side if seconds is not None]
        timing += [len(used), sum(used), max(used, default=0)]
    return (
        *(record.id, record.pair, record.round, board, black, white),
        *(record.winner and record.winner.value, record.end.value, record.opening, len(moves)),
        *(moves[0] if moves else None, moves[1:2] == (SWAP,), margin(record.score), digest(record)),
        *timing,
    )


def _seconds_by_color(record: Record) -> Iterable[Sequence[float | None]]:
    if traits_of(record.game).alternates:
        return record.seconds[::2], record.seconds[1::2]
    # Only a replay tells who made each move.
    sides: dict[Color, list[float | None]] = {color: [] for color in Color}
    state = record.stored_game().new_state()
    for move, seconds in zip(record.moves, record.seconds, strict=True):
        sides[state.turn].append(seconds)
        state.push(move)
    return sides.values()


def play_text(record: Record) -> str:
    fields = ("seed", "time", "fingerprint", "moves", "seconds", "score", "detail", "output")
    play = {name: getattr(record, name) for name in fields}
    if record.params is not None:  # without the key, any earlier arena can read the row
        play["params"] = record.params
    if record.rules is not None:
        play["rules"] = record.rules
    return json.dumps(play, separators=(",", ":"))


def read_record(row: tuple[Any, ...]) -> Record:
    id_, pair, round_, game, size, options, black, white, winner, end, opening, text = row
    play = from_json(text)
    try:
        return Record(
            id=id_,
            pair=pair,
            round=round_,
            game=game,
            size=size,
            options=from_json(options),
            black=black,
            white=white,
            opening=opening,
            winner=winner and Color(winner),
            end=End(end),
            **play | {"moves": tuple(play["moves"]), "seconds": tuple(play["seconds"])},
        )
    except (KeyError, TypeError, ValueError):
        raise Damaged("a row is garbled") from None


def write_notes(db: sqlite3.Connection, record: Record) -> None:
    text = json.dumps([note and note.as_json() for note in record.notes], separators=(",", ":"))
    db.execute("INSERT INTO notes VALUES (?, ?)", (record.id, zlib.compress(text.encode())))


def stored_notes(db: sqlite3.Connection, match_id: int) -> list[dict[str, Any] | None]:
    """In their exported form."""
    row = db.execute("SELECT notes FROM notes WHERE id = ?", (match_id,)).fetchone()
    try:
        return list(from_json(zlib.decompress(row[0]).decode())) if row else []
    except zlib.error:
        raise Damaged("a row is garbled") from None


def with_notes(record: Record, notes: Iterable[dict[str, Any] | None]) -> Record:
    read = tuple(Note.from_json(fields) if fields else None for fields in notes)
    return replace(record, notes=read) if any(read) else record
