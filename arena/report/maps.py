"""A panel's map of a board, as text and as a plot. The page draws it in templates/panels.html."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from arena.formats.summary import BoardMap
from arena.wording import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELL_WIDTH = 4  # characters
COLORS = ("#EE8A3C", "#F1EFE9", "#3D8FD8")  # the page's own


def map_lines(board: BoardMap) -> list[str]:
    """The top row first, each between the names of its first and last cell."""
    left = min(cell.x for cell in board.cells)
    name_width = max(len(one_line(cell.name)) for cell in board.cells)
    lines = []
    for _, cells in groupby(sorted(board.cells, key=lambda c: (-c.y, c.x)), lambda c: c.y):
        row, line = list(cells), ""
        for cell in row:
            end = round(CELL_WIDTH * (cell.x - left + 1))
            line += f" {one_line(cell.text) or '.'}".rjust(end - len(line))
        indent = " " * round(CELL_WIDTH * (row[0].x - left))
        first, last = one_line(row[0].name), one_line(row[-1].name)
        lines.append(f"{indent}{first:>{name_width}}{line.removeprefix(indent)}   {last}")
    return lines


def draw_map(axes: Axes, board: BoardMap, label: Callable[[str], str]) -> None:
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.patches import Circle

    colors = LinearSegmentedColormap.from_list("map", COLORS)
    box = board.box
    size = min(11, 105 / max(box.width, box.height))
    for cell in board.cells:
        fill = "none" if cell.shade is None else colors(cell.shade)
        axes.add_patch(Circle((cell.x, cell.y), 0.47, facecolor=fill, edgecolor="#BBBBBB", lw=0.5))
        axes.text(cell.x, cell.y, label(cell.text), ha="center", va="center", fontsize=size)
    axes.set(xlim=(box.left, box.left + box.width), ylim=(box.top - box.height, box.top))
    axes.set(title=label(board.title), aspect="equal")
    axes.set_axis_off()
