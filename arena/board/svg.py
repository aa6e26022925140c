"""Pictures as SVG. It needs no style sheet, so it shows alike in a file, a notebook and a page."""

from collections.abc import Iterable
from html import escape

from arena.board.drawing import Disc, Label, Picture, Polygon, Shape, board_picture
from arena.board.frames import last_frame
from arena.games import State
from arena.games.square import grid_for
from arena.games.state import status


def state_svg(state: State) -> str | None:
    """The position with its last move marked, or None if there is no board to draw."""
    if (grid := grid_for(state.game)) is None:
        return None
    title = f"{state.game}, {status(state)}"
    return picture_svg(board_picture(grid, last_frame(state).marks(), title))


def picture_svg(picture: Picture, shown_width: int | None = None) -> str:
    width, height = round(picture.width + 1), round(picture.height + 1)
    zoom = (shown_width or width) / width
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{width * zoom:.0f}" height="{height * zoom:.0f}" '
        f'viewBox="{-width / 2:g} {-height / 2:g} {width} {height}" role="img" '
        f'aria-label="{escape(picture.title)}" font-family="system-ui, sans-serif" '
        f'text-anchor="middle" stroke-linejoin="round">{shapes_svg(picture.shapes)}</svg>'
    )


def shapes_svg(shapes: Iterable[Shape]) -> str:
    return "".join(map(_element, shapes))


def _element(shape: Shape) -> str:
    if isinstance(shape, Polygon):
        points = " ".join(f"{_number(x)},{_number(y)}" for x, y in shape.points)
        return f'<polygon points="{points}" {_paint(shape)}/>'
    x, y = shape.centre
    if isinstance(shape, Disc):
        return f'<circle cx="{_number(x)}" cy="{_number(y)}" r="{shape.radius:g}" {_paint(shape)}/>'
    # Not every viewer knows dominant-baseline.
    place = f'x="{_number(x)}" y="{_number(y + 0.35 * shape.size)}"'
    return f"<text {place} {_lettering(shape)}>{escape(shape.text)}</text>"


def _paint(shape: Disc | Polygon) -> str:
    outline = f' stroke="{shape.stroke}" stroke-width="{shape.width:g}"' if shape.stroke else ""
    fill = shape.fill or "none"
    return f'fill="{fill}"{outline}'


def _lettering(label: Label) -> str:
    weight = ' font-weight="700"' if label.bold else ""
    anchor = f' text-anchor="{label.anchor}"' if label.anchor != "middle" else ""
    return f'font-size="{label.size:.3g}" fill="{label.fill}"{weight}{anchor}'


def _number(value: float) -> str:
    return f"{round(value, 1) + 0.0:g}"
