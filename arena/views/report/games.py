"""What each board's matches say about the game, as the page's data."""

from typing import Any

from arena.errors import ArenaError
from arena.games import HexGame, load_game
from arena.stats.balance import Share, balance_of
from arena.stats.report import Report
from arena.store.reader import Board
from arena.views.board.drawing import centre
from arena.views.plain import one_line

MAX_FIRST_MOVES = 500
MARGIN_MEANS = {"swarm": "stacks in the deciding group", "cilchefor": "points"}


def games_json(report: Report) -> list[dict[str, Any]]:
    return [_game(report, section.board) for section in report.boards if section.board]


def _game(report: Report, board: Board) -> dict[str, Any]:
    balance = balance_of(report.matches[report.matches["board"] == board.label])
    first_moves = [
        {"move": one_line(first.move, 40), "played": first.played, "swapped": first.swapped}
        | _share(first.black)
        for first in balance.first_moves[:MAX_FIRST_MOVES]
    ]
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
        "firstMoves": first_moves,
        "lengths": list(balance.lengths.items()),
        "margins": _rounded(balance.margins),
        "marginMeans": MARGIN_MEANS.get(board.game, "points"),
        "cells": _cells(board),
    }


def _share(share: Share) -> dict[str, Any]:
    low, high = (round(end, 4) for end in share.interval)
    return {"wins": share.wins, "decided": share.decided, "low": low, "high": high}


def _rounded(counts: dict[float, int]) -> list[tuple[float, int]]:
    """Three digits keep the list short even if every margin differs."""
    merged: dict[float, int] = {}
    for value, count in counts.items():
        key = float(f"{value:.3g}" if value % 0.5 else value)
        merged[key] = merged.get(key, 0) + count
    return list(merged.items())


def _cells(board: Board) -> list[dict[str, Any]]:
    """Cells that a symmetry maps to each other share an orbit. None without a hexagonal board."""
    try:
        game = load_game(board.game, board.size, **board.options)
    except ArenaError:  # its plugin is not installed here
        return []
    if not isinstance(game, HexGame):
        return []
    cells = []
    for index, name in enumerate(game.cells):
        x, y = (round(part, 1) for part in centre(game._grid, name))
        orbit = min(symmetry[index] for symmetry in game.symmetries())
        cells.append({"name": name, "x": x, "y": y, "orbit": orbit})
    return cells
