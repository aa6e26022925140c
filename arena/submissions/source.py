"""What a student's Python files define and import. They are parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from arena.submissions.archive import Files

_MAX_PARSED = 2 << 20  # bytes a submission; parsing takes some hundred times that in memory
_CLASS = re.compile(rb"^class +(\w{1,200}) *\(([\w., ]{0,200})", re.MULTILINE)
_IMPORT = re.compile(rb"^[ \t]{0,40}(?:from|import) +(\w{1,200})", re.MULTILINE)


@dataclass(frozen=True)
class PythonFile:
    path: PurePosixPath
    classes: dict[str, set[str]] = field(default_factory=dict)  # each with the names of its bases
    imports: frozenset[str] = frozenset()  # every part of every name
    packages: frozenset[str] = frozenset()  # the first parts alone; "" for a relative import
    built_in_bots: frozenset[str] = frozenset()  # what it imports from arena_bots
    error: str = ""
    bots: tuple[str, ...] = ()  # its classes that derive from Bot

    @property
    def module(self) -> str:
        return self.path.parent.name if self.path.stem == "__init__" else self.path.stem


def read_sources(files: Files) -> list[PythonFile]:
    """Those nearest the top come first."""
    sources, left = [], _MAX_PARSED
    for path in sorted(files, key=lambda path: (len(path.parts), path)):
        if len(files[path]) <= left:
            left -= len(files[path])
            sources.append(_parsed(path, files[path]))
        else:
            sources.append(_skimmed(path, files[path]))
    return _with_bots(sources)


def imported_by(start: PythonFile, sources: Iterable[PythonFile]) -> list[PythonFile]:
    """It, and the files that it imports, however indirectly."""
    by_module: dict[str, list[PythonFile]] = {}
    for source in sources:
        if source is not start:
            by_module.setdefault(source.module, []).append(source)
    found = [start]
    for source in found:
        for name in sorted(source.imports):
            found += by_module.pop(name, [])
    return found


def _parsed(path: PurePosixPath, text: bytes) -> PythonFile:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return replace(_skimmed(path, text), error=_explained(path, text, error))
    imported: dict[str, str] = {}  # the full name, by the name that the file uses
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = f".{node.module or ''}" if node.level else node.module
            names += [f"{module}.{alias.name}" for alias in node.names]
            imported |= {a.asname or a.name: f"{module}.{a.name}" for a in node.names}
    classes = {
        node.name: {imported.get(base, base) for base in map(_dotted, node.bases)}
        for node in nodes
        if isinstance(node, ast.ClassDef)
    }
    bases = {base for each in classes.values() for base in each}
    return PythonFile(
        path,
        classes={name: set(map(_last, each)) for name, each in classes.items()},
        imports=frozenset(part for name in names for part in name.split(".")),
        packages=frozenset(name.partition(".")[0] for name in names),
        built_in_bots=frozenset(_last(base) for base in bases if base.startswith("arena_bots.")),
    )


def _dotted(node: ast.expr) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(parts)])


def _last(name: str) -> str:
    return name.strip().rpartition(".")[2]


def _skimmed(path: PurePosixPath, text: bytes) -> PythonFile:
    """For a file that is broken or huge: it may be the bot all the same."""
    text = text.replace(b"\0", b"")  # of UTF-16
    found = _CLASS.findall(text)
    classes = {name.decode(): set(map(_last, bases.decode().split(","))) for name, bases in found}
    imports = frozenset(name.decode() for name in _IMPORT.findall(text))
    return PythonFile(path, classes, imports, imports)


def _explained(path: PurePosixPath, text: bytes, error: Exception) -> str:
    if b"\0" in text:
        return f"{path.name} is not UTF-8 text"
    if isinstance(error, SyntaxError):
        line = f", line {error.lineno}" if error.lineno else ""
        return f"{path.name}{line}: {type(error).__name__}: {error.msg}"
    return f"{path.name} is nested too deeply for Python"


def _with_bots(sources: list[PythonFile]) -> list[PythonFile]:
    """Classes are known by their names alone, which is enough to tell a bot from a helper."""
    heirs: dict[str, list[str]] = {}
    for source in sources:
        for name, bases in source.classes.items():
            for base in bases:
                heirs.setdefault(base, []).append(name)
    bots = ["Bot", *(name for source in sources for name in source.built_in_bots)]
    for name in bots:
        bots += heirs.pop(name, [])
    known = set(bots)
    return [
        replace(source, bots=tuple(name for name, of in source.classes.items() if of & known))
        for source in sources
    ]
