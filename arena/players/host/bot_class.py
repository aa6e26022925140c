"""Importing a Python bot, and building it for a match with its parameters and seed."""

import inspect
import random
import sys
from collections.abc import Sequence
from copy import deepcopy
from functools import reduce
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

from arena.errors import InputError, did_you_mean
from arena.players.bot import Bot
from arena.players.failure import BotFailure, End
from arena.players.host.loader import import_bot_file, import_bot_module, mistake
from arena.specs import convert

_KINDS = {kind.__name__: kind for kind in (bool, int, float, str)}


class BotClass:
    """A bot's class with its parameters. This runs the bot's code, so only its own process may."""

    def __init__(
        self, source: str, module: str, attribute: str, root: str, copied: bool = False
    ) -> None:
        self._seeds = GlobalSeeds()
        self._seeds.set(0)  # for tables that are drawn at import
        loaded = (
            import_bot_file(Path(source)) if source else import_bot_module(module, root, copied)
        )
        self.cls = class_in(loaded, attribute)
        self._params: dict[str, Any] = {}

    def set_params(self, params: dict[str, Any]) -> None:
        """For the bots that are built from now on."""
        self._params = fit_params(self.cls, params)

    @property
    def games(self) -> list[str] | None:
        return games_of(self.cls)

    def build(self, seed: int) -> Bot:
        self._seeds.set(seed)
        return new_bot(self.cls, deepcopy(self._params), Random(seed))


def class_in(module: ModuleType, attribute: str) -> type[Bot]:
    """The class of this name or, without one, the module's only bot."""
    cls = _named_class(module, attribute) if attribute else _only_class(module)
    _check_method(cls)
    return cls


def games_of(bot: Bot | type[Bot]) -> list[str] | None:
    """The games that it says it plays, in lower case. None means any."""
    if (games := bot.games) is None:
        return None
    return [name.lower() for name in ([games] if isinstance(games, str) else games)]


def new_bot(cls: type[Bot], params: dict[str, Any], rng: Random) -> Bot:
    bot = cls.__new__(cls)
    vars(bot)["rng"] = rng  # first, so that `__init__` can use it
    cls.__init__(bot, **params)
    return bot


def _is_bot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot) and value is not Bot


def _where(module: ModuleType) -> str:
    return Path(module.__file__ or module.__name__).name


def _named_class(module: ModuleType, attribute: str) -> type[Bot]:
    try:
        found: Any = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        hint = did_you_mean(attribute, (k for k, v in vars(module).items() if _is_bot(v)))
        raise mistake(f"has no class {attribute} in {_where(module)}{hint}") from None
    if not _is_bot(found):
        raise mistake(f"names {attribute}, which is not a subclass of arena.Bot")
    cls: type[Bot] = found
    return cls


def _only_class(module: ModuleType) -> type[Bot]:
    classes = list(dict.fromkeys(v for v in vars(module).values() if isinstance(v, type)))
    own = [cls for cls in classes if cls.__module__ == module.__name__]
    bots = list(filter(_is_bot, own))
    near = [cls.__name__ for cls in own if hasattr(cls, "choose_move")]
    if not bots and not near:
        # A bot.py may just import its class from a helper, but a built-in bot is no entry.
        bots = [c for c in classes if _is_bot(c) and not c.__module__.startswith("arena_bots.")]
    bots = [cls for cls in bots if not inspect.isabstract(cls)] or bots[-1:]
    where = _where(module)
    if not bots:
        name = near[0] if near else "MyBot"
        raise mistake(f"has no Bot subclass in {where}; write: class {name}(Bot):")
    if len(bots) > 1:
        names = [cls.__name__ for cls in bots]
        raise mistake(
            f"has {len(bots)} Bot subclasses in {where} ({', '.join(names)}); "
            f"keep one, or choose with {where}:{names[-1]}"
        )
    return bots[0]


def _check_method(cls: type[Bot]) -> None:
    wanted = "def choose_move(self, state, clock):"
    if cls.choose_move is Bot.choose_move:
        from difflib import get_close_matches

        near = get_close_matches("choose_move", set(dir(cls)) - set(dir(Bot)), n=1, cutoff=0.5)
        found = f" (it has {near[0]})" if near else ""
        raise mistake(f"has no method choose_move in {cls.__name__}{found}; write: {wanted}")
    method = inspect.getattr_static(cls, "choose_move")
    if inspect.isfunction(method):
        try:
            inspect.signature(method).bind("self", "state", "clock")
        except TypeError:
            raise mistake(f"has a choose_move with the wrong arguments; write: {wanted}") from None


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


class GlobalSeeds:
    """Also an import hook: NumPy is too slow to import for every bot, and a bot that imports
    it in mid-match must draw the same numbers as one whose process already had it."""

    def __init__(self) -> None:
        self._seed = 0
        sys.meta_path.insert(0, self)

    def set(self, seed: int) -> None:
        self._seed = seed % 2**32
        random.seed(seed + 2**32)  # not the stream of the bot's own `rng`
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(self._seed)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(self._seed)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec
