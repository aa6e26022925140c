"""A report for programs and spreadsheets: JSON and CSV."""

import json
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, TextIO

import numpy as np
import pandas as pd

from arena.stats.duel import Duel
from arena.stats.report import Report, Section
from arena.store.exporting import write_csv

_CHUNK = 20_000  # rows held as Python objects at once


def write_ratings_csv(report: Report, out: TextIO) -> None:
    """The overall standings, and beside them each bot's rating on each board."""
    table = report.overall.standings.assign(method=report.method)
    for section in report.boards if len(report.boards) > 1 else ():
        ratings = section.standings.set_index("bot")[["mu", "sigma", "low", "high"]]
        table = table.join(ratings.add_prefix(f"{section.label} "), on="bot")
    write_csv(list(table.columns), _rows(table), out)


def write_json(report: Report, out: TextIO) -> None:
    """docs/results.md lists the keys."""
    document = {
        "version": 1,
        "name": report.title,
        "format": report.format,
        "method": report.method,
        "ranked_by": report.ranked_by,
        "played": report.played,
        "scheduled": report.scheduled,
        **_section(report.overall),
        "boards": {section.label: _section(section) for section in report.boards},
        "duel": _duel(report.duel) if report.duel else None,
        "byes": pd.DataFrame(report.byes),
        "rounds": report.rounds,
        "history": report.history,
        "skipped": report.skipped,
        "warnings": report.warnings,
    }
    out.writelines(_encode(document, "\n"))
    out.write("\n")


def _section(section: Section) -> dict[str, Any]:
    frames = ("standings", "cross", "colors", "forfeits", "time")
    counts = {"matches": section.played, "distinct": section.distinct}
    return counts | {name: getattr(section, name) for name in frames}


def _duel(duel: Duel) -> dict[str, Any]:
    values = {field.name: getattr(duel, field.name) for field in fields(duel)}
    if duel.sprt:
        names = ("elo0", "elo1", "alpha", "beta", "pairs", "llr", "bounds", "verdict")
        values["sprt"] = {name: getattr(duel.sprt, name) for name in names}
    return values


def _encode(value: Any, newline: str) -> Iterator[str]:
    """JSON in pieces, a frame's row to a line: a cross-table can have a million."""
    inner = newline + "  "
    if isinstance(value, pd.DataFrame):
        columns = list(value.columns)
        yield "["
        for index, row in enumerate(_rows(value)):
            yield "," * bool(index) + inner + json.dumps(dict(zip(columns, row, strict=True)))
        yield newline * bool(len(value)) + "]"
    elif isinstance(value, dict) and value:
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' * bool(index)}{inner}{json.dumps(key)}: "
            yield from _encode(item, inner)
        yield newline + "}"
    else:
        yield json.dumps(value)


def _rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    """Plain Python values, with None for what is missing."""
    for start in range(0, len(frame), _CHUNK):
        chunk = frame[start : start + _CHUNK]
        yield from np.where(chunk.isna(), np.array(None), chunk.to_numpy(object)).tolist()
