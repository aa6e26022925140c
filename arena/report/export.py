"""A report as JSON and CSV, and as the files that are written beside the results."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from arena.atomic import write_atomically
from arena.errors import InputError
from arena.report.plotted import Painter, plotted
from arena.report.receipts import current_files, inputs_of, keep_receipt
from arena.report.report import Report, Section
from arena.report.warnings import with_remarks
from arena.store.exporter import write_csv
from arena.wording import few, one_line

RATING_COLUMNS = ["mu", "sigma", "low", "high"]
_CHUNK = 20_000  # rows held as Python objects at once


def write_report(report: Report, folder: Path, paint: Painter | None = None) -> list[str]:
    """Bring the report's own files up to date, and touch nothing else. Returns its pages."""
    inputs = inputs_of(report)
    if not (names := current_files(folder, inputs)):
        try:
            (folder / "plots").mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(
                f"cannot make the folder {folder / 'plots'}: a file is in the way"
            ) from None
        files = {}
        for name, content in _files(report, paint):
            files[name] = content
            if content is None:
                (folder / name).unlink(missing_ok=True)
            else:
                write_atomically(folder / name, content)
        keep_receipt(folder, inputs, files)
        names = [name for name, content in files.items() if content]
    return [name for name in names if name.endswith(".html")]


def _files(report: Report, paint: Painter | None) -> Iterator[tuple[str, bytes | None]]:
    if paint is None:
        from arena.report.plots import draw_plots

        paint = draw_plots
    pictures = paint(plotted(report))  # first, as another process may draw them meanwhile
    from arena.report.page import report_page  # late, as files that are current need no drawing
    from arena.report.show import bracket_of, show_page

    write_ratings_csv(report, ratings := StringIO())
    yield "ratings.csv", ratings.getvalue().encode()
    yield "report.html", report_page(report).encode()
    for name, picture in pictures:
        yield f"plots/{name}.png", picture
    if bracket := bracket_of(report):  # an earlier show would tell of results that no longer stand
        finished = all(pairing.winner for pairing in bracket)
        yield "show.html", show_page(report).encode() if finished else None


def write_ratings_csv(report: Report, out: TextIO) -> None:
    columns, rows = ratings_rows(report)
    write_csv(columns, ([row.get(column) for column in columns] for row in rows), out)


def ratings_rows(report: Report) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns and rows of the overall standings, with each bot's rating on each board.

    After them come the bots that have no standing. Their rows hold only `bot` and `reason`.
    """
    table = report.overall.standings.assign(method=report.method)
    for section in report.boards if len(report.boards) > 1 else ():
        ratings = section.standings.set_index("bot")[RATING_COLUMNS]
        table = table.join(ratings.add_prefix(f"{section.label} "), on="bot")
    columns = list(table.columns)
    rows = [dict(zip(columns, row, strict=True)) for row in _rows(table)]
    withdrawn, skipped = _withdrawn(report), report.skipped
    absences, by_board = _absences(report), set(report.rated_by_board)
    for row, moves in zip(rows, report.overall.time["moves"], strict=True):
        bot = row["bot"]
        reason = _reason(row, moves, skipped.get(bot), bot in by_board)
        said = reason or absences.get(bot), report.remarks.get(bot)
        row["reason"] = "; ".join(filter(None, said))
    absent = dict.fromkeys(withdrawn, "withdrawn")
    absent |= {bot: f"skipped: it {one_line(why)}" for bot, why in skipped.items()}
    ranked = set(table["bot"])
    rows += [{"bot": bot, "reason": why} for bot, why in absent.items() if bot not in ranked]
    return [*columns, "reason"], rows


def _reason(row: dict[str, Any], moves: int, broken: str | None, by_board: bool) -> str:
    """Why a bot in the standings did not play, or not to the end."""
    if not row["matches"]:
        return "has played no match"
    if broken:
        return f"could not start in one of the runs: it {one_line(broken)}"
    if row["forfeits"] == row["matches"]:
        return "forfeited every match"
    if row["forfeits"] and not moves:
        return "never made a move"
    if by_board:
        return "rated only on each board"
    return "" if row["group"] else "has no rated match"


def _absences(report: Report) -> dict[str, str]:
    """Of those who had neither a match nor a bye in some round, if the format goes by rounds."""
    rounds = report.rounds
    seen = [(bye.round, bye.bot) for bye in report.byes]
    for side in ("first", "second"):
        seen += zip(rounds["round"], rounds[side], strict=True)
    present: dict[str, set[int]] = {}
    for round_, bot in seen:
        present.setdefault(bot, set()).add(round_)
    under_way = report.played < report.summary.scheduled
    finished = max((round_ for round_, _ in seen), default=0) - under_way
    absences = {}
    for bot in present.keys() - _withdrawn(report):
        own = present[bot]
        first = min(own)
        said = [f"first played in round {first}"] if first > 1 else []
        if missed := [round_ for round_ in range(first, finished + 1) if round_ not in own]:
            said.append(f"missed round{'s' * (len(missed) > 1)} {few(missed, 10)}")
        absences[bot] = "; ".join(said)
    return absences


def _withdrawn(report: Report) -> list[str]:
    return [bot for source in report.sources for bot in source.settings.get("withdrawn", ())]


def write_json(report: Report, out: TextIO) -> None:
    """docs/results.md lists the keys."""
    summary = report.summary
    document: dict[str, Any] = {
        "version": 1,
        "name": report.title,
        "format": summary.format,
        "method": report.method,
        "played": report.played,
        "scheduled": summary.scheduled,
        **_section(report, report.overall),
        "boards": {section.label: _section(report, section) for section in report.boards},
        "duel": asdict(report.duel) | {"sprt": None} if report.duel else None,
        "byes": pd.DataFrame(report.byes),
        "rounds": report.rounds,
        "history": report.history,
        "skipped": report.skipped,
        "withdrawn": _withdrawn(report),
        "set_aside": [match for source in report.sources for match in source.set_aside],
        "unrated": report.unrated,
        "warnings": report.warnings,
    }
    for key, value in summary.fields.items():
        document[key] = document[key] | value if isinstance(document.get(key), dict) else value
    out.writelines(_encode(document, "\n"))
    out.write("\n")


def _section(report: Report, section: Section) -> dict[str, Any]:
    frames = ("cross", "colors", "forfeits", "time")
    counts = {"matches": section.played, "distinct": section.distinct}
    table = with_remarks(section.standings, report.remarks)
    standings = {"ranked_by": section.ranked_by, "standings": table}
    return counts | standings | {name: getattr(section, name) for name in frames}


def _encode(value: Any, newline: str) -> Iterator[str]:
    """JSON in pieces, a frame's row to a line: a cross-table can have a million."""
    inner = newline + "  "
    if isinstance(value, pd.DataFrame):
        columns = list(value.columns)
        yield "["
        for index, row in enumerate(_rows(value)):
            yield ("," if index else "") + inner + json.dumps(dict(zip(columns, row, strict=True)))
        yield f"{newline}]" if len(value) else "]"
    elif isinstance(value, dict) and value:
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' if index else ''}{inner}{json.dumps(key)}: "
            yield from _encode(item, inner)
        yield newline + "}"
    else:
        yield json.dumps(value)


def _rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    """Plain Python values, with None for what is missing."""
    for start in range(0, len(frame), _CHUNK):
        chunk = frame[start : start + _CHUNK]
        yield from np.where(chunk.isna(), np.array(None), chunk.to_numpy(object)).tolist()
