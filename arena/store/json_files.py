"""Reading JSON values from a file as editors and shells save it, one value in memory at a time."""

import io
import json
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from arena.errors import InputError, quoted

_OTHER_FILES = {
    b"SQLite format": "a database; `arena export` writes its records as JSON Lines",
    b"\x1f\x8b": "compressed; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"[Event ": "PGN; only the JSON Lines of `arena export` can be read back",
    b"id,": "CSV; only the JSON Lines of `arena export` can be read back",
}
_BETWEEN_VALUES = " \t\r\n,[]\ufeff\x1a"  # so an array of records, or joined files, will do


def read_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value with the line on which it starts. A value may span lines, as `jq` writes it."""
    with _open_text(path) as file:
        pending, start, retry_at = "", 1, 0
        for number, line in enumerate(file, 1):
            _check_text(line, path, number)
            if not pending:
                start = number
            pending += line
            # Waiting for the text to double keeps the cost of a long value linear.
            if len(pending) >= retry_at:
                pending, start = yield from _whole_values(pending, start, path, last=False)
                retry_at = 2 * len(pending)
        yield from _whole_values(pending, start, path, last=True)


def _whole_values(
    text: str, line: int, path: Path, last: bool
) -> Generator[tuple[int, Any], None, tuple[str, int]]:
    """Yields the values that `text` begins with, and returns the rest with its first line."""
    decoder, position = json.JSONDecoder(object_pairs_hook=_without_doubles), 0
    while True:
        begin = position
        while position < len(text) and text[position] in _BETWEEN_VALUES:
            position += 1
        line += text.count("\n", begin, position)
        if position == len(text):
            return "", line
        try:
            value, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            if not last and not text[error.pos :].strip():
                return text[position:], line
            raise InputError(f"{path}, line {line}: {_why(error, position, line)}") from None
        except (ValueError, RecursionError) as error:
            why = error if isinstance(error, InputError) else "a value is too large or too deep"
            raise InputError(f"{path}, line {line}: {why}") from None
        yield line, value
        line += text.count("\n", position, end)
        position = end


def _why(error: json.JSONDecodeError, start: int, line: int) -> str:
    rest = error.doc[error.pos :]
    if not rest.strip() or error.msg.startswith("Unterminated") or rest[0] == "\n":
        return "the record is cut off"
    later = error.doc.count("\n", start, error.pos)
    where = f"line {line + later}, " * bool(later) + f"column {error.colno}"
    problem = error.msg.removesuffix(" at").lower()
    return f"this is not valid JSON ({problem} at {where}: {quoted(rest.splitlines()[0], 30)})"


def _without_doubles(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{quoted(twice)} is given twice")
    return found


def _check_text(line: str, path: Path, number: int) -> None:
    try:
        line.encode()
    except UnicodeEncodeError:
        raise InputError(
            f"{path}, line {number}: this is not UTF-8 text; save it as UTF-8"
        ) from None


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    try:
        raw = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with raw:
        head = raw.peek(16)[:16]
        for magic, kind in _OTHER_FILES.items():
            if head.startswith(magic):
                raise InputError(f"{path} is {kind}")
        try:
            yield io.TextIOWrapper(raw, json.detect_encoding(head), errors="surrogateescape")
        except UnicodeError:
            raise InputError(f"{path} is cut off, or is not text") from None
