"""From a bot spec to an entrant. Nothing here imports a bot: it may hang, exit or print."""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena import plugins
from arena.errors import InputError, did_you_mean, quoted
from arena.origin import foreign_folder
from arena.players.entrant import Entrant
from arena.players.folders import is_file, is_folder, resolve
from arena.players.makeup import Makeup, digest_of
from arena.players.program import FOLDER_BOT, Program, Variables
from arena.players.recipe import MAKEFILES, PRODUCT, Recipe, makefile_in, place_of
from arena.players.runtimes import is_platform, package_in, package_of
from arena.players.secrets import masked_params, masked_spec
from arena.players.versions import find_version
from arena.specs import PARAM_NAME, PYTHON_FILE, split_spec

ENGINE = "cmd:"


def find_bot(spec: str, base: Path | None = None) -> Entrant:
    """The bot that a spec names, with paths relative to `base`. Raises `InputError`."""
    entrant = locate(spec, base or Path.cwd())
    if problem := entrant.program.problem:
        raise InputError(f"{entrant.name} cannot start: {problem}")
    return entrant


def locate(
    spec: str,
    base: Path,
    params: Mapping[str, Any] | None = None,
    ignored: Collection[Path] = (),
    *,
    dir: str = "",
    files: Sequence[str] = (),
    root: str = "",
    env: Variables = (),
) -> Entrant:
    """Like `find_bot`, but files that are missing or unreadable only set `problem`.

    `dir`, `files` and `env` are those of a tournament file. `root` holds a copied package.
    """
    use, inline = split_bot_spec(spec)
    if twice := inline.keys() & (params or {}):
        raise InputError(f"the parameter {min(twice)} is given both in brackets and under params")
    base, brackets = resolve(".", base.absolute()), masked_spec(spec.strip()[len(use) :].strip())
    if not use.startswith(ENGINE) and (version := find_version(use, base)):
        home, given = resolve(version.base, version.folder), {**inline, **(params or {})}
        entrant = version.checked(from_entry(version.entry, home))
        program = replace(entrant.program, version=use, env=env)
        other = replace(entrant.with_params(given), program=program)
        if (env or other.params != entrant.params) and not program.problem:
            anew = Makeup.of(program, other.params)
            other = other.with_makeup(replace(entrant.makeup, launch=anew.launch, given=anew.given))
        return replace(other, name=version.name + brackets)
    entrant = _identify(use, base, dir, root)
    entrant = replace(
        entrant,
        name=entrant.name + brackets,
        params={**inline, **(params or {})},
        program=replace(
            entrant.program,
            base=base,
            dir=dir,
            patterns=tuple(files),
            ignored=tuple(ignored),
            env=env,
        ),
    )
    try:
        program = _with_files(entrant.program)
        stranger = not program.is_built_in and any(map(foreign_folder, program.files))
        entrant = replace(entrant, program=_with_source(replace(program, stranger=stranger)))
        if entrant.program.problem:
            return entrant
        return entrant.with_makeup(Makeup.of(entrant.program, entrant.params))
    except OSError as error:
        return entrant.with_problem(f"{error.filename} cannot be read: {error.strerror}")


def entry_of(entrant: Entrant) -> dict[str, Any]:
    """What the stored settings keep of a bot: none of its secrets, and of `env` the names."""
    program = entrant.program
    optional = {
        "dir": program.dir,
        "files": list(program.patterns),
        "root": program.root,
        "env": [name for name, _ in program.env],
    }
    return {
        "use": program.version or masked_spec(program.use),
        "params": masked_params(entrant.params),
        "time": str(entrant.time),
        "fingerprint": entrant.fingerprint,
        **{key: value for key, value in optional.items() if value},
    }


def from_entry(entry: Mapping[str, Any], base: Path, ignored: Collection[Path] = ()) -> Entrant:
    """The bot that `entry_of` described, as its files are now, with its default name and clock."""
    where = {key: entry[key] for key in ("dir", "files", "root") if key in entry}
    return locate(entry["use"], base, entry["params"], ignored, **where)


