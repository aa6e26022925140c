"""Any game with planes as a PettingZoo environment. It needs the extra `rl`."""

from collections.abc import Callable
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError, quoted
from arena.games import Color, Game, IllegalMoveError, State, load_game
from arena.games.actions import MoveChoice, actions_of
from arena.games.state import MAX_MOVES

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]
except ModuleNotFoundError as error:
    advice = "arena.pettingzoo needs PettingZoo: pip install 'hexarena[rl]'"
    raise ModuleNotFoundError(advice, name=error.name) from error

__all__ = ["choose_move", "env"]

Observation = dict[str, NDArray[Any]]
# The planes after the game's own.
FIRST_CELL, LATER_CELLS, TO_MOVE = range(-3, 0)


def env(
    game: str | Game, size: int | None = None, render_mode: str | None = None, **options: Any
) -> AECEnv[str, Observation, Any]:
    """An AEC environment with the agents "black" and "white". `game` is as for `load_game`."""
    if not isinstance(game, Game):
        game = load_game(game, size, **options)
    elif size is not None or options:
        raise InputError(f"{game} has its size and options already")
    return OrderEnforcingWrapper(GameEnv(game, render_mode))


def choose_move(state: State, policy: Callable[[Observation], SupportsIndex]) -> str:
    """The move that `policy` makes of a position, seeing and acting as in the environment."""
    if state.is_over():
        raise IllegalMoveError("the game is over")
    choice, move = MoveChoice(state, actions_of(state.game)), None
    while move is None:
        move = choice.take(_number(policy(_observe(state, choice, state.turn))))
    return move


def _number(action: Any) -> int:
    try:
        return index(action)
    except TypeError:
        raise TypeError(
            f"an action is one whole number, its place in action_names, not {quoted(action)}"
        ) from None


def _observe(state: State, choice: MoveChoice, agent: str) -> Observation:
    board = state.to_array()
    planes = np.zeros((len(board) - FIRST_CELL, board.shape[1]), np.float32)
    planes[:FIRST_CELL] = board
    mask = np.zeros(len(choice.actions.names), np.int8)
    if agent == state.turn:
        planes[TO_MOVE] = 1
        mask.put(choice.legal_actions(), 1)
        for step, action in enumerate(choice.taken):
            if action < len(state.game.cells):
                planes[LATER_CELLS if step else FIRST_CELL, action] = 1
    return {"observation": planes, "action_mask": mask}


class GameEnv(AECEnv[str, Observation, Any]):  # type: ignore[misc]
    """`match` is the `State` being played, and `action_names` says what each action is."""

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f"render_mode is 'ansi' or None, not {quoted(render_mode)}")
        board = game.new_state().to_array()
        if not game.cells or board.shape[1:] != (len(game.cells),):
            raise InputError(f"{game} has no planes: it needs cells, and a column for each")
        self.game, self.render_mode = game, render_mode
        self.metadata = {"name": str(game), "render_modes": ["ansi"], "is_parallelizable": False}
        self.possible_agents = [color.value for color in Color]
        self._actions = actions_of(game)
        self.action_names = self._actions.names
        shape, actions = (len(board) - FIRST_CELL, len(game.cells)), len(self.action_names)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a match, from `options["position"]` if given. The games have no chance to seed."""
        self.match = self.game.new_state((options or {}).get("position"))
        self._moves = 0
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._begin_turn()

    def observe(self, agent: str) -> Observation:
        return _observe(self.match, self._choice, Color(agent))

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
        elif (move := self._choice.take(_number(action))) is not None:
            self.match.push(move)
            self._moves += 1
            self._begin_turn()

    def render(self) -> str | None:
        return str(self.match) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo wants this wherever there is `render`."""

    def _begin_turn(self) -> None:
        self.agent_selection = self.match.turn.value
        self._choice = MoveChoice(self.match, self._actions)
        if self.match.is_over():
            self.terminations = dict.fromkeys(self.agents, True)
            # A swap hands over the stone and not the colour, so each agent is paid by its name.
            if winner := self.match.winner():
                self.rewards = {agent: 1.0 if agent == winner else -1.0 for agent in self.agents}
                self._accumulate_rewards()
        elif self._moves >= MAX_MOVES:
            self.truncations = dict.fromkeys(self.agents, True)
