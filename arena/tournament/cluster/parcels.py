"""Getting a bot onto another machine: finding the same bot there, or sending its files."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, InputError
from arena.players.entrant import Entrant
from arena.players.finding import locate
from arena.players.fingerprint import files_under, fingerprint, neighbors_imported

MAX_BOT_BYTES = 20 << 20
MAX_TOTAL_BYTES = 200 << 20


class File(NamedTuple):
    content: bytes
    executable: bool


Parcel = Mapping[str, File]  # by path, from the folder of the bot's source


def pack(entrants: Iterable[Entrant], own_file: Path | None) -> dict[str, Parcel]:
    """The bots that can travel, by name: Python files and folders, within the limits."""
    parcels: dict[str, Parcel] = {}
    room = MAX_TOTAL_BYTES
    for entrant in entrants:
        if entrant.source is None or entrant.problem:
            continue
        with suppress(OSError):  # then it has to be there already
            roots = [*entrant.files, *neighbors_imported(entrant)]
            paths = [path for root in roots for path in files_under(root) if path != own_file]
            size = sum(path.stat().st_size for path in paths)
            if size <= min(MAX_BOT_BYTES, room):
                room -= size
                parcels[entrant.name] = {
                    str(path.relative_to(entrant.source.parent)): _read(path) for path in paths
                }
    return parcels


def _read(path: Path) -> File:
    return File(path.read_bytes(), os.access(path, os.X_OK))


def unpack(entrant: Entrant, parcel: Parcel, folder: Path) -> Entrant:
    """The same bot, with its files in `folder`."""
    assert entrant.source is not None
    for name, file in parcel.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        path.chmod(0o700 if file.executable else 0o600)
    source = folder / entrant.source.name
    files = (source if entrant.files == (entrant.source,) else folder,)
    moved = replace(entrant, folder=folder, source=source, files=files)
    if fingerprint(moved) != entrant.fingerprint:
        raise ArenaError(f"the files of {entrant.name} changed as the run began")
    return moved


def find_here(entrant: Entrant, base: Path, own_file: Path | None) -> Entrant:
    """The same bot on this machine. Its `problem` is set if that is missing or differs.

    Its paths start from the tournament's folder if this machine has it, or the working directory.
    """
    problems = []
    for folder in filter(os.path.isdir, [base, Path.cwd()]):
        ignored = [folder / own_file.name] if own_file else []
        try:
            found = locate(entrant.use, folder, entrant.params, ignored)
        except InputError as error:
            problems.append(str(error))
            continue
        if found.fingerprint == entrant.fingerprint:
            return replace(found, name=entrant.name, games=entrant.games)
        problems.append(
            found.problem
            or f"it differs, with fingerprint {found.fingerprint} and not {entrant.fingerprint}"
        )
    return replace(entrant, problem=problems[0])
