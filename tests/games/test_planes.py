"""`to_array` as docs/api.md describes it."""

import numpy as np
import pytest

from arena import Color, load_game
from tests.games.conformance import random_match


def along_a_match(game):
    state = game.new_state()
    yield state
    for move in random_match(game, 3).history:
        state = state.child(move)
        yield state


def test_swarm():
    game = load_game("swarm", pie=True)
    for state in along_a_match(game):
        wanted = np.zeros((13, 19), np.float32)
        wanted[12] = "swap" in state.legal_moves()
        for index, cell in enumerate(game.cells):
            if color := state.color_at(cell):
                wanted[6 * (color != state.turn) + state.height_at(cell) - 1, index] = 1
        np.testing.assert_array_equal(state.to_array(), wanted, strict=True)


def test_cilchefor():
    game = load_game("cilchefor", 5)
    for state in along_a_match(game):
        moves, sides = state.history, (state.turn, state.turn.opponent)
        passer = list(Color)[moves.index("pass") % 2] if "pass" in moves else None
        facts = [len(moves) == 1, passer == sides[0], passer == sides[1], moves[-1:] == ("pass",)]
        stones = [[state.color_at(cell) == side for cell in game.cells] for side in sides]
        wanted = np.array([*stones, *([fact] * 61 for fact in facts)], np.float32)
        np.testing.assert_array_equal(state.to_array(), wanted, strict=True)


@pytest.mark.parametrize("name", ["swarm", "cilchefor"])
def test_symmetries_turn_the_planes_with_the_moves(name):
    game = load_game(name)
    moves, identity = ["a1", "a2", "c2"], tuple(range(len(game.cells)))
    assert game.symmetries()[0] == identity

    def planes(permutation):
        state = game.new_state()
        for move in moves:
            state.push(game.cells[permutation[game.cells.index(move)]])
        return state.to_array()

    for permutation in game.symmetries():
        assert (planes(permutation)[:, permutation] == planes(identity)).all()
