"""Importing and building a Python bot, with plain words for the usual slips."""

import inspect
import re
import sys
from functools import reduce
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

from arena.errors import did_you_mean
from arena.players.bot import Bot
from arena.players.failure import BotFailure, End
from arena.players.params import fit_params
from arena.players.seeding import GlobalSeeds


class BotClass:
    """A bot's class with its parameters. This runs the bot's code, so only its own process may."""

    def __init__(
        self, source: str, module: str, attribute: str, root: str, params: dict[str, Any]
    ) -> None:
        self._seeds = GlobalSeeds()
        self._seeds.set(0)  # for tables that are drawn at import
        if source:
            loaded = _import_file(Path(source))
        else:
            if find_spec(module.partition(".")[0]) is None:
                sys.path.append(root)
            loaded = import_module(module)
        self.cls = _named_class(loaded, attribute) if attribute else _only_class(loaded)
        _check_method(self.cls)
        self._params = fit_params(self.cls, params)

    @property
    def games(self) -> list[str] | None:
        games = self.cls.games
        if games is None:
            return None
        return [name.lower() for name in ([games] if isinstance(games, str) else games)]

    def build(self, seed: int) -> Bot:
        from copy import deepcopy

        self._seeds.set(seed)
        bot = self.cls.__new__(self.cls)
        vars(bot)["rng"] = Random(seed)
        self.cls.__init__(bot, **deepcopy(self._params))
        return bot


def _slip(message: str) -> BotFailure:
    return BotFailure(End.CRASH, message)


def _import_file(path: Path) -> ModuleType:
    name = path.stem
    imports_itself = re.search(rf"(import|from) +{re.escape(name)}\b".encode(), path.read_bytes())
    if name in ("random", "arena") or (name in sys.stdlib_module_names and imports_itself):
        raise _slip(f"is in a file called {path.name}, which hides the module {name}; rename it")
    # A bot's own folder comes first, as for a script. A shared one comes last, so that a
    # rival's file cannot replace a library.
    sys.path.insert(0 if name == "bot" else len(sys.path), str(path.parent))
    if name == "bot" and path.with_name("random.py").exists():
        raise _slip("has a file called random.py, which hides the module random; rename it")
    sys.dont_write_bytecode = True  # keep the submissions folder as it was handed in
    taken = not name.isidentifier() or name in sys.modules
    if taken or getattr(find_spec(name), "origin", None) != str(path):
        name = "_arena_bot"
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    exec(loader.source_to_code(path.read_bytes(), path), vars(module))
    return module


def _is_bot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot) and value is not Bot


def _where(module: ModuleType) -> str:
    return Path(module.__file__ or module.__name__).name


def _named_class(module: ModuleType, attribute: str) -> type[Bot]:
    try:
        found: Any = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        hint = did_you_mean(attribute, (k for k, v in vars(module).items() if _is_bot(v)))
        raise _slip(f"has no class {attribute} in {_where(module)}{hint}") from None
    if not _is_bot(found):
        raise _slip(f"names {attribute}, which is not a subclass of arena.Bot")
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
        raise _slip(f"has no Bot subclass in {where}; write: class {name}(Bot):")
    if len(bots) > 1:
        names = [cls.__name__ for cls in bots]
        raise _slip(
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
        raise _slip(f"has no method choose_move in {cls.__name__}{found}; write: {wanted}")
    method = inspect.getattr_static(cls, "choose_move")
    if inspect.isfunction(method):
        try:
            inspect.signature(method).bind("self", "state", "clock")
        except TypeError:
            raise _slip(f"has a choose_move with the wrong arguments; write: {wanted}") from None
