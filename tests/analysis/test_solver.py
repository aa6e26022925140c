from random import Random

import pytest

from arena import Color, Game, State, load_game
from arena.analysis.searches import PYTHON_EFFORT, Ending
from arena.games.solver import Solver
from tests.analysis.exact import Exact, states_of


class CoinsState(State):
    def __init__(self, game):
        super().__init__(game)
        self.coins, self.mover, self.lead = [2, 1, 3, 1, 2, 3, 1, 3, 2], Color.BLACK, 0

    @property
    def turn(self):
        return self.mover

    def legal_moves(self):
        return ["left", "right"][: len(self.coins)]

    def apply(self, move):
        coin = self.coins.pop(0 if move == "left" else -1)
        self.lead += coin if self.mover is Color.BLACK else -coin
        self.mover = self.mover if coin == 1 else self.mover.opponent

    def winner(self):
        if self.coins or not self.lead:
            return None
        return Color.BLACK if self.lead > 0 else Color.WHITE


class Coins(Game):
    """Take a coin from either end, and after a 1 another. It has draws, and no undo."""

    name, state_class = "coins", CoinsState


class EndlessState(CoinsState):
    def apply(self, move):
        self.mover = self.mover.opponent

    def position(self):
        return self.mover


def random_states(game, seed):
    state, rng = game.new_state(), Random(seed)
    while not state.is_over():
        state.push(state.random_move(rng))
    return states_of(game, state.history)


def check(states, exact):
    """Black's results, in the positions that were solved."""
    solved = [(s, proof) for s, proof in zip(states, Ending(states).proofs, strict=True) if proof]
    for state, proof in solved:
        assert proof.black == exact.result(state)
        if not state.is_over() and exact.for_mover(state) > 0:
            assert exact.for_mover(state, proof.best) == exact.for_mover(state)
    return [proof.black for _, proof in solved]


def test_draws_and_two_moves_in_a_row():
    exact, seen = Exact(10_000), set()
    for seed in range(12):
        states = random_states(Coins(), seed)
        results = check(states, exact)
        assert len(results) == len(states)
        seen.update(results)
    assert seen == {0, 0.5, 1}


@pytest.mark.parametrize("game", [load_game("swarm", 3), load_game("cilchefor", 5)], ids=str)
def test_the_last_moves_of_the_built_in_games(game):
    for seed in range(3):
        assert len(check(random_states(game, seed)[-4:], Exact(10**6))) > 1


def test_it_gives_up_on_a_cycle_and_on_a_large_tree():
    for state in (EndlessState(Coins()), load_game("swarm", 4).new_state()):
        assert Solver(PYTHON_EFFORT).solve(state) is None
        assert state.history == ()
