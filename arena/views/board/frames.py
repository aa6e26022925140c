"""What there is to see after each move, read from the Python rules for every kind of replay."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from arena.games import Color, Game, HexGame, State
from arena.games.cilchefor.shapes import loops
from arena.games.grid import Grid, members


class Kind(IntEnum):
    """The kinds of mark, from the lowest layer up."""

    PLAYED = 0
    STONE = 1
    LOOP = 2
    FLIP = 3
    MERGE = 4


class Mark(NamedTuple):
    """One thing on the board."""

    kind: Kind
    cells: tuple[str, ...]  # a loop's ring in order; a merge's singleton and target; else one cell
    color: Color
    number: int = 0  # a stone's height, or a flip's place in the order


@dataclass(frozen=True, slots=True)
class Frame:
    """A position, and what the move that led to it did."""

    move: str  # empty at the start
    mover: Color | None
    stones: Mapping[str, Mark]
    effects: tuple[Mark, ...]
    score: Mapping[Color, Any]
    turn: Color | None  # None once the game is over
    winner: Color | None
    text: str  # the state's own diagram, if its board is not hexagonal

    def marks(self) -> list[Mark]:
        return [*self.stones.values(), *self.effects]

    def cells(self, kind: Kind) -> list[str]:
        """The first cell of each effect of one kind."""
        return [mark.cells[0] for mark in self.effects if mark.kind is kind]

    def note(self) -> str:
        """The move's effects in words."""
        if flipped := self.cells(Kind.FLIP):
            return f"flips {', '.join(flipped)}"
        if merged := self.cells(Kind.MERGE):
            return f"captures with {', '.join(merged)}"
        return ""


def first_frame(state: State) -> Frame:
    """The position alone."""
    return _frame(state, "", None, _restocked({}, state, _drawn_cells(state.game)), [])


def advance(state: State, before: Frame, move: str) -> Frame:
    """Push `move` on `state`, whose frame is `before`, and return the new frame."""
    mover = state.turn
    state.push(move)
    stones = _restocked(before.stones, state, _touched_cells(state.game, move))
    return _frame(state, move, mover, stones, _effects(state.game, move, mover, before, stones))


def frames_of(game: Game, moves: Iterable[str]) -> list[Frame]:
    """The start, then one frame for each move."""
    state = game.new_state()
    frames = [first_frame(state)]
    for move in moves:
        frames.append(advance(state, frames[-1], move))
    return frames


def last_frame(state: State) -> Frame:
    """The position with the effects of its last move. The state is unchanged."""
    if not state.history:
        return first_frame(state)
    earlier = state.copy()
    move = earlier.pop()
    return advance(earlier, first_frame(earlier), move)


def score_text(score: Any) -> str:
    if isinstance(score, tuple | list):
        return "-".join(map(score_text, score)) or "0"
    return f"{score:g}" if isinstance(score, float) else str(score)


def _frame(
    state: State, move: str, mover: Color | None, stones: dict[str, Mark], effects: list[Mark]
) -> Frame:
    game = state.game
    score = {color: state.score(color) for color in Color}
    if isinstance(game, HexGame) and game.name == "cilchefor":
        for color in Color:
            if score[color] >= 1:  # the search for loops is the dearest part of a frame
                effects += _loops(game._grid, stones, color)
    text = "" if isinstance(game, HexGame) else str(state)
    turn, winner = (None, state.winner()) if state.is_over() else (state.turn, None)
    return Frame(move, mover, stones, tuple(effects), score, turn, winner, text)


def _drawn_cells(game: Game) -> tuple[str, ...]:
    return game.cells if isinstance(game, HexGame) else ()


def _touched_cells(game: Game, move: str) -> Iterable[str]:
    """The cells that a move may change. Reading no others keeps large reports quick."""
    if move not in ("swap", "pass"):
        if game.name == "cilchefor":
            return move.split("x")
        if game.name == "swarm":
            return (move, *game.neighbors(move))
    return _drawn_cells(game)


def _restocked(stones: Mapping[str, Mark], state: State, cells: Iterable[str]) -> dict[str, Mark]:
    stones = dict(stones)
    for cell in cells:
        if color := state.color_at(cell):
            stones[cell] = Mark(Kind.STONE, (cell,), Color(color), state.height_at(cell))
        else:
            stones.pop(cell, None)
    return stones


def _effects(
    game: Game, move: str, mover: Color, before: Frame, stones: Mapping[str, Mark]
) -> list[Mark]:
    if game.name == "cilchefor" and "x" in move:
        cell, *flipped = move.split("x")
        flips = [Mark(Kind.FLIP, (stone,), mover, n) for n, stone in enumerate(flipped, 1)]
        return [Mark(Kind.PLAYED, (cell,), mover), *flips]
    if game.name == "swarm" and move in before.stones:
        gone = sorted(before.stones.keys() - stones.keys())
        merges = [Mark(Kind.MERGE, (cell, move), mover) for cell in gone]
        return [Mark(Kind.PLAYED, (move,), mover), *merges]
    touched = _touched_cells(game, move)
    changed = (cell for cell in touched if stones.get(cell) != before.stones.get(cell))
    return [Mark(Kind.PLAYED, (cell,), mover) for cell in changed]


def _loops(grid: Grid, stones: Mapping[str, Mark], color: Color) -> list[Mark]:
    held = sum(1 << grid.index[cell] for cell, stone in stones.items() if stone.color is color)
    return [Mark(Kind.LOOP, _walk(grid, ring), color) for ring in loops(grid, held)]


def _walk(grid: Grid, ring: int) -> tuple[str, ...]:
    """A ring's cells, each beside the one before."""
    order, onward = [], ring
    while ring:
        cell = next(members(onward))
        order.append(grid.names[cell])
        ring ^= 1 << cell
        onward = grid.around[cell] & ring
    return tuple(order)
