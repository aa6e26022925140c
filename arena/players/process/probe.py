"""Starting a bot once, to learn before any match whether it can play."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from arena.games import Game, State
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure, End
from arena.players.makeup import Reading
from arena.players.parameters import Parameter, read_declarations
from arena.players.process.bot_process import ProcessDied
from arena.players.process.cache import ProcessCache
from arena.players.process.client import UgiClient
from arena.players.process.sandbox import build_problem
from arena.players.time_control import TimeControl

_FRAME = re.compile(r"\s+(at |File \"|\.\.\. \d+ more)|\W*$")
_ALARM = re.compile(r"error|exception|fatal|panic|fail|cannot|can't|unable|not found|no such", re.I)
_QUICK = TimeControl(0.02)
_MOST_MOVES = 500


@dataclass(frozen=True, slots=True)
class Probe:
    id: int
    entrant: Entrant
    boards: tuple[Game, ...]
    limits: Limits
    rehearses: bool = False  # it is also asked for some moves, to see what it reads for them


@dataclass(frozen=True, slots=True)
class ProbeResult:
    id: int
    problem: str = ""  # follows the bot's name; empty if it started
    param: str | None = None
    parameters: tuple[Parameter, ...] = ()  # those that it declares, if it started
    readings: tuple[Reading, ...] = ()


def run_probe(probe: Probe, cache: ProcessCache | None = None) -> ProbeResult:
    program = probe.entrant.program
    if unbuilt := build_problem(program, probe.limits):
        return ProbeResult(probe.id, unbuilt)
    parameters: tuple[Parameter, ...] = ()
    readings: list[Reading | None] = []
    for game in {board.name: board for board in probe.boards}.values():
        client = UgiClient(probe.entrant, game, probe.entrant.time, 0, probe.limits, cache)
        try:
            with client:
                parameters = read_declarations(client.process.declarations)
                if client.process.is_engine:
                    client.retire()  # it may keep its first seed, which every probe shares
        except BotFailure as failure:
            problem = str(failure)
            is_mute = isinstance(failure, ProcessDied) or bool(program.command)
            if is_mute and failure.param is None and (said := _telling_lines(client.output)):
                problem += ", after printing:" + "".join(f"\n    {line}" for line in said)
            return ProbeResult(probe.id, problem, failure.param, (), _some([client.reading]))
        readings.append(client.reading)
    if probe.rehearses and any(readings):
        readings += (_rehearse(probe, board) for board in probe.boards)
    return ProbeResult(probe.id, parameters=parameters, readings=_some(readings))


def rehearsed(entrant: Entrant, boards: Sequence[Game], limits: Limits) -> tuple[Entrant, str]:
    """The bot with all that it reads to start and to make a few moves, and why it cannot start."""
    result = run_probe(Probe(0, entrant, tuple(boards), limits, rehearses=True))
    makeup, _ = entrant.makeup.after(result.readings, entrant.program)
    return entrant.with_makeup(makeup), result.problem


def _rehearse(probe: Probe, board: Game) -> Reading | None:
    """Both colours at the start, in the middle and at the end of a random match."""
    state, rng = board.new_state(), Random(0)
    while not state.is_over() and len(state.history) < _MOST_MOVES:
        state.push(state.random_move(rng))
    moves, state = state.history, board.new_state()
    asked = {0, 1, len(moves) // 2, len(moves) // 2 + 1, len(moves) - 2, len(moves) - 1}
    patient = replace(probe.limits, grace=probe.limits.grace + probe.entrant.time.seconds)
    client = UgiClient(probe.entrant, board, _QUICK, 0, patient)
    with suppress(BotFailure), client:  # a fault is for the matches to show
        for number, move in enumerate(moves):
            if number in asked:
                _ask(client, state)
            state.push(move)
    return client.reading


def _ask(client: UgiClient, state: State) -> None:
    try:
        client.suggest(state)
    except BotFailure as failure:
        if failure.end not in (End.RESIGN, End.ILLEGAL):
            raise


def _telling_lines(output: str) -> list[str]:
    """Few of them. Runtimes follow the cause with a stack, a usage or their version."""
    lines = [line.strip()[:200] for line in output.splitlines() if not _FRAME.match(line)]
    alarming = [number for number, line in enumerate(lines) if _ALARM.search(line)]
    kept = {0, *alarming[:2], *(number + 1 for number in alarming[:1]), *alarming[-2:]}
    return [line for number, line in enumerate(lines) if number in kept or len(lines) - number <= 4]


def _some(readings: list[Reading | None]) -> tuple[Reading, ...]:
    return tuple(filter(None, readings))
