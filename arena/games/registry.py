"""Finding a game: by its registered name, its file, or what a record says of it."""

import json
import os
import re
import shlex
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from arena import plugins
from arena.errors import InputError, MissingOption, did_you_mean, quoted
from arena.games import faults
from arena.games.color import Color
from arena.games.game import Game
from arena.games.source import (
    Source,
    UntrustedRules,
    game_named,
    games_in,
    read_source,
    source_of,
    trust,
    trusted_path,
    trusted_source,
)
from arena.games.traits import Traits
from arena.origin import foreign_folder
from arena.plugins import BUILT_IN_GAMES as BUILT_IN
from arena.specs import PYTHON_FILE, join_spec, split_spec

_TRIAL_MOVES = 500


def load_game(name: str | os.PathLike[str], size: int | None = None, **options: Any) -> Game:
    """The game that is registered as `name`, or is in that file (`./trio.py`), at one size.

    Options may follow in brackets, and a board's label will do: `cilchefor-5(pie=false)`.
    A file is read afresh and run. Raises `ValueError` for an unknown game, size or option.
    """
    name = os.fspath(name) if isinstance(name, os.PathLike) else name
    if not isinstance(name, str):
        raise InputError(f"a game's name is a string, not {quoted(name)}")
    name, size, options = _read_spec(name, size, options)
    return _built(game_class(name), size, options)


def stored_game(name: str, size: int, options: dict[str, Any], rules: str | None = None) -> Game:
    """The board that a record or a store names. Since anyone may have written those, it runs
    only what is installed, or the trusted text whose digest is `rules`."""
    if not isinstance(name, str):
        raise InputError(f"a game's name is a string, not {quoted(name)}")
    if rules is None:
        registered, named_size, options = _read_spec(name, size, options)
        return _built(_registered_class(registered), named_size, options)
    if (source := trusted_source(rules, name)) is None:
        raise UntrustedRules(
            f"the rules of {quoted(name)} ({quoted(str(rules)[:12])}) are code that you have not "
            "run or trusted on this machine. Read them with `arena trust RESULTS --show`, and "
            "allow them with `arena trust RESULTS`, or `arena trust FILE.py` if you have the file"
        )
    return _built(game_named(source, name), size, options)


def game_file(spec: str) -> tuple[Path, str] | None:
    """The file that a spec names, and the class if it names one."""
    found = PYTHON_FILE.fullmatch(split_spec(spec)[0])
    return (Path(os.path.expanduser(found["path"])), found["attribute"] or "") if found else None  # noqa: PTH111


def relative_to(base: Path, spec: str) -> str:
    """A spec that was written in the folder `base`, as it reads from the working directory."""
    found = PYTHON_FILE.fullmatch(split_spec(spec)[0])
    if not found or found["path"].startswith(("~", "/")) or base == Path.cwd():
        return spec
    return f"{base}/{spec.strip().removeprefix('./')}"


def spec_of(game: Game) -> str:
    """What `load_game` finds its rules by, for a command that a user is to paste."""
    if (source := source_of(game)) is None:
        return game.name
    kept = f"{trusted_path(source.digest)}:{type(game).__name__}"
    return str(vars(type(game)).get("_arena_spec", kept))


def unusual_options(game: Game) -> dict[str, Any]:
    """Those that must be given to get this board again."""
    defaults = game.default_options
    return {k: v for k, v in game.options.items() if k not in defaults or v != defaults[k]}


def ugi_options(declared: Collection[str]) -> list[str]:
    """The options of a game that can be options of UGI, where names ignore case."""
    taken = ["game", "size", "seed", *(key.lower() for key in declared)]
    return [key for key in declared if taken.count(key.lower()) == 1]


def ugi_name(game: Game) -> str:
    """The value of the option `Game`. It holds the options that cannot be sent on their own."""
    if not game.options.keys() <= game.default_options.keys():
        return str(game)
    own = ugi_options(game.default_options)
    return join_spec(game.name, {k: v for k, v in game.options.items() if k not in own})


def write_for_host(game: Game) -> str:
    """One line from which a Python bot's process gets the board, with its options' types intact.
    It holds the text of a file, so a sandbox or another machine needs no copy, and an edit in
    mid-run changes nothing."""
    file = [source.text, source.file] if (source := source_of(game)) else None
    return json.dumps([game.name, game.size, unusual_options(game), file])


