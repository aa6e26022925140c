"""Headings, paragraphs and tables, laid out as plain text or Markdown.

A cell is never cut or wrapped, and nothing in it is read as markup.
"""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len

from arena.formats.summary import Column as Column
from arena.wording import one_line

WIDTH = 80  # of paragraphs, and of tables where shorter titles will do it
CODE_WIDTH = WIDTH - 4  # it is indented
LONGEST_NOTICE = 2_000
_SHORT_TITLES = {"Rank": "#", "Points": "Pts", "Forfeits": "Forf", "TrueSkill": "Skill"}
# An underscore inside a word means nothing to Markdown, and is common in names.
_MARKUP = re.compile(r"[\\`*\[\]|$]|^#|~(?=\S)|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Notice:
    """A warning. Plain text leaves it to stderr, but a document is read on its own."""

    text: str


@dataclass(frozen=True)
class Code:
    """Lines to paste, shown as they are."""

    lines: Sequence[str]


Table = list[Column]
Block = Heading | Notice | Code | Table | str


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_text(block) for block in blocks if not isinstance(block, Notice))


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def pad(text: str, width: int, left: bool = True) -> str:
    """To a width in terminal cells, of which some characters take two."""
    space = " " * (width - cell_len(text))
    return text + space if left else space + text


def _text(block: Heading | Code | Table | str) -> str:
    if isinstance(block, Code):
        return textwrap.indent("\n".join(block.lines), "    ")
    if isinstance(block, Heading):
        return f"{block.text}\n{'=-'[block.level > 1] * min(cell_len(block.text), WIDTH)}"
    if isinstance(block, str):
        return "\n".join(
            textwrap.fill(line, WIDTH, break_long_words=False, break_on_hyphens=False)
            for line in block.splitlines()
        )
    lines = _lines(block)
    if cell_len(lines[0]) > WIDTH:
        lines = _lines([replace(c, title=_SHORT_TITLES.get(c.title, c.title)) for c in block])
    return "\n".join(lines)


def _lines(table: Table) -> list[str]:
    return ["  ".join(row).rstrip() for row in _padded_rows(table)]


def _markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_escape(block.text)}"
    if isinstance(block, Code):
        return _text(block)  # indented, it is code in Markdown too
    if isinstance(block, Notice):
        return f"> Note: {_escape(one_line(block.text, LONGEST_NOTICE))}"
    if isinstance(block, str):
        return "\n\n".join(map(_escape, block.splitlines()))
    table = [Column(_escape(c.title), [*map(_escape, c.cells)], c.left) for c in block]
    titles, *rows = _padded_rows(table)
    rules = [
        ":" + "-" * (cell_len(title) + 1) if column.left else "-" * (cell_len(title) + 1) + ":"
        for title, column in zip(titles, table, strict=True)
    ]
    first, *lines = (f"| {' | '.join(row)} |" for row in (titles, *rows))
    return "\n".join([first, f"|{'|'.join(rules)}|", *lines])


def _padded_rows(table: Table) -> Iterator[tuple[str, ...]]:
    columns = []
    for column in table:
        texts = [column.title, *column.cells]
        width = max(map(cell_len, texts))
        columns.append([pad(text, width, column.left) for text in texts])
    return zip(*columns, strict=True)


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False))
