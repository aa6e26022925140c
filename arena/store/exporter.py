"""Records as JSON Lines, CSV and PGN, written one at a time."""

import csv
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any, TextIO

from arena.games import Color
from arena.match.record import End, Record
from arena.specs import join_spec
from arena.store.reader import Store
from arena.store.redo import set_aside_records
from arena.store.selection import select_boards
from arena.wording import counted

_CSV_COLUMNS = [
    *("id", "pair", "round", "game", "size", "options", "black", "white", "seed", "opening"),
    *("black_time", "white_time", "black_fingerprint", "white_fingerprint", "moves", "seconds"),
    *("winner", "end", "black_score", "white_score", "detail"),
]
# In PGN, White is whoever moves first, which here is Black.
_PGN_RESULTS = {Color.BLACK: "1-0", Color.WHITE: "0-1", None: "1/2-1/2"}
_PGN_ENDS = {
    End.RULES: "normal",
    End.RESIGN: "normal",
    End.TIMEOUT: "time forfeit",
    End.ILLEGAL: "rules infraction",
}
_PGN_NAME_BYTES = 63  # BayesElo reads no further
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
# What drives a terminal or ends a C string, and halves of characters. Tabs and line ends stay.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")


def selected(
    store: Store, game: str | None, size: int | None, set_aside: bool, notes: bool
) -> Iterator[Record]:
    """The records on some boards, one at a time. An unknown board is refused at once."""
    chosen = select_boards(store.boards().values(), game, size)
    boards = [(board.game, board.size, board.options) for board in chosen]
    records = set_aside_records(store) if set_aside else store.records(notes)
    return (record for record in records if (record.game, record.size, record.options) in boards)


def export(
    store: Store,
    form: str,
    out: TextIO,
    records: Iterable[Record] | None = None,
    notes: bool = False,
) -> None:
    """By default all the store's `records`. `form` is jsonl, which can hold `notes`, csv or pgn."""
    records = store.records(notes) if records is None else records
    if form == "csv":
        write_csv(_CSV_COLUMNS, map(_csv_row, records), out)
    elif form == "pgn":
        event = _unbracketed((store.meta("settings") or {}).get("name", "?"))
        crowded = store.meta("oversubscribed")
        out.writelines(_pgn_game(record, event, _clock_tags(record, crowded)) for record in records)
    else:
        out.writelines(json.dumps(record.as_json(notes)) + "\n" for record in records)


def write_csv(columns: Sequence[str], rows: Iterable[Iterable[Any]], out: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front, and control
    characters are spelt out."""
    writer = csv.writer(out, lineterminator="\n")
    for row in chain([columns], rows):
        writer.writerow([_csv_text(cell) if isinstance(cell, str) else cell for cell in row])


def _csv_text(text: str) -> str:
    return _spelt_out(f"'{text}" if _FORMULA.match(text) else text)


def _spelt_out(text: str) -> str:
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def _csv_row(record: Record) -> list[Any]:
    cells: dict[str, Any] = record.as_json() | {
        "options": json.dumps(record.options),
        "moves": " ".join(record.moves),
        "seconds": json.dumps(record.seconds),
        "detail": " ".join(record.detail.splitlines()),
    }
    for field in ("time", "fingerprint", "score"):
        cells |= {f"{color}_{field}": value for color, value in cells.get(field, {}).items()}
    return [cells.get(column) for column in _CSV_COLUMNS]


def _clock_tags(record: Record, crowded: dict[str, int] | None) -> dict[str, str]:
    """Only what was unusual about the clocks."""
    tags: dict[str, str] = {}
    if (time := record.time) and time["black"] != time["white"]:
        tags |= {"WhiteTimeControl": time["black"], "BlackTimeControl": time["white"]}
    if crowded:
        tags["Oversubscribed"] = (
            f"{crowded['workers']} workers on {counted(crowded['cores'], 'core')}"
        )
    return tags


def _pgn_game(record: Record, event: str, more_tags: dict[str, str]) -> str:
    result = _PGN_RESULTS[record.winner]
    tags = {
        "Event": event,
        "Site": "?",
        "Date": "????.??.??",
        "Round": record.round,
        "White": _pgn_name(record.black),
        "Black": _pgn_name(record.white),
        "Result": result,
        "Game": join_spec(f"{record.game}-{record.size}", record.options),
        "MatchId": record.id,
        "PlyCount": len(record.moves),
        "Termination": _PGN_ENDS.get(record.end, "abandoned"),
        **more_tags,
    }
    header = "".join(f'[{name} "{_pgn_text(value)}"]\n' for name, value in tags.items())
    # As a comment, or a reader would take the moves for bad chess.
    comment = "{" + " ".join(record.moves).replace("}", ")") + "}"
    lines = textwrap.wrap(f"{comment} {result}", 79, break_long_words=False, break_on_hyphens=False)
    return header + "\n" + "\n".join(lines) + "\n\n"


def _pgn_name(name: str) -> str:
    """A name that a rating program would cut short, and so might take for another's, is cut here
    and ends in a hash of the whole. Ordo knows no escapes, and stops at the first `"]`."""
    whole, kept = name.encode(), _unbracketed(name).split('"]')[0]
    if len(whole) <= _PGN_NAME_BYTES and kept == name:
        return name
    tail = f"~{blake2b(whole, digest_size=4).hexdigest()}"
    return kept.encode()[: _PGN_NAME_BYTES - len(tail)].decode(errors="ignore") + tail


def _unbracketed(text: str) -> str:
    """After the tag's opening quote, a `]` would make a `"]` too."""
    return f"_{text}" if text.startswith("]") else text


def _pgn_text(value: object) -> str:
    return _spelt_out(" ".join(str(value).splitlines())).replace("\\", "\\\\").replace('"', '\\"')
