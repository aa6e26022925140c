"""A bot that `arena train` taught to play one board. It needs weights.npz beside it.

It judges a position by small patterns of cells, each of which has a learnt weight, and searches
the most promising lines first. In a game where random playouts are cheap, it heeds those too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import log, sqrt
from pathlib import Path
from random import Random
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from arena import Bot, Clock, Color, Game, State

WEIGHTS = Path(__file__).with_name("weights.npz")
EXPLORATION = 0.15
TRUST = 0.75  # in playouts, where it has them, and the rest in the patterns
MOST_ITERATIONS = 100_000  # which bounds its memory, however long it may think
UNSURE = 0.001  # the nearest that a guess comes to a proven result
SAMPLE_MOVES = 300  # at most, in a match by which it knows the rules


@dataclass(frozen=True)
class Tables:
    """The weight of each pattern that a tuple of cells can show, in one hash table."""

    board: str
    samples: list[int]  # `sample` of its rules, for the seeds from 0
    factors: NDArray[np.float64]  # for each cell and tuple; 0 if the cell is not in it
    offsets: NDArray[np.float64]  # for each colour to move and tuple
    weights: NDArray[np.float32]
    playouts: int = 0  # from each position that a search expands

    @classmethod
    def read(cls, file: Mapping[str, Any]) -> Self:
        arrays = file["factors"], file["offsets"], file["weights"].astype(np.float32)
        return cls(str(file["board"]), file["samples"].tolist(), *arrays, int(file["playouts"]))

    def mismatch(self, game: Game, seeds: Sequence[int]) -> str | None:
        """Why they are not for this game, if its name or these sample matches show it."""
        if str(game) != self.board:
            return f"was trained on {self.board}, not on {game}"
        if any(sample(game, seed) != self.samples[seed] for seed in seeds):
            return f"was trained on other rules of {game}"
        return None

    def contents(self, boards: Sequence[NDArray[np.float32]]) -> NDArray[np.float64]:
        """A number for what stands on each cell, from the planes of each position."""
        contents: NDArray[np.float64] = _plane_numbers(len(boards[0])) @ np.array(boards)
        return contents

    def slots(self, contents: NDArray[np.float64], white: Sequence[int]) -> NDArray[np.intp]:
        """Where the weights of each position are. `white` is 1 where White is to move."""
        sums = contents @ self.factors
        sums += self.offsets.take(white, 0)
        slots = sums.astype(np.intp)
        slots &= len(self.weights) - 1
        return slots

    def chances(self, slots: NDArray[np.intp]) -> NDArray[np.float32]:
        """Black's, in each position."""
        chances: NDArray[np.float32] = 0.5 + 0.5 * np.tanh(self.weights.take(slots).sum(1) / 2)
        return chances.clip(UNSURE, 1 - UNSURE)

    def judge(self, states: Sequence[State]) -> list[float]:
        """Black's chance in each. Only a finished game has exactly 0 or 1."""
        values = [result_of(state) if state.is_over() else -1 for state in states]
        if going := [state for state, value in zip(states, values, strict=True) if value < 0]:
            white = [int(state.turn is Color.WHITE) for state in going]
            contents = self.contents([state.to_array() for state in going])
            guesses = iter(self.chances(self.slots(contents, white)).tolist())
            values = [next(guesses) if value < 0 else value for value in values]
        return values


@cache
def _plane_numbers(planes: int) -> NDArray[np.float64]:
    """So scattered that different sets of planes have different sums."""
    return np.array([pow(40_503, plane + 1, 65_521) for plane in range(planes)], np.float64)


def result_of(state: State) -> float:
    winner = state.winner()
    return 0.5 if winner is None else float(winner is Color.BLACK)


@cache
def sample(game: Game, seed: int) -> int:
    """A checksum of one random match. It changes with the rules, and not with their wording."""
    state, rng, checksum = game.new_state(), Random(seed), 0
    while len(state.history) < SAMPLE_MOVES and not state.is_over():
        moves = sorted(state.legal_moves())
        text = " ".join([state.turn, *moves]).encode()
        checksum = crc32(text + np.asarray(state.to_array(), bool).tobytes(), checksum)
        state = state.child(moves[int(rng.random() * len(moves))])  # `choice` may vary by version
    return crc32(str(result_of(state)).encode(), checksum)


@cache
def _learnt() -> Tables:
    with np.load(WEIGHTS) as file:
        return Tables.read(file)


