"""What a bot says of a move: taken from `Bot.info` or from `info` lines, and cut to size.

Nothing here raises for what a bot has said, since a note must never cost a match.
"""

import json
import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from math import log, tanh
from typing import Any

MAX_TEXT = 200  # characters, of a note and of a line
MAX_LINE_MOVES = 20
MAX_PRINTED = 1100  # characters: what is kept of a move's prints, and the words about the rest
PER_CENTIPAWN = 0.00368208  # the slope of Lichess's logistic curve
_LEAST = 0.0001  # values have four decimals
_SAID = "_arena_note"  # the attribute in which a bot's note waits for its move
_TELLING = re.compile(rb" (?:score|wdl|pv|string) ")
_PROVISIONAL = re.compile(rb" (?:multipv (?![01]\b)|lowerbound|upperbound)")
_UCI_WORDS = {"depth", "seldepth", "time", "nodes", "pv", "multipv", "score", "wdl", "currmove"}
_UCI_WORDS |= {"currmovenumber", "hashfull", "nps", "tbhits", "cpuload", "refutation", "currline"}


@dataclass(frozen=True, slots=True)
class Note:
    value: float | None = None  # the mover's chance
    line: tuple[str, ...] = ()  # the moves that it expects; they need not be legal
    text: str = ""
    printed: str = ""  # during the move

    @property
    def claims_result(self) -> bool:
        """The bot says that it is sure. Nothing has checked that."""
        return self.value in (0, 1)

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {} if self.value is None else {"value": self.value}
        more = {"line": list(self.line), "note": self.text, "printed": self.printed}
        return fields | {key: value for key, value in more.items() if value}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Note":
        """Of fields that have been checked."""
        line, text = tuple(fields.get("line", ())), fields.get("note", "")
        return cls(fields.get("value"), line, text, fields.get("printed", ""))


def add_note(bot: object, value: object, line: object, text: object) -> None:
    """What is given replaces what the bot has said so far."""
    vars(bot)[_SAID] = _amended(vars(bot).get(_SAID) or Note(), value, line, text)


def take_note(bot: object) -> Note | None:
    """What a bot in this process has said since the last call."""
    note: Note | None = bot.__dict__.pop(_SAID, None)
    return note


def write_note(note: Note) -> str:
    """As it follows the move of a Python bot's `bestmove`."""
    return json.dumps([note.value, " ".join(note.line), note.text])


def read_note(data: bytes) -> Note:
    """The bot can write such a line itself, so it is checked again."""
    try:
        value, line, text = json.loads(data)
    except (ValueError, TypeError, RecursionError):
        return Note()
    return _amended(Note(), value, line, text)


def _amended(note: Note, value: object, line: object, text: object) -> Note:
    """What cannot be kept is named in the text, so that its author finds out."""
    chance = note.value if value is None else _chance(value)
    moves = note.line if line is None else _moves(line)
    remarks = []
    if value is not None and chance is None:
        given = float.__repr__(value) if isinstance(value, float) else type(value).__name__
        remarks.append(f"[value must be a number from 0 to 1; got {given}]")
    if moves is None:
        remarks.append("[line must be a list of moves]")
    if not isinstance(text, str | None):
        remarks.append(f"[note must be text; got {type(text).__name__}]")
    said = text[: MAX_TEXT + 1] if isinstance(text, str) else note.text
    for remark in remarks:
        said = said if remark in said else f"{remark} {said}".rstrip()
    return Note(chance, moves or (), _cut(said))


def _chance(value: Any) -> float | None:
    try:
        number = float(value) if hasattr(value, "__float__") else -1.0
    except Exception:  # any object at all may be given
        return None
    if number in (0, 1):
        return abs(number)
    return _uncertain(number) if 0 < number < 1 else None


def _uncertain(chance: float) -> float:
    return min(max(round(chance, 4), _LEAST), 1 - _LEAST)


