"""A report's figures as the page's data. A bot is its place in the overall standings."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from arena.board.drawing import centre
from arena.formats.summary import Chart, Column, Pairing
from arena.games import Game, traits_of
from arena.games.square import SquareGrid, grid_for
from arena.labels import short_names
from arena.report.bracket import lay_out
from arena.report.report import Report, Section
from arena.report.sources import loaded_game
from arena.report.text import apart, rank_rule
from arena.report.warnings import with_remarks
from arena.stats.boards import AlikeMoves, Share, balance_of, pool_first_moves
from arena.stats.fairness import score_of
from arena.stats.summaries import pairing_scores
from arena.store.reader import Board
from arena.wording import duration, one_line, printable

CROSS_BOTS = 64  # a heat map of more could not be read
MAX_PAIRINGS = 50_000
MAX_HISTORY_BOTS = 200
MAX_FIRST_MOVES = 500
NAME_WIDTHS = (12, 20, 36)  # the page takes the longest that it has room for
LONGEST_TICK = 18


def bot_places(report: Report) -> dict[str, int]:
    return {str(bot): place for place, bot in enumerate(report.overall.standings["bot"])}


def rows_of(table: pd.DataFrame) -> list[list[Any]]:
    """Plain rounded values, with None for NaN."""
    rows: list[list[Any]] = json.loads(table.to_json(orient="values", double_precision=5))
    return rows


def figures_json(report: Report) -> dict[str, Any]:
    places = bot_places(report)
    history = _numbered(report.history, places, "bot")
    names = [printable(bot) for bot in places]
    return {
        "bots": names,
        "shortBots": [[width, _shortened(names, width)] for width in NAME_WIDTHS],
        "quotedBots": [shlex.quote(bot) for bot in places],
        "unit": report.unit,
        "ratesBots": report.summary.rates_bots,
        "unrated": report.unrated,
        "overall": _section(report, report.overall, places),
        "boards": [_section(report, section, places) for section in report.boards],
        "history": _table(history[history["bot"] < MAX_HISTORY_BOTS]),
        "tables": [columns_json(panel.table) for panel in report.summary.panels if panel.table],
        "charts": [chart_json(chart) for panel in report.summary.panels for chart in panel.charts],
        "brackets": [bracket_json(p.bracket) for p in report.summary.panels if p.bracket],
    }


def bracket_json(bracket: Sequence[Pairing], narrow: bool = False) -> list[dict[str, Any]]:
    """Names are shorter where many rounds share the width, or there is little of it."""
    if not bracket:
        return []
    is_tight = narrow or bracket[-1].round - bracket[0].round >= 3
    return [*map(asdict, lay_out(bracket, 15 if is_tight else 28))]


def _shortened(names: list[str], width: int) -> dict[int, str]:
    """By place, for those that do not fit."""
    labels = short_names(names, width)
    return {place: labels[name] for place, name in enumerate(names) if labels[name] != name}


def columns_json(columns: Sequence[Column]) -> list[dict[str, Any]]:
    return [
        {"title": printable(c.title), "cells": [*map(printable, c.cells)], "left": c.left}
        for c in columns
    ]


def chart_json(chart: Chart) -> dict[str, Any]:
    points = chart.points()
    labels = [one_line(point.label) for point in points]
    ticks = short_names(labels, LONGEST_TICK)
    rows = [
        [p.x, *(float(f"{value:.6g}") for value in (p.y, p.low, p.high)), label, ticks[label]]
        for p, label in zip(points, labels, strict=True)
    ]
    return {
        "xTitle": one_line(chart.x_title),
        "yTitle": one_line(chart.y_title),
        "points": {"columns": ["x", "y", "low", "high", "label", "tick"], "rows": rows},
        "separate": len(chart.labels) > 0,
        "range": chart.y_range,
        "log": chart.log,
    }


def _section(report: Report, section: Section, places: dict[str, int]) -> dict[str, Any]:
    bots = with_remarks(section.standings, report.remarks)
    more = section.colors[["black_score", "white_score"]], section.forfeits, section.time
    bots = bots.assign(**{c: table[c] for table in more for c in table.columns if c != "bot"})
    for column in ("mean", "slowest", "seconds"):
        bots[f"{column}_text"] = [duration(seconds, ms_decimals=1) for seconds in bots[column]]
    top = section.standings["bot"].head(CROSS_BOTS)
    cross = section.cross[section.cross["bot"].isin(top) & section.cross["opponent"].isin(top)]
    return {
        "label": section.label,
        "size": section.board and section.board.named_size,
        "played": section.played,
        "groups": section.groups,
        "rankedBy": section.ranked_by,
        "ranksStrength": section.ranks_strength,
        "rule": printable(" ".join([rank_rule(report, section), *apart(report, section)])),
        "bots": _table(_numbered(bots, places, "bot")),
        "crossBots": len(top),
        "cross": _table(_numbered(cross, places, "bot", "opponent")),
        "byes": [
            [b.round, places[b.bot], b.points, b.kind] for b in section.byes if b.bot in places
        ],
        **_rounds(report, section, places),
    }


def _rounds(report: Report, section: Section, places: dict[str, int]) -> dict[str, Any]:
    """The boards share between them as much room as the whole has."""
    rounds, room = report.rounds, MAX_PAIRINGS
    if section.board and len(report.boards) == 1:  # it is never shown apart from the whole
        room = 0
    elif section.board and len(rounds):
        rounds = pairing_scores(report.matches[report.matches["board"] == section.label])
        room //= len(report.boards)
    listed = _numbered(rounds.tail(room), places, "first", "second")
    return {"rounds": _table(listed), "pairingsLeftOut": len(rounds) - len(listed)}


def _numbered(table: pd.DataFrame, places: dict[str, int], *columns: str) -> pd.DataFrame:
    return table.assign(**{c: [places[bot] for bot in table[c].tolist()] for c in columns})


def _table(table: pd.DataFrame) -> dict[str, Any]:
    return {"columns": list(table.columns), "rows": rows_of(table)}


def games_json(report: Report) -> list[dict[str, Any]]:
    """What each board's matches say about the game itself."""
    if report.summary.judges_boards:
        return []
    return [_game(report, section.board) for section in report.boards if section.board]


