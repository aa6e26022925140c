"""Cilchefor's turns: placing, flipping, passing, and the score."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, NamedTuple

from arena.errors import InputError, quoted
from arena.games.cilchefor.flips import Placement, warn_of_cap
from arena.games.cilchefor.shapes import allowed_cells, is_one_long_arc, loops, walk
from arena.games.color import Color
from arena.games.game import HexGame
from arena.games.grid import members
from arena.games.position import LETTERS, PASS, SWAP, PositionState, Step, cells_with, read_fields
from arena.games.splitmix import SplitMix64, hash_words
from arena.games.state import IllegalMoveError, State

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SYMBOLS = {Color.BLACK: "x", Color.WHITE: "o"}


class CilcheforPosition(NamedTuple):
    turn: Color
    mine: int
    theirs: int
    first_passer: Color | None = None
    passes: int = 0  # just made in a row


Position = CilcheforPosition  # its name in states that were pickled by earlier releases


def after_placing(now: CilcheforPosition, cell: int, flipped: int) -> CilcheforPosition:
    mine = now.mine | 1 << cell | flipped
    return CilcheforPosition(now.turn.opponent, now.theirs ^ flipped, mine, now.first_passer)


def after_passing(now: CilcheforPosition) -> CilcheforPosition:
    first_passer = now.first_passer or now.turn
    return CilcheforPosition(now.turn.opponent, now.theirs, now.mine, first_passer, now.passes + 1)


def read_position(game: HexGame, text: str | None) -> CilcheforPosition:
    if text is None:
        return CilcheforPosition(Color.BLACK, 0, 0)
    fields = [("b", "w"), ("-", "b", "w"), ("0", "1", "2")]
    symbols, (mover, passer, passes) = read_fields(game, text, ".xo", fields)
    if passer == "-" and passes != "0":
        raise InputError(f"{quoted(text)} has passes in a row but no first passer")
    turn = LETTERS[mover]
    mine, theirs = (cells_with(symbols, _SYMBOLS[color]) for color in (turn, turn.opponent))
    return CilcheforPosition(turn, mine, theirs, LETTERS.get(passer), int(passes))


class CilcheforState(PositionState[CilcheforPosition]):
    def legal_moves(self) -> list[str]:
        if self.is_over():
            return []
        moves = []
        for cell in self._allowed():
            outcomes = self._placement(cell).outcomes()
            if not outcomes.complete:
                warn_of_cap(self._grid.names[cell], stacklevel=2)
            moves += [self._move_text(cell, *order) for order in outcomes.orders]
        if self._can_swap():
            moves.append(SWAP)
        return moves or [PASS]

    def is_over(self) -> bool:
        return self._now.passes == 2

    def parse_move(self, text: str) -> str:
        typed = "".join(text.split()).lower()
        if self.is_legal(typed):
            return typed
        # A bare cell, or flips in another order, will do if just one listed move fits.
        cell, *flips = typed.split("x")
        on_cell = [move for move in self.legal_moves() if move.split("x")[0] == cell]
        fitting = [m for m in on_cell if not flips or sorted(m.split("x")[1:]) == sorted(flips)]
        if len(fitting) > 1:
            listed = ", ".join(fitting[:8]) + (", ..." if len(fitting) > 8 else "")
            raise IllegalMoveError(f"{cell} has {len(fitting)} outcomes; choose one: {listed}")
        move = fitting[0] if fitting else typed
        self.child(move)
        return move

    def score(self, color: Color) -> float:
        """The colour's stones in loops, and half a point if it passed first."""
        in_loops = reduce(or_, loops(self._grid, self._held_by(color)), 0)
        return in_loops.bit_count() + (0.5 if self._now.first_passer == color else 0.0)

    def loops(self, color: Color) -> list[tuple[str, ...]]:
        """A colour's loops, largest first. Each cell of one is beside the cell before."""
        rings = (walk(self._grid, ring) for ring in loops(self._grid, self._held_by(color)))
        return sorted(rings, key=len, reverse=True)

    def position(self) -> str:
        symbols = ["."] * len(self.game.cells)
        for color in Color:
            for cell in members(self._held_by(color)):
                symbols[cell] = _SYMBOLS[color]
        passer = (self._now.first_passer or "-")[0]
        return f"{self._grid.write_rows(symbols)} {self.turn[0]} {passer} {self._now.passes}"

    def key(self) -> int:
        now = self._now
        passer = [None, *Color].index(now.first_passer)
        words = [
            s >> at & (1 << 64) - 1 for s in (now.mine, now.theirs) for at in range(0, 256, 64)
        ]
        return hash_words((now.turn is Color.WHITE) + 2 * passer + 8 * now.passes, *words)

    def to_array(self) -> NDArray[np.float32]:
        """6 planes: the mover's stones, the rival's, then four that are all 1 if: swap is legal,
        the mover passed first, the rival did, the last move was a pass."""
        import numpy as np

        _, mover, passer, passes = self.position().split()
        facts = [self.is_legal(SWAP), passer == mover, passer not in ("-", mover), passes != "0"]
        filled = [np.full(len(self.game.cells), fact) for fact in facts]
        return np.array([*State.to_array(self), *filled], dtype=np.float32)

    def _allowed(self) -> list[int]:
        return allowed_cells(self._grid, self._now.mine, self._now.theirs)

    def _placement(self, cell: int) -> Placement:
        return Placement(self._grid, self._now.mine, self._now.theirs, cell)

    def _move_text(self, *cells: int) -> str:
        return "x".join(self._grid.names[cell] for cell in cells)

    def _can_swap(self) -> bool:
        return super()._can_swap() and self._now.first_passer is None

    def _after(self, move: str) -> CilcheforPosition:
        if move == SWAP:
            return self._now._replace(turn=Color.BLACK)
        if move == PASS:
            if allowed := self._allowed():
                free = self._move_text(allowed[0])
                raise IllegalMoveError(
                    f"pass is allowed only with nowhere to place; {free} is free"
                )
            return after_passing(self._now)
        cell, *flips = map(self._cell, move.split("x"))
        self._check_placing(cell)
        return after_placing(self._now, cell, self._check_flipping(cell, flips))

    def _check_placing(self, cell: int) -> None:
        grid, now = self._grid, self._now
        if (now.mine | now.theirs) >> cell & 1:
            raise IllegalMoveError(f"{self._move_text(cell)} is occupied")
        if is_one_long_arc(grid, arc := grid.around[cell] & now.mine):
            first = next(members(arc))
            second = next(members(grid.around[first] & arc))
            here, one, other = (grid.names[corner] for corner in (cell, first, second))
            raise IllegalMoveError(f"{here} would make a triangle with {one} and {other}")

    def _check_flipping(self, cell: int, flips: list[int]) -> int:
        placement, flipped = self._placement(cell), 0
        for stone in flips:
            if not placement.flippable(flipped) >> stone & 1:
                refusal = placement.refusal(flipped, stone)
                raise IllegalMoveError(f"{self._move_text(stone)} cannot flip: {refusal}")
            flipped |= 1 << stone
        if left := self._grid.named(placement.flippable(flipped)):
            played, choices = self._move_text(cell, *flips), " or ".join(left)
            raise IllegalMoveError(f"flipping is compulsory: after {played}, {choices} can flip")
        return flipped

    def _random_step(self, stream: SplitMix64) -> Step[CilcheforPosition] | None:
        if self.is_over():
            return None
        cells = self._allowed()
        if not cells:
            return Step(PASS, after_passing(self._now))
        cell = stream.pick([*cells, -1] if self._can_swap() else cells)
        if cell < 0:
            return Step(SWAP, self._after(SWAP))
        placement, flipped, order = self._placement(cell), 0, []
        while options := placement.flippable(flipped):
            order.append(stream.pick(list(members(options))))
            flipped |= 1 << order[-1]
        return Step(self._move_text(cell, *order), after_placing(self._now, cell, flipped))
