"""The speed of arena's rules beside OpenSpiel's Havannah on the board of the same size.

Run it with `make bench`. The exit status is 1 if a target is missed.
"""

import sys
from collections.abc import Callable
from random import Random
from statistics import median
from time import process_time

import pyspiel

from arena import load_game
from arena.games import native

ROUNDS = 7  # the two sides take turns, so that both meet the same machine
SAMPLE = 2000  # games, to learn how long a random one is

# Plays some games and returns how many moves that took.
Workload = Callable[[], float]


def havannah_loop(size: int, games: int) -> Workload:
    game, choice = pyspiel.load_game("havannah", {"board_size": size}), Random(0).choice

    def run() -> float:
        count = 0
        for _ in range(games):
            state = game.new_initial_state()
            while moves := state.legal_actions():
                state.apply_action(choice(moves))
                count += 1
        return count

    return run


def arena_loop(name: str, size: int, games: int) -> Workload:
    game, choice = load_game(name, size), Random(0).choice

    def run() -> float:
        count = 0
        for _ in range(games):
            state = game.new_state()
            while moves := state.legal_moves():
                state.push(choice(moves))
                count += 1
        return count

    return run


def havannah_playouts(size: int, games: int) -> Workload:
    """Python reaches OpenSpiel's C++ playouts through a search of one simulation: it rates the
    root with `games` playouts and does nothing else."""
    length = havannah_loop(size, SAMPLE)() / SAMPLE
    game = pyspiel.load_game("havannah", {"board_size": size})
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, 0), 2, 1, 99, False, 0, False)

    def run() -> float:
        root = bot.mcts_search(game.new_initial_state())
        assert root.explore_count == 1
        assert not root.children
        return games * length

    return run


def arena_playouts(name: str, size: int, games: int) -> Workload:
    start, rng, total = load_game(name, size).new_state(), Random(0), 0
    for _ in range(SAMPLE):
        state = start.copy()
        while not state.is_over():
            state.push(state.random_move(rng))
        total += len(state.history)

    def run() -> float:
        for _ in range(games):
            start.playout(rng)
        return games * total / SAMPLE

    return run


def nanoseconds_a_move(workload: Workload) -> float:
    started = process_time()
    moves = workload()
    return (process_time() - started) / moves * 1e9


def main() -> None:
    if not native.in_use():
        sys.exit("the native rules are not in use; see `arena --version`")
    measures = [
        ("Swarm 4 playout", arena_playouts("swarm", 4, 50_000), havannah_playouts(4, 20_000), 6),
        (
            "Cilchefor 7 playout",
            arena_playouts("cilchefor", 7, 8000),
            havannah_playouts(7, 5000),
            1.3,
        ),
        ("Swarm 4 Python loop", arena_loop("swarm", 4, 2000), havannah_loop(4, 4000), 1.5),
        ("Cilchefor 7 Python loop", arena_loop("cilchefor", 7, 400), havannah_loop(7, 1000), 0.25),
    ]
    print(f"{'ns of CPU a move':24} {'arena':>7} {'Havannah':>9} {'speed':>7} {'target':>7}")
    missed = False
    for label, ours, theirs, target in measures:
        rounds = [(nanoseconds_a_move(ours), nanoseconds_a_move(theirs)) for _ in range(ROUNDS)]
        arena, havannah = map(median, zip(*rounds, strict=True))
        speed = havannah / arena
        verdict = "met" if speed >= target else "MISSED"
        missed |= speed < target
        print(f"{label:24} {arena:7.0f} {havannah:9.0f} {speed:6.2f}x {target:6.2f}x  {verdict}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
