"""Getting a run onto another machine: its setup, and each bot, found there or sent as files."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.errors import InputError
from arena.games import Game
from arena.players.copies import Layout, find_copy, layout_of, own_files, spare_files
from arena.players.entrant import Entrant, Limits
from arena.players.lookup import entry_of, from_entry
from arena.players.program import Program, Variables, tuning_variables

MAX_BOT_BYTES = 20 << 20
MAX_TOTAL_BYTES = 200 << 20


@dataclass(frozen=True)
class Setup:
    """What a Dask worker must know of a run before it gets a job. The paths are the runner's."""

    entrants: tuple[Entrant, ...]
    boards: tuple[Game, ...]
    limits: Limits
    base: Path  # what the entrants' specs are relative to
    path: Path | None  # of the tournament file, which is no part of any bot
    tuning: Variables = field(default_factory=tuning_variables)
    rules: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # see `rules_digests`


@dataclass(frozen=True, slots=True)
class File:
    content: bytes
    executable: bool


@dataclass(frozen=True, slots=True)
class Bundle:
    layout: Layout
    files: Mapping[str, File]  # by their names in the layout


def travels(program: Program) -> bool:
    """An installed bot is installed on the workers too."""
    return bool(program.source or program.command or program.version)


def pack(entrants: Iterable[Entrant]) -> dict[str, Bundle]:
    """The bots that can travel, by name, within the limits."""
    bundles: dict[str, Bundle] = {}
    room = MAX_TOTAL_BYTES
    for entrant in entrants:
        if not travels(entrant.program) or entrant.program.problem:
            continue
        with suppress(OSError):  # then it has to be there already
            read, limit = own_files(entrant), min(MAX_BOT_BYTES, room)
            if (read or entrant.program.version) and (left := limit - _size(read)) >= 0:
                layout = layout_of(entrant, read | spare_files(entrant, left))
                room -= _size(layout.files.values())
                files = {name: _read(path) for name, path in layout.files.items()}
                bundles[entrant.name] = Bundle(layout, files)
    return bundles


def _size(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def _read(path: Path) -> File:
    return File(path.read_bytes(), os.access(path, os.X_OK))


def unpack(entrant: Entrant, bundle: Bundle, folder: Path) -> Entrant:
    """The same bot, with its files in `folder`."""
    for name, file in bundle.files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        path.chmod(0o700 if file.executable else 0o600)
    return find_copy(entrant, bundle.layout, folder)


def find_here(entrant: Entrant, base: Path, own_file: Path | None) -> Entrant:
    """The same bot on this machine. Its `problem` is set if that is missing or differs.

    Its paths start from the tournament's folder if this machine has it, or the working directory.
    """
    problems, program, makeup = [], entrant.program, entrant.makeup
    entry = entry_of(entrant) | {"use": program.version or program.use}  # with its secrets
    for folder in filter(os.path.isdir, [base, Path.cwd()]):
        ignored = [folder / own_file.name] if own_file else []
        try:
            found = from_entry(entry, folder, ignored).program
        except InputError as error:
            problems.append(str(error))
            continue
        if not (
            problem := found.problem or ", ".join(makeup.describe(makeup.changes(found), found))
        ):
            return replace(entrant, program=replace(found, games=program.games, env=program.env))
        problems.append(problem)
    return entrant.with_problem(problems[0])
