"""A roster: a CSV with a column called `bot`, as arena wrote it or a spreadsheet saved it again."""

import csv
import re
from collections import UserString
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from arena.config.yaml_file import read_text_file
from arena.errors import InputError, quoted
from arena.store.exporter import write_csv

COLUMNS = ("bot", "name", "id", "late", "problem")
MAX_COLUMNS = 1_000
MAX_CELLS = 1_000_000
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_GUARD = re.compile(r"^'(?=\s*[-=+@])")  # what write_csv puts before a formula
_HARMLESS = re.compile(r"\s*[-+][-+/\d.,% ]*")  # a penalty of -5, or Moodle's - for no grade


@dataclass
class Row:
    cells: dict[str, str]  # of arena's `COLUMNS`, without the spaces and the guard around them
    line: int = 0
    typed: list[str] = field(default_factory=list)  # every cell, as it stands in the file


@dataclass
class Roster:
    path: Path
    header: list[str]  # as it stands in the file
    rows: list[Row] = field(default_factory=list)
    title: list[list[str]] = field(default_factory=list)  # the rows above the header

    @property
    def places(self) -> dict[str, int]:
        """Where those of arena's `COLUMNS` are that it has."""
        names = [_plain(cell).lower() for cell in self.header]
        places = {}
        for column in COLUMNS:
            spellings = [f"arena {column}", column, *(["student"] if column == "name" else [])]
            if found := [names.index(name) for name in spellings if name in names]:
                places[column] = found[0]
        return places

    @property
    def notes(self) -> int:
        """How many of the first rows are Canvas's notes about the columns, and no students."""
        firsts = [row.typed[0].strip().lower() for row in self.rows]
        return firsts.index("points possible") + 1 if "points possible" in firsts else 0

    @property
    def has_problems(self) -> bool:
        """Whether it has arena's column `problem`, and not a gradebook's own `Problem`."""
        is_ours = not {"problem", "arena problem"}.isdisjoint(self.header)
        return is_ours or len(self.places) == len(COLUMNS)

    def add_columns(self) -> None:
        """Add those that `unpack` fills in. A class list's own `late` or `problem` is not ours."""
        places = self.places
        is_list = not any(row.cells["bot"] for row in self.rows)
        for column in COLUMNS:
            if column not in places:
                self.header.append(column)
            elif column in ("late", "problem") and f"arena {column}" not in self.header:
                is_filled = any(row.cells[column] for row in self.rows)
                if len(places) < len(COLUMNS) or (is_list and is_filled):
                    self.header.append(f"arena {column}")
                    for row in self.rows:
                        del row.cells[column]

    def lines(self, rows: Iterable[Row]) -> Iterator[list[Any]]:
        """For `write_csv`: each cell as it was typed, unless arena has changed it."""
        places = self.places
        for row in rows:
            cells = row.typed + [""] * (len(self.header) - len(row.typed))
            for column, text in row.cells.items():
                if text != _plain(cells[places[column]]):
                    cells[places[column]] = text
            yield as_typed(cells)

    def write(self, out: TextIO) -> None:
        first, *rest = map(as_typed, [*self.title, self.header])
        write_csv(first, [*rest, *self.lines(self.rows)], out)


@dataclass(frozen=True)
class _Line:
    number: int
    cells: list[str]  # plain
    typed: list[str]


def as_typed(cells: Iterable[str]) -> list[Any]:
    """For `write_csv`, which guards all other text: a student may have written any cell."""
    return [UserString(cell) if _HARMLESS.fullmatch(cell) else cell for cell in cells]


def _plain(cell: str) -> str:
    return _GUARD.sub("", cell.strip())


def read_roster(path: Path, named: bool = False) -> Roster:
    """If its people are `named`, it needs no column for their bots."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a workbook; save it as CSV UTF-8")
    # Files that were joined bring their byte-order marks along.
    text = read_text_file(path, "a roster", "UTF-8 (Excel calls that CSV UTF-8)")
    text = text.replace("\ufeff", "").replace("\x1a", "")
    separator, start = _find_header(path, text, named)
    lines = list(_lines(path, text, separator))
    title = [line.typed for line in lines[:start] if not line.cells[0].lower().startswith("sep=")]
    header, *body = lines[start:]
    width = len(header.cells)
    if width > MAX_COLUMNS or width * len(body) > MAX_CELLS:
        limit = f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        raise InputError(f"{path} has more than the limit of {limit}")
    body = [line for line in body if _spelling(line) != _spelling(header)]
    for line in body:
        if extra := [cell for cell in line.cells[width:] if cell]:
            raise InputError(
                f"{path}, line {line.number}: {quoted(extra[0])} is beyond the last column; name "
                f"its column, or put quotes around a value that has {separator!r} in it"
            )
    if _spelling(header).count("bot") > 1:
        raise InputError(f"{path}, line {header.number}: two columns are called bot; rename one")
    roster = Roster(path, header.typed, title=title)
    places = roster.places
    for line in body:
        cells = {column: "".join(line.cells[n : n + 1]) for column, n in places.items()}
        roster.rows.append(Row(cells, line.number, line.typed[:width]))
    return roster


def _find_header(path: Path, text: str, named: bool) -> tuple[str, int]:
    """The separator, and how many rows lie above the header."""
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    found, keys = [], {"bot", "name", "student"} if named else {"bot"}
    for separator in _SEPARATORS + (declared[1] if declared else ""):
        with suppress(csv.Error, ValueError):
            for above, line in enumerate(islice(_filled(text, separator), _TITLE_ROWS)):
                if not keys.isdisjoint(map(str.lower, line.cells)):
                    # A title may be the one word "Bot", but so may the only column.
                    found.append((sum(map(bool, line.cells)) == 1, above, separator))
    if not found:
        first = text.strip().partition("\n")[0].strip()
        seen = f"its first line is {quoted(first)}" if first else "it is empty"
        column = "name or bot" if named else "bot, with the bots' names"
        raise InputError(f"{path} needs a column called {column}; {seen}")
    _, above, separator = min(found, key=lambda place: place[:2])
    return separator, above


def _lines(path: Path, text: str, separator: str) -> Iterator[_Line]:
    read = 0
    try:
        for line in _filled(text, separator, strict=True):
            read = line.number
            yield line
    except csv.Error as error:
        raise InputError(
            f"{path}, line {read + 1}: a quote is misplaced or never closed ({error})"
        ) from None


def _filled(text: str, separator: str, strict: bool = False) -> Iterator[_Line]:
    lines = StringIO(text, None).readlines()
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 0
    for row in rows:
        # Spaces before a cell are kept, unless they stand before its opening quote.
        spaced = next(csv.reader(lines[start : rows.line_num], delimiter=separator))
        start, cells = rows.line_num, list(map(_plain, row))
        if any(cells) and not cells[0].startswith("```"):
            yield _Line(start, cells, spaced if list(map(_plain, spaced)) == cells else row)


def _spelling(line: _Line) -> list[str]:
    return [cell.lower() for cell in line.cells if cell]
