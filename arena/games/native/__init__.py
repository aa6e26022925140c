"""The C++ twins of the built-in games' states, which serve whenever they were built.

rules/ mirrors the Python rules file by file, search/ is the champion's search, and bindings/
makes both into the module `_core`. training/ is a program that learns the champion's weights.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from arena.games.game import Game
from arena.games.state import State


def in_use() -> bool:
    """False if the native module was not built, or if `ARENA_PURE_PYTHON=1` sets it aside."""
    return os.environ.get("ARENA_PURE_PYTHON", "") in ("", "0") and is_built()


@cache
def is_built() -> bool:
    try:
        import_module("arena.games.native._core")
    except ImportError:
        return False
    return True


def fastest(read: Callable[[str | None], State], position: str | None, *rules: Any) -> State:
    """The native twin of the Python state `read(position)` if twins are in use, else that state."""
    if not in_use():
        return read(position)
    return _start(read, *rules).copy() if position is None else _twin(read(position), *rules)


@lru_cache(maxsize=16)
def _start(read: Callable[[str | None], State], *rules: Any) -> State:
    """Kept, because making it takes as long as twenty moves."""
    return _twin(read(None), *rules)


def _twin(state: State, *rules: Any) -> State:
    from arena.games.native.twins import twin_class

    twin = twin_class(type(state))
    native: State = twin(state.game, twin._Rules(*rules), state.position())
    return native


def replay(game: Game, start: str, moves: Sequence[str]) -> State:
    """What a native state unpickles through, so that it loads under either build."""
    state = game.new_state(start)
    for move in moves:
        state.push(move)
    return state
