"""A bot's `params`, held against the signature of its `__init__`."""

import inspect
from typing import Any

from arena.errors import InputError, did_you_mean
from arena.players.failure import BotFailure, End
from arena.specs import convert

_KINDS = {kind.__name__: kind for kind in (bool, int, float, str)}


def parameters(cls: type) -> list[inspect.Parameter]:
    if cls.__init__ is object.__init__:  # type: ignore[misc]
        return []
    listed = list(inspect.signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]
    return [p for p in listed if p.kind is not p.VAR_POSITIONAL]


def fit_params(cls: type, params: dict[str, Any]) -> dict[str, Any]:
    """Refuse unknown and missing names, and give `"200"` or `1e3` the type that is declared."""
    listed = parameters(cls)
    known = {p.name: p for p in listed if p.kind is not p.VAR_KEYWORD}
    fitted = dict(params)
    for key, value in params.items():
        if key in known:
            try:
                fitted[key] = _fit(value, known[key])
            except InputError as error:
                raise BotFailure(End.CRASH, f"has a bad parameter {key}: {error}", key) from None
        elif len(known) == len(listed):
            hint = did_you_mean(key, known) or f" (it takes {', '.join(known) or 'none'})"
            raise BotFailure(End.CRASH, f"has no parameter {key!r}{hint}", key)
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in params:
            raise BotFailure(End.CRASH, f"needs the parameter {name}, which has no default")
    return fitted


def _fit(value: Any, parameter: inspect.Parameter) -> Any:
    if value is None:
        return None
    if parameter.annotation is parameter.empty:
        # A default only hints at the type: `depth=2` may well take 2.5.
        try:
            return convert(value, type(parameter.default)) if isinstance(value, str) else value
        except InputError:
            return value
    declared = getattr(parameter.annotation, "__name__", "")
    name = declared if declared in _KINDS else str(parameter.annotation).removesuffix(" | None")
    return convert(value, _KINDS[name]) if name in _KINDS else value
