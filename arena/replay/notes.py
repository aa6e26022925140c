"""The bots' notes in a replay: as lines for the terminal, and as data for the page."""

from typing import Any

from arena.games import Color
from arena.match.record import Record
from arena.players.notes import Note
from arena.replay.replay import Replay
from arena.wording import chance, one_line, printable

GRAPH_COLUMNS = 56
_BARS = "▁▂▃▄▅▆▇█"


def note_text(note: Note | None) -> str:
    """All but what was printed, on one line."""
    if note is None:
        return ""
    parts = [_value_text(note), note.line and f"line {' '.join(note.line)}", note.text]
    return "  ".join(one_line(part) for part in parts if part)


def _value_text(note: Note) -> str:
    if note.claims_result:
        return "claims a win" if note.value else "claims a loss"
    return "" if note.value is None else chance(note.value)


def printed_lines(note: Note | None) -> list[str]:
    text = printable(note.printed).rstrip() if note else ""
    return [f"      | {line}" for line in text.split("\n")] if text else []


def graph(replay: Replay, at: int | None = None) -> list[str]:
    """A row of bars for each bot that gave values, and a pointer to move number `at`."""
    rows = {color: chances for color, chances in _chances_of_black(replay).items() if chances}
    if not rows:
        return []
    moves = len(replay.moves)
    columns = min(GRAPH_COLUMNS, moves)
    lines = [
        f"Black's chance over moves 1 to {moves} ({_BARS[0]} 0%, {_BARS[-1]} 100%), as seen by"
    ]
    for color, chances in rows.items():
        latest = {(number - 1) * columns // moves: value for number, value in chances.items()}
        bars, bar = [], " "
        for column in range(columns):
            if column in latest:  # a value stands until the bot gives another
                bar = _BARS[min(int(latest[column] * len(_BARS)), len(_BARS) - 1)]
            bars.append(bar)
        lines.append(f"  {''.join(bars)}  {replay.name(color, 20)}")
    if at is not None:
        lines.append(" " * (2 + (at - 1) * columns // moves) + "^" if at else " ")
    return lines


def _chances_of_black(replay: Replay) -> dict[Color, dict[int, float]]:
    """By each bot's own notes, under the numbers of its moves."""
    chances: dict[Color, dict[int, float]] = {color: {} for color in Color}
    state = replay.game.new_state()
    for number, move in enumerate(replay.moves, 1):
        if (note := replay.note_of(number)) and note.value is not None:
            chances[state.turn][number] = (
                note.value if state.turn is Color.BLACK else 1 - note.value
            )
        state.push(move)
    return chances


def values_json(record: Record) -> list[float | None]:
    return [note.value if note else None for note in record.notes]


def notes_json(record: Record) -> list[Any]:
    """Each move's [line, text, printed], or None. They are apart from the values, which are
    small, so that a report can leave them out."""
    words = (note and (" ".join(note.line), note.text, note.printed) for note in record.notes)
    return [[*map(_shown, texts)] if texts and any(texts) else None for texts in words]


def _shown(text: str) -> str:
    return text if text.isprintable() else printable(text).rstrip()
