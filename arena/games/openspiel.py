"""OpenSpiel's games, as the plugin `openspiel(game=hex, board_size=7)`. It needs that extra."""

import copy
import json
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from functools import cache, partial
from random import Random
from typing import TYPE_CHECKING, Any, Self

from arena.errors import InputError, MissingOption, did_you_mean, quoted
from arena.games.color import Color
from arena.games.game import Game
from arena.games.state import State
from arena.specs import convert, join_spec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DRAWN_AFTER = 10_000  # moves, which is the most that the referee allows
_KEPT = 32  # earlier positions. Many games cannot undo, and a copy holds its whole history
_TRIAL_SECONDS, _TRIAL_BYTES = 30, 8 << 30
_ALIASES = {"size": "board_size"}  # `size` is arena's own word


class OpenSpielState(State):
    """OpenSpiel's states are never changed here, so copies share them."""

    game: "OpenSpiel"

    def __init__(self, game: "OpenSpiel") -> None:
        super().__init__(game)
        self._now = game.start
        self._before: tuple[Any, ...] = ()
        self._moves: tuple[str, ...] = ()
        self._actions: dict[str, int] | None = None

    @property
    def turn(self) -> Color:
        if self._now.is_terminal():
            return self.game.color_of(self._now.full_history()[-1].player).opponent
        return self.game.color_of(self._now.current_player())

    @property
    def history(self) -> tuple[str, ...]:
        return self._moves

    def legal_moves(self) -> list[str]:
        return list(self._named_actions())

    def is_legal(self, move: str) -> bool:
        return isinstance(move, str) and move in self._named_actions()

    def is_over(self) -> bool:
        return len(self._moves) >= DRAWN_AFTER or self._now.is_terminal()

    def winner(self) -> Color | None:
        return self.game.winner_of(self._now)

    def apply(self, move: str) -> None:
        self._before = (*self._before[1 - _KEPT :], self._now)
        self._now = self._now.child(self._named_actions()[move])
        self._moves, self._actions = (*self._moves, move), None

    def push(self, move: str) -> None:
        if not self.is_legal(move):
            super().push(move)  # which says why
        self.apply(move)

    def pop(self) -> str:
        if not self._moves:
            raise IndexError("there is no move to take back")
        if not self._before:
            states = [self.game.start.clone()]
            *actions, _ = self._now.history()
            for action in actions[:-_KEPT]:
                states[0].apply_action(action)
            for action in actions[-_KEPT:]:
                states.append(states[-1].child(action))
            self._before = tuple(states)
        last, self._moves, self._actions = self._moves[-1], self._moves[:-1], None
        self._now, self._before = self._before[-1], self._before[:-1]
        return last

    def copy(self) -> Self:
        return copy.copy(self)

    def playout(self, rng: Random) -> Color | None:
        """No move is named, which is most of the cost of some games."""
        state = self._now.clone()
        for _ in range(DRAWN_AFTER - len(self._moves)):
            if state.is_terminal():
                break
            state.apply_action(rng.choice(state.legal_actions()))
        return self.game.winner_of(state)

    def to_array(self) -> "NDArray[np.float32]":
        """OpenSpiel's observation, with a column for each place of the board."""
        import numpy as np

        if not (board := self.game._arena_board):
            return super().to_array()
        seen = self._now.observation_tensor(max(self._now.current_player(), 0))
        return np.fromiter(seen, np.float32, len(seen)).reshape(-1, board[0] * board[1])

    def position(self) -> str:
        return " ".join(["start", *self._moves])

    def __str__(self) -> str:
        if not self.is_over():
            footer = f"{self.turn} to move"
        else:
            footer = f"{winner} wins" if (winner := self.winner()) else "a draw"
        return f"{str(self._now).rstrip()}\n{footer}"

    def __copy__(self) -> Self:
        state = object.__new__(type(self))
        vars(state).update(vars(self))
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        return self.game.new_state, (self.position(),)

    def _named_actions(self) -> dict[str, int]:
        """A move is one word, so spaces become `_`. Actions of one name get `~` and a number."""
        if self._actions is None:
            actions = [] if self.is_over() else self._now.legal_actions()
            names = ["_".join(self._now.action_to_string(action).split()) for action in actions]
            uses = Counter(names)
            self._actions = {
                name if name and uses[name] == 1 else f"{name}~{action}": action
                for name, action in zip(names, actions, strict=True)
            }
        return self._actions