def split_bot_spec(spec: str) -> tuple[str, dict[str, Any]]:
    if not spec.strip() or "\0" in spec:
        raise InputError(f"{quoted(spec)} names no bot")
    if spec.startswith(ENGINE) and not re.search(rf"\(\s*{PARAM_NAME}=[^()]*\)\s*$", spec):
        return spec.strip(), {}  # any other brackets belong to the command
    return split_spec(spec)


def engine_spec(command: Sequence[str]) -> str:
    return ENGINE + shlex.join(command)


def _identify(use: str, base: Path, dir: str, root: str) -> Entrant:
    """A Python bot may be named from its `dir` or from `base`."""
    folder = resolve(dir, base)

    def find(path: str) -> Path:
        inside = resolve(path, folder)
        return inside if is_file(inside) or is_file(inside / FOLDER_BOT) else resolve(path, base)

    if use.startswith(ENGINE):
        return _engine(use, folder, bool(dir))
    if file := PYTHON_FILE.fullmatch(use):
        return _file(use, find(file["path"]), file["attribute"] or "", base)
    if "/" in use or use in (".", ".."):
        if is_file(path := find(use)):
            if path.name in MAKEFILES:
                return _made(use, path)
            raise InputError(f"{use} is not a Python file; for an engine write {ENGINE}{use}")
        entrant = _file(use, path / FOLDER_BOT, "", base)
        if os.path.lexists(path / FOLDER_BOT) or not is_folder(path):
            return entrant
        if makefile := makefile_in(path):
            return _made(use, makefile)
        return entrant.with_problem(f"{use} has no {FOLDER_BOT} or Makefile")
    if ":" in use:
        return _module(use, use.rpartition(":")[2], use, folder, root)
    try:
        plugin = plugins.find("bot", use)
    except InputError as error:
        for local in (f"{use}.py", f"{use}/{FOLDER_BOT}"):
            if is_file(base / local):
                raise InputError(f"{error}; for the file, write ./{local}") from None
        if makefile_in(base / use):
            raise InputError(f"{error}; for the folder, write ./{use}/") from None
        raise
    return _module(plugin.name, plugin.name, plugin.target, folder)


def _with_files(program: Program) -> Program:
    """As `dir` and `files` have it."""
    if program.dir:
        folder = resolve(program.dir, program.base)
        if not is_folder(folder):
            return replace(program, problem=f"there is no folder {folder}")
        program = replace(program, folder=folder)
    if program.problem:
        return program
    listed: list[Path] = []
    for pattern in program.patterns:
        if not (matches := _matches(pattern, program.base)):
            return replace(program, problem=f"no file matches {pattern} in {program.base}")
        listed += [path for path in matches if path not in program.ignored]
    files = dict.fromkeys([*program.files, *([program.folder] if program.dir else []), *listed])
    return replace(program, listed=tuple(listed), files=tuple(files))


def _with_source(program: Program) -> Program:
    """One that is built, as its source is now. Raises `OSError`."""
    if not program.recipe or program.problem:
        return program
    if program.dir:
        return replace(program, problem="it runs where it is built, so it takes no `dir`")
    try:
        digests = {name: digest_of(path) for name, path in program.sources().items()}
    except InputError as error:
        return replace(program, problem=str(error))
    if (makefile := program.recipe.makefile).name not in digests:
        return replace(program, problem=f"{makefile} is a link that leads out of its folder")
    recipe = Recipe(makefile, place_of(makefile, digests))
    command = (str(recipe.copy(confined=False) / PRODUCT),)
    return replace(program, recipe=recipe, command=command, files=(*program.files, recipe.place))


def _matches(pattern: str, base: Path) -> list[Path]:
    path = resolve(pattern, base)
    if is_file(path) or is_folder(path):
        return [path]
    home = str(resolve(pattern, base)) if pattern.startswith("~") else pattern
    found = [resolve(name, base) for name in glob.glob(home, root_dir=base, recursive=True)]  # noqa: PTH207 (may be absolute)
    return sorted(path for path in found if "__pycache__" not in path.parts)