def read_in_host(line: str) -> Game:
    """The reverse of `write_for_host`."""
    try:
        name, size, options, file = json.loads(line)
        options, source = dict(options), file and Source(*map(str, file))
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"no game is called {quoted(line)}") from None
    cls = game_named(source, str(name)) if source else _registered_class(str(name))
    return cls(size, **options)


def game_class(name: str) -> type[Game]:
    """Of a name that the user gave: it may be a file, which is then run."""
    file = game_file(name)
    return _file_class(name, *file) if file else _registered_class(name)


@cache
def traits_of(name: str) -> Traits:
    """By the game's name, so that it serves for stored results whose plugin is not installed."""
    traits: Traits = vars(game_class(name))["_arena_traits"] if name in BUILT_IN else Traits()
    return traits


def _read_spec(
    spec: str, size: int | None, options: dict[str, Any]
) -> tuple[str, int | None, dict[str, Any]]:
    name, inline = split_spec(spec)
    named = inline.pop("size", None)
    if (label := re.fullmatch(r"(.+)-([0-9]{1,3})", name)) and not _is_registered(name):
        name, named = label[1], int(label[2])
    if None not in (named, size) and named != size:
        raise InputError(f"{name} is given two sizes, {named} and {size}")
    return name, named if size is None else size, inline | options


def _built(cls: type[Game], size: int | None, options: dict[str, Any]) -> Game:
    if "_arena_source" not in vars(cls):
        if vet := vars(cls).get("_arena_vet"):  # its library may crash where it should refuse
            vet(size, options)
        return cls(size, **options)
    with faults.watchdog(faults.HANG_SECONDS), faults.rules_blamed():
        return cls(size, **options)


def _file_class(spec: str, path: Path, attribute: str) -> type[Game]:
    source = read_source(path)
    if foreign_folder(path) and not trusted_source(source.digest, path.stem):
        raise UntrustedRules(
            f"{path} is a stranger's code, and a game's rules run outside the sandbox. If you "
            f"have read it and trust it with all your files: arena trust {shlex.quote(str(path))}"
        )
    games = games_in(source)
    if attribute:
        found = [cls for cls in games if cls.__name__ == attribute]
    else:  # a class that others build on, and that cannot be played, is only their base
        playable = [
            cls
            for cls in games
            if hasattr(cls, "state_class") or cls.new_state is not Game.new_state
        ]
        found = playable or games
    if len(found) > 1:
        names = ", ".join(cls.__name__ for cls in found)
        raise InputError(
            f"{path} has several games ({names}); name one: {path}:{found[0].__name__}"
        )
    if not found:
        hint = did_you_mean(attribute, (cls.__name__ for cls in games))
        called = f" called {attribute}{hint}" if attribute else ""
        raise InputError(f"{path} has no subclass of arena.Game{called}")
    [cls] = found
    if "_arena_spec" not in vars(cls):
        with faults.watchdog(faults.HANG_SECONDS):
            if problem := _first_problem(cls):
                raise InputError(f"the game in {path} {problem}")
    cls._arena_spec = spec  # type: ignore[attr-defined]
    with suppress(OSError, RuntimeError):  # then reading its results will ask for `arena trust`
        trust(source)
    return cls


@cache
def _is_registered(name: str) -> bool:
    return any(game.name.lower() == name.lower() for game in plugins.installed("game"))


def _target(name: str) -> str:
    try:
        return BUILT_IN.get(name.lower()) or plugins.find("game", name).target
    except InputError:
        if name.isidentifier() and os.path.isfile(f"{name}.py"):  # noqa: PTH113 (a long name raises)
            raise InputError(
                f"no game is called {name!r}; for the file, write ./{name}.py"
            ) from None
        raise


@cache
def _registered_class(name: str) -> type[Game]:
    target = _target(name)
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
    if target not in BUILT_IN.values() and (problem := _first_problem(found)):
        raise InputError(f"the game {name!r} ({target}) {problem}")
    return found


def _first_problem(cls: type[Game]) -> str:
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
    except MissingOption:
        pass
    except RecursionError:
        return "recurses without end; is_over calls winner and legal_moves, so they cannot call it"
    except (Exception, SystemExit, faults.Hang) as error:
        return f"fails in a trial match: {faults.cause_of(error)}"
    return ""
