"""Finding a game by its name."""

from importlib import import_module
from typing import Any

from arena import plugins
from arena.errors import InputError, quoted
from arena.games.game import Game
from arena.specs import split_spec

# Also entry points, but reading those would double the start-up time of every bot process.
BUILT_IN = {"swarm": "arena.games.swarm:Swarm", "cilchefor": "arena.games.cilchefor:Cilchefor"}


def load_game(name: str, size: int | None = None, **options: Any) -> Game:
    """The game registered as `name`, at one size. Options may also follow the name in brackets.

    Raises `ValueError` for an unknown game, size or option.
    """
    if not isinstance(name, str):
        raise InputError(f"a game's name is a string, not {quoted(name)}")
    name, inline = split_spec(name)
    inline_size = inline.pop("size", None)
    return game_class(name)(inline_size if size is None else size, **inline | options)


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
    return found