def _game(report: Report, board: Board) -> dict[str, Any]:
    balance = balance_of(report.matches[report.matches["board"] == board.label])
    game = loaded_game(board)
    single = pooled = pool_first_moves(balance.first_moves)
    if game:
        pooled = pool_first_moves(balance.first_moves, game.cells, game.symmetries())
    return {
        "label": board.label,
        "fromStart": balance.from_start,
        "fromOpenings": balance.from_openings,
        "forfeits": balance.forfeits,
        "repeats": balance.repeats,
        "black": _share(balance.black),
        "pie": bool(board.options.get("pie") or balance.swapped),
        "swapped": _share(Share(balance.swapped, balance.from_start)),
        "afterSwap": _share(balance.white_after_swap),
        "withoutSwap": _share(balance.white_without_swap),
        "firstMoves": _first_moves(single),
        "pooledMoves": _first_moves(pooled) if pooled != single else None,
        "lengths": list(balance.lengths.items()),
        "margins": _rounded(balance.margins),
        "marginMeans": traits_of(board.game).margin_unit,
        "cells": _cells(game),
        "square": isinstance(grid_for(game), SquareGrid),
    }


def _first_moves(groups: Sequence[AlikeMoves]) -> list[dict[str, Any]]:
    return [
        {"moves": [*map(one_line, group.moves)], "played": group.played, "swapped": group.swapped}
        | _share(group.black)
        for group in groups[:MAX_FIRST_MOVES]
    ]


def _share(share: Share) -> dict[str, Any]:
    score = score_of(share.wins, share.decided)
    low, high = round(score.low, 4), round(score.high, 4)
    return {"wins": share.wins, "decided": share.decided, "low": low, "high": high}


def _rounded(counts: dict[float, int]) -> list[tuple[float, int]]:
    """Three digits keep the list short even if every margin differs."""
    merged: dict[float, int] = {}
    for value, count in counts.items():
        key = float(f"{value:.3g}" if value % 0.5 else value)
        merged[key] = merged.get(key, 0) + count
    return list(merged.items())


def _cells(game: Game | None) -> list[dict[str, Any]]:
    """None without a board to draw."""
    if (grid := grid_for(game)) is None:
        return []
    centres = {name: centre(grid, name) for name in grid.names}
    return [{"name": name, "x": round(x, 1), "y": round(y, 1)} for name, (x, y) in centres.items()]
