"""The default `State` beside plain versions of its methods, and what `arena train` achieves.

`python benchmarks/training.py` times the state. With `MINUTES [GAME...]` it also trains on each
game, or on all; the targets are for 10 minutes on two cores. The exit status is 1 on a miss.
"""

import copy
import json
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

import numpy as np

from arena import load_game

BOARDS = Path(__file__).with_name("games") / "boards.py"
TARGETS = {  # the least score against mcts; None asks only that it is not clearly below a half
    "breakthrough": ("openspiel(game=breakthrough, rows=6, columns=6)", 0.9),
    "hex": ("openspiel(game=hex, board_size=7)", 0.9),
    "connect-four": ("openspiel(game=connect_four)", 0.75),
    "othello": (f"{BOARDS}:Othello", 0.75),
    "four": (f"{BOARDS}:Four", 0.75),
    "trio": (f"{BOARDS}:Trio", None),
    "swarm": ("swarm-3", None),
    "cilchefor": ("cilchefor-5", None),
}


def plain_version(kind):
    """The same rules with a `deepcopy`, a replay from the start, and `color_at` for each cell."""

    class Plain(kind):
        def copy(self):
            shared = self._arena_moves, self._arena_movers
            return copy.deepcopy(self, {id(part): part for part in shared})

        def push(self, move):
            self._arena_check(move)
            self._arena_advance(move)

        def pop(self):
            earlier = start.copy()
            for move in self.history[:-1]:
                earlier._arena_advance(move)
            self.__dict__ = earlier.__dict__

        def to_array(self):
            owners = [self.color_at(cell) for cell in self.game.cells]
            sides = self.turn, self.turn.opponent
            return np.array([[owner == side for owner in owners] for side in sides], np.float32)

    start = Plain(load_game(TARGETS["trio"][0]))
    return start.copy()


def costs(state) -> dict[str, float]:
    """In microseconds of CPU, ten moves into a match."""
    rng = Random(0)
    for _ in range(10):
        state.push(state.random_move(rng))
    move = state.legal_moves()[0]
    calls = {
        "child": lambda: state.child(move),
        "push and pop": lambda: (state.push(move), state.pop()),
        "to_array": state.to_array,
    }
    return {
        name: 1e3 * min(repeat(call, timer=process_time, number=1000))
        for name, call in calls.items()
    }


def main() -> None:
    state, missed = load_game(TARGETS["trio"][0]).new_state(), False
    plain = costs(plain_version(type(state)))
    for name, cost in costs(state).items():
        print(f"{name:14} {cost:6.1f} us, {plain[name] / cost:4.1f} times as fast as the plain one")
        missed |= plain[name] < 3 * cost
    for name in (sys.argv[2:] or TARGETS) if sys.argv[1:] else ():
        game, least = TARGETS[name]
        with TemporaryDirectory() as folder:
            options = ["--minutes", sys.argv[1], "--out", folder, "--format", "json"]
            argv = [sys.executable, "-m", "arena", "train", game, *options]
            result = json.loads(subprocess.run(argv, stdout=subprocess.PIPE, check=True).stdout)
        score, low, high, matches = result["check"].values()
        print(f"{name:14} {score:.0%} ({low:.0%} to {high:.0%}) in {matches} matches", flush=True)
        missed |= score < least if least else high < 0.5
    sys.exit(missed)


if __name__ == "__main__":
    main()