class Node:
    """A position whose moves have been judged.

    For each move, `values` has the mover's chance by minimax, and `hopes` blends that with the mean
    of the playouts after it. That mean starts from `share`, the mover's in the playouts from here.
    """

    def __init__(self, state: State, tables: Tables, rng: Random) -> None:
        self.state, self.is_black = state, state.turn is Color.BLACK
        self.moves = state.legal_moves()
        after = [state.child(move) for move in self.moves]
        self.values = [self.own(value) for value in tables.judge(after)]
        self.open = [n for n, each in enumerate(after) if not each.is_over()]  # not yet proven
        self.visits = [0] * len(after)
        self.children: dict[int, Node] = {}
        self.trust = self.share = 0.0
        if tables.playouts:
            wins = state.playouts(tables.playouts, rng)
            self.trust, self.share = TRUST, (wins[state.turn] + wins[None] / 2) / tables.playouts
        self.shares = [self.share] * len(after)  # summed over the visits
        self.hopes = self.values.copy()
        for n in self.open if self.trust else ():
            self.hopes[n] += TRUST * (self.share - self.values[n])

    def own(self, value: float) -> float:
        """From Black's chance to the mover's, or back."""
        return value if self.is_black else 1 - value

    def update(self, move: int, share: float) -> None:
        """After a search below the move, in whose playouts Black had this share."""
        child = self.children[move]
        self.values[move] = self.hopes[move] = value = self.own(child.own(max(child.values)))
        self.visits[move] += 1
        self.shares[move] += self.own(share)
        if child.is_proven:
            self.open.remove(move)
        else:
            self.hopes[move] += self.trust * (self.shares[move] / (self.visits[move] + 1) - value)

    @property
    def is_proven(self) -> bool:
        return not self.open or 1 in self.values

    def promising(self) -> int:
        hopes, visits = self.hopes, self.visits
        bonus = EXPLORATION * sqrt(log(sum(visits) + 1))
        return max(self.open, key=lambda n: hopes[n] + bonus / sqrt(visits[n] + 1))

    def best(self) -> int:
        """A value that was searched deeply counts for more than a first guess."""
        hopes, visits = self.hopes, self.visits

        def worth(n: int) -> tuple[bool, bool, float]:
            doubt = EXPLORATION / sqrt(visits[n] + 1) if n in self.open else 0
            return hopes[n] == 1, hopes[n] > 0, hopes[n] - doubt if hopes[n] else visits[n]

        return max(range(len(hopes)), key=worth)


class Learner(Bot):
    """Best-first minimax over learnt patterns.

    It expands `iterations` positions for each move if that is given, and otherwise searches until
    the time is up. With a `temperature` above 0 it sometimes plays a move that it likes less.
    """

    games = None

    def __init__(self, iterations: int | None = None, temperature: float = 0.0) -> None:
        if iterations is not None and iterations < 1:
            raise ValueError("iterations must be at least 1")
        if temperature < 0:
            raise ValueError("temperature must not be negative")
        self.iterations, self.temperature = iterations, temperature
        self.tables = _learnt()

    def choose_move(self, state: State, clock: Clock) -> str:
        seed = len(state.history) // 2 % len(self.tables.samples)  # one a move, to spare the clock
        if problem := self.tables.mismatch(state.game, [seed]):
            raise ValueError(f"this bot {problem}")
        root, count = Node(state, self.tables, self.rng), 1
        while not root.is_proven and len(root.moves) > 1:
            if count >= (self.iterations or MOST_ITERATIONS):
                break
            if self.iterations is None and clock.elapsed() * (1 + 1 / count) >= clock.budget:
                break
            self.deepen(root)
            count += 1
        chosen = self.pick(root)
        line, node = [root.moves[chosen]], root.children.get(chosen)
        while node and len(line) < 6:
            line.append(node.moves[best := node.best()])
            node = node.children.get(best)
        self.info(root.hopes[chosen], line, f"{count:,} positions")
        return line[0]

    def deepen(self, node: Node) -> None:
        """Follow the most promising line to its end, judge the moves there, and pass that back."""
        path = [(node, node.promising())]
        while child := node.children.get(path[-1][1]):
            path.append((node := child, child.promising()))
        move = path[-1][1]
        leaf = node.children[move] = Node(node.state.child(node.moves[move]), self.tables, self.rng)
        for node, move in reversed(path):
            node.update(move, leaf.own(leaf.share))

    def pick(self, root: Node) -> int:
        best = root.best()
        if not self.temperature or root.is_proven:
            return best
        # At a temperature of 1, a move that is 2 points worse is played about a third as often.
        gaps = np.minimum(np.array(root.hopes) - root.hopes[best], 0)
        odds = np.exp(gaps / (0.02 * self.temperature)) * (np.array(root.hopes) > 0)
        return self.rng.choices(range(len(odds)), odds.tolist())[0]
