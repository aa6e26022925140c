"""From the entries under `bots` to the field, with patterns expanded."""

import glob
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.games import Game
from arena.names import MAX_NAME
from arena.players import ugi
from arena.players.entrant import Entrant
from arena.players.finding import ENGINE, FOLDER_BOT, engine_spec, locate, split_bot_spec
from arena.tournament.fields import read_name
from arena.tournament.model import BotEntry


def entrants(entry: BotEntry, base: Path, own_file: Path | None) -> Iterator[Entrant]:
    """The bots that one entry stands for."""
    spec = entry.use or engine_spec(entry.command or [])
    if spec.count("(") > spec.count(")") and not spec.startswith(ENGINE):
        raise InputError(f"{spec!r} lacks a closing bracket; inside [ ] or {{ }}, quote the spec")
    specs = _expand(spec, base)
    if entry.name and len(specs) > 1:
        raise InputError(f"{spec} matches {len(specs)} files, which cannot share one name")
    for each in specs:
        entrant = locate(each, base, entry.params, ignored=[own_file] if own_file else [])
        if entry.games is not None and not entrant.command:
            raise InputError("games is for engines; a Python bot sets `games` in its class")
        if each != spec and FOLDER_BOT not in spec and Path(entrant.use).name == FOLDER_BOT:
            # It would take the shared folder, with its rivals' code, for its own.
            problem = f"{FOLDER_BOT} is for a bot with a folder of its own; rename {entrant.use}"
            entrant = Entrant(name=FOLDER_BOT, use=entrant.use, folder=base, problem=problem)
        name = entry.name or read_name(entrant.name[:MAX_NAME])
        yield replace(entrant, name=name, games=entry.games)


def check_engine_params(entrant: Entrant, boards: tuple[Game, ...]) -> None:
    reserved = {name.lower() for board in boards for name in ugi.match_options(board, 0)}
    for key, value in entrant.params.items():
        if key.lower() in reserved:
            raise InputError(f"an engine cannot have the parameter {key}: arena sets that option")
        if isinstance(value, list | dict) or not f"{key}{value}".isprintable():
            raise InputError(f"an engine's parameter {key!r} must be one value on one line")


def _expand(spec: str, base: Path) -> list[str]:
    use, _ = split_bot_spec(spec)
    pattern, suffix, rest = use.rpartition(".py") if ".py" in use else (use, "", "")
    pattern += suffix
    if use.startswith(ENGINE) or not glob.has_magic(pattern) or (base / pattern).exists():
        return [spec]
    any_case = pattern.removesuffix(".py") + ".[pP][yY]" * bool(suffix)
    paths = sorted(glob.glob(any_case, root_dir=base, recursive=True))  # noqa: PTH207 (may be absolute)
    bots = [path for path in paths if Path(path).name not in ("__init__.py", "__pycache__")]
    if not bots:
        raise InputError(f"no file matches {pattern} in {base}")
    return [str(Path(path)) + "/" * (not suffix) + rest + spec[len(use) :] for path in bots]
