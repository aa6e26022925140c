"""From a bot spec to an entrant. Nothing here imports a bot: it may hang, exit or print."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from arena import plugins
from arena.errors import InputError, did_you_mean, quoted
from arena.players.entrant import Entrant
from arena.players.fingerprint import OUTPUT, fingerprint
from arena.specs import split_spec

ENGINE = "cmd:"
FOLDER_BOT = "bot.py"
_FILE = re.compile(r"(?P<path>.+\.py)(:(?P<attribute>\w+))?", re.IGNORECASE | re.DOTALL)


def find_bot(spec: str, base: Path | None = None) -> Entrant:
    """The bot that a spec names, with paths relative to `base`. Raises `InputError`."""
    entrant = locate(spec, base or Path.cwd())
    if entrant.problem:
        raise InputError(f"{entrant.name} cannot start: {entrant.problem}")
    return entrant


def locate(
    spec: str,
    base: Path,
    params: Mapping[str, Any] | None = None,
    ignored: Collection[Path] = (),
) -> Entrant:
    """Like `find_bot`, but files that are missing or unreadable only set `problem`."""
    use, inline = split_bot_spec(spec)
    if twice := inline.keys() & (params or {}):
        raise InputError(f"the parameter {min(twice)} is given both in brackets and under params")
    entrant = _identify(use, base.absolute())
    listed = spec.strip()[len(use) :].strip()
    entrant = replace(entrant, name=entrant.name + listed, params={**inline, **(params or {})})
    if entrant.problem:
        return entrant
    try:
        return replace(entrant, fingerprint=fingerprint(entrant, ignored))
    except OSError as error:
        return replace(entrant, problem=f"{error.filename} cannot be read: {error.strerror}")


def split_bot_spec(spec: str) -> tuple[str, dict[str, Any]]:
    if not spec.strip() or "\0" in spec:
        raise InputError(f"{quoted(spec)} names no bot")
    if spec.startswith(ENGINE) and not re.search(r"\(\s*\w[\w ]*=[^()]*\)\s*$", spec):
        return spec.strip(), {}  # any other brackets belong to the command
    return split_spec(spec)


def engine_spec(command: Sequence[str]) -> str:
    return ENGINE + shlex.join(command)


def package_of(module: str, base: Path | None = None) -> tuple[Path, ...]:
    """The top-level package or file that holds a module: an installed one, else one in `base`."""
    top = module.partition(".")[0]
    if not top.isidentifier() or top == "__main__":
        return ()
    spec = find_spec(top) or PathFinder.find_spec(top, [str(base)] if base else [])
    if spec is None:
        return ()
    if spec.has_location and spec.origin:
        origin = Path(spec.origin)
        return (origin if spec.submodule_search_locations is None else origin.parent,)
    return tuple(map(Path, spec.submodule_search_locations or ()))


def _identify(use: str, base: Path) -> Entrant:
    if use.startswith(ENGINE):
        return _engine(use, base)
    if file := _FILE.fullmatch(use):
        return _file(use, _resolve(file["path"], base), file["attribute"] or "", base)
    if "/" in use or use in (".", ".."):
        path = _resolve(use, base)
        if path.is_file():
            raise InputError(f"{use} is not a Python file; for an engine write {ENGINE}{use}")
        return _file(use, path / FOLDER_BOT, "", base)
    if ":" in use:
        return _module(use, use.rpartition(":")[2], use, base)
    try:
        plugin = plugins.find("bot", use)
    except InputError as error:
        for local in (f"{use}.py", f"{use}/{FOLDER_BOT}"):
            if _is_file(base / local):
                raise InputError(f"{error}; for the file, write ./{local}") from None
        raise
    return _module(plugin.name, plugin.name, plugin.target, base)


def _resolve(path: str, base: Path) -> Path:
    return Path(os.path.normpath(base / os.path.expanduser(path)))  # noqa: PTH111 (never raises)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (pathlib raises if the name is too long)


def _file(use: str, path: Path, attribute: str, base: Path) -> Entrant:
    has_folder = path.name == FOLDER_BOT
    name = path.parent.name if has_folder else path.stem
    problem = ""
    if not _is_file(path):
        beside = (other.name for other in path.parent.glob("*.py"))
        problem = f"there is no file {path}{did_you_mean(path.name, beside)}"
    return Entrant(
        name=f"{name}:{attribute}" if attribute else name,
        use=use,
        folder=path.parent if has_folder else base,
        files=(path.parent if has_folder else path,),
        source=path,
        attribute=attribute,
        problem=problem,
    )


def _module(use: str, name: str, target: str, base: Path) -> Entrant:
    module, _, attribute = (part.strip() for part in target.partition(":"))
    files = package_of(module, base)
    problem = "" if files else f"no module named {quoted(module)} is installed"
    if module == "__main__":
        problem = "a bot runs in a process of its own, so put its class in a file and name that"
    return Entrant(
        name=name,
        use=use,
        folder=base,
        files=files,
        module=module,
        attribute=attribute,
        problem=problem,
    )


def _engine(use: str, base: Path) -> Entrant:
    try:
        program, *arguments = shlex.split(use.removeprefix(ENGINE))
    except ValueError:
        raise InputError(
            f"{quoted(use)} is not a command: it is empty or has an open quote"
        ) from None
    local = _resolve(program, base)
    found = shutil.which(local if "/" in program else program)
    problem = ""
    if not found:
        problem = f"there is no program {program}"
        if _is_file(local):
            problem = f"{program} is not executable" if "/" in program else f"write ./{program}"
    # In `python engine.py` or `java -jar engine.jar`, the argument is the real engine.
    scripts = [path for word in arguments if _is_file(path := _resolve(word, base))]
    values = (_resolve(word.partition("=")[2], base) for word in arguments if "=" in word)
    inputs = [path for path in [*scripts, *filter(_is_file, values)] if path.suffix not in OUTPUT]
    executable = Path(found or program).absolute()
    interpreted = "/" not in program or executable.name.startswith("python")
    return Entrant(
        name=(scripts[0] if scripts and interpreted else executable).stem,
        use=use,
        folder=base,
        files=(executable, *inputs),
        command=(str(executable), *arguments),
        problem=problem,
    )
