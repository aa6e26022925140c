"""Playing one match. The referee trusts only its own board and clock."""

from contextlib import ExitStack
from dataclasses import dataclass

from arena.games import Color, State
from arena.games.faults import RulesFault
from arena.games.source import digest_of
from arena.games.state import MAX_MOVES, plain_score
from arena.match.job import Job, bot_seed
from arena.match.record import Record
from arena.players import ugi
from arena.players.failure import BotFailure, End
from arena.players.process.cache import ProcessCache
from arena.players.process.client import UgiClient
from arena.players.process.stopwatch import STANDSTILL, Standstill, time_suspended


@dataclass(frozen=True, slots=True)
class Loss:
    """A forfeit or a resignation."""

    color: Color
    failure: BotFailure


def play_match(job: Job, cache: ProcessCache | None = None) -> Record:
    """A bot's fault is a forfeit. An exception is arena's own failure, and must not be scored."""
    state = job.game.new_state()
    for move in job.opening:
        state.push(move)
    seconds: list[float] = []
    clients = {color: _client(job, color, cache) for color in Color}
    with ExitStack() as cleanup:
        for color, client in clients.items():
            client.opponent = clients[color.opponent]
            cleanup.callback(client.close, failed=True)
        suspended = time_suspended()
        loss = _play(state, clients, seconds)
        stood = time_suspended() - suspended + sum(each.standstill for each in clients.values())
        if stood >= STANDSTILL:
            raise Standstill(stood)
        at_fault = loss.color if loss and loss.failure.end.is_forfeit else None
        for color, client in clients.items():
            client.close(failed=color is at_fault)
    notes = clients[Color.BLACK].notes | clients[Color.WHITE].notes
    return Record(
        id=job.id,
        pair=job.pair,
        round=job.round,
        game=job.game.name,
        size=job.game.size,
        options=job.game.options,
        rules=digest_of(job.game),
        black=job.black.name,
        white=job.white.name,
        seed=job.seed,
        opening=len(job.opening),
        time={"black": str(job.black.time), "white": str(job.white.time)},
        fingerprint={"black": job.black.fingerprint, "white": job.white.fingerprint},
        moves=state.history,
        seconds=(None,) * len(job.opening) + _rounded(seconds),
        winner=loss.color.opponent if loss else state.winner(),
        end=loss.failure.end if loss else End.RULES,
        score={color.value: plain_score(state.score(color)) for color in Color},
        detail=f"{loss.color} {loss.failure}" if loss else "",
        params=job.params,
        output={color.value: client.output for color, client in clients.items() if client.output},
        notes=tuple(map(notes.get, range(1, len(state.history) + 1))) if notes else (),
        readings={color.value: each.reading for color, each in clients.items() if each.reading},
    )


def _rounded(seconds: list[float]) -> tuple[float, ...]:
    """To four places. `round(each, 4)` would go through decimal text."""
    return tuple([round(each * 10_000) / 10_000 for each in seconds])


def _client(job: Job, color: Color, cache: ProcessCache | None) -> UgiClient:
    side = job.side(color)
    return UgiClient(side, job.game, side.time, bot_seed(job.seed, color), job.limits, cache)


def _play(state: State, clients: dict[Color, UgiClient], seconds: list[float]) -> Loss | None:
    color = Color.BLACK
    try:
        for color in Color:
            clients[color].start()
        # The line grows by a move at a time: writing it anew would be a quick move's dearest part.
        position = ugi.position(state.history).rstrip()
        joint = " " if state.history else " moves "
        while not state.is_over():
            if len(seconds) >= MAX_MOVES:
                raise RulesFault(state.game, f"a match has not ended after {MAX_MOVES:,} moves")
            color = state.turn
            client = clients[color]
            move = client.play(state, position)
            position, joint = f"{position}{joint}{move}", " "
            seconds.append(client.last_seconds)
            if client.standstill:
                return None
        for color in Color:
            clients[color].process.check(briefly=True)
    except BotFailure as failure:
        return Loss(color, failure)
    return None
