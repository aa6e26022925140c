"""A report's tables as the page's data. A bot is its place in the overall standings."""

import json
import shlex
from typing import Any

import pandas as pd

from arena.stats.report import Report, Section
from arena.views.plain import one_line

CROSS_BOTS = 64  # a heat map of more could not be read
MAX_PAIRINGS = 50_000
MAX_HISTORY_BOTS = 200


def bot_places(report: Report) -> dict[str, int]:
    return {str(bot): place for place, bot in enumerate(report.overall.standings["bot"])}


def rows_of(table: pd.DataFrame) -> list[list[Any]]:
    """Plain rounded values, with None for NaN."""
    rows: list[list[Any]] = json.loads(table.to_json(orient="values", double_precision=5))
    return rows


def figures_json(report: Report) -> dict[str, Any]:
    places = bot_places(report)
    history = _numbered(report.history, places, "bot")
    rounds = _numbered(report.rounds.tail(MAX_PAIRINGS), places, "first", "second")
    return {
        "bots": [one_line(bot) for bot in places],
        "quotedBots": [shlex.quote(bot) for bot in places],
        "unit": report.unit,
        "rankedBy": report.ranked_by,
        "overall": _section(report.overall, places),
        "boards": [_section(section, places) for section in report.boards],
        "history": _table(history[history["bot"] < MAX_HISTORY_BOTS]),
        "rounds": _table(rounds),
        "pairingsLeftOut": len(report.rounds) - len(rounds),
        "byes": [[b.round, places[b.bot], b.points] for b in report.byes if b.bot in places],
    }


def _section(section: Section, places: dict[str, int]) -> dict[str, Any]:
    bots = section.standings
    for more in (section.colors[["bot", "black_score", "white_score"]], section.forfeits):
        bots = bots.merge(more, on="bot")
    bots = bots.merge(section.time, on="bot")
    top = section.standings["bot"].head(CROSS_BOTS)
    cross = section.cross[section.cross["bot"].isin(top) & section.cross["opponent"].isin(top)]
    return {
        "label": section.label,
        "size": section.board and section.board.size,
        "played": section.played,
        "groups": section.groups,
        "bots": _table(_numbered(bots, places, "bot")),
        "crossBots": len(top),
        "cross": _table(_numbered(cross, places, "bot", "opponent")),
    }


def _numbered(table: pd.DataFrame, places: dict[str, int], *columns: str) -> pd.DataFrame:
    return table.assign(**{c: table[c].astype(str).map(places).astype("int64") for c in columns})


def _table(table: pd.DataFrame) -> dict[str, Any]:
    return {"columns": list(table.columns), "rows": rows_of(table)}
