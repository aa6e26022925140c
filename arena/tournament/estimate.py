"""How long a tournament can take."""

from random import Random

from arena.games import Game
from arena.players.timing import TimeControl
from arena.tournament.config import Config

SAMPLES = 20


def longest_match(game: Game) -> int:
    """The most moves in a sample of random matches; the rules' own bounds are far too loose."""
    rng, longest = Random(0), 0
    for _ in range(SAMPLES):
        state = game.new_state()
        while not state.is_over():
            state.push(state.random_move(rng))
        longest = max(longest, len(state.history))
    return longest


def thinking_time(time: TimeControl, moves: float) -> float:
    if time.increment is None:
        return time.seconds * moves
    return time.seconds + time.increment * moves


def match_seconds(config: Config) -> float:
    """The mean time of the tournament's matches, if all are long and use all of their clocks."""
    lengths = [longest_match(board) for board in config.boards]
    each = [
        sum(thinking_time(side.time, moves / 2) for moves in lengths) / len(lengths)
        for side in config.sides
    ]
    if config.format == "gauntlet":
        return each[0] + sum(each[1:]) / len(each[1:])
    return 2 * sum(each) / len(each)
