"""A short hash that changes when a bot's files, class or parameters do."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from arena.players.entrant import Entrant
from arena.specs import write_scalar

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w, \t]+))", re.MULTILINE)
_NOT_CODE = ("matches.db", "pyvenv.cfg")  # these mark a results folder and an environment
OUTPUT = (".log", ".pyc", ".html", ".gif", ".png", ".svg", ".pgn")  # of the bot, or of arena
_INSTALLED = {"arena", "arena_bots", *sys.stdlib_module_names}


def fingerprint(entrant: Entrant, ignored: Collection[Path] = ()) -> str:
    """Where the files are does not matter, so a bot may be moved or sent to another machine."""
    params = {
        key: value if isinstance(value, list | dict) else write_scalar(value)
        for key, value in entrant.params.items()
    }
    arguments = [
        Path(word).name if os.path.isfile(entrant.folder / word) else word  # noqa: PTH113
        for word in entrant.command[1:]
    ]
    identity = [entrant.module, entrant.attribute, arguments, params]
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode())
    for root in [*entrant.files, *neighbors_imported(entrant)]:
        for path in files_under(root):
            if path not in ignored:
                digest.update(os.fsencode(path.relative_to(root)))
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def files_under(root: Path) -> Iterator[Path]:
    """A bot's files in a fixed order, without what running it leaves behind."""
    if root.is_file():
        yield root
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        folders[:] = sorted(name for name in folders if _is_code(here / name))
        yield from (here / name for name in sorted(names) if _is_code(here / name))


def _is_code(path: Path) -> bool:
    if path.name.startswith(".") or path.name == "__pycache__":
        return False
    if path.is_dir():
        return not any((path / marker).exists() for marker in _NOT_CODE)
    return path.is_file() and path.suffix not in OUTPUT


def neighbors_imported(entrant: Entrant) -> list[Path]:
    """The modules and packages beside a single-file bot that it imports, however indirectly."""
    if entrant.source is None or entrant.files != (entrant.source,):
        return []
    found = [entrant.source]
    for root in found:
        for name in _imported_names(root):
            package = entrant.source.with_name(name)
            module = package.with_suffix(".py")
            if module not in found and module.is_file():
                found.append(module)
            elif package not in found and name not in _INSTALLED and any(package.glob("*.py")):
                found.append(package)
    return found[1:]


def _imported_names(root: Path) -> Iterator[str]:
    for path in files_under(root):
        if path.suffix.lower() == ".py":
            lines = _IMPORT.findall(path.read_bytes())
            yield from b" ".join(map(b" ".join, lines)).replace(b",", b" ").decode().split()
