"""Swarm, by Kanare Kato. docs/rules.md states the rules in words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from arena.games import native
from arena.games.color import Color
from arena.games.game import HexGame
from arena.games.grid import Grid, members
from arena.games.position import LETTERS, SWAP, PositionState, Step, cells_with, read_fields
from arena.games.splitmix import SplitMix64, hash_words
from arena.games.state import IllegalMoveError, State
from arena.games.traits import SwarmTraits

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SYMBOLS = {Color.BLACK: "ABCDEF", Color.WHITE: "abcdef"}


class SwarmPosition(NamedTuple):
    turn: Color
    mine: int
    theirs: int
    singletons: int  # of both colours
    heights: tuple[int, ...]  # for each cell


Position = SwarmPosition  # its name in states that were pickled by earlier releases


def attackers(grid: Grid, now: SwarmPosition, cell: int) -> int:
    return grid.around[cell] & now.mine & now.singletons


def captures(grid: Grid, now: SwarmPosition) -> list[int]:
    """The enemy stacks that have more attackers than height and, among those, the most."""
    counts = {cell: attackers(grid, now, cell).bit_count() for cell in members(now.theirs)}
    capturable = {cell: count for cell, count in counts.items() if count > now.heights[cell]}
    most = max(capturable.values(), default=0)
    return [cell for cell, count in capturable.items() if count == most]


def playable_cells(grid: Grid, now: SwarmPosition) -> list[int]:
    """A capture is compulsory; without one, any empty cell will do."""
    return captures(grid, now) or list(members(grid.all ^ now.mine ^ now.theirs))


def play(grid: Grid, now: SwarmPosition, cell: int) -> SwarmPosition:
    """Capture the stack on `cell`, or place a singleton there."""
    bit = 1 << cell
    merged = attackers(grid, now, cell) if now.theirs & bit else 0
    heights = list(now.heights)
    for attacker in members(merged):
        heights[attacker] = 0
    heights[cell] = merged.bit_count() or 1
    singletons = now.singletons & ~(merged | bit) if merged else now.singletons | bit
    mine = now.mine & ~merged | bit
    return SwarmPosition(now.turn.opponent, now.theirs & ~bit, mine, singletons, tuple(heights))


def group_sizes(grid: Grid, stacks: int) -> tuple[int, ...]:
    return tuple(sorted((group.bit_count() for group in grid.groups(stacks)), reverse=True))


def read_position(game: HexGame, text: str | None) -> SwarmPosition:
    if text is None:
        return SwarmPosition(Color.BLACK, 0, 0, 0, (0,) * len(game.cells))
    symbols, (mover,) = read_fields(game, text, ".ABCDEFabcdef", [("b", "w")])
    turn = LETTERS[mover]
    mine, theirs = (cells_with(symbols, _SYMBOLS[color]) for color in (turn, turn.opponent))
    heights = tuple(".abcdef".index(symbol) for symbol in symbols.lower())
    return SwarmPosition(turn, mine, theirs, cells_with(symbols, "Aa"), heights)


class SwarmState(PositionState[SwarmPosition]):
    def legal_moves(self) -> list[str]:
        moves = [self._grid.names[cell] for cell in playable_cells(self._grid, self._now)]
        return [*moves, SWAP] if self._can_swap() else moves

    def is_over(self) -> bool:
        now = self._now
        return now.mine | now.theirs == self._grid.all and not captures(self._grid, now)

    def height_at(self, cell: str) -> int:
        return self._now.heights[self.game._index(cell)]

    def score(self, color: Color) -> tuple[int, ...]:
        """The sizes of the colour's groups, largest first."""
        return group_sizes(self._grid, self._held_by(color))

    def position(self) -> str:
        symbols = ["."] * len(self.game.cells)
        for color in Color:
            for cell in members(self._held_by(color)):
                symbols[cell] = _SYMBOLS[color][self._now.heights[cell] - 1]
        return f"{self._grid.write_rows(symbols)} {self.turn[0]}"

    def key(self) -> int:
        now = self._now
        digits = [sum((h >> d & 1) << cell for cell, h in enumerate(now.heights)) for d in range(3)]
        return hash_words(now.turn is Color.WHITE, now.mine, *digits)

    def to_array(self) -> NDArray[np.float32]:
        """13 planes: the mover's stacks of height 1 to 6, the rival's, and 1s if swap is legal."""
        import numpy as np

        heights = np.array([self.height_at(cell) for cell in self.game.cells])
        stacks = [side * (heights == h) for side in State.to_array(self) for h in range(1, 7)]
        return np.array([*stacks, np.full(len(heights), self.is_legal(SWAP))], dtype=np.float32)

    def _can_swap(self) -> bool:
        return super()._can_swap() and self._now.theirs == self._now.singletons

    def _after(self, move: str) -> SwarmPosition:
        grid, now = self._grid, self._now
        if move == SWAP:
            return now._replace(turn=Color.BLACK)
        if move == "pass":
            raise IllegalMoveError("there is no pass in Swarm")
        cell = self._cell(move)
        if forced := captures(grid, now):
            if cell not in forced:
                choices = " or ".join(grid.names[target] for target in forced)
                lesser = now.theirs >> cell & 1 and self._is_capturable(cell)
                rule = "the capture with the most attackers" if lesser else "a capture"
                raise IllegalMoveError(f"{rule} is compulsory: {choices}")
        elif now.mine >> cell & 1:
            raise IllegalMoveError(f"{move} is occupied")
        elif now.theirs >> cell & 1:
            needed = now.heights[cell] + 1
            raise IllegalMoveError(f"{move} is occupied, and a capture takes {needed} attackers")
        return play(grid, now, cell)

    def _is_capturable(self, cell: int) -> bool:
        return attackers(self._grid, self._now, cell).bit_count() > self._now.heights[cell]

    def _random_step(self, stream: SplitMix64) -> Step[SwarmPosition] | None:
        cells = playable_cells(self._grid, self._now)
        if not cells:
            return None
        cell = stream.pick([*cells, -1] if self._can_swap() else cells)
        if cell < 0:
            return Step(SWAP, self._after(SWAP))
        return Step(self._grid.names[cell], play(self._grid, self._now, cell))


class Swarm(HexGame):
    """Forced captures merge stacks; the largest group wins. Designed by Kanare Kato."""

    name = "swarm"
    sizes = (3, 4)
    default_options: ClassVar[Mapping[str, Any]] = {"pie": False}
    _arena_traits = SwarmTraits()

    def new_state(self, position: str | None = None) -> State:
        return native.new_state(self._python_state, position, self.size, self.options["pie"])

    def _python_state(self, position: str | None = None) -> State:
        return SwarmState(self, read_position(self, position))
