"""How a board and each mark on it look. No meaning rests on hue alone.

Pictures are made of three shapes, all of which both the SVG and the pixel writer draw.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from math import cos, radians, sin, sqrt
from typing import Literal

from arena.board.frames import Kind, Mark
from arena.games import Color, Grid
from arena.games.square import AnyGrid, SquareGrid

STEP = 40  # between the centres of adjacent cells
ROW = STEP * sqrt(3) / 2
CELL_RADIUS = STEP / sqrt(3) - 1
STONE_RADIUS = 14.5

SLAB, SLAB_TEXT = "#334155", "#cbd5e1"
CELL, CELL_TEXT, PLAYED = "#dcbf8a", "#7d6334", "#ffe45c"
FILL = {Color.BLACK: "#1b1f27", Color.WHITE: "#fcfbf7"}
RIM = {Color.BLACK: "#667080", Color.WHITE: "#77694d"}
ACCENT = {Color.BLACK: "#3a9bea", Color.WHITE: "#d9580d"}


Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Disc:
    centre: Point
    radius: float
    fill: str | None
    stroke: str | None = None
    width: float = 1


@dataclass(frozen=True, slots=True)
class Polygon:
    """Its outline has round corners."""

    points: tuple[Point, ...]
    fill: str | None
    stroke: str | None = None
    width: float = 1


@dataclass(frozen=True, slots=True)
class Label:
    centre: Point  # or the middle of its left or right end
    text: str
    size: float
    fill: str
    bold: bool = False
    anchor: Literal["start", "middle", "end"] = "middle"


Shape = Disc | Polygon | Label


@dataclass(frozen=True, slots=True)
class Picture:
    """Shapes from the lowest up, in a box that has the origin at its centre."""

    width: float
    height: float
    shapes: tuple[Shape, ...]
    title: str


def centre(grid: AnyGrid, cell: str) -> Point:
    if isinstance(grid, SquareGrid):
        return _square_point(grid, *grid.places[grid.index[cell]])
    return _point(*grid.axial[grid.index[cell]])


def outline(grid: AnyGrid, middle: Point, grown: float = 0) -> tuple[Point, ...]:
    """The corners of a cell of this grid. Those that are `grown` by 1 touch their neighbours."""
    if isinstance(grid, SquareGrid):
        return _square(middle, STEP / 2 - 1 + grown)
    return hexagon(middle, CELL_RADIUS + grown)


def hexagon(middle: Point, radius: float = CELL_RADIUS, turn: int = 30) -> tuple[Point, ...]:
    x, y = middle
    angles = (radians(turn + 60 * corner) for corner in range(6))
    return tuple((x + radius * cos(angle), y + radius * sin(angle)) for angle in angles)


@cache
def empty_board(grid: AnyGrid) -> Picture:
    """The cells with their names, and the letters and numbers of the lines round them."""
    if isinstance(grid, SquareGrid):
        slab, margin = _square((0, 0), (grid.size / 2 + 0.4) * STEP), _square_coordinates(grid)
    else:
        slab, margin = hexagon((0, 0), (grid.size + 0.12) * STEP, turn=0), _coordinates(grid)
    rounding = 20
    shapes: list[Shape] = [Polygon(slab, SLAB, SLAB, rounding)]
    shapes += [Polygon(outline(grid, centre(grid, cell)), CELL) for cell in grid.names]
    shapes += [Label(centre(grid, cell), cell, 10.5, CELL_TEXT) for cell in grid.names]
    width, height = (2 * max(along) + rounding for along in zip(*slab, strict=True))
    return Picture(width, height, (*shapes, *margin), "")


def board_picture(grid: AnyGrid, marks: Iterable[Mark], title: str) -> Picture:
    board = empty_board(grid)
    drawn = [shape for mark in sorted(marks) for shape in mark_shapes(grid, mark)]
    return Picture(board.width, board.height, (*board.shapes, *drawn), title)


def mark_shapes(grid: AnyGrid, mark: Mark) -> list[Shape]:
    points = tuple(centre(grid, cell) for cell in mark.cells)
    match mark.kind:
        case Kind.LOOP:
            return [Polygon(points, None, ACCENT[mark.color], 5)]
        case Kind.PLAYED:
            return [Polygon(outline(grid, points[0], 1), PLAYED, FILL[Color.BLACK], 2)]
        case Kind.STONE:
            return stack(points[0], mark.color, mark.number)
        case Kind.FLIP:
            return [
                Disc(points[0], STONE_RADIUS - 3.5, FILL[mark.color], ACCENT[mark.color], 2.2),
                Label(points[0], str(mark.number), 13, FILL[mark.color.opponent], bold=True),
            ]
        case Kind.MERGE:
            ghost = Disc(points[0], 11, CELL, FILL[mark.color], 2.5)
            return [ghost, _arrow(points[0], points[1], mark.color)]


def stack(middle: Point, color: Color, height: int) -> list[Shape]:
    """One disc for each piece, and the height on top if there are several."""
    x, y = middle
    if height <= 1:
        return [Disc(middle, STONE_RADIUS, FILL[color], RIM[color])]
    layers = min(height, 6)
    rise = min(3.0, 9 / (layers - 1))
    ys = [y + rise * ((layers - 1) / 2 - layer) for layer in range(layers)]
    discs: list[Shape] = [Disc((x, at), STONE_RADIUS - 0.5, FILL[color], RIM[color]) for at in ys]
    return [*discs, Label((x, ys[-1]), str(height), 15, FILL[color.opponent], bold=True)]


def _point(q: float, r: float) -> Point:
    return STEP * (q + r / 2), -ROW * r


def _coordinates(grid: Grid) -> Iterator[Label]:
    for row in grid.rows:
        (q, r), last = grid.axial[row[0]], grid.axial[row[-1]][0]
        yield Label(_point(q - 0.9, r), grid.names[row[0]][0], 13, SLAB_TEXT, bold=True)
        if len(row) > grid.size:
            yield Label(_point(last + 0.9, r), str(len(row)), 11, SLAB_TEXT)
    for row, outward in ((grid.rows[0], 1), (grid.rows[-1], -1)):
        for number, cell in enumerate(row, 1):
            x, y = _point(*grid.axial[cell])
            yield Label((x, y + outward * 0.95 * ROW), str(number), 11, SLAB_TEXT)


def _square(middle: Point, half: float) -> tuple[Point, ...]:
    x, y = middle
    return tuple((x + half * dx, y + half * dy) for dx, dy in ((1, 1), (-1, 1), (-1, -1), (1, -1)))


def _square_point(grid: SquareGrid, column: float, row: float) -> Point:
    middle = (grid.size - 1) / 2
    return STEP * (column - middle), STEP * (middle - row)


def _square_coordinates(grid: SquareGrid) -> Iterator[Label]:
    for line, cell in enumerate(grid.names[: grid.size]):
        for edge in (-0.82, grid.size - 0.18):
            yield Label(_square_point(grid, line, edge), cell[0], 13, SLAB_TEXT, bold=True)
            yield Label(_square_point(grid, edge, line), str(line + 1), 11, SLAB_TEXT)


def _arrow(start: Point, end: Point, color: Color) -> Polygon:
    (x, y), dx, dy = start, (end[0] - start[0]) / STEP, (end[1] - start[1]) / STEP
    side = [(0, 2), (16, 2), (16, 6)]
    corners = [*side, (26, 0), *((along, -across) for along, across in reversed(side))]
    points = tuple((x + a * dx - b * dy, y + a * dy + b * dx) for a, b in corners)
    return Polygon(points, ACCENT[color], FILL[Color.BLACK], 0.8)
