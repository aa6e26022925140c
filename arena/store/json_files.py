"""Reading JSON values from a file as editors and shells save it, one value in memory at a time."""

import io
import json
from collections import Counter
from collections.abc import Iterator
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
_BLANK = " \t\r\n\ufeff\x1a"  # joined files bring their byte-order marks along


def read_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value, or each item of one array, with the line on which it starts.

    A value may span lines, as `jq` writes it.
    """
    with _open_text(path) as file:
        scanner = _Scanner(path)
        for number, line in enumerate(file, 1):
            _check_text(line, path, number)
            yield from scanner.feed(line)
        yield from scanner.drain(last=True)


class _Scanner:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._decoder = json.JSONDecoder(object_pairs_hook=_without_doubles)
        self._text, self._line = "", 1  # what is still unread, and where it starts
        self._retry_at = 0
        self._in_array: bool | None = None

    def feed(self, line: str) -> Iterator[tuple[int, Any]]:
        self._text += line
        # Waiting for an unfinished value to double keeps the cost of a long one linear.
        if len(self._text) >= self._retry_at:
            yield from self.drain(last=False)
            self._retry_at = 2 * len(self._text)

    def drain(self, last: bool) -> Iterator[tuple[int, Any]]:
        text, position = self._text, 0
        while (position := self._skip(position)) < len(text):
            try:
                value, end = self._decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:
                if not last and not text[error.pos :].strip():
                    break
                raise self._refusal(_why(error, position, self._line)) from None
            except InputError as error:
                raise self._refusal(str(error)) from None
            except (ValueError, RecursionError):
                raise self._refusal("a value is too large or too deeply nested") from None
            yield self._line, value
            self._line += text.count("\n", position, end)
            position = end
        self._text = text[position:]

    def _skip(self, start: int) -> int:
        """Past what may lie between values."""
        if self._in_array is None and (begun := self._text.lstrip(_BLANK)):
            self._in_array = begun[0] == "["
        between, end = _BLANK + (",[]" if self._in_array else ","), start
        while end < len(self._text) and self._text[end] in between:
            end += 1
        self._line += self._text.count("\n", start, end)
        return end

    def _refusal(self, why: str) -> InputError:
        return InputError(f"{self._path}, line {self._line}: {why}")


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
