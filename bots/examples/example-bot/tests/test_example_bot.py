from random import Random

from example_bot import ExampleBot

from arena import Clock, Color, load_game


def beats_random(color, seed):
    bot, rng = ExampleBot(playouts=100), Random(seed)
    bot.rng.seed(seed)
    state = load_game("swarm", size=3).new_state()
    while not state.is_over():
        if state.turn == color:
            # push() raises an error that names the rule if the move is illegal.
            state.push(bot.choose_move(state.copy(), Clock(1.0)))
        else:
            state.push(state.random_move(rng))
    return state.winner() == color


def test_it_beats_random():
    assert sum(beats_random(color, seed) for color in Color for seed in range(10)) >= 15
