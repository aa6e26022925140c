"""A bot's code, and how it is launched."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from arena.errors import InputError
from arena.players.built_in import REVISIONS
from arena.players.folders import files_under
from arena.players.recipe import Recipe, source_files

FOLDER_BOT = "bot.py"
MAX_DECLARED = 20_000  # files; a working directory may be a whole home folder
_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

Variables = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Program:
    """All that is needed to start a bot's process. Making one runs none of the bot's code."""

    use: str  # its spec as it was written, without the parameters
    folder: Path  # its working directory
    base: Path  # what `use`, `dir` and `patterns` are relative to
    dir: str = ""  # the key `dir`, as it was written
    patterns: tuple[str, ...] = ()  # the key `files`, as it was written
    listed: tuple[Path, ...] = ()  # what those match
    # The files and folders that its entry declares, which are all that a sandbox shows of it.
    # The first is its source file, folder, package or executable.
    files: tuple[Path, ...] = ()
    ignored: tuple[Path, ...] = ()  # no part of it, though they may lie in its folder
    source: Path | None = None  # a Python bot has a source file or a module
    module: str = ""
    package: tuple[Path, ...] = ()  # the top-level package or file that holds the module
    root: str = ""  # of a copied package: its folder, which wins over an installed one
    copy: Path | None = None  # of a copied program: the folder that holds all of it
    attribute: str = ""  # its class; in a source file, empty means the only one
    command: tuple[str, ...] = ()  # an engine has a command
    recipe: Recipe | None = None  # of an engine that is built; its command is the product
    games: tuple[str, ...] | None = None
    version: str = ""  # of a ladder's version: the spec that finds it, in place of `use` and `base`
    env: Variables = field(default=(), repr=False)  # may be secret: never stored or shown
    tuning: Variables | None = None  # on a cluster, the runner's `tuning_variables`
    stranger: bool = False  # its code reached the user through arena, and they have not trusted it
    problem: str = ""  # why it was not found, in which case it cannot start

    @property
    def needs_build(self) -> bool:
        return self.recipe is not None and not self.problem

    @property
    def is_built_in(self) -> bool:
        return self.module in REVISIONS and not self.root

    @property
    def home(self) -> Path:
        """The folder from which its files are named."""
        code = self.recipe.makefile if self.recipe else self.source
        code = code or next(iter(self.package), None)
        return code.parent if code else self.folder

    def in_copy(self, folder: Path) -> Self:
        """All that is in the folder of a copy is the bot's own, so a sandbox may show it."""
        installed = () if self.stranger else self.files  # or its manifest could ask for any file
        built = [self.recipe.place] if self.recipe else []
        files = tuple(dict.fromkeys([folder, *built, *installed]))
        return self if self.is_built_in else replace(self, files=files, copy=folder)

    def variables(self) -> Variables:
        """Its `env`. A copied engine is also led to its own libraries, and not to the originals
        that CMake links by their full paths."""
        is_prebuilt = self.command and not self.recipe
        copied = self.copy.rglob("lib*.so*") if self.copy and is_prebuilt else ()
        if not (folders := sorted({str(library.parent) for library in copied})):
            return self.env
        own = dict(self.env)
        folders += filter(None, [own.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH"))])
        return tuple((own | {"LD_LIBRARY_PATH": os.pathsep.join(folders)}).items())

    def sources(self) -> dict[str, Path]:
        """The files that it is built from, by name."""
        return source_files(self.home, self.ignored)

    def declared_files(self) -> list[Path]:
        """What it is taken to read where that cannot be observed: `files`, or its whole folder."""
        if self.recipe:
            return list(self.sources().values())
        whole = self.files if self.package or self.dir or self.copy else (*self.files, self.home)
        code = [self.source] if self.source else [path for path in self.files if path.is_file()]
        roots = (*code, *self.package, *self.listed) if self.listed else whole
        paths = (path for root in roots for path in files_under(root))
        found = dict.fromkeys(islice(paths, MAX_DECLARED + 1))
        if len(found) > MAX_DECLARED:
            raise InputError(
                f"this system does not let arena see what {self.use} reads, and its folder has "
                f"over {MAX_DECLARED:,} files. Give it a folder of its own, or list its `files`"
            )
        return [path for path in found if path not in self.ignored]

    def argv(self, params: Mapping[str, Any] | None = None) -> list[str]:
        """`params` are for a Python bot that serves another runner, which will not send any."""
        if self.recipe:  # it runs where it was built, beside all else that the build made
            return ["/bin/sh", "-c", 'cd "${0%/*}" && exec "$0"', *self.command]
        if self.command:
            return list(self.command)
        given = [] if params is None else [json.dumps(params)]
        # -P keeps a stray random.py in the working directory from replacing the real one.
        return [sys.executable, "-P", "-m", "arena.players.host", self.class_location(), *given]

    def class_location(self) -> str:
        """The arguments of `BotClass`, as JSON."""
        location = {
            "source": str(self.source or ""),
            "module": self.module,
            "attribute": self.attribute,
            "root": str(self.package[0].parent) if self.package else "",
        }
        return json.dumps(location | ({"copied": True} if self.root else {}))


def tuning_variables() -> Variables:
    """Those of this process that change how fast a bot runs."""
    return tuple((name, value) for name, value in os.environ.items() if _is_tuning(name))


def _is_tuning(name: str) -> bool:
    return name in _THREAD_SETTINGS or name.startswith("MALLOC_")


def thread_limits(environment: Mapping[str, str]) -> dict[str, str]:
    """Bots share the cores, so each gets one numeric thread unless the user says otherwise."""
    told = any(environment.get(name, "1") != "1" for name in _THREAD_SETTINGS)
    return {} if told else dict.fromkeys(_THREAD_SETTINGS, "1")


def bot_environment(program: Program | None = None) -> dict[str, str]:
    inherited = dict(os.environ)
    if program and program.tuning is not None:  # Dask's nanny sets some for its own sake
        kept = (name for name in inherited if not _is_tuning(name) and not name.startswith("DASK_"))
        inherited = {name: inherited[name] for name in kept} | dict(program.tuning)
    # A nanny also sets this in the process that starts it, and it slows NumPy severalfold.
    if inherited.get("MALLOC_TRIM_THRESHOLD_") == "65536":
        del inherited["MALLOC_TRIM_THRESHOLD_"]
    own = dict(program.variables()) if program else {}
    threads = thread_limits(inherited | own)
    environment = {**inherited, **threads, "PYTHONHASHSEED": "0", "PYTHONBREAKPOINT": "0"}
    if search_path := environment.get("PYTHONPATH"):  # a bot has another working directory
        folders = (str(Path(entry).absolute()) for entry in search_path.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment | own
