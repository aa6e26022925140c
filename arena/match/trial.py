"""Starting a bot once, to learn before any match whether it can play."""

from dataclasses import dataclass

from arena.games import Game
from arena.players.bench import Bench
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure
from arena.players.seat import Seat
from arena.players.timing import TimeControl


@dataclass(frozen=True, slots=True)
class Trial:
    id: int
    entrant: Entrant
    boards: tuple[Game, ...]
    limits: Limits


@dataclass(frozen=True, slots=True)
class Verdict:
    id: int
    problem: str = ""  # follows the bot's name; empty if it started
    param: str | None = None


def try_bot(trial: Trial, bench: Bench | None = None) -> Verdict:
    for game in {board.name: board for board in trial.boards}.values():
        seat = Seat(trial.entrant, game, TimeControl(1), 0, trial.limits, bench)
        try:
            with seat:
                pass
        except BotFailure as failure:
            problem = str(failure)
            if problem.startswith("exited") and (said := seat.output.strip()):
                problem += f", after printing {said.splitlines()[-1][:200]!r}"
            return Verdict(trial.id, problem, failure.param)
    return Verdict(trial.id)
