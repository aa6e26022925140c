"""What there is to see after each move, for every kind of replay."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from arena.games import Color, Game, State, traits_of
from arena.games.square import grid_for


class Kind(IntEnum):
    """The kinds of mark, from the lowest layer up."""

    PLAYED = 0
    STONE = 1
    LOOP = 2
    FLIP = 3
    MERGE = 4


class Mark(NamedTuple):
    """One thing on the board. A tuple, as a large report hashes and sorts millions of them."""

    kind: Kind
    cells: tuple[str, ...]  # a loop's ring in order; a merge's singleton and target; else one cell
    color: Color
    number: int = 0  # a stone's height, or a flip's place in the order


@dataclass(frozen=True, slots=True)
class Frame:
    """A position, and what the move that led to it did."""

    number: int  # of moves played
    move: str  # empty at the start
    mover: Color | None
    stones: Mapping[str, Mark]
    effects: tuple[Mark, ...]
    score: Mapping[Color, Any]
    turn: Color | None  # None once the game is over
    text: str  # the state's own diagram, if it has no board to draw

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
    stones = _updated({}, state, state.game.cells if grid_for(state.game) else ())
    return _frame(state, len(state.history), "", None, stones, [])


def advance(state: State, before: Frame, move: str) -> Frame:
    """Push `move` on `state`, whose frame is `before`, and return the new frame."""
    game, mover, traits = state.game, state.turn, traits_of(state.game.name)
    state.push(move)
    # Reading no other cells keeps large reports quick.
    touched = traits.touched_cells(game, move) if grid_for(game) else ()
    stones = _updated(before.stones, state, touched)
    if flips := traits.flips(move):
        played = [traits.cell_of(move)]
        effects = [Mark(Kind.FLIP, (cell,), mover, n) for n, cell in enumerate(flips, 1)]
    elif traits.merges and move in before.stones:
        played, gone = [move], sorted(before.stones.keys() - stones.keys())
        effects = [Mark(Kind.MERGE, (cell, move), mover) for cell in gone]
    else:
        played = [cell for cell in touched if stones.get(cell) != before.stones.get(cell)]
        effects = []
    effects += [Mark(Kind.PLAYED, (cell,), mover) for cell in played]
    return _frame(state, before.number + 1, move, mover, stones, effects)


def frames_of(game: Game, moves: Iterable[str], known: Sequence[Frame] = ()) -> list[Frame]:
    """The start, then one frame for each move. Those `known` are reused while the moves agree."""
    state = game.new_state()
    frames = [first_frame(state)]
    for number, move in enumerate(moves, 1):
        if number < len(known) and known[number].move == move:
            state.push(move)
            frames.append(known[number])
        else:
            known = ()
            frames.append(advance(state, frames[-1], move))
    return frames


def last_frame(state: State) -> Frame:
    """The position with the effects of its last move. The state is unchanged."""
    if not state.history:
        return first_frame(state)
    earlier = state.copy()
    move = earlier.pop()
    return advance(earlier, first_frame(earlier), move)


def _frame(
    state: State,
    number: int,
    move: str,
    mover: Color | None,
    stones: dict[str, Mark],
    effects: list[Mark],
) -> Frame:
    game, traits = state.game, traits_of(state.game.name)
    score = {color: state.score(color) for color in Color}
    for color in Color if traits.has_loops else ():
        if score[color] >= 1:  # the search for loops is the dearest part of a frame
            held = (cell for cell, stone in stones.items() if stone.color is color)
            effects += [Mark(Kind.LOOP, ring, color) for ring in traits.loops(game, held)]
    text = "" if grid_for(game) else str(state)
    turn = None if state.is_over() else state.turn
    return Frame(number, move, mover, stones, tuple(effects), score, turn, text)


def _updated(stones: Mapping[str, Mark], state: State, cells: Iterable[str]) -> dict[str, Mark]:
    """The stones, with those on `cells` read again."""
    stones = dict(stones)
    for cell in cells:
        if color := state.color_at(cell):
            stones[cell] = Mark(Kind.STONE, (cell,), Color(color), state.height_at(cell))
        else:
            stones.pop(cell, None)
    return stones