def _file(use: str, path: Path, attribute: str, base: Path) -> Entrant:
    has_folder = path.name == FOLDER_BOT
    name = path.parent.name if has_folder else path.stem
    problem = ""
    if os.path.islink(path) and not is_file(path):  # noqa: PTH114 (never raises)
        problem = f"{path} is a link that leads to no file"
    elif not is_file(path):
        beside = (other.name for other in path.parent.glob("*.py"))
        problem = f"there is no file {path}{did_you_mean(path.name, beside)}"
    program = Program(
        use=use,
        folder=path.parent if has_folder else base,
        base=base,
        files=(path.parent if has_folder else path,),
        source=path,
        attribute=attribute,
        problem=problem,
    )
    return Entrant(f"{name}:{attribute}" if attribute else name, program)


def _made(use: str, makefile: Path) -> Entrant:
    """`_with_source` gives it its place and its command."""
    folder, recipe = makefile.parent, Recipe(makefile, Path(os.devnull))
    program = Program(
        use=use, folder=folder, base=folder, files=(folder,), command=(PRODUCT,), recipe=recipe
    )
    return Entrant(folder.name, program)


def _module(use: str, name: str, target: str, base: Path, root: str = "") -> Entrant:
    module, _, attribute = (part.strip() for part in target.partition(":"))
    if root:
        files = package_in(module.partition(".")[0], resolve(root, base))
    else:
        files = package_of(module, base)
    problem = "" if files else f"no module named {quoted(module)} is installed"
    if module == "__main__":
        problem = "a bot runs in a process of its own, so put its class in a file and name that"
    program = Program(
        use=use,
        folder=base,
        base=base,
        files=files,
        package=files,
        root=root,
        module=module,
        attribute=attribute,
        problem=problem,
    )
    return Entrant(name, program)


def _engine(use: str, base: Path, has_dir: bool) -> Entrant:
    try:
        program, *arguments = shlex.split(use.removeprefix(ENGINE))
    except ValueError:
        raise InputError(
            f"{quoted(use)} is not a command: it is empty or has an open quote"
        ) from None
    local = resolve(program, base)
    is_local = "/" in program or (has_dir and is_file(local))
    found = shutil.which(local if is_local else program)
    problem = ""
    if not found:
        problem = f"there is no program {program}"
        if is_file(local):
            problem = (
                f"{program} is not executable"
                if is_local
                else f"{program} is not on the PATH; for the file, write ./{program}"
            )
    # In `python engine.py` or `java -jar engine.jar`, the argument is the real engine.
    scripts = [path for word in arguments if is_file(path := resolve(word, base))]
    executable = Path(found or program).absolute()
    interpreted = not is_local or executable.name.startswith("python")
    name = (scripts[0] if scripts and interpreted else executable).stem
    files = tuple(dict.fromkeys([executable, *_paths_given(arguments, base)]))
    command = (str(executable), *arguments)
    return Entrant(
        name,
        Program(use=use, folder=base, base=base, files=files, command=command, problem=problem),
    )


def _paths_given(arguments: Sequence[str], folder: Path) -> list[Path]:
    """Those that a command line declares: as a word, after `=`, in a list or after `-m`.

    A folder that the engine itself runs in is shared with others, so it is not taken whole.
    """
    found: list[Path] = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        found += package_in(word.partition(".")[0], folder) if before == "-m" else ()
        for part in filter(None, [word, *word.rpartition("=")[2].split(os.pathsep)]):
            found += _matches(part, folder) if part.endswith("/*") else [resolve(part, folder)]
    shared = [*folder.parents, folder, Path.home(), Path("/tmp")]
    there = (path for path in found if is_file(path) or is_folder(path))
    return [path for path in there if path not in shared and not is_platform(path)]
