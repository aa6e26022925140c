"""The default `State` beside plain versions of its methods, and what `arena train` achieves.

`python benchmarks/training.py` times the state. With `MINUTES [GAME...]` it also trains on each
game, or on all; the targets are for 10 minutes on two cores. The exit status is 1 on a miss.
"""

import copy
import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from timeit import Timer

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
    **{board: (board, None) for board in ("swarm-3", "swarm-4", "cilchefor-5", "cilchefor-7")},
}


def plain_version(game):
    """Its start, with `deepcopy`, a replay for `pop`, and no table of owners or of neighbours."""

    class PlainGame(type(game)):
        def neighbors(self, cell):
            return tuple(self._grid.named(self._grid.around[self._index(cell)]))

    class Plain(game.state_class):
        def copy(self):
            shared = self._arena_origin, self._arena_moves, self._arena_movers
            return copy.deepcopy(self, {id(part): part for part in shared})

        def child(self, move):
            state = self.copy()
            state.push(move)
            return state

        def push(self, move):
            self._arena_check(move)
            if self._arena_origin is None:
                self._arena_origin = self.copy()
            self._arena_advance(move)

        def pop(self):
            earlier = self._arena_origin.copy()
            earlier._arena_origin = self._arena_origin
            for move in self.history[:-1]:
                earlier._arena_advance(move)
            self.__dict__ = earlier.__dict__

        def color_at(self, cell):
            return dict(zip(self._arena_moves, self._arena_movers, strict=True)).get(cell)

        def to_array(self):
            owners = [self.color_at(cell) for cell in self.game.cells]
            sides = self.turn, self.turn.opponent
            return np.array([[owner == side for owner in owners] for side in sides], np.float32)

    return Plain(PlainGame(game.size))


CALLS = {
    # As a search asks for them. An only child shares no work with others, and gains less.
    "child": lambda state, moves: [state.child(move) for move in moves],
    "push and pop": lambda state, moves: [(state.push(move), state.pop()) for move in moves],
    "to_array": lambda state, moves: [state.to_array() for _ in moves],
}


def costs(call, states) -> list[float]:
    """In microseconds of CPU for each legal move. The states take turns, to share any noise."""
    moves = states[0].legal_moves()
    timers = [Timer(partial(call, state, moves), timer=process_time) for state in states]
    rounds = [[timer.timeit(5) for timer in timers] for _ in range(40)]
    return (1e6 * np.min(rounds, 0) / (5 * len(moves))).tolist()


def main() -> None:
    game, rng, missed = load_game(TARGETS["trio"][0]), Random(0), False
    states = game.new_state(), plain_version(game)
    for _ in range(10):
        move = states[0].random_move(rng)
        for state in states:
            state.push(move)
    for name, call in CALLS.items():
        cost, plain = costs(call, states)
        print(f"{name:14} {cost:6.1f} us, {plain / cost:4.1f} times as fast as the plain one")
        missed |= plain < 3 * cost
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
