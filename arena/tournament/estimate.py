"""How long a tournament can take."""

from math import ceil
from random import Random

from arena.games import Game
from arena.players.bench import MAX_WARM
from arena.players.timing import TimeControl
from arena.tournament.config import Config
from arena.tournament.schedule import BLOCK

SAMPLES = 20
START_SECONDS = 0.2  # for a light Python bot, with room to spare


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


def starts(config: Config, matches: int, workers: int) -> float:
    """How often a bot is started, its trial included, if none fails."""
    bots = len(config.sides)
    if bots <= MAX_WARM:
        return bots + min(bots * workers, 2 * matches)
    pairings = matches / config.pairing_matches
    return bots + 2 * pairings / (BLOCK if config.format == "round-robin" else 1)


def run_seconds(config: Config, matches: int, workers: int) -> float:
    """A bound on the time for so many of its matches."""
    playing = ceil(matches / workers) * match_seconds(config)
    return playing + ceil(starts(config, matches, workers) / workers) * START_SECONDS
