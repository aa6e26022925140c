"""How long a tournament can take."""

from math import ceil
from random import Random

from arena.errors import ArenaError
from arena.formats.base import FixedFormat
from arena.games import Game
from arena.games.faults import rules_blamed
from arena.games.state import MAX_MOVES
from arena.players.process.cache import MAX_WARM
from arena.players.time_control import TimeControl
from arena.tournament.plan import Plan

SAMPLES = 20
START_SECONDS = 0.2  # for a light Python bot, with room to spare


def longest_match(game: Game) -> int:
    """The most moves in a sample of random matches; the rules' own bounds are far too loose."""
    rng, longest = Random(0), 0
    for _ in range(SAMPLES):
        state = game.new_state()
        while not state.is_over():
            if len(state.history) >= MAX_MOVES:
                raise ArenaError(f"{game} has not ended after {MAX_MOVES:,} moves of random play")
            state.push(state.random_move(rng))
        longest = max(longest, len(state.history))
    return longest


def thinking_time(time: TimeControl, moves: float) -> float:
    if time.increment is None:
        return time.seconds * moves
    return time.seconds + time.increment * moves


def match_seconds(plan: Plan) -> float:
    """The mean time of the tournament's matches, if all are long and use all of their clocks."""
    with rules_blamed(plan.config.boards):
        lengths = [longest_match(board) for board in plan.config.boards]
    format = plan.format()
    return sum(
        format.share(entrant.name) * thinking_time(entrant.time, moves / 2) / len(lengths)
        for entrant in plan.entrants
        for moves in lengths
    )


def starts(plan: Plan, matches: int, workers: int) -> float:
    """How often a bot is started, its probe included, if none fails."""
    bots, format = len(plan.entrants), plan.format()
    if bots <= MAX_WARM:
        return bots + min(bots * workers, 2 * matches)
    block = format.block if isinstance(format, FixedFormat) else None
    return bots + 2 * matches / format.settings.pairing_matches / (block or 1)


def run_seconds(plan: Plan, matches: int, workers: int) -> float:
    """A bound on the time for so many of its matches."""
    playing = ceil(matches / workers) * match_seconds(plan)
    return playing + ceil(starts(plan, matches, workers) / workers) * START_SECONDS
