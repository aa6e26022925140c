"""What `copy.deepcopy` gives, but quickly for containers of plain values."""

import copy
from enum import Enum
from functools import cache
from itertools import chain
from operator import is_
from typing import Any, TypeVar

from arena.games.game import Game

T = TypeVar("T")

# Values of these types are shared. Each enum and each game joins them when it is first met.
_UNCHANGING: set[type] = {type(None), bool, int, float, str, bytes, range}
_CONTAINERS = frozenset({list, dict, set})
_HOOKS = ("__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__", "__new__")


def deep_copy(owner: T, shared: frozenset[str]) -> T:
    """The attributes that are named in `shared` are not copied."""
    attributes = owner.__dict__
    kind: Any = type(owner)
    if not is_only_attributes(kind):
        return copy.deepcopy(owner, {id(v): v for k, v in attributes.items() if k in shared})
    twin: T = object.__new__(kind)
    own = twin.__dict__ = attributes.copy()
    memo = {id(owner): twin}
    for name, value in attributes.items():
        if type(value) not in _UNCHANGING and name not in shared:
            own[name] = _copied(value, memo)
    return twin


class Template:
    """Copies one object many times over, if it has only plain values and containers of them.

    It sees any change to the object, since it compares each part with what it was by identity.
    """

    def __init__(self, owner: object, shared: frozenset[str]) -> None:
        attributes = owner.__dict__
        self._containers = containers = {
            name: value
            for name, value in attributes.items()
            if type(value) not in _UNCHANGING and name not in shared and not _is_constant((value,))
        }
        self._views: list[Any] = [attributes, attributes.values(), *containers.values()]
        self._views += [each.values() for each in containers.values() if type(each) is dict]
        self._is_flat = (
            _CONTAINERS.issuperset(map(type, containers.values()))
            and len(set(map(id, containers.values()))) == len(containers)
            and _is_constant(tuple(chain(*self._views[2:])))
        )
        if self._is_flat:
            self._sizes, self._parts = [*map(len, self._views)], [*chain(*self._views)]

    def copied(self, owner: object) -> dict[str, Any] | None:
        """New attributes, or None if the object is not flat, has changed, or is another."""
        views, attributes = self._views, owner.__dict__
        if not self._is_flat or attributes is not views[0]:
            return None
        if [*map(len, views)] != self._sizes or not all(map(is_, chain(*views), self._parts)):
            return None
        own: dict[str, Any] = attributes.copy()
        for name, value in self._containers.items():
            own[name] = set(iter(value)) if type(value) is set else value.copy()
        return own


@cache
def is_only_attributes(kind: type) -> bool:
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    hooks = (getattr(kind, hook, None) is not getattr(object, hook, None) for hook in _HOOKS)
    return not has_slots and not any(hooks)


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    """`memo` is `deepcopy`'s, so what is one object in the original is one in the copy."""
    kind, is_flat = type(value), _UNCHANGING.issuperset
    if kind in _UNCHANGING:
        return value
    if id(value) in memo:
        return memo[id(value)]
    if kind is list or kind is dict:
        twin = memo[id(value)] = value.copy()
        if kind is dict and not is_flat(map(type, value)) and not _is_constant(tuple(value)):
            del memo[id(value)]  # its keys need copying too
            return copy.deepcopy(value, memo)
        if not is_flat(map(type, value if kind is list else value.values())):
            for key, part in enumerate(value) if kind is list else value.items():
                twin[key] = _copied(part, memo)
        return twin
    if kind is tuple and _is_constant(value):
        return value
    if isinstance(value, Enum | Game):
        _UNCHANGING.add(kind)
        return value
    if kind is set and _is_constant(parts := tuple(value)):
        # Not its own `copy`, whose other order could change the moves that a seed gives.
        return memo.setdefault(id(value), set(parts))
    return copy.deepcopy(value, memo)


def _is_constant(parts: tuple[Any, ...]) -> bool:
    return _UNCHANGING.issuperset(map(type, parts)) or all(
        type(part) in _UNCHANGING or (type(part) is tuple and _is_constant(part)) for part in parts
    )
