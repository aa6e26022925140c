"""The result of best play, in a position or a whole game that is small enough to search."""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

from arena.games import SWAP, Color, Game, State

MAX_POSITIONS = 50_000  # for a whole game, and as many for its first moves
MAX_LINES = 10**7  # of a game that is worth trying, since most lines are cut off
MAX_DEPTH = 200  # a game may have a cycle
SAMPLES = 10
_RESULT = {Color.BLACK: 1.0, Color.WHITE: 0.0, None: 0.5}


@dataclass(frozen=True, slots=True)
class Proof:
    black: float  # Black's result with perfect play: 0, 0.5 or 1
    best: str | None = None  # a move that gets it; None if the game is over or every move loses


@dataclass(slots=True)
class _Bounds:
    low: float = 0.0
    high: float = 1.0
    move: str | None = None  # the one that gives the mover its bound


class _TooHard(Exception):
    pass


class Solver:
    """Alpha-beta with null windows. What one attempt learns is kept for the next."""

    def __init__(self, effort: int) -> None:
        self.effort = effort  # the positions that it may still visit
        self._table: dict[tuple[int, str | None], _Bounds] = {}
        self._cutoffs = {color: defaultdict[str, int](int) for color in Color}

    def solve(self, state: State, barred: str | None = None) -> Proof | None:
        """None if it takes too much effort. The state is unchanged.

        `barred` is a move that the side to move must do without, this once.
        """
        try:
            if self._bound(state.copy(), 1.0, 0, barred) == 0.5:
                self._bound(state.copy(), 0.5, 0, barred)
        except _TooHard:
            return None
        return self.known(state, barred)

    def known(self, state: State, barred: str | None = None) -> Proof | None:
        """What is proven already."""
        if state.is_over():
            return Proof(_RESULT[state.winner()])
        bounds = self._table.get((state.key(), barred))
        return Proof(bounds.low, bounds.move) if bounds and bounds.low == bounds.high else None

    def _bound(self, state: State, target: float, depth: int, barred: str | None = None) -> float:
        """A lower bound on Black's result if that reaches `target`, and else an upper bound."""
        self.effort -= 1
        if self.effort < 0 or depth > MAX_DEPTH:
            raise _TooHard
        key = state.key(), barred
        if bounds := self._table.get(key):
            if bounds.low >= target:
                return bounds.low
            if bounds.high < target:
                return bounds.high
        if state.is_over():
            return _RESULT[state.winner()]
        moves, is_black = state.legal_moves(), state.turn == Color.BLACK
        if barred in moves:
            moves.remove(barred)
        can_undo = type(state).pop is not State.pop  # the default replays the match
        self.effort -= len(moves) // 16
        cutoffs = self._cutoffs[state.turn]
        moves.sort(key=cutoffs.__getitem__, reverse=True)
        result, best, left = float(not is_black), None, self.effort
        for move in moves:
            if can_undo:
                state.push(move)
                found = self._bound(state, target, depth + 1)
                state.pop()
            else:
                found = self._bound(state.child(move), target, depth + 1)
            if (found >= target) == is_black:
                result, best = found, move
                cutoffs[move] += (left - self.effort).bit_length()
                break
            result = max(result, found) if is_black else min(result, found)
        bounds = self._table.setdefault(key, _Bounds())
        if result >= target:
            bounds.low = result
        else:
            bounds.high = result
        bounds.move = best or bounds.move
        return result


def solve(game: Game) -> float | None:
    """Black's points, or None if the game is too large. The work is counted, not timed."""
    rng = Random(0)
    if any(_lines(game, rng) > MAX_LINES for _ in range(SAMPLES)):
        return None
    proof = Solver(MAX_POSITIONS).solve(game.new_state())
    return proof.black if proof else None


def solve_first_moves(game: Game, swap: bool) -> dict[str, list[float]]:
    """Black's points after each, without the swap and then with it. Empty if that is too much."""
    solver, solved = Solver(MAX_POSITIONS), {}
    for move in game.new_state().legal_moves():
        state = game.new_state().child(move)
        kept = solver.solve(state, barred=SWAP if swap else None)
        swapped = solver.solve(state.child(SWAP)) if swap else kept
        if not kept or not swapped:
            return {}
        solved[move] = [kept.black, swapped.black]
    return solved


def _lines(game: Game, rng: Random) -> int:
    """Knuth's estimate from one random match, which stops once it is past `MAX_LINES`."""
    state, lines = game.new_state(), 1
    while not state.is_over() and lines <= MAX_LINES and len(state.history) <= MAX_DEPTH:
        moves = state.legal_moves()
        lines *= len(moves)
        state.push(rng.choice(moves))
    return lines
