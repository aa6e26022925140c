"""A match between two bots in the caller's own process, with no deadline and no forfeits."""

import random
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from arena.errors import InputError
from arena.games import Color, Game, IllegalMoveError, State
from arena.match.job import bot_seed
from arena.match.referee import MAX_MOVES
from arena.players.bot import Bot, Clock
from arena.players.host.server import bank_clock
from arena.players.time_control import TimeControl, Timer


def play_unguarded(
    bots: Mapping[Color, Bot], game: Game, seed: int | None, time: TimeControl
) -> State:
    for color, bot in bots.items():
        games = [bot.games] if isinstance(bot.games, str) else bot.games
        if games is not None and game.name not in map(str.lower, games):
            raise InputError(f"{type(bot).__name__} plays {' and '.join(games)}, not {game.name}")
        if seed is not None and isinstance(bot.rng, random.Random):
            bot.rng.seed(bot_seed(seed, color))
    state, timers = game.new_state(), {color: Timer(time) for color in Color}
    with _global_generators(seed):
        while not state.is_over():
            if len(state.history) >= MAX_MOVES:
                raise InputError(f"{game} has not ended after {MAX_MOVES:,} moves")
            bot, timer = bots[state.turn], timers[state.turn]
            banked = time.increment is not None
            clock = (
                bank_clock(max(timer.left, 0), time.increment or 0) if banked else Clock(timer.left)
            )
            move = bot.choose_move(state.copy(), clock)
            timer.spend(clock.elapsed())
            mover = f"{type(bot).__name__} ({state.turn})"
            if move == "resign" and not state.is_legal(move):
                warnings.warn(f"{mover} resigned, so the game has no winner()", RuntimeWarning, 3)
                break
            try:
                state.push(move)
            except IllegalMoveError as error:
                error.add_note(f"{mover} returned {move!r} in this position:\n{state}")
                raise
    return state


@contextmanager
def _global_generators(seed: int | None) -> Iterator[None]:
    """Seeded for a bot that uses them, and afterwards as the caller had them."""
    with ExitStack() as restore:
        if seed is not None:
            restore.callback(random.setstate, random.getstate())
            random.seed(seed + 2**32)
            if numpy_random := sys.modules.get("numpy.random"):
                restore.callback(numpy_random.set_state, numpy_random.get_state())
                numpy_random.seed(seed % 2**32)
        yield
