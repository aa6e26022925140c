"""Positions to try a bot in, and playing on from them against random moves.

The positions are found by seeded random play, so that any game has them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from math import inf
from random import Random

from arena.errors import ArenaError
from arena.games import Color, Game, State
from arena.games.state import MAX_MOVES
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure, End
from arena.players.process.cache import ProcessCache
from arena.players.process.client import TimedMove, UgiClient
from arena.players.time_control import TimeControl

_SAMPLES = 8  # matches searched on a board
_FEW = 6  # moves; among more, some move nearly always takes nothing

Opening = tuple[str, ...]
SEED = 1


@dataclass(frozen=True, slots=True)
class Situation:
    name: str
    holds: Callable[[State], bool]
    advice: str


def _swap(state: State) -> bool:
    return len(state.history) < 3 and (state.history[-1:] == ("swap",) or state.is_legal("swap"))


def _forced_pass(state: State) -> bool:
    if state.history[-1:] == ("pass",):
        return not state.is_over()
    return state.is_legal("pass") and state.legal_moves() == ["pass"]


def _forced_capture(state: State) -> bool:
    moves, rival = state.legal_moves(), state.turn.opponent
    if not moves or len(moves) > _FEW:
        return False
    theirs = [cell for cell in state.game.cells if state.color_at(cell) == rival]
    children = map(state.child, moves)
    return all(any(child.color_at(cell) != rival for cell in theirs) for child in children)


SITUATIONS = (
    Situation(
        "swap",
        _swap,
        "Under the pie rule the second move may be 'swap', which is no cell. Allow for it among "
        "the legal moves and in the history: the one stone turns white, and Black moves next.",
    ),
    Situation(
        "forced pass",
        _forced_pass,
        "With nowhere to place, the only legal move is 'pass', which is no cell. Play it, and "
        "allow for the opponent's in the history.",
    ),
    Situation(
        "forced capture",
        _forced_capture,
        "Here every legal move takes something from the opponent, so the name of an empty cell "
        "will not do. Choose among the legal moves, and spell the move as they do.",
    ),
)


@cache
def random_match(game: Game, seed: int = 0) -> Opening:
    state, rng = game.new_state(), Random(seed)
    for _ in range(MAX_MOVES):
        if state.is_over():
            return state.history
        state.push(state.random_move(rng))
    raise ArenaError(f"{game} has not ended after {MAX_MOVES:,} moves")


@cache
def openings_to(situation: Situation, game: Game) -> tuple[Opening, ...]:
    """Ways into the situation, one for each colour that meets it; none if the board has none."""
    found = {}
    for state in _positions(game):
        if state.turn not in found and situation.holds(state):
            found[state.turn] = state.history
            if len(found) == 2:
                break
    return tuple(found.values())


def _positions(game: Game) -> Iterator[State]:
    """Each is valid only until the next."""
    first = random_match(game)[:1]
    if first and (state := game.new_state().child(first[0])).is_legal("swap"):
        yield state.child("swap")  # random play would seldom choose it
    for seed in range(_SAMPLES):
        state = game.new_state()
        for move in random_match(game, seed):
            yield state
            state.push(move)


@dataclass
class ScenarioFailed(Exception):
    """The bot would have forfeited."""

    failure: BotFailure
    game: Game | None  # None if it failed before it was told the game
    claims: tuple[str, ...] | None = None  # the games that it says it plays
    state: State | None = None  # where it was to move, if it got that far
    output: str = ""

    @property
    def is_unclaimed(self) -> bool:
        return bool(self.game and self.claims is not None and self.game.name not in self.claims)


@dataclass(frozen=True, slots=True)
class Scenario:
    """The bot takes the side that is to move after the opening."""

    game: Game
    opening: Opening = ()
    turns: float = inf
    thinking_limit: float = inf  # seconds after which it stops, once it has had two turns
    seed: int = SEED

    def play(
        self, entrant: Entrant, time: TimeControl, limits: Limits, cache: ProcessCache
    ) -> list[TimedMove]:
        """Raises `ScenarioFailed`."""
        if entrant.program.problem:
            raise ScenarioFailed(
                BotFailure(End.CRASH, f"cannot start: {entrant.program.problem}"), None
            )
        state, client = (
            self.game.new_state(),
            UgiClient(entrant, self.game, time, self.seed, limits, cache),
        )
        for move in self.opening:
            state.push(move)
        reached = None
        try:
            client.start()
            reached = state
            turns = self._turns(client, state, state.turn)
            client.process.check_memory()
            client.close()
        except BotFailure as failure:
            game, claims = self.game if client.process.initialized else None, client.process.games
            client.close(failed=True)
            raise ScenarioFailed(failure, game, claims, reached, client.output) from None
        finally:
            client.close(failed=True)
        return turns

    def _turns(self, client: UgiClient, state: State, color: Color) -> list[TimedMove]:
        turns: list[TimedMove] = []
        rng, thought = Random(SEED), 0.0
        while not state.is_over() and len(turns) < self.turns:
            if state.turn != color:
                state.push(state.random_move(rng))
                continue
            try:
                turns.append(TimedMove(client.play(state), client.last_seconds))
            except BotFailure as failure:
                if failure.end.is_forfeit:
                    raise
                return [*turns, TimedMove("resign", client.last_seconds)]
            thought += turns[-1].seconds
            if thought > self.thinking_limit and len(turns) > 1:
                break
        return turns
