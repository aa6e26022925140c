"""The square board, and which grid a game is drawn on."""

from collections.abc import Sequence
from functools import cache
from string import ascii_lowercase
from typing import Any, ClassVar

from arena.errors import InputError, quoted
from arena.games.game import Game, HexGame
from arena.games.grid import Grid, grid_of

MAX_SIZE = len(ascii_lowercase)


class SquareGrid:
    """The geometry of one board size. A cell is its index in board order: a1, b1, ..., a2."""

    def __init__(self, size: int) -> None:
        self.size, last = size, size - 1
        self.places = places = tuple((x, y) for y in range(size) for x in range(size))
        self.names = tuple(f"{ascii_lowercase[x]}{y + 1}" for x, y in places)
        self.rows = tuple(range(y * size, (y + 1) * size) for y in range(size))  # from the bottom
        self.index = {name: cell for cell, name in enumerate(self.names)}
        at = dict(zip(places, self.names, strict=True))
        self.neighbors = tuple(
            tuple(at[p] for p in ((x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)) if p in at)
            for x, y in places
        )
        symmetries = []
        for turned in (list(places), [(y, x) for x, y in places]):
            for _ in range(4):
                symmetries.append(tuple(y * size + x for x, y in turned))
                turned = [(last - y, x) for x, y in turned]
        self.symmetries = tuple(symmetries)

    def diagram(self, symbols: Sequence[str], width: int = 2) -> str:
        """The board as text, with numbered rows and lettered columns `width` apart."""
        margin = len(str(self.size))
        lines = [
            f"{number:>{margin}}  " + "".join(symbols[cell].ljust(width) for cell in row)
            for number, row in reversed(list(enumerate(self.rows, 1)))
        ]
        # In a wide cell, the symbol stands after an opening bracket.
        letters = (letter.center(width).ljust(width) for letter in ascii_lowercase[: self.size])
        lines.append(" " * (margin + 2) + "".join(letters))
        return "\n".join(line.rstrip() for line in lines)


_square_grid = cache(SquareGrid)
AnyGrid = Grid | SquareGrid


class SquareGame(Game):
    """A game on `size` by `size` squares, which are named as in chess: a1 is at the bottom left.

    Neighbours share a side. There are eight symmetries: four rotations, then their mirror images.
    """

    sizes: ClassVar[Sequence[int]] = range(2, MAX_SIZE + 1)

    def __init__(self, size: int | None = None, **options: Any) -> None:
        super().__init__(size, **options)
        if not 1 <= self.size <= MAX_SIZE:
            raise InputError(f"a square board has 1 to {MAX_SIZE} cells a side, not {self.size}")
        self._arena_grid = _square_grid(self.size)
        self.cells = self._arena_grid.names

    def neighbors(self, cell: str) -> tuple[str, ...]:
        return self._arena_grid.neighbors[self._arena_index(cell)]

    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        return self._arena_grid.symmetries

    def coordinates(self, cell: str) -> tuple[float, float]:
        return self._arena_grid.places[self._arena_index(cell)]

    def _arena_index(self, cell: str) -> int:
        if not isinstance(cell, str) or cell not in self._arena_grid.index:
            raise InputError(f"{quoted(cell)} is not a cell of {self}")
        return self._arena_grid.index[cell]


def grid_for(game: Game | None) -> AnyGrid | None:
    """None if it has no board that arena can draw."""
    if isinstance(game, HexGame):
        return grid_of(game.size)
    return _square_grid(game.size) if isinstance(game, SquareGame) else None
