"""A position of a replay as a picture that explains itself: players, scores and the move."""

from dataclasses import replace
from typing import Literal
from unicodedata import east_asian_width

from arena.errors import InputError
from arena.games import Color, Game, HexGame
from arena.games.grid import Grid
from arena.views.board.drawing import FILL, RIM, SLAB, board_picture
from arena.views.board.frames import score_text
from arena.views.board.shapes import Disc, Label, Picture, Polygon, Shape
from arena.views.plain import one_line
from arena.views.replay.model import NAMELESS, Replay

PAPER, FAINT = "#f6f4ee", "#5b6472"


def grid_of(game: Game) -> Grid:
    if not isinstance(game, HexGame):
        raise InputError(f"{game} has no picture, as its board is not hexagonal; write .html")
    return game._grid


def picture_at(replay: Replay, number: int) -> Picture:
    board = board_picture(grid_of(replay.game), replay.frames[number].marks(), "")
    em = board.width / 28  # so that the captions keep their size when any board is scaled to fit
    right, bottom = board.width / 2 + em, board.height / 2 + 3.6 * em
    corners = ((-right, -bottom), (right, -bottom), (right, bottom), (-right, bottom))
    left_side = _player(replay, number, Color.BLACK, em - right, 1.4 * em - bottom, em)
    right_side = _player(replay, number, Color.WHITE, right - em, 1.4 * em - bottom, em)
    caption = _caption(replay, number)
    footer = [
        Label((0, bottom - 2.4 * em), one_line(caption, 52), 0.95 * em, SLAB),
        Label((0, bottom - em), one_line(replay.subtitle(), 60), 0.75 * em, FAINT),
    ]
    shapes = (Polygon(corners, PAPER), *board.shapes, *left_side, *right_side, *footer)
    return Picture(2 * right, 2 * bottom, shapes, f"{replay.title()}: {caption}")


def _player(
    replay: Replay, number: int, color: Color, edge: float, y: float, em: float
) -> list[Shape]:
    anchor: Literal["start", "end"] = "start" if color is Color.BLACK else "end"
    inward = 1 if color is Color.BLACK else -1
    x = edge + inward * 1.9 * em
    score = one_line(score_text(replay.frames[number].score[color]), 24)
    name = _fitted(replay.name(color), 13)
    return [
        Disc((edge + inward * 0.7 * em, y + 0.55 * em), 0.7 * em, FILL[color], RIM[color]),
        Label((x, y), name, 0.88 * em, SLAB, True, anchor),
        Label((x, y + 1.25 * em), score, 0.95 * em, FAINT, False, anchor),
    ]


def _fitted(name: str, room: float) -> str:
    """Cut to about `room` times the height of its letters."""
    for at, char in enumerate(name):
        room -= 1.05 if char in "MWmw@%" or east_asian_width(char) in "WF" else 0.66
        if room < 0:
            return f"{name[: at - 1]}…"
    return name


def _caption(replay: Replay, number: int) -> str:
    frame = replay.frames[number]
    if number == len(replay.frames) - 1 and (replay.forfeited or frame.turn is None):
        return replace(replay, names=NAMELESS).result()  # the names stand above, and may be long
    return f"Move {number}: {frame.mover} {frame.move}" if number else "The start"
