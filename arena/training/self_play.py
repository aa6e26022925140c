"""Learning from matches against itself, by temporal differences."""

from dataclasses import dataclass, field
from random import Random

import numpy as np
from numpy.typing import NDArray

from arena.games import Color, Game, State
from arena.games.faults import RulesFault
from arena.games.state import MAX_MOVES
from arena.training.bot import Tables, result_of

LAMBDA = 0.5  # how much a position learns from those after the next
EXPLORATION = 0.1  # the share of random moves
RATE = 1.5  # divided by the number of tuples, the step of a weight that is seldom used
SETTLING = 10  # the sum of squared errors at which a weight's steps begin to shrink
# Moves that are judged in one position. With all of them it plays fewer matches, and those are
# so alike that it misjudges any other player's.
MOST_MOVES = 8
OPENING = 3  # random moves, in matches that measure
IMAGES = 4  # of a match under the symmetries, that are learnt from


def _has_ended(state: State) -> bool:
    if state.is_over():
        return True
    if len(state.history) >= MAX_MOVES:
        raise RulesFault(state.game, f"a match has not ended after {MAX_MOVES:,} moves")
    return False


def choose(tables: Tables, state: State, rng: Random) -> tuple[State, float]:
    """The position after the best of a few random moves, and Black's chance there."""
    moves = state.legal_moves()
    after = [state.child(move) for move in rng.sample(moves, min(len(moves), MOST_MOVES))]
    values = tables.judge(after)
    best = max(values) if state.turn is Color.BLACK else min(values)
    return after[values.index(best)], best


def play_pair(game: Game, one: Tables, other: Tables, rng: Random) -> float:
    """The points of `one` in two matches from a random opening, with no search."""
    opening, points = game.new_state(), 0.0
    for _ in range(OPENING):
        after = opening.child(opening.random_move(rng))
        opening = opening if after.is_over() else after
    for color in Color:
        state = opening
        while not _has_ended(state):
            state, _ = choose(one if state.turn is color else other, state, rng)
        points += result_of(state) if color is Color.BLACK else 1 - result_of(state)
    return points


@dataclass(frozen=True)
class Pupil:
    """Several processes change its arrays at once. The few steps that they lose do no harm."""

    game: Game
    tables: Tables
    errors: NDArray[np.float32]  # for each weight, the sum of its squared errors so far
    symmetries: NDArray[np.intp]
    _sums: NDArray[np.float32] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_sums", np.zeros_like(self.errors))

    def practise(self, rng: Random) -> None:
        """Play one match, and learn from it."""
        state = self.game.new_state()
        boards, white, steps = [], [], []
        while not _has_ended(state):
            after, value = choose(self.tables, state, rng)
            is_random = rng.random() < EXPLORATION
            boards.append(state.to_array())
            white.append(int(state.turn is Color.WHITE))
            steps.append((value, is_random))
            state = state.child(state.random_move(rng)) if is_random else after
        targets, later = [], result_of(state)
        for value, is_random in reversed(steps):
            # What followed a random move says nothing of the position before it.
            later = value if is_random else LAMBDA * later + (1 - LAMBDA) * value
            targets.append(later)
        self._learn(self.tables.contents(boards), white, targets[::-1], rng)

    def _learn(
        self, contents: NDArray[np.float64], white: list[int], targets: list[float], rng: Random
    ) -> None:
        """AdaGrad on the cross-entropy: a weight that many positions share takes small steps."""
        tables, sums = self.tables, self._sums
        rate = np.float32(RATE / tables.factors.shape[1])
        for image in rng.sample(range(len(self.symmetries)), min(len(self.symmetries), IMAGES)):
            slots = tables.slots(contents[:, self.symmetries[image]], white)
            misses = np.array(targets, np.float32) - tables.chances(slots)
            flat = slots.ravel()
            np.add.at(sums, flat, misses.repeat(slots.shape[1]))
            steps = sums.take(flat)
            sums[flat] = 0
            errors = self.errors[flat] = self.errors.take(flat) + steps * steps
            tables.weights[flat] = tables.weights.take(flat) + rate * steps / np.sqrt(
                1 + errors / np.float32(SETTLING)
            )
