"""`mcts(batch=N)`."""

import pytest

from arena import Clock, load_game
from arena_bots.mcts import MCTS
from tests.games.test_helpers import Filling


def test_a_batch_gives_blacks_mean_score():
    bot = MCTS(batch=4000)
    bot.rng.seed(1)
    state = load_game("swarm").new_state()
    assert bot.black_share(state) == pytest.approx(0.543, abs=0.025)


def test_batches_find_the_win_in_a_new_game():
    state = Filling(2).new_state()
    bot = MCTS(iterations=20, batch=8)
    bot.rng.seed(1)
    assert bot.choose_move(state, Clock(1)) == "b2"
    assert bot.choose_move(state.child("a1"), Clock(1)) == "b2"


def test_an_empty_batch_is_refused():
    with pytest.raises(ValueError, match="batch must be at least 1"):
        MCTS(batch=0)
