"""How good a position is for the side to move.

Each game has a few features, counted for both colours on bit boards made from the position's
text. Cilchefor's weights come from a logistic regression on the share of random playouts won,
and Swarm's from matches between candidates.
"""

from collections.abc import Callable, Sequence
from functools import cache

from arena import Color, State
from arena_bots.greedy import lead

Feature = tuple[float, int]  # a weight, and the cells that it counts


@cache
def _layout(size: int) -> str:
    """Pads the rows so that a cell's neighbours are 1, `2 * size` and `2 * size + 1` bits away."""
    rows = range(1 - size, size)
    return "".join(" " * max(r, 0) + "%s" + " " * (1 - min(r, 0)) for r in rows)


@cache
def _marks(symbols: str) -> bytes:
    return bytes(b"01"[chr(code) in symbols] for code in range(256))


class Board:
    def __init__(self, state: State) -> None:
        rows = state.position().partition(" ")[0].split("/")
        self._text = (_layout(state.game.size) % tuple(rows)).encode()
        self._row = 2 * state.game.size
        self.inner = self.surrounded_by(self.cells(".ABCDEFabcdefxo"))

    def cells(self, symbols: str) -> int:
        return int(self._text.translate(_marks(symbols)), 2)

    def shifts(self, cells: int) -> tuple[int, ...]:
        """The set moved one step in each direction, once round."""
        up, diagonal = self._row, self._row + 1
        return (
            cells << 1,
            cells << diagonal,
            cells << up,
            cells >> 1,
            cells >> diagonal,
            cells >> up,
        )

    def surrounded_by(self, cells: int) -> int:
        a, b, c, d, e, f = self.shifts(cells)
        return a & b & c & d & e & f


def weigh(features: Sequence[Feature]) -> float:
    return sum(weight * cells.bit_count() for weight, cells in features)


def swarm_side(state: State, board: Board, color: Color) -> float:
    """A singleton is safest on the edge, and a stack joins most groups away from it."""
    singles, stacks = map(board.cells, ("A", "BCDEF") if color is Color.BLACK else ("a", "bcdef"))
    largest: int = (*state.score(color), 0)[0]
    features = [(0.3, singles), (-0.08, singles & board.inner)]
    features += [(0.2, stacks), (0.1, stacks & board.inner)]
    return 0.3 * largest + weigh(features)


def cilchefor_side(state: State, board: Board, color: Color) -> float:
    """Bent lines become loops, and a stone is safe where flipping it would make a triangle."""
    own, rival = "xo" if color is Color.BLACK else "ox"
    stones = board.cells(own)
    sides = board.shifts(stones)
    beside_two = ones = twos = fours = 0  # the last three count a cell's neighbours in binary
    features = [(0.01, stones), (-0.05, stones & board.inner)]
    for i, side in enumerate(sides):
        beside_two |= side & sides[i - 1]
        ones, twos, fours = ones ^ side, twos ^ ones & side, fours | twos & ones & side
        features += [(-0.026, stones & side), (0.053, stones & side & sides[i - 2] & ~sides[i - 1])]
    open_rings = board.cells("." + rival) & board.surrounded_by(board.cells("." + own))
    features += [
        (0.06, open_rings & (ones & twos | fours & ~twos)),  # three to five stones of six
        (0.09, stones & sides[1] & (sides[0] | sides[2])),
        (0.08, beside_two & board.cells(rival)),
    ]
    in_loops: float = state.score(color)
    return 0.05 * in_loops + weigh(features)


_SIDES: dict[str, Callable[[State, Board, Color], float]] = {
    "swarm": swarm_side,
    "cilchefor": cilchefor_side,
}


def evaluate(state: State) -> float:
    """A game that has no evaluation here is judged by its score."""
    side, mover = _SIDES.get(state.game.name), state.turn
    if side is None:
        return lead(state, mover)[1]
    board = Board(state)
    return side(state, board, mover) - side(state, board, mover.opponent)


def is_quiet(state: State) -> bool:
    """False in the middle of a Swarm exchange, where an evaluation would mislead."""
    return state.game.name != "swarm" or state.color_at(state.legal_moves()[0]) is None
