"""The same program in another folder: frozen on a ladder, or sent to another machine."""

import os
import shlex
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.players.entrant import Entrant
from arena.players.folders import files_under, is_file, resolve
from arena.players.lookup import ENGINE, engine_spec, from_entry
from arena.players.makeup import entry_file, shown
from arena.players.program import Program
from arena.players.runtimes import is_interpreter, is_platform
from arena.wording import few

MAX_SPARE_FILES = 2_000


@dataclass(frozen=True)
class Layout:
    """How a program is laid out in a folder of its own. Paths are from that folder."""

    top: Path  # the folder that it stands for
    files: Mapping[str, Path]  # each with its original
    base: str  # what `entry` is relative to
    entry: dict[str, Any]  # for `from_entry`


def own_files(entrant: Entrant) -> set[Path]:
    """What it has read and a copy can hold."""
    paths = entrant.makeup.paths(entrant.program)
    return {path for path in paths if _is_own(path, entrant.program)}


def spare_files(entrant: Entrant, room: int) -> set[Path]:
    """What it may yet read: all that its entry declares, all that it has looked at, and the rest
    of each folder of its own in which it has read. Each kind is taken if there is room for it."""
    program, makeup, read = entrant.program, entrant.makeup, own_files(entrant)
    if program.is_built_in:
        return set()
    declared = [root for root in program.listed or program.files if _is_own(root, program)]
    if program.recipe:  # a build may need a file only to be there
        sources = set(program.sources().values()) - read
        fits = sum(path.stat().st_size for path in sources) <= room
        return sources if fits else set()
    known = (name for name, digest in makeup.looked.items() if digest)
    near = [program.home, program.folder]
    looked = (makeup.path_of(name, program) for name in (*known, *makeup.written))
    listed = {makeup.path_of(name, program) for name in makeup.listed if name != "."}
    entered = listed & {path.parent for path in read} - {program.folder, *program.home.parents}
    found: set[Path] = set()
    for roots in (declared, filter(is_file, looked), entered):
        inside = (r for r in roots if roots is declared or any(map(r.is_relative_to, near)))
        paths = set(islice((p for root in inside for p in files_under(root)), MAX_SPARE_FILES + 1))
        new = {path for path in paths - found - read if os.access(path, os.R_OK)}
        size = sum(path.stat().st_size for path in new)
        if size <= room and len(paths) <= MAX_SPARE_FILES:
            found, room = found | new, room - size
    return found - set(program.ignored)


def _is_own(path: Path, program: Program) -> bool:
    """An installed engine stays where it was installed, and so does an interpreter."""
    return not program.command or not (is_platform(path) or is_interpreter(path))


def may_be_copied(path: Path, program: Program) -> bool:
    """Copies are passed on, so they hold no hidden file, and a stranger's holds none of ours."""
    if program.stranger and not any(
        path.resolve().is_relative_to(f.resolve()) for f in program.files
    ):
        return False
    near = Path(os.path.commonpath([path, program.home]))
    return path == entry_file(program) or not any(p[0] == "." for p in path.relative_to(near).parts)


def needs_hidden(paths: Sequence[Path], program: Program) -> str:
    return (
        f"reads {few([shown(path, program) for path in paths])}, and arena never copies a hidden "
        "file, as it may hold secrets. Have the bot read a secret from an environment variable or "
        "by the file's full path, and give any other file a name with no dot in front"
    )


def layout_of(entrant: Entrant, paths: Collection[Path]) -> Layout:
    """The files keep their places towards each other, and towards the working directory."""
    program = entrant.program
    if program.is_built_in:
        return Layout(program.folder, {}, ".", {"use": program.use, "params": entrant.params})
    paths = [path for path in paths if may_be_copied(path, program)]
    places = [program.home, *(path.parent for path in paths)]
    runs_there = bool(program.command or program.dir)
    runs_there |= any(path.is_relative_to(program.folder) for path in paths)
    top = Path(os.path.commonpath([*places, *([program.folder] if runs_there else [])]))
    base = program.folder if runs_there else top

    def spelled(path: Path) -> str:
        return f"./{os.path.relpath(path, base)}"

    def moved(word: str) -> str:
        start, equals, text = word.rpartition("=")
        is_copied = text.startswith("/") and Path(text) in program.files
        is_copied &= any(path.is_relative_to(text) for path in paths)
        return start + equals + spelled(Path(text)) if is_copied else word

    entry: dict[str, Any] = {"params": entrant.params}
    if program.recipe:
        entry["use"] = spelled(program.recipe.makefile)
    elif program.command:
        executable, *arguments = program.command
        written = shlex.split(program.use.removeprefix(ENGINE))[0]
        if entry_file(program) in paths:
            executable = spelled(Path(executable))
        elif "/" not in written and Path(executable).parent != program.folder:
            executable = written
        entry["use"] = engine_spec([executable, *map(moved, arguments)])
    elif program.source:
        entry["use"] = spelled(program.source) + (program.attribute and f":{program.attribute}")
    else:
        entry |= {"use": f"{program.module}:{program.attribute}", "root": spelled(program.home)}
    if program.dir:
        entry["dir"] = "."
    files = {str(path.relative_to(top)): path for path in sorted(paths)}
    return Layout(top, files, str(base.relative_to(top)), entry)


def copy_program(entrant: Entrant, layout: Layout, folder: Path) -> Entrant:
    """The same bot, running from copies of its files in `folder`."""
    for name, original in layout.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(original, folder / name)  # with its time, by which make or cargo goes
    return find_copy(entrant, layout, folder)


def find_copy(entrant: Entrant, layout: Layout, folder: Path) -> Entrant:
    """The bot whose files have been put in `folder`. Raises `InputError` unless it is the same."""
    folder = Path(os.path.normpath(folder.absolute()))
    base = resolve(layout.base, folder)
    base.mkdir(parents=True, exist_ok=True)
    program = from_entry(layout.entry, base).program
    if program.problem:
        raise InputError(f"the copy of {entrant.name} cannot start: {program.problem}")
    was = entrant.program
    program = replace(program, games=was.games, env=was.env, stranger=was.stranger).in_copy(folder)
    makeup, copied = entrant.makeup, set(layout.files.values())
    changes = makeup.changes(program).items()
    if changed := {n: how for n, how in changes if makeup.path_of(n, entrant.program) in copied}:
        what = makeup.describe(changed, program)[0]
        raise InputError(f"the copy of {entrant.name} is not the same bot: {what}")
    return replace(entrant, program=program)


def left_out(layout: Layout) -> list[str]:
    """What lies beside the originals and is not copied, by its path from the copy's folder."""
    kept = {path for file in layout.files.values() for path in (file, *file.parents)}
    folders = {
        path for path in kept if not is_file(path) and path.is_relative_to(layout.top.parent)
    }
    beside = (path for folder in folders if os.access(folder, os.R_OK) for path in folder.iterdir())
    return sorted(os.path.relpath(path, layout.top) for path in beside if path not in kept)
