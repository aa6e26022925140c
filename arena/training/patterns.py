"""Which tuples of cells a learner looks at, and which of the board's symmetries the rules keep."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product, starmap
from math import dist
from random import Random
from time import process_time
from timeit import repeat

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError
from arena.games import Game, State
from arena.training.bot import Node, Tables, sample

SLOTS = 1 << 21
MAX_CELLS = 400
NEAR = 1.5  # a square's diagonal is nearer, and a hexagon's second ring is further
LINES = (4, 6)  # cells in a row
WALK = 6  # cells, where a game does not say where they lie
SAMPLES = 16  # random matches, by which the bot knows its rules
PLAYOUTS = 64  # a batch; much fewer say too little to be worth their time
CHEAP = 0.4  # the most that one of them may cost, beside judging a position
_TRIALS, _LONGEST_TRIAL = 6, 1_000  # random matches, and their moves

Point = tuple[float, float]
Cells = tuple[int, ...]


def new_tables(game: Game) -> Tables:
    """Raises `InputError` if the game has no board to learn from.

    A tuple has weights of its own, and others that it shares with all of its shape. Those are
    learnt many times sooner, and its own add what matters only in its place.
    """
    count, points = _count_cells(game), _points(game)
    tuples = sorted({*(_shapes(points) if points else _walks(game)), *zip(range(count))})
    uses: list[tuple[Cells, Hashable]] = [(cells, cells) for cells in tuples]
    uses += [(cells, _shape_of(cells, points)) for cells in tuples if points]
    rng, longest = np.random.default_rng(0), max(map(len, tuples))
    numbers = {table: rng.integers(1, SLOTS, longest + 2) for _, table in uses}
    factors, offsets = np.zeros((count, len(uses))), np.zeros((2, len(uses)))
    for column, (cells, table) in enumerate(uses):
        factors[cells, column] = numbers[table][: len(cells)]
        offsets[:, column] = numbers[table][-2:]
    samples = [sample(game, seed) for seed in range(SAMPLES)]
    tables = Tables(str(game), samples, factors, offsets, np.zeros(SLOTS, np.float32))
    return replace(tables, playouts=PLAYOUTS) if _has_cheap_playouts(game, tables) else tables


def _has_cheap_playouts(game: Game, tables: Tables) -> bool:
    """Whether a playout costs far less than a guess. The bot keeps the answer for good."""
    (state, *_, end), rng = _random_match(game, 0), Random(0)
    if not end.is_over():  # a playout might never return
        return False
    times = partial(repeat, timer=process_time, number=1, repeat=3)
    guess = min(times(partial(Node, state, tables, rng))) / len(state.legal_moves())
    most = CHEAP * PLAYOUTS * guess
    # One first, since a batch of a slow game would take long.
    return all(min(times(partial(state.playouts, n, rng))) < most for n in (1, PLAYOUTS))


def _count_cells(game: Game) -> int:
    boards = (state.to_array() for seed in range(2) for state in _random_match(game, seed))
    first = next(boards)
    if not first.size or all(np.array_equal(first, board) for board in boards):
        need = "It needs `cells`, and a state that shows what is on them by color_at or to_array"
        if hasattr(game, "_arena_board"):
            need = "OpenSpiel does not observe it as planes"
        raise InputError(f"{game} has no board to learn from. {need}")
    if game.cells and first.shape[1:] != (len(game.cells),):
        raise InputError(f"the to_array of {game} is shaped {first.shape}, not (planes, cells)")
    if (count := first.shape[1]) > MAX_CELLS:
        raise InputError(f"{game} has {count:,} cells, which is more than the limit of {MAX_CELLS}")
    return int(count)


def _points(game: Game) -> list[Point]:
    if board := getattr(game, "_arena_board", ()):
        return [(x, y) for y in range(board[0]) for x in range(board[1])]
    try:
        points = [game.coordinates(cell) for cell in game.cells]
    except NotImplementedError:
        return []
    step = min(filter(None, starmap(dist, combinations(points, 2))), default=1)
    return [(x / step, y / step) for x, y in points]


def _rounded(x: float, y: float) -> Point:
    return round(x, 3) + 0.0, round(y, 3) + 0.0


def _shapes(points: Sequence[Point]) -> Iterator[Cells]:
    """Straight lines, and the patch round each two cells that touch."""
    at = {_rounded(*point): cell for cell, point in enumerate(points)}
    near = [{n for n, other in enumerate(points) if dist(point, other) < NEAR} for point in points]
    for cell, (x, y) in enumerate(points):
        for other in near[cell] - {cell}:
            yield tuple(sorted(near[cell] & near[other]))
            dx, dy = points[other][0] - x, points[other][1] - y
            for length in LINES:
                line = [at.get(_rounded(x + n * dx, y + n * dy), -1) for n in range(length)]
                if -1 not in line:
                    yield tuple(sorted(line))
        if len(near[cell]) <= 7:  # a square's nine cells show too many patterns to learn
            yield tuple(sorted(near[cell]))


def _shape_of(cells: Cells, points: Sequence[Point]) -> Hashable:
    x, y = points[cells[0]]
    return tuple(_rounded(points[cell][0] - x, points[cell][1] - y) for cell in cells)


def _walks(game: Game) -> Iterator[Cells]:
    """From each cell, along its neighbours if it has any."""
    rng, number = Random(0), {cell: n for n, cell in enumerate(game.cells)}
    for start, length in product(game.cells, (2, 3, 4, 4, WALK, WALK)):
        walk = [start]
        while len(walk) < min(length, len(number)):
            near = [cell for each in walk for cell in game.neighbors(each) if cell not in walk]
            walk.append(rng.choice(near or [cell for cell in number if cell not in walk]))
        yield tuple(sorted(map(number.__getitem__, walk)))


def symmetries_of(game: Game) -> NDArray[np.intp]:
    """Those of the board under which random matches can be mirrored, move by move, to the end."""
    offered: Sequence[Sequence[int]] = game.symmetries()
    if board := getattr(game, "_arena_board", ()):
        grid = np.arange(board[0] * board[1]).reshape(board)
        turned = [grid, grid.T] if board[0] == board[1] else [grid]
        offered = [g[::y, ::x].ravel().tolist() for g in turned for y in (1, -1) for x in (1, -1)]
    matches = [list(_random_match(game, seed)) for seed in range(_TRIALS)]
    kept = (p for p in offered[1:] if all(_is_mirrored(states, p) for states in matches))
    return np.array([offered[0], *kept], np.intp)


def _is_mirrored(states: Sequence[State], symmetry: Sequence[int]) -> bool:
    twin, cells = states[0], states[0].game.cells
    image_of = {cells[old]: cells[new] for new, old in enumerate(symmetry) if cells}
    for state in states:
        twins: Iterable[State] = [twin]
        if state is not states[0]:  # where moves are cells, the first that is tried fits
            likely = image_of.get(state.history[-1])
            twins = map(twin.child, sorted(twin.legal_moves(), key=lambda move: move != likely))
        image, facts = state.to_array()[:, symmetry], _facts(state)
        alike = (t for t in twins if np.array_equal(t.to_array(), image) and _facts(t) == facts)
        if (found := next(alike, None)) is None:
            return False
        twin = found
    return True


def _facts(state: State) -> object:
    return state.turn, state.winner(), len(state.legal_moves())


def _random_match(game: Game, seed: int) -> Iterator[State]:
    state, rng = game.new_state(), Random(seed)
    yield state
    while not state.is_over() and len(state.history) < _LONGEST_TRIAL:
        yield (state := state.child(state.random_move(rng)))
