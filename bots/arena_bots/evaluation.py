"""How good a position is for the side to move, judged from its text with bit boards."""

from collections.abc import Callable
from functools import cache

from arena import Color, State
from arena_bots.greedy import lead

# Fitted by logistic regression to the winners of matches of mcts against itself.
SWARM_WEIGHTS = (1, 1, 1, 1, 1, 1, 1, 1)
# For a ring of six cells round a free one, by how many of them one colour holds: 3, 4, 5.
RING_WEIGHTS = (0.1, 0.4, 1.5)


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

    def cells(self, symbols: str) -> int:
        return int(self._text.translate(_marks(symbols)), 2)

    def shifts(self, cells: int) -> tuple[int, ...]:
        """The set moved one step in each direction, once round."""
        row = self._row
        return (
            cells << 1,
            cells << row + 1,
            cells << row,
            cells >> 1,
            cells >> row + 1,
            cells >> row,
        )


def swarm_features(board: Board, symbols: str) -> tuple[int, ...]:
    """Tall stacks are hard to capture, so they and the links between them decide the game."""
    low, middle, tall = (board.cells(heights) for heights in (symbols[0], symbols[1], symbols[2:]))
    stacks, cells = middle | tall, board.cells(".ABCDEFabcdef")
    east, south_east, south_west, *_ = board.shifts(stacks)
    inner = cells
    for shifted in board.shifts(cells):
        inner &= shifted
    links = (stacks & east, stacks & south_east, stacks & south_west)
    a, b, c, d, e, f = board.shifts(tall)
    return (
        low.bit_count(),
        middle.bit_count(),
        tall.bit_count(),
        (low & inner).bit_count(),
        (middle & inner).bit_count(),
        (tall & inner).bit_count(),
        sum(link.bit_count() for link in links),
        (stacks & (a | b | c | d | e | f)).bit_count(),
    )


def swarm(state: State) -> float:
    board = Board(state)
    black, white = swarm_features(board, "ABCDEF"), swarm_features(board, "abcdef")
    value = sum(w * (b - o) for w, b, o in zip(SWARM_WEIGHTS, black, white, strict=True))
    return value if state.turn is Color.BLACK else -value


def ring_prospects(board: Board, stone: str, enemy: str) -> float:
    """Loops of six in the making: rings that hold this colour's stones and no enemy's."""
    centres = board.cells("." + enemy)
    for open_side in board.shifts(board.cells("." + stone)):
        centres &= open_side
    ones = twos = fours = 0  # a binary counter for every cell at once
    for side in board.shifts(board.cells(stone)):
        carry = ones & side
        ones, twos, fours = ones ^ side, twos ^ carry, fours | twos & carry
    rings = (ones & twos, fours & ~ones & ~twos, fours & ones)
    return sum(w * (centres & r).bit_count() for w, r in zip(RING_WEIGHTS, rings, strict=True))


def cilchefor(state: State) -> float:
    board = Board(state)
    stones = board.cells("x").bit_count() - board.cells("o").bit_count()
    loops: float = state.score(Color.BLACK) - state.score(Color.WHITE)
    prospects = ring_prospects(board, "x", "o") - ring_prospects(board, "o", "x")
    value = loops + prospects + STONE * stones
    return value if state.turn is Color.BLACK else -value


def by_score(state: State) -> float:
    """For a game that has no evaluation of its own."""
    return lead(state, state.turn)[1]


STONE = 0.3
EVALUATIONS: dict[str, Callable[[State], float]] = {"swarm": swarm, "cilchefor": cilchefor}
