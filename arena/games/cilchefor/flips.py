"""Which enemy stones flip after a placement."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from arena.games.cilchefor.shapes import has_path, loops
from arena.games.grid import Grid, members

MAX_SETS = 100_000  # of flipped stones, searched for one cell when moves are listed


def warn_of_cap(cell: str, stacklevel: int) -> None:
    warnings.warn(
        f"the moves on {cell} are listed only in part: "
        f"the search stops at {MAX_SETS:,} sets of flips",
        RuntimeWarning,
        stacklevel=stacklevel + 1,
    )


@dataclass(frozen=True, slots=True)
class FlipOutcomes:
    orders: list[tuple[int, ...]]  # one for each set that flipping can end with
    complete: bool  # False if the search stopped at MAX_SETS


class Placement:
    """A stone just placed. What can flip next depends only on the set flipped so far."""

    def __init__(self, grid: Grid, friends: int, enemies: int, cell: int) -> None:
        self.grid = grid
        self.cell = cell
        self.friends = friends | 1 << cell
        self.enemies = enemies
        self._paths: dict[int, bool] = {}

    def reaches(self, length: int) -> bool:
        """Whether the reach is at least `length`. The reach itself is exponential to find."""
        if length not in self._paths:
            self._paths[length] = has_path(self.grid, self.friends, self.cell, length)
        return self._paths[length]

    def contacts(self, flipped: int) -> Iterator[tuple[int, int]]:
        """Each enemy stone that has a flipper (no triangle), with that flipper's depth."""
        around = self.grid.around
        friends, enemies = self.friends | flipped, self.enemies ^ flipped
        layer, deeper, depth = 1 << self.cell, flipped, 0
        while layer:
            beside = 0
            for flipper in members(layer):
                beside |= around[flipper]
                for stone in members(around[flipper] & enemies):
                    if not around[flipper] & around[stone] & friends:
                        yield stone, depth
            layer = beside & deeper
            deeper ^= layer
            depth += 1

    def spares_a_loop(self, flipped: int) -> bool:
        enemy_loops = loops(self.grid, self.enemies)
        return not enemy_loops or any(not loop & flipped for loop in enemy_loops)

    def flippable(self, flipped: int) -> int:
        found = 0
        for stone, depth in self.contacts(flipped):
            if not self.reaches(depth + 2):
                break
            if self.spares_a_loop(flipped | 1 << stone):
                found |= 1 << stone
        return found

    def refusal(self, flipped: int, stone: int) -> str:
        """The rule that keeps `stone` from flipping next."""
        if not (self.enemies ^ flipped) >> stone & 1:
            return "it holds no enemy stone"
        if not self.grid.around[stone] & (flipped | 1 << self.cell):
            return "it touches neither the placed stone nor one flipped before it"
        depths = [depth for contact, depth in self.contacts(flipped) if contact == stone]
        if not depths:
            return "it would make a triangle"
        if not self.reaches(depths[0] + 2):
            return f"that takes a path of {depths[0] + 2} stones through the placed one"
        return "it would break the enemy's last loop"

    def outcomes(self) -> FlipOutcomes:
        ends = []
        seen = {0}

        def search(flipped: int, order: tuple[int, ...]) -> bool:
            options = self.flippable(flipped)
            if not options:
                ends.append(order)
            for stone in members(options):
                if (more := flipped | 1 << stone) not in seen:
                    if ends and len(seen) >= MAX_SETS:
                        return False
                    seen.add(more)
                    if not search(more, (*order, stone)):
                        return False
            return True

        complete = search(0, ())
        return FlipOutcomes(sorted(ends, key=sorted), complete)
