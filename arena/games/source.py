"""A game in one file. Its text is the game: it is what is fingerprinted, kept and sent.

A results folder holds that text, but nothing is ever run from there. A record names its rules by
digest, and they are looked up among the texts that this user has loaded or trusted.
"""

import copyreg
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from arena.atomic import write_atomically
from arena.errors import InputError, did_you_mean, quoted
from arena.games import faults
from arena.games.game import Game
from arena.games.state import State
from arena.origin import data_folder

MAX_BYTES = 1 << 20
_DIGEST = re.compile(r"[0-9a-f]{64}")
_NAME = re.compile(r"[a-z_][a-z0-9_-]{0,59}")
_HINTS = {"__file__": "; a game in a file has no folder, so put its data in the file"}


class UntrustedRules(InputError):
    """Records name rules that this user has neither run nor trusted."""


@dataclass(frozen=True)
class Source:
    text: str
    file: str  # what tracebacks call it

    @cached_property
    def digest(self) -> str:
        from hashlib import sha256

        return sha256(self.text.encode(errors="surrogatepass")).hexdigest()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def read_source(path: Path) -> Source:
    from importlib.util import decode_source

    if not path.is_file():
        near = did_you_mean(path.name, (each.name for each in path.parent.glob("*.py")))
        raise InputError(f"there is no file {path}{near}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES >> 20} MB; make a package of the game")
        source = Source(decode_source(path.read_bytes()), path.name)
    except (SyntaxError, UnicodeError):
        raise InputError(f"Python cannot read {path}; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if neighbor := _imported_neighbor(source, path.parent):
        raise InputError(
            f"{path} imports {neighbor.name}, which lies beside it and would not be kept with the "
            "results. Put the whole game in one file, or make a package of it"
        )
    return source


def _imported_neighbor(source: Source, folder: Path) -> Path | None:
    import ast

    try:
        nodes = list(ast.walk(ast.parse(source.text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None  # running it will say so
    names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module]
    for top in sorted({name.partition(".")[0] for name in names}):
        if top not in ("arena", "arena_bots", *sys.stdlib_module_names):
            if (folder / top / "__init__.py").is_file():
                return folder / top
            if (folder / f"{top}.py").is_file():
                return folder / f"{top}.py"
    return None


def source_of(game: Game) -> Source | None:
    """None if it is not from a file."""
    source: Source | None = vars(type(game)).get("_arena_source")
    return source


def digest_of(game: Game) -> str | None:
    """What a record has under `rules`."""
    return source.digest if (source := source_of(game)) else None


def games_in(source: Source) -> list[type[Game]]:
    """Run the text, once in a process. A class with no `name` of its own is given its own name."""
    return _own_classes(_module_of(source), Game)


def game_named(source: Source, name: str) -> type[Game]:
    found = [cls for cls in games_in(source) if cls.name == name]
    if not found:
        raise InputError(f"{source.file} has no game called {quoted(name)}")
    return found[0]


def _own_classes(module: ModuleType, base: type) -> list[Any]:
    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    return [cls for cls in classes if issubclass(cls, base) and cls.__module__ == module.__name__]


def _module_of(source: Source) -> ModuleType:
    name = faults.MODULE_PREFIX + source.digest
    if module := sys.modules.get(name):
        if "_arena_source" not in vars(module):
            raise InputError('it loads itself; put that under: if __name__ == "__main__":')
        return module
    module = sys.modules[name] = ModuleType(name)
    try:
        _run(source, module)
        _adopt(source, module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _run(source: Source, module: ModuleType) -> None:
    import linecache

    # No such file exists, so tracebacks and debuggers show this version whatever is edited.
    file = f"{source.digest[:12]}/{source.file}"
    linecache.cache[file] = len(source.text), None, source.text.splitlines(keepends=True), file
    try:
        with faults.watchdog(faults.HANG_SECONDS):
            exec(compile(source.text, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit, faults.Hang) as error:
        hint = _HINTS.get(error.name or "", "") if isinstance(error, NameError) else ""
        raise InputError(
            f"{source.file} cannot be loaded: {faults.cause_of(error)}{hint}"
        ) from error


def _adopt(source: Source, module: ModuleType) -> None:
    """Name its games, and have pickles carry the text: no other process can import the module."""
    names: set[str] = set()
    for cls in _own_classes(module, Game):
        cls.name = name = vars(cls).get("name", cls.__name__.lower())
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            problem = "needs a name of small letters, digits, - and _"
        elif name in names or faults.is_built_in(cls):
            problem = "needs a name that no other game has"
        else:
            names.add(name)
            cls._arena_source = source
            copyreg.pickle(cls, partial(_reduce_game, source))
            continue
        raise InputError(f"in {source.file}, {cls.__name__} {problem}, not {quoted(name)}")
    for cls in _own_classes(module, State):
        if cls.__reduce__ is object.__reduce__ and cls.__reduce_ex__ is object.__reduce_ex__:
            copyreg.pickle(cls, partial(_reduce_state, source))
    vars(module)["_arena_source"] = source


def _reduce_game(source: Source, game: Game) -> Any:
    return _board, (source, game.name, game.size, game.options)


def _board(source: Source, name: str, size: int, options: dict[str, Any]) -> Game:
    return game_named(source, name)(size, **options)


def _reduce_state(source: Source, state: State) -> Any:
    contents = state.__reduce_ex__(4)[2:]
    return _blank_state, (source, type(state).__qualname__), *contents


def _blank_state(source: Source, name: str) -> Any:
    cls: Any = reduce(getattr, name.split("."), _module_of(source))
    return cls.__new__(cls)


def trusted_path(digest: str) -> Path:
    """Where the text with this digest is, if it is trusted."""
    return data_folder() / "trusted" / f"{digest}.py"


def trust(source: Source) -> None:
    """Raises `OSError`."""
    if _read_trusted(source.digest) != source.text:
        path = trusted_path(source.digest)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, source.text.encode(errors="surrogatepass"))


def trusted_source(digest: str, game: str) -> Source | None:
    """It runs nothing. A text that this process has run already needs no more trust."""
    if not isinstance(digest, str) or not _DIGEST.fullmatch(digest):
        return None
    source: Source | None = getattr(
        sys.modules.get(faults.MODULE_PREFIX + digest), "_arena_source", None
    )
    if source is None and (text := _read_trusted(digest)) is not None:
        source = Source(text, f"{game}.py" if _NAME.fullmatch(game) else "game.py")
    return source if source and source.digest == digest else None


def _read_trusted(digest: str) -> str | None:
    with suppress(OSError, UnicodeError, RuntimeError):  # the last if there is no home folder
        return trusted_path(digest).read_bytes().decode(errors="surrogatepass")
    return None
