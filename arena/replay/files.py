"""A replay as a file. The writers of pages and pixels are imported only if needed."""

import json
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal
from unicodedata import east_asian_width

from arena.board.drawing import FILL, RIM, SLAB, Disc, Label, Picture, Polygon, Shape, board_picture
from arena.board.frames import Frame, frames_of
from arena.board.svg import picture_svg
from arena.errors import InputError
from arena.games import Color, Game
from arena.games.square import grid_for
from arena.labels import short_names
from arena.replay.analysis import Analysis
from arena.replay.public import Public
from arena.replay.replay import NAMELESS, Replay
from arena.wording import one_line, score_text

SUFFIXES = (".html", ".gif", ".png", ".svg", ".json")
SVG_WIDTH = 640
PAPER, FAINT = "#f6f4ee", "#5b6472"


def check_target(path: Path, game: Game) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.suffix.lower() in (".gif", ".png", ".svg") and not grid_for(game):
        raise InputError(f"{game} has no picture, as it has no cells on a grid; write .html")


def write_replay(
    replay: Replay,
    path: Path,
    at: int | None = None,
    analysis: Analysis | None = None,
    logs: bool = False,
) -> None:
    check_target(path, replay.game)
    path.write_bytes(replay_bytes(replay, path.suffix, at, analysis, logs))


def replay_bytes(
    replay: Replay,
    suffix: str,
    at: int | None = None,
    analysis: Analysis | None = None,
    logs: bool = False,
) -> bytes:
    """`at` is where a page opens, where an animation ends, and what a still picture shows.
    With `logs`, a page holds the bots' output, their errors and local paths."""
    if not logs and suffix.lower() != ".json":
        public = Public.of_match(replay)
        replay = public(replay)
        analysis = analysis and replace(analysis, judge=public(analysis.judge))
    content = _content(replay, suffix.lower(), len(replay.moves) if at is None else at, analysis)
    return content.encode() if isinstance(content, str) else content


def _content(replay: Replay, suffix: str, at: int, analysis: Analysis | None) -> str | bytes:
    if suffix == ".json":
        return json.dumps(replay.as_json()) + "\n"
    if suffix == ".html":
        from arena.replay.viewer import replay_page

        return replay_page(replay, at, analysis)
    frames = frames_of(replay.game, replay.moves[:at])
    if suffix == ".svg":
        return picture_svg(picture_of(replay, frames[-1]), SVG_WIDTH) + "\n"
    from arena.board.raster import gif, png

    if suffix == ".png":
        return png(picture_of(replay, frames[-1]))
    return gif([picture_of(replay, frame) for frame in frames])


def picture_of(replay: Replay, frame: Frame) -> Picture:
    """A position that explains itself, with the players, their scores and the move."""
    grid = grid_for(replay.game)
    assert grid, "check_target refuses a game with no board"
    board = board_picture(grid, frame.marks(), "")
    em = board.width / 28  # so that the captions keep their size when any board is scaled to fit
    right, bottom = board.width / 2 + em, board.height / 2 + 3.6 * em
    corners = ((-right, -bottom), (right, -bottom), (right, bottom), (-right, bottom))
    left_side = _player(replay, frame, Color.BLACK, em - right, 1.4 * em - bottom, em)
    right_side = _player(replay, frame, Color.WHITE, right - em, 1.4 * em - bottom, em)
    caption = _caption(replay, frame)
    footer = [
        Label((0, bottom - 2.4 * em), one_line(caption, 52), 0.95 * em, SLAB),
        Label((0, bottom - em), one_line(replay.subtitle(), 60), 0.75 * em, FAINT),
    ]
    shapes = (Polygon(corners, PAPER), *board.shapes, *left_side, *right_side, *footer)
    return Picture(2 * right, 2 * bottom, shapes, f"{replay.title()}: {caption}")


def _player(
    replay: Replay, frame: Frame, color: Color, edge: float, y: float, em: float
) -> list[Shape]:
    anchor: Literal["start", "end"] = "start" if color is Color.BLACK else "end"
    inward = 1 if color is Color.BLACK else -1
    x = edge + inward * 1.9 * em
    score = one_line(score_text(frame.score[color]), 24)
    name = _fitted(tuple(replay.name(side) for side in Color), 13)[replay.name(color)]
    return [
        Disc((edge + inward * 0.7 * em, y + 0.55 * em), 0.7 * em, FILL[color], RIM[color]),
        Label((x, y), name, 0.88 * em, SLAB, True, anchor),
        Label((x, y + 1.25 * em), score, 0.95 * em, FAINT, False, anchor),
    ]


@lru_cache(maxsize=1)  # an animation asks for every frame
def _fitted(names: tuple[str, ...], room: float) -> dict[str, str]:
    """A label for each name, cut to about `room` times the height of its letters."""

    def length(name: str) -> float:
        return sum(1.05 if c in "MWmw@%" or east_asian_width(c) in "WF" else 0.66 for c in name)

    tries = (short_names(names, width) for width in range(int(room / 0.5), 0, -1))
    return next(labels for labels in tries if max(map(length, labels.values())) <= room)


def _caption(replay: Replay, frame: Frame) -> str:
    if frame.number == len(replay.moves) and (replay.ended_early or frame.turn is None):
        return replace(replay, names=NAMELESS).result()  # the names stand above, and may be long
    return f"Move {frame.number}: {frame.mover} {frame.move}" if frame.number else "The start"
