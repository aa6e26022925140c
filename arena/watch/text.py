"""A run as text: in full, or cut to a window."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len, set_cell_size

from arena.report.bracket import bracket_lines
from arena.report.layout import WIDTH, as_text
from arena.watch.content import NAME_WIDTH, Content, Table, content_of
from arena.watch.watcher import Snapshot

LATEST_IN_FULL = 5
BAR_WIDTH = 60
CELL_WIDTH = 60


@dataclass(frozen=True)
class _Part:
    head: Sequence[str]
    rows: Sequence[str]
    least: int  # rows that it gets before any other part gets more
    counts_the_rest: bool = True

    def lines(self, rows: int) -> list[str]:
        if not rows or not self.rows:
            return []
        shown = list(self.rows[:rows])
        if self.counts_the_rest and 1 < rows < len(self.rows):
            shown[-1] = f"… and {len(self.rows) - rows + 1:,} more"
        return ["", *self.head, *shown]


def in_full(snapshot: Snapshot) -> str:
    content = content_of(snapshot)
    lines = [content.title, _progress(content), *filter(None, [content.problem])]
    for part in _parts(content, None):
        lines += part.lines(len(part.rows) if part.counts_the_rest else LATEST_IN_FULL)
    return "\n".join(lines)


def fitted(snapshot: Snapshot, width: int, height: int) -> list[str]:
    """Every part gets its first rows, if there is room. What is left goes to the earlier parts."""
    content = content_of(snapshot, min(NAME_WIDTH, max(width // 4, 8)))
    lines = [content.title, *_wrapped([_progress(content), content.problem], width)]
    if content.done is not None:
        length = min(width, BAR_WIDTH)
        lines.append(("#" * int(content.done * length)).ljust(length, "."))
    parts = _parts(content, width)
    rows = [0] * len(parts)
    for wanted in ([part.least for part in parts], [len(part.rows) for part in parts]):
        for at, part in enumerate(parts):
            others = sum(len(p.lines(n)) for p, n in zip(parts, rows, strict=True) if p is not part)
            room = height - len(lines) - others - len(part.head) - 1
            rows[at] = max(0, min(wanted[at], len(part.rows), room))
    lines += [line for part, count in zip(parts, rows, strict=True) for line in part.lines(count)]
    return [_cut(line, width) for line in lines[:height]]


def _progress(content: Content) -> str:
    return f"{content.state}: {', '.join(content.progress)}"


def _parts(content: Content, width: int | None) -> list[_Part]:
    parts = [_table(table, width, 4) for table in content.tables]
    if content.bracket:
        parts.append(_Part([], bracket_lines(content.bracket, width or WIDTH), 12))
    parts.append(_Part([], _wrapped(content.findings, width), 6))
    if content.latest:
        parts.append(replace(_table(content.latest, width, 2), counts_the_rest=False))
    parts.append(_Part(["Latest forfeits"], content.forfeits, 1, counts_the_rest=False))
    notes = [f"Note: {warning}" for warning in content.warnings]
    return [*parts, _Part([], _wrapped(notes, width), 0)]


def _table(table: Table, width: int | None, least: int) -> _Part:
    columns = [
        replace(c, cells=[_cut(cell, CELL_WIDTH) for cell in c.cells]) for c in table.columns
    ]
    while True:
        header, *rows = lines = as_text([columns]).split("\n")
        if not width or max(map(cell_len, lines)) <= width or len(columns) <= table.fewest:
            return _Part([table.title, header], rows, least)
        columns.pop()


def _wrapped(paragraphs: Sequence[str], width: int | None) -> list[str]:
    if not width:
        return list(paragraphs)
    return [line for text in paragraphs for line in textwrap.wrap(text, width)]


def _cut(line: str, width: int) -> str:
    return line if cell_len(line) <= width else f"{set_cell_size(line, width - 1)}…"