class OpenSpiel(Game):
    """Any two-player game of OpenSpiel's with no chance and nothing hidden: openspiel(game=hex).

    Its other options are that game's parameters. Whoever moves first is Black.
    """

    name = "openspiel"
    state_class = OpenSpielState

    def __init__(self, size: int | None = None, **options: Any) -> None:
        super().__init__()
        if (name := options.pop("game", None)) is None:
            raise MissingOption("say which of OpenSpiel's games, as in openspiel(game=hex)")
        kind = _game_type(str(name))
        if size not in (None, self.size) and options.setdefault("board_size", size) != size:
            raise InputError(f"{name} is given two sizes, {options['board_size']} and {size}")
        theirs = {_ALIASES.get(key, key): key for key in kind.parameter_specification}
        given = {key: _parameter(kind, theirs, key, options[key]) for key in sorted(options)}
        self.size = given.get("board_size", self.size)
        self._given = {"game": kind.short_name, **given}
        self.start = _start(kind, {theirs[key]: value for key, value in given.items()})
        self._black = self.start.current_player()
        observed = kind.provides_observation_tensor
        shape = self.start.get_game().observation_tensor_shape() if observed else []
        # Its rows and columns, if OpenSpiel observes it as planes.
        self._arena_board: tuple[int, ...] = tuple(shape[1:]) if len(shape) == 3 else ()

    @property
    def options(self) -> dict[str, Any]:
        """Only those given, since in some games one default follows another parameter."""
        return dict(self._given)

    def color_of(self, player: int) -> Color:
        return Color.BLACK if player == self._black else Color.WHITE

    def winner_of(self, state: Any) -> Color | None:
        if not state.is_terminal() or (returns := state.returns())[0] == returns[1]:
            return None
        return self.color_of(int(returns[1] > returns[0]))

    @staticmethod
    def _arena_vet(size: int | None, options: dict[str, Any]) -> None:
        if size not in (None, 1) or options.keys() - {"game"}:
            _require_playable(json.dumps([size, options], sort_keys=True, default=str))

    def _arena_libraries(self) -> dict[str, str]:
        import pyspiel

        return {"OpenSpiel": pyspiel.__version__}

    def __str__(self) -> str:
        return join_spec(self.name, self._given)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._given), ()


def _game_type(name: str) -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError("OpenSpiel's games need: pip install 'hexarena[openspiel]'") from None
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if (kind := kinds.get(name.lower())) is None:
        raise InputError(f"OpenSpiel has no game called {quoted(name)}{did_you_mean(name, kinds)}")
    _refuse_unfit(kind, kind.min_num_players <= 2 <= kind.max_num_players)
    if not kind.default_loadable:
        raise InputError(
            f"OpenSpiel's {name} needs a file or another game, which arena cannot give"
        )
    return kind


def _refuse_unfit(kind: Any, two_players: bool) -> None:
    faults = {
        "is not for two players": not two_players,
        "has chance": kind.chance_mode.name != "DETERMINISTIC",
        "has hidden information": kind.information.name != "PERFECT_INFORMATION",
        "is not played in turns": kind.dynamics.name != "SEQUENTIAL",
    }
    if found := [fault for fault, holds in faults.items() if holds]:
        raise InputError(
            f"OpenSpiel's {kind.short_name} {' and '.join(found)}; arena plays games of two "
            "players who take turns, with no chance and nothing hidden"
        )


def _parameter(kind: Any, theirs: dict[str, str], key: str, value: Any) -> Any:
    if key not in theirs:
        hint = did_you_mean(key, theirs) or f" (it takes {', '.join(theirs) or 'none'})"
        raise InputError(f"OpenSpiel's {kind.short_name} has no parameter {quoted(key)}{hint}")
    default = kind.parameter_specification[theirs[key]]
    try:
        value = convert(value, type(default))
    except InputError as error:
        raise InputError(f"{kind.short_name} parameter {key}: {error}") from None
    if isinstance(value, str) and not (value.isprintable() and set(value).isdisjoint(",()'\"")):
        raise InputError(f"{kind.short_name} parameter {key} cannot hold a comma, quote or bracket")
    # OpenSpiel checks few of these, and crashes on a board of no size.
    if type(value) is int and "size" in key and not 2 <= value <= 100:
        raise InputError(f"{kind.short_name} parameter {key} must be from 2 to 100, not {value}")
    return value


def _start(kind: Any, parameters: dict[str, Any]) -> Any:
    import pyspiel

    spec = join_spec(kind.short_name, parameters)
    try:
        game = pyspiel.load_game(kind.short_name, parameters)
        _refuse_unfit(game.get_type(), game.num_players() == 2)  # parameters can change these
        start = game.new_initial_state()
    except (RuntimeError, TypeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"OpenSpiel refuses {spec}: {cause}") from None
    if start.is_chance_node() or start.is_terminal():
        raise InputError(f"{spec} does not begin with a move")
    return start


@cache
def _require_playable(board: str) -> None:
    """OpenSpiel checks few parameters, and with bad ones fails in mid-match or just crashes."""
    argv = [sys.executable, "-P", "-c", f"from {__name__} import _try; _try()", board]
    try:
        done = subprocess.run(argv, capture_output=True, text=True, timeout=_TRIAL_SECONDS)
        cause = done.stdout.strip() or "it crashes" if done.returncode else ""
    except subprocess.TimeoutExpired:
        cause = f"a few random matches take over {_TRIAL_SECONDS} s"
    if cause:
        size, options = json.loads(board)
        spec = join_spec("openspiel", options | ({"board_size": size} if size else {}))
        raise InputError(f"{spec} is no board that OpenSpiel can play: {cause}")


def _try() -> None:
    """In a process of its own. It leaves an `InputError` for the caller to meet itself."""
    import os
    import resource
    from time import process_time

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit is in force
        resource.setrlimit(resource.RLIMIT_AS, (_TRIAL_BYTES, _TRIAL_BYTES))
    size, options = json.loads(sys.argv[1])
    try:
        game, rng, until = OpenSpiel(size, **options), Random(0), process_time() + 0.3
        for _ in range(200):
            state = game.new_state()
            while not state.is_over() and process_time() < until + 2:
                if not (moves := state.legal_moves()):
                    raise RuntimeError("a player is left with no move")
                state.push(rng.choice(moves))
            str(state), state.winner()
            if process_time() > until:
                break
    except InputError:
        pass
    except Exception as error:
        cause = " ".join(str(error).split())[-200:] or type(error).__name__
        os.write(
            1, b"it cannot name the moves" if type(error) is UnicodeDecodeError else cause.encode()
        )
        os._exit(1)
