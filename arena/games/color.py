from enum import StrEnum


class Color(StrEnum):
    """A side. Black moves first."""

    BLACK = "black"
    WHITE = "white"

    @property
    def opponent(self) -> "Color":
        return Color.WHITE if self is Color.BLACK else Color.BLACK
