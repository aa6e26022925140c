"""What belongs to the machine and to no bot: the system, interpreters and installed libraries.

A program that is not known here counts as the bot's own, which is the safe mistake.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from arena import plugins
from arena.players.process.observer import LIBRARIES
from arena.players.program import Program

_INTERPRETER = re.compile(
    r"(python|pypy|uv|java|node|deno|bun|ruby|perl|lua|luajit|php|julia|dotnet|mono|Rscript"
    r"|cargo|rustc|(ba|da|z|k)?sh|env)[\d.]*t?"
)
_SYSTEM = ["/bin", "/sbin", "/lib", "/lib64", "/etc", "/proc", "/sys", "/System"]
_SYSTEM += [f"/usr/{name}" for name in ("bin", "sbin", "lib", "lib64", "libexec", "share")]
_SYSTEM += [f"/dev/{name}" for name in ("fd", "stdin", "stdout", "stderr", "null")]
_SYSTEM += ["/usr/include", "/usr/local/lib", "/usr/local/ssl", "/var/cache", "/var/run"]
_SYSTEM += ["/nix/store"]
_RUNTIME_PARTS = ("lib", "lib64", "libexec", "pyvenv.cfg")


def is_interpreter(executable: Path) -> bool:
    return executable.parent.name in ("bin", "shims") and bool(
        _INTERPRETER.fullmatch(executable.name)
    )


def is_platform(path: Path) -> bool:
    """By the path alone. `platform_of` also knows the runtimes that a bot can reach."""
    text = os.fsencode(path) + b"/"
    return any(map(path.is_relative_to, _common())) or any(part in text for part in LIBRARIES)


def platform_of(program: Program) -> list[Path]:
    """The files and folders that are left out of what it reads."""
    executables = [*map(Path, program.command[:1]), *interpreters_on(search_path(program))]
    parts = {part for each in executables for part in runtime_of(each)}
    # A project may itself have a bin/python, and its own code in lib/.
    own = {folder / "lib" for folder in (program.home, *program.home.parents[:-1])}
    parts |= {path.parent.parent for path in parts if path.parts[-3:] == (".cargo", "bin", "cargo")}
    return [*_common(), *(parts - own)]


def search_path(program: Program) -> str:
    return dict(program.env).get("PATH") or os.environ.get("PATH", "")


def own_installed(program: Program) -> list[Path]:
    """What is its own though it lies on the platform: mostly the distribution that it came in."""
    found = [path for path in program.files if is_platform(path) and not is_interpreter(path)]
    sites, marks = list(map(Path, sys.path)), []
    tops = [program.module.partition(".")[0]]
    if program.command:
        executable = Path(program.command[0])
        sites = list(executable.parent.parent.glob("lib/python*/site-packages"))
        tops = [name.partition(".")[0] for flag, name in pairwise(program.command) if flag == "-m"]
        marks = [f"../../../bin/{executable.name},"]
    if not program.source:
        marks += [top + end for top in tops for end in "/."]
        found += [path for site in sites for path in _distribution(site, tuple(marks))]
    return found


def package_of(module: str, base: Path | None = None) -> tuple[Path, ...]:
    """The top-level package or file that holds a module: an installed one, else one in `base`."""
    top = module.partition(".")[0]
    if not top.isidentifier() or top == "__main__":
        return ()
    return _places(find_spec(top)) or package_in(top, base)


def package_in(top: str, folder: Path | None) -> tuple[Path, ...]:
    return _places(PathFinder.find_spec(top, [str(folder)])) if folder else ()


@cache
def interpreters_on(search_path: str) -> list[Path]:
    found: list[Path] = []
    for folder in map(Path, dict.fromkeys(search_path.split(os.pathsep))):
        if folder.is_absolute() and not any(map(folder.is_relative_to, _SYSTEM)):
            with suppress(OSError):
                found += filter(is_interpreter, folder.iterdir())
    return found


@cache
def runtime_of(executable: Path) -> list[Path]:
    """An interpreter and its installation, as nvm, conda, pyenv, rustup, uv or `venv` lay one out.

    Of any other program, the environment that it is installed in, if there is one.
    """
    found = []
    for each in _links_from(executable):
        prefix, is_known = each.parent.parent, is_interpreter(each) or each.name == "rustup"
        is_known |= each.is_symlink() and bool(_INTERPRETER.fullmatch(each.name))
        found += [each] if is_known else []
        is_environment = (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists()
        is_installation = is_known and not each.is_symlink() and prefix not in _shared_prefixes()
        if each.parent.name == "shims" and is_installation:
            found.append(prefix)
        elif each.parent.name == "bin" and (is_environment or is_installation):
            found += [prefix / part for part in _RUNTIME_PARTS]
            found += [prefix / "conf"] if each.name == "java" else []
    if executable.name in ("cargo", "rustc"):
        found.append(rustup_home())
    return [path for path in dict.fromkeys(found) if os.path.lexists(path)]


def rustup_home() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup"))  # noqa: PTH111


def _shared_prefixes() -> list[Path]:
    """A program may lie in their bin/, but what lies beside that is the user's own."""
    return [Path(os.path.expanduser(name)) for name in ("~", "~/.local")]  # noqa: PTH111


def _links_from(path: Path) -> Iterator[Path]:
    """The path, each link that it leads through, and the file itself."""
    for _ in range(40):
        yield path
        if not path.is_symlink():
            break
        path = Path(os.path.normpath(path.parent.resolve() / path.readlink()))
    yield Path(os.path.realpath(path))


@cache
def _common() -> list[Path]:
    import pwd

    paths = [*map(Path, _SYSTEM), *runtime_of(Path(sys.executable))]
    paths += [path for path in Path("/run").glob("*") if path.name != "media"]
    with suppress(KeyError):  # every JVM reads the others' files there
        paths.append(Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.getuid()).pw_name}"))
    games = (plugin.target.partition(":")[0] for plugin in plugins.installed("game"))
    return paths + [path for module in ("arena_bots", *games) for path in package_of(module)]


@cache
def _distribution(site: Path, marks: tuple[str, ...]) -> list[Path]:
    """The top-level files and folders of the one that installed a path with such a start."""
    for record in site.glob("*.dist-info/RECORD"):
        rows = "\n" + record.read_text("utf-8", "replace")
        if any(f"\n{mark}" in rows for mark in marks):
            tops = {re.split("[/,]", row)[0] for row in rows.splitlines()}
            return [site / top for top in tops - {"", "..", "__pycache__", record.parent.name}]
    return []


def _places(spec: ModuleSpec | None) -> tuple[Path, ...]:
    if spec and spec.has_location and spec.origin:
        origin = Path(spec.origin)
        return (origin if spec.submodule_search_locations is None else origin.parent,)
    return tuple(map(Path, (spec and spec.submodule_search_locations) or ()))
