"""Completes the C++ classes with all that need not be fast, taken from the Python rules."""

from functools import cache
from typing import Any

from arena.games.native import _core, replay
from arena.games.state import State


@cache
def twin_class(python_class: type[State]) -> Any:
    """The native class of the same name, with every method that it lacks borrowed."""
    twin = getattr(_core, python_class.__name__)
    for name in dir(python_class):
        is_shown = not name.startswith("_") or name.startswith("_repr_")
        if (is_shown and name not in vars(twin)) or name in ("__str__", "__repr__"):
            setattr(twin, name, getattr(python_class, name))
    twin._refuse = _refuse
    twin.__reduce__ = _reduce
    twin.__copy__ = twin.copy
    twin.__deepcopy__ = lambda state, memo: state.copy()
    State.register(twin)  # a native class cannot inherit from an abstract one
    return twin


def _refuse(state: Any, move: Any) -> None:
    """Have the Python rules say what is wrong with a move."""
    state.game._python_state(state.position()).push(move)


def _reduce(state: State) -> tuple[Any, ...]:
    start = state.copy()
    for _ in state.history:
        start.pop()
    return replay, (state.game, start.position(), state.history)
