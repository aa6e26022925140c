"""Imports a bot's file or module, and explains the usual mistakes."""

import codecs
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.players.failure import BotFailure, End, explain

_GUARD = 'put what should run only in a script under: if __name__ == "__main__":'


def mistake(message: str) -> BotFailure:
    return BotFailure(End.CRASH, message)


def import_bot_module(module: str, root: str, copied: bool) -> ModuleType:
    """`root` is the folder that holds its package."""
    if copied:
        _write_no_bytecode()
        sys.meta_path.insert(0, _CopiedModules(root))
        sys.meta_path.append(_MissingModules(root))
        sys.path.insert(0, root)  # for the processes that it spawns, which have no such hook
    elif find_spec(module.partition(".")[0]) is None:
        sys.path.append(root)
    _stand_in_for_main(module)
    with _no_tournament():
        return import_module(module)


def import_bot_file(path: Path) -> ModuleType:
    name, source = path.stem, path.read_bytes()
    imports_itself = re.search(rb"(import|from) +%b\b" % re.escape(os.fsencode(name)), source)
    if name in ("random", "arena") or (name in sys.stdlib_module_names and imports_itself):
        raise mistake(f"is in a file called {path.name}, which hides the module {name}; rename it")
    # A bot's own folder comes first, as for a script. A shared one comes last, so that a
    # rival's file cannot replace a library.
    sys.path.insert(0 if name == "bot" else len(sys.path), str(path.parent))
    if name == "bot" and path.with_name("random.py").exists():
        raise mistake("has a file called random.py, which hides the module random; rename it")
    _write_no_bytecode()
    sys.meta_path.append(_MissingModules(str(path.parent)))
    taken = not name.isidentifier() or name in sys.modules
    if taken or getattr(find_spec(name), "origin", None) != str(path):
        name = "_arena_bot"
        os.environ["ARENA_BOT_FILE"] = str(path)
        sys.path.append(str(Path(__file__).with_name("alias")))
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    _stand_in_for_main(name)
    with _hints(path, source), _no_tournament():
        exec(loader.source_to_code(source, path), vars(module))
    return module


def _stand_in_for_main(module: str) -> None:
    """What `python bot.py` has pickled names its classes as those of `__main__`."""

    def find(name: str) -> Any:
        if name.startswith("__") or module not in sys.modules:
            raise AttributeError(name)
        return getattr(sys.modules[module], name)

    vars(sys.modules["__main__"])["__getattr__"] = find


def _write_no_bytecode() -> None:
    """Keep the bot's folder as it was handed in."""
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"


@contextmanager
def _hints(path: Path, source: bytes) -> Iterator[None]:
    try:
        yield
    except (SyntaxError, ValueError):
        named = (file for file in path.parent.glob("*.py") if os.fsencode(file.stem) in source)
        for file in filter(Path.is_file, [path, *named]):
            if file.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                cause = f"has {file.name} saved as UTF-16, which Python cannot read"
                raise mistake(f"{cause}; save it as UTF-8") from None
        raise
    except (SystemExit, EOFError) as error:  # as from argparse, unittest.main() or input()
        raise mistake(f"{explain(error)} as it was imported; {_GUARD}") from None


@contextmanager
def _no_tournament() -> Iterator[None]:
    """A script that enters its own file would start tournaments without end."""
    public = vars(sys.modules["arena"])  # as the bot will see it
    real, importing = public["run_tournament"], True

    @wraps(real)
    def run_tournament(*args: Any, **keys: Any) -> Any:
        if importing:
            raise mistake(f"calls run_tournament as it is imported; {_GUARD}")
        return real(*args, **keys)

    public["run_tournament"] = run_tournament
    try:
        yield
    finally:
        public["run_tournament"], importing = real, False


class _CopiedModules:
    """An import hook by which a copied package wins over its original, even an installed one."""

    def __init__(self, root: str) -> None:
        self._root = root

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        places = [self._root] if path is None else [p for p in path if p.startswith(self._root)]
        spec = PathFinder.find_spec(name, places)
        return spec if spec and spec.has_location else None


class _MissingModules:
    """Python misses a module by a folder's listing, which shows the supervisor no name.

    This last import hook asks for it by name, so that a copy which lacks it is found out.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        for folder in [self._folder] if path is None else path:
            for ending in ("/__init__.py", ".py"):
                os.access(f"{folder}/{name.rpartition('.')[2]}{ending}", os.F_OK)
