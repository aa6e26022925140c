"""Playing one match. The referee trusts only its own board and clock."""

from contextlib import ExitStack
from typing import NamedTuple

from arena.errors import ArenaError
from arena.games import Color, State
from arena.match.job import Job, bot_seed
from arena.match.record import Record, plain_score
from arena.players import ugi
from arena.players.bench import Bench
from arena.players.failure import BotFailure, End
from arena.players.seat import Seat

MAX_MOVES = 10_000  # a plugin game may have a cycle


class Forfeit(NamedTuple):
    color: Color
    failure: BotFailure


def play_match(job: Job, bench: Bench | None = None) -> Record:
    """A bot's fault is a forfeit. An exception is arena's own failure, and must not be scored."""
    state = job.game.new_state()
    for move in job.opening:
        state.push(move)
    seconds: list[float] = []
    seats = {color: _seat(job, color, bench) for color in Color}
    with ExitStack() as cleanup:
        for color, seat in seats.items():
            seat.rival = seats[color.opponent]
            cleanup.callback(seat.leave, sound=False)
        forfeit = _play(state, seats, seconds)
        for color, seat in seats.items():
            seat.leave(sound=forfeit is None or forfeit.color is not color)
    return Record(
        id=job.id,
        pair=job.pair,
        round=job.round,
        game=job.game.name,
        size=job.game.size,
        options=job.game.options,
        black=job.black.entrant.name,
        white=job.white.entrant.name,
        seed=job.seed,
        opening=len(job.opening),
        time={color.value: str(job.side(color).time) for color in Color},
        fingerprint={color.value: job.side(color).entrant.fingerprint for color in Color},
        moves=state.history,
        seconds=(None,) * len(job.opening) + tuple(map(_rounded, seconds)),
        winner=forfeit.color.opponent if forfeit else state.winner(),
        end=forfeit.failure.end if forfeit else End.RULES,
        score={color.value: plain_score(state.score(color)) for color in Color},
        detail=f"{forfeit.color} {forfeit.failure}" if forfeit else "",
        output={color.value: seat.output for color, seat in seats.items() if seat.output},
    )


def _rounded(seconds: float) -> float:
    return round(seconds * 10_000) / 10_000  # `round(seconds, 4)` goes through decimal text


def _seat(job: Job, color: Color, bench: Bench | None) -> Seat:
    side = job.side(color)
    return Seat(side.entrant, job.game, side.time, bot_seed(job.seed, color), job.limits, bench)


def _play(state: State, seats: dict[Color, Seat], seconds: list[float]) -> Forfeit | None:
    color = Color.BLACK
    try:
        for color in Color:
            seats[color].sit()
        # The line grows by a move at a time: writing it anew would be a quick move's dearest part.
        position = ugi.position(state.history).rstrip()
        joint = " " if state.history else " moves "
        while not state.is_over():
            if len(seconds) >= MAX_MOVES:
                raise ArenaError(f"{state.game} has not ended after {MAX_MOVES:,} moves")
            color = state.turn
            move, took = seats[color].play(state, position)
            position, joint = f"{position}{joint}{move}", " "
            seconds.append(took)
        for color in Color:
            seats[color].process.check_memory()
    except BotFailure as failure:
        return Forfeit(color, failure)
    return None
