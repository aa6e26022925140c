"""Negamax with alpha-beta pruning, iterative deepening and a transposition table."""

from collections import defaultdict
from contextlib import suppress
from math import inf, tanh
from typing import NamedTuple

from arena import Bot, Clock, State
from arena_bots.evaluation import evaluate, is_quiet

WIN = 1e6
MAX_DEPTH = 64
MAX_ENTRIES = 500_000  # about 150 MB


class OutOfTime(Exception):
    pass


class Entry(NamedTuple):
    depth: int
    low: float  # the position's value lies between these two
    high: float
    move: str


class AlphaBeta(Bot):
    """Alpha-beta search with an evaluation for each game.

    It searches `depth` moves ahead if that is given, and otherwise until the time is up.
    """

    def __init__(self, depth: int | None = None) -> None:
        if depth is not None and not 1 <= depth <= MAX_DEPTH:
            raise ValueError(f"depth must be from 1 to {MAX_DEPTH}")
        self.depth = depth

    def choose_move(self, state: State, clock: Clock) -> str:
        moves = state.legal_moves()
        self.rng.shuffle(moves)  # to break ties
        search = Search(state.copy(), None if self.depth else clock)
        value, finished = 0.0, 0
        with suppress(OutOfTime):
            while len(moves) > 1 and abs(value) < WIN and finished < (self.depth or MAX_DEPTH):
                value = search.reorder(moves, finished + 1)
                finished += 1
        if finished:
            line = search.line(state.copy(), moves[0], min(finished, 6))
            self.info(chance(value), line, f"depth {finished}")
        return moves[0]


def chance(value: float) -> float:
    """An evaluation is taken for log odds. Only a proven result gives 0 or 1."""
    if abs(value) >= WIN:
        return float(value > 0)
    return min(max((1 + tanh(value / 2)) / 2, 0.001), 0.999)


class Search:
    def __init__(self, state: State, clock: Clock | None) -> None:
        self.state = state
        self.clock = clock
        self.table: dict[int, Entry] = {}
        self.history: defaultdict[str, int] = defaultdict(int)  # the history heuristic

    def reorder(self, moves: list[str], depth: int) -> float:
        """Bring the best move to the front, at once, so that an unfinished depth still counts."""
        best = -inf
        for move in list(moves):
            value = self.value_of(move, depth - 1, best, inf)
            if value > best:
                best = value
                if value > -WIN:  # when all is lost, keep the move that held out longest
                    moves.remove(move)
                    moves.insert(0, move)
        return best

    def line(self, state: State, first: str, length: int) -> list[str]:
        """The move, and the best answers that the table holds."""
        line = [first]
        while len(line) < length:
            state.push(line[-1])
            known = self.table.get(state.key())
            if known is None or not state.is_legal(known.move):
                break
            line.append(known.move)
        return line

    def value_of(self, move: str, depth: int, alpha: float, beta: float) -> float:
        if self.clock and self.clock.elapsed() >= self.clock.budget:
            raise OutOfTime
        mover = self.state.turn
        self.state.push(move)
        if self.state.turn is mover:  # another game may give two moves in a row
            value = self.negamax(depth, alpha, beta)
        else:
            value = -self.negamax(depth, -beta, -alpha)
        self.state.pop()
        return value

    def negamax(self, depth: int, alpha: float, beta: float) -> float:
        state = self.state
        if state.is_over():
            winner = state.winner()
            return 0 if winner is None else WIN if winner is state.turn else -WIN
        key = state.key()
        known = self.table.get(key)
        if known and known.depth >= depth:
            if known.low >= beta or known.low == known.high:
                return known.low
            if known.high <= alpha:
                return known.high
        if depth == 0 and is_quiet(state):
            return evaluate(state)
        moves = sorted(state.legal_moves(), key=self.history.__getitem__, reverse=True)
        if known and known.move in moves:
            moves.insert(0, moves.pop(moves.index(known.move)))
        best, best_move = -inf, moves[0]
        below = depth if len(moves) == 1 else max(depth - 1, 0)  # a forced move costs no depth
        for move in moves:
            value = self.value_of(move, below, max(alpha, best), beta)
            if value > best:
                best, best_move = value, move
                if best >= beta:
                    break
        self.history[best_move] += depth * depth
        if len(self.table) < MAX_ENTRIES:
            low, high = best if best > alpha else -inf, best if best < beta else inf
            self.table[key] = Entry(depth, low, high, best_move)
        return best
