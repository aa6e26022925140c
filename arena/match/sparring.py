"""A bot playing a stretch of a match against random moves."""

from dataclasses import dataclass
from math import inf
from random import Random
from typing import NamedTuple

from arena.games import Color, Game, State
from arena.match.situations import Opening
from arena.players.bench import Bench
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure, End
from arena.players.seat import Seat
from arena.players.timing import TimeControl

SEED = 1


class Turn(NamedTuple):
    move: str
    seconds: float


@dataclass
class Stumble(Exception):
    """The bot would have forfeited."""

    failure: BotFailure
    game: Game | None  # None if it failed before it was told the game
    claims: tuple[str, ...] | None = None  # the games that it says it plays
    state: State | None = None  # where it was to move, if it got that far
    output: str = ""

    @property
    def is_unclaimed(self) -> bool:
        return bool(self.game and self.claims is not None and self.game.name not in self.claims)


class Stretch(NamedTuple):
    """The bot takes the side that is to move after the opening."""

    game: Game
    opening: Opening = ()
    turns: float = inf
    patience: float = inf  # seconds of thinking after which it stops, once it has had two turns

    def play(self, entrant: Entrant, time: TimeControl, limits: Limits, bench: Bench) -> list[Turn]:
        """Raises `Stumble`."""
        if entrant.problem:
            raise Stumble(BotFailure(End.CRASH, f"cannot start: {entrant.problem}"), None)
        state, seat = self.game.new_state(), Seat(entrant, self.game, time, SEED, limits, bench)
        for move in self.opening:
            state.push(move)
        reached = None
        try:
            seat.sit()
            reached = state
            turns = self._turns(seat, state, state.turn)
            seat.process.check_memory()
            seat.leave()
        except BotFailure as failure:
            game, claims = self.game if seat.process.greeted else None, seat.process.games
            seat.leave(sound=False)
            raise Stumble(failure, game, claims, reached, seat.output) from None
        finally:
            seat.leave(sound=False)
        return turns

    def _turns(self, seat: Seat, state: State, color: Color) -> list[Turn]:
        turns: list[Turn] = []
        rng, thought = Random(SEED), 0.0
        while not state.is_over() and len(turns) < self.turns:
            if state.turn != color:
                state.push(state.random_move(rng))
                continue
            turns.append(Turn(*seat.play(state)))
            thought += turns[-1].seconds
            if thought > self.patience and len(turns) > 1:
                break
        return turns
