"""Testing an engine's own rules: its answers to `go perft` beside arena's counts."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, product, zip_longest
from random import Random
from time import monotonic

from arena.games import Game, State
from arena.games.state import MAX_MOVES, perft
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure
from arena.players.process.client import UgiClient
from arena.players.time_control import TimeControl

FIRST_ANSWER = 2.0  # seconds; an engine that has not counted the first moves by then never will
LATER_ANSWER = 10.0
SHRINKING = 10.0  # seconds
_MATCHES = 16  # random ones, whose positions are compared
_SAMPLING = {1: 2.0, 2: 0.5}  # by depth, the most seconds for those positions
_DEEPEST = 0.5  # seconds that one count from the start may be expected to take
_MAX_DEPTH = 12
_RIVALS = 200  # more random matches, in which a shorter line is sought once one is known

Line = tuple[str, ...]


class NoAnswer(Exception):
    """The engine gave no count, which is no fault. The message says when."""


@dataclass(frozen=True, slots=True)
class Difference:
    state: State
    depth: int
    message: str  # follows the engine's name
    output: str = ""  # what it printed, if it failed


def compare_rules(entrant: Entrant, game: Game, limits: Limits) -> Difference | None:
    """The difference that the fewest moves were found to lead to. Raises `NoAnswer`."""
    with closing(Examiner(entrant, game, limits)) as examiner:
        try:
            examiner.run()
        except NoAnswer:
            if not examiner.shortest:
                raise
    return examiner.shortest


class Examiner:
    def __init__(self, entrant: Entrant, game: Game, limits: Limits) -> None:
        self._client = UgiClient(entrant, game, TimeControl(LATER_ANSWER), 0, limits)
        self._start = game.new_state()
        self._is_running = self._has_answered = False
        self.shortest: Difference | None = None

    def close(self) -> None:
        self._client.close()
        self._is_running = False

    def run(self) -> None:
        if self._deepen():
            return  # every shorter line has been counted
        for depth, seconds in _SAMPLING.items():
            until = monotonic() + seconds
            for state in chain.from_iterable(map(self._positions, range(_MATCHES))):
                if found := self._find(state, depth):
                    return self._shorten(found)
                if monotonic() > until:
                    break

    def _find(self, state: State, depth: int) -> Difference | None:
        """If the counts differ, follow the difference down to the position that causes it."""
        if (found := self._compare(state, depth)) is None:
            return None
        # One in the moves of a single position says most, and then one after few moves.
        known = filter(None, [self.shortest, found])
        self.shortest = min(known, key=lambda each: (each.depth, len(each.state.history)))
        children = map(state.child, state.legal_moves() if depth > 1 else ())
        return next(filter(None, (self._find(child, depth - 1) for child in children)), found)

    def _compare(self, state: State, depth: int) -> Difference | None:
        """A crash is a difference too, once the engine has shown that it knows the command."""
        command = f"'go perft {depth}'"
        try:
            if not self._is_running:
                self._client.start()
                self._is_running = True
            patience = LATER_ANSWER if self._has_answered else FIRST_ANSWER
            theirs = self._client.perft(state, depth, patience)
        except BotFailure as failure:
            was_running = self._is_running
            self.close()
            if was_running and self._has_answered:
                return Difference(state, depth, f"{failure} at {command}", self._client.output)
            theirs = None
        if theirs is None:
            later = f"{command} after move {len(state.history)}"
            raise NoAnswer("no answer to " + (later if self._has_answered else "'go perft'"))
        self._has_answered = True
        if theirs == (ours := perft(state, depth)):
            return None
        message = f"answered {command} with {theirs:,}, but the rules give {ours:,}"
        return Difference(state, depth, message)

    def _deepen(self) -> bool:
        """Count from the start, ever deeper while that is quick. True if there is a difference."""
        branching = len(self._start.legal_moves())
        for depth in range(1, _MAX_DEPTH + 1):
            started = monotonic()
            if self._find(self._start, depth):
                return True
            if (monotonic() - started) * branching > _DEEPEST:
                break
        return False

    def _positions(self, seed: int) -> Iterator[State]:
        """Those of a random match, to its end. Every other match swaps if it can."""
        state, rng = self._start, Random(seed)
        while not state.is_over() and len(state.history) < MAX_MOVES:
            swaps = seed % 2 and len(state.history) == 1 and state.is_legal("swap")
            state = state.child("swap" if swaps else state.random_move(rng))
            yield state

    def _shorten(self, found: Difference) -> None:
        """Shrinking can get stuck, so it also starts anew from other matches."""
        until, depth = monotonic() + SHRINKING, found.depth
        self._shrink(found, until)
        for seed in range(_MATCHES, _MATCHES + _RIVALS):
            for state in self._positions(seed):
                if monotonic() > until:
                    return
                if other := self._find(state, depth):
                    self._shrink(other, until)
                    break

    def _shrink(self, found: Difference, until: float) -> None:
        """Leave out moves for as long as the line stays legal and the counts still differ."""
        lines = _shorter(found.state.history)
        while (line := next(lines, None)) is not None and monotonic() < until:
            state = self._after(line)
            smaller = None if state is None else self._find(state, found.depth)
            if smaller and len(smaller.state.history) < len(found.state.history):
                found, lines = smaller, _shorter(smaller.state.history)

    def _after(self, line: Line) -> State | None:
        state = self._start.copy()
        for move in line:
            if not state.is_legal(move):
                return None
            state.push(move)
        return state


def _shorter(line: Line) -> Iterator[Line]:
    """The line without a run of moves, the longest runs first; then without a move of each side."""
    length = 1 << len(line).bit_length()
    while length := length // 2:
        for start in range(0, len(line), max(1, length // 2)):
            yield line[:start] + line[start + length :]
    first, second = line[::2], line[1::2]
    for one, other in product(range(len(first)), range(len(second))):
        sides = first[:one] + first[one + 1 :], second[:other] + second[other + 1 :]
        yield tuple(filter(None, chain.from_iterable(zip_longest(*sides))))
