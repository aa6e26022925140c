"""Finding a game by its name."""

import re
from functools import cache
from importlib import import_module
from typing import Any

from arena import plugins
from arena.errors import InputError, quoted
from arena.games.color import Color
from arena.games.game import Game
from arena.specs import split_spec

# Also entry points, but reading those would double the start-up time of every bot process.
BUILT_IN = {"swarm": "arena.games.swarm:Swarm", "cilchefor": "arena.games.cilchefor:Cilchefor"}
_TRIAL_MOVES = 500


def load_game(name: str, size: int | None = None, **options: Any) -> Game:
    """The game registered as `name`, at one size. A board's label will do as the name.

    A label has the size, and any options in brackets: `cilchefor-5(pie=false)`.
    Raises `ValueError` for an unknown game, size or option.
    """
    if not isinstance(name, str):
        raise InputError(f"a game's name is a string, not {quoted(name)}")
    name, inline = split_spec(name)
    named = inline.pop("size", None)
    if (label := re.fullmatch(r"(.+)-([0-9]{1,3})", name)) and not _is_registered(name):
        name, named = label[1], int(label[2])
    if None not in (named, size) and named != size:
        raise InputError(f"{name} is given two sizes, {named} and {size}")
    return game_class(name)(named if size is None else size, **inline | options)


def _is_registered(name: str) -> bool:
    return any(game.name.lower() == name.lower() for game in plugins.installed("game"))


@cache
def game_class(name: str) -> type[Game]:
    target = BUILT_IN.get(name.lower()) or plugins.find("game", name).target
    module, _, attribute = target.partition(":")
    try:
        found = getattr(import_module(module.strip()), attribute.strip())
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"the game {name!r} ({target}) cannot be loaded: {cause}") from error
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise InputError(f"the game {name!r} ({target}) is not a subclass of arena.Game")
    if getattr(found, "name", "").lower() != name.lower():
        raise InputError(f"{target} must set name = {name!r}, the name of its entry point")
    if target not in BUILT_IN.values() and (flaw := _flaw(found)):
        raise InputError(f"the game {name!r} ({target}) {flaw}")
    return found


def _flaw(cls: type[Game]) -> str:
    """Try one match, so that no bot is blamed for what a new game lacks."""
    if cls.new_state is Game.new_state:
        if not hasattr(cls, "state_class"):
            return "must set state_class to its subclass of arena.State"
        if missing := sorted(getattr(cls.state_class, "__abstractmethods__", ())):
            return f"must define {' and '.join(missing)} in the class {cls.state_class.__name__}"
    try:
        state = cls().new_state()
        if not hasattr(state, "game"):
            return "must call super().__init__(game) in its state's __init__"
        if not isinstance(state.turn, Color):
            return f"must make turn a property that gives a Color, not {quoted(state.turn)}"
        moves = state.legal_moves()
        if not isinstance(moves, list) or not moves:
            return f"must give a list of legal moves at the start, not {quoted(moves)}"
        for move in moves:
            if not isinstance(move, str) or move.split() != [move]:
                return f"has the move {quoted(move)}, but a move is a string with no spaces"
        if state.child(moves[0]).copy().history != (moves[0],):
            return "must keep the history in its state's copy; start from copy.copy(self)"
        while not state.is_over() and len(state.history) < _TRIAL_MOVES:
            state.push(state.legal_moves()[0])
        if not isinstance(state.winner(), Color | None):
            return f"must give a Color or None as the winner, not {quoted(state.winner())}"
    except RecursionError:
        return "recurses without end; is_over calls winner and legal_moves, so they cannot call it"
    except Exception as error:
        return f"fails in a trial match: {type(error).__name__}: {error}"
    return ""
