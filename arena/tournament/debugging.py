"""Putting a bot that forfeited back in that position."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from arena.errors import InputError
from arena.games import Color, State
from arena.match.job import bot_seed
from arena.match.record import End, Record
from arena.players import ugi
from arena.players.entrant import Entrant
from arena.players.finding import locate
from arena.players.timing import TimeControl, Timer
from arena.store.reader import Store


def debug_command(store: Store, record: Record) -> str | None:
    """None unless the match is a forfeit that was played by a run, and not imported."""
    if record.end is End.RULES or store.meta("base") is None:
        return None
    return shlex.join(["arena", "debug", str(store.folder), str(record.id)])


def forfeiter(store: Store, record: Record) -> tuple[Color, Entrant]:
    if record.end is End.RULES or record.winner is None:
        raise InputError(f"nobody forfeited match {record.id}; see: arena matches --help")
    if (base := store.meta("base")) is None:
        raise InputError(f"{store.folder} was imported, and does not say where the bots are")
    color = record.winner.opponent
    entry = store.meta("settings")["bots"][record.bot(color)]
    entrant = locate(entry["use"], Path(base), entry["params"])
    if entrant.problem:
        raise InputError(f"{record.bot(color)} cannot start: {entrant.problem}")
    return color, entrant


def script(record: Record, color: Color, entrant: Entrant) -> str:
    """The UGI lines that the bot was sent. Its earlier turns rebuild its state and its `rng`."""
    assert record.time is not None
    game = record.load_game()
    options = ugi.match_options(game, bot_seed(record.seed, color))
    lines = ["ugi\n", ugi.new_game(options | (entrant.params if entrant.command else {}))]
    timers = {side: Timer(TimeControl.parse(record.time[side])) for side in Color}
    for state, seconds in _turns(record):
        if state.turn is color:
            lines += [ugi.position(state.history), ugi.go(timers[color], *timers.values())]
        timers[state.turn].spend(seconds)
    return "".join(lines)


def _turns(record: Record) -> Iterator[tuple[State, float]]:
    state = record.load_game().new_state()
    for move, seconds in zip(record.moves, record.seconds, strict=True):
        if seconds is not None:
            yield state, seconds
        state.push(move)
    if not state.is_over():
        yield state, 0
