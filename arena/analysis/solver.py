"""Exact results of late positions, for any game. Effort is counted in positions, not in time."""

from collections.abc import Sequence
from inspect import isfunction

from arena.games import State
from arena.games.solver import Proof, Solver

NATIVE_EFFORT = 80_000  # positions that one attempt may visit
PYTHON_EFFORT = 4_000  # under rules written in Python, which are some twenty times slower
MISSES = 2  # attempts that may fail in one match; earlier positions are seldom easier
HARDER = 6  # times the effort, where a mark depends on it


class Ending:
    """A proof for each position of a match that has one within reach, from the end backwards."""

    def __init__(self, states: Sequence[State]) -> None:
        self._effort = PYTHON_EFFORT if isfunction(type(states[0]).push) else NATIVE_EFFORT
        self._states, self._solver = states, Solver(self._effort)
        self._insisted: set[int] = set()
        self.proofs: list[Proof | None] = []
        self._solve_back_from(len(states) - 1)

    def insist(self, played: int) -> bool:
        """Try much harder at one position, a few times in a match. True if that proved it."""
        if played in self._insisted or len(self._insisted) >= MISSES:
            return False
        self._insisted.add(played)
        if self._attempt(self._states[played], HARDER) is None:
            return False
        self._solve_back_from(played)
        return True

    def _attempt(self, state: State, times: int = 1) -> Proof | None:
        self._solver.effort = times * self._effort
        return self._solver.solve(state)

    def _solve_back_from(self, played: int) -> None:
        solver, misses = self._solver, 0
        for state in self._states[played::-1]:
            moves = state.legal_moves()
            if misses and len(moves) == 1 and not solver.known(state.child(moves[0])):
                continue
            misses += self._attempt(state) is None
            if misses == MISSES:
                break
        self.proofs = [solver.known(state) for state in self._states]
