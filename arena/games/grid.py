"""The hexagonal board. A cell is its index in board order; a set of cells is an int's bits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from string import ascii_lowercase

MAX_SIZE = 13  # the alphabet runs out of row letters

# Steps in axial coordinates (q to the right, r up and to the right), once round a cell.
_STEPS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))


def members(cells: int) -> Iterator[int]:
    """The cells of a set, in board order."""
    while cells:
        lowest = cells & -cells
        yield lowest.bit_length() - 1
        cells ^= lowest


class Grid:
    """The geometry of one board size. Get it from `grid_of`."""

    def __init__(self, size: int) -> None:
        self.size = size
        radius = size - 1
        names: list[str] = []
        axial: list[tuple[int, int]] = []
        rows = []
        for letter, r in zip(ascii_lowercase, range(-radius, size), strict=False):
            qs = range(max(-radius, -radius - r), min(radius, radius - r) + 1)
            rows.append(range(len(names), len(names) + len(qs)))
            names += [f"{letter}{number + 1}" for number in range(len(qs))]
            axial += [(q, r) for q in qs]
        self.names = tuple(names)
        self.axial = tuple(axial)  # (q, r), with (0, 0) at the centre
        self.rows = tuple(rows)  # from the bottom
        self.index = {name: cell for cell, name in enumerate(names)}
        self._at = at = {place: cell for cell, place in enumerate(axial)}
        self.around = tuple(
            sum(1 << at[q + dq, r + dr] for dq, dr in _STEPS if (q + dq, r + dr) in at)
            for q, r in axial
        )
        self.neighbors = tuple(tuple(self.named(ring)) for ring in self.around)
        self.all = (1 << len(names)) - 1
        self.edge = sum(1 << cell for cell, ring in enumerate(self.around) if ring.bit_count() < 6)

    def named(self, cells: int) -> list[str]:
        return [self.names[cell] for cell in members(cells)]

    def touching(self, cells: int) -> int:
        """Every cell that is adjacent to one of `cells`."""
        found = 0
        for cell in members(cells):
            found |= self.around[cell]
        return found

    def groups(self, cells: int) -> Iterator[int]:
        """The maximal connected subsets of `cells`."""
        while cells:
            group = frontier = cells & -cells
            while frontier:
                frontier = self.touching(frontier) & cells & ~group
                group |= frontier
            yield group
            cells ^= group

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """Six rotations, the identity first, then their mirror images."""
        found = []
        for places in (list(self.axial), [(r, q) for q, r in self.axial]):
            for _ in range(6):
                found.append(tuple(self._at[place] for place in places))
                places = [(-r, q + r) for q, r in places]
        return tuple(found)

    def write_rows(self, symbols: Sequence[str]) -> str:
        """One symbol a cell as the rows of a position text."""
        return "/".join("".join(symbols[row.start : row.stop]) for row in reversed(self.rows))

    def diagram(self, symbols: Sequence[str]) -> str:
        """The board as text, with the first and last cell of each row named."""
        lines = []
        for row in reversed(self.rows):
            indent = " " * (len(self.rows) - len(row))
            shown = " ".join(symbols[row.start : row.stop])
            lines.append(f"{indent}{self.names[row[0]]}  {shown}  {self.names[row[-1]]}")
        return "\n".join(lines)


@cache
def grid_of(size: int) -> Grid:
    return Grid(size)


def cell_pattern(cells: Iterable[str]) -> re.Pattern[str]:
    """Finds the cells that a move names."""
    return re.compile("|".join(map(re.escape, sorted(cells, key=len, reverse=True))))
