"""The few shapes that pictures are made of. Both the SVG and the pixel writer draw all of them."""

from dataclasses import dataclass
from typing import Literal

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