def _moves(line: Any) -> tuple[str, ...] | None:
    try:
        given = line[: 2 * MAX_TEXT].split() if isinstance(line, str) else line
        moves = list(islice(given, MAX_LINE_MOVES))
    except Exception:
        return None
    if not all(isinstance(move, str) for move in moves):
        return None
    text = " ".join([move[: MAX_TEXT + 1] for move in moves]).encode(errors="replace").decode()
    if len(text) > MAX_TEXT:
        text = text[: MAX_TEXT + 1].rpartition(" ")[0]
    return tuple(text.split()[:MAX_LINE_MOVES])


def _cut(text: str) -> str:
    whole = text.encode(errors="backslashreplace").decode()  # half a character cannot be stored
    return whole if len(whole) <= MAX_TEXT else whole[: MAX_TEXT - 1] + "…"


class InfoLines:
    """One move's `info` lines, as UCI has them. Only the last few are kept, and they are read
    only once the move's clock has stopped."""

    def __init__(self) -> None:
        self._results: deque[bytes] = deque(maxlen=8)
        self._strings: deque[bytes] = deque(maxlen=8)

    def add(self, lines: Iterable[bytes]) -> None:
        for line in filter(_TELLING.search, lines):
            head, _, string = line.partition(b" string ")
            if string := string.strip():
                self._strings.append(string)
            if _TELLING.search(head) and not _PROVISIONAL.search(head):
                self._results.append(head)

    def clear(self) -> None:
        self._results.clear()
        self._strings.clear()

    def note(self) -> Note:
        """The latest score and line, and as many of the latest strings as fit."""
        strings = [string.decode(errors="replace") for string in self._strings]
        while len(strings) > 1 and len("\n".join(strings)) > MAX_TEXT:
            del strings[0]
        return _amended(_read_results(self._results), None, None, "\n".join(strings) or None)


def _read_results(lines: Iterable[bytes]) -> Note:
    value, moves, depth = None, None, ""
    for line in lines:
        words = line.decode(errors="replace").split()
        if (score := _score(words)) is not None:
            value = score
        if "pv" in words:
            after = words[words.index("pv") + 1 :]
            moves = list(takewhile(lambda word: word not in _UCI_WORDS, after))
        if plies := _numbers(words, "depth"):
            depth = f"depth {plies[0]:.0f}"
    return _amended(Note(), value, moves, depth)


def _numbers(words: Sequence[str], key: str, count: int = 1) -> list[float]:
    """The `count` numbers after a word, or none."""
    try:
        start = words.index(key) + 1
        numbers = [float(word) for word in words[start : start + count]]
    except ValueError:
        return []
    return numbers if len(numbers) == count and all(abs(n) < 1e18 for n in numbers) else []


def _score(words: Sequence[str]) -> float | None:
    if mate := _numbers(words, "mate"):
        return 1.0 if mate[0] > 0 else 0.0
    if (wdl := _numbers(words, "wdl", 3)) and min(wdl) >= 0 and sum(wdl):
        return _uncertain((wdl[0] + wdl[1] / 2) / sum(wdl))
    if centipawns := _numbers(words, "cp"):
        # The logistic curve, in a form that cannot overflow.
        return _uncertain((1 + tanh(PER_CENTIPAWN * centipawns[0] / 2)) / 2)
    return None


def write_info(note: Note) -> list[str]:
    """As UCI's `info` lines. A claimed result is a mate at the end of the line."""
    words = []
    if note.claims_result:
        distance = max(1, len(note.line))  # in plies, where UCI counts moves
        words.append(f"score mate {distance if note.value else -distance}")
    elif note.value is not None:
        words.append(f"score cp {round(log(note.value / (1 - note.value)) / PER_CENTIPAWN)}")
    if note.line:
        words.append(f"pv {' '.join(note.line)}")
    strings = [f"info string {line}" for line in note.text.splitlines() if line.strip()]
    return [f"info {' '.join(words)}", *strings] if words else strings
