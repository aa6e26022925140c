"""Making sure that a forfeit is the bot's doing, in a game whose rules arena cannot vouch for.

A bot runs the rules in its own process, so their faults look like its own. Only a fault that
shows again without the bot counts, so no bot escapes a loss by claiming one.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from time import monotonic

from arena.games import Color, Game, State
from arena.games.conformance import OutOfTime, Trial
from arena.games.faults import RulesFault, is_built_in
from arena.games.source import source_of
from arena.match.job import Job
from arena.match.record import End, Record
from arena.match.referee import play_match
from arena.players.entrant import Limits
from arena.players.failure import read_position
from arena.players.lookup import find_bot
from arena.players.time_control import TimeControl

_SECONDS = 20.0  # for each position, which only an endless or very slow game uses up
_PLAYOUTS, _PLAYOUT_SECONDS = 20, 0.2


def examine(job: Job, record: Record) -> None:
    """Raises `RulesFault` if the record is not to be scored."""
    if is_built_in(job.game):
        return
    trial = Trial(job.game)
    with trial.running(_SECONDS):
        trial.line = record.moves
        trial.require(isinstance(record.winner, Color | None), "winner must give a Color or None")
    if not record.end.is_forfeit or record.winner is None:
        return
    loser = record.winner.opponent
    stalled = record.end in (End.TIMEOUT, End.MEMORY)
    examine_failure(job.game, record.moves, record.output.get(loser, ""), stalled)
    if source_of(job.game) and record.end in (End.CRASH, End.ILLEGAL):
        program = job.side(loser).program
        limits = Limits(sandbox=job.limits.confines(program), hidden=job.limits.hidden)
        if cause := _fails_any_bot(job.game, limits, program.folder):
            raise RulesFault(job.game, cause)


def examine_failure(game: Game, moves: tuple[str, ...], output: str, stalled: bool = False) -> None:
    """Raises `RulesFault` if the rules fail after `moves`, or where the bot says that it looked."""
    trial = Trial(game)
    claimed = read_position(output, moves)
    with suppress(OutOfTime), trial.running(_SECONDS):
        _look_at(trial, trial.played(moves), stalled)
    if claimed and tuple(claimed) != moves:
        with suppress(OutOfTime), trial.running(_SECONDS):
            state = game.new_state()
            for move in claimed:
                if move not in trial.inspect(state):
                    break  # the rules need not cope with whatever a bot may claim
                state.push(move)
            _look_at(trial, state, stalled)


def _look_at(trial: Trial, state: State, stalled: bool) -> None:
    trial.try_again(state)
    trial.try_copies(state)
    trial.try_children(state)
    _read_all(state)
    # A search that was late may have been anywhere, or in a playout that has no end.
    until = monotonic() + _PLAYOUT_SECONDS
    for seed in range(_PLAYOUTS if stalled else 0):
        trial.finish(state.copy(), Random(seed))
        if monotonic() > until:
            break


def _read_all(state: State) -> None:
    """Call what else a bot may call."""
    str(state)
    state.to_array()
    if not state.is_over():
        state.random_move(Random(0))
    if type(state).playout is not State.playout:
        state.playout(Random(0))


@cache
def _fails_any_bot(game: Game, limits: Limits, folder: Path) -> str:
    """The rules may need a file or a package that only the referee can reach."""
    bot = find_bot("random")
    bot = replace(bot, program=replace(bot.program, folder=folder), time=TimeControl(10))
    record = play_match(Job(game=game, black=bot, white=replace(bot, name="other"), limits=limits))
    if record.end not in (End.CRASH, End.ILLEGAL):
        return ""
    said = "".join(record.output.values()).strip().partition("\n")[0][:300]
    return f"they fail in a bot's process, even that of `random`: {said or record.detail}"
