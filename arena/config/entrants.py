"""From the entries under `bots` to the field, with patterns expanded."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from arena.config.config import MAX_BOTS
from arena.config.fields import read_name
from arena.config.model import BotEntry
from arena.errors import InputError
from arena.games import Game
from arena.origin import SUBMISSION_MARK
from arena.players import ugi
from arena.players.entrant import Entrant
from arena.players.folders import is_folder
from arena.players.lookup import ENGINE, engine_spec, locate, split_bot_spec
from arena.players.program import FOLDER_BOT, Program
from arena.players.recipe import MAKEFILES
from arena.wording import MAX_NAME, is_name

_NO_BOTS = ("__init__.py", "__pycache__", "__MACOSX")


@dataclass(frozen=True)
class Entered:
    entrant: Entrant
    index: int  # of its entry under `bots`
    matched: bool  # by a pattern, so that whoever wrote the file did not choose its name


def entrants_of(entry: BotEntry, index: int, base: Path, own_file: Path | None) -> list[Entered]:
    """The bots that one entry stands for."""
    spec = entry.use or engine_spec(entry.command or [])
    if spec.count("(") > spec.count(")") and not spec.startswith(ENGINE):
        raise InputError(
            f"{spec!r} has no closing bracket. If it is inside [ ] or {{ }}, quote the spec"
        )
    specs = _expand(spec, base)
    if entry.name and len(specs) > 1:
        raise InputError(f"{spec} matches {len(specs)} files, which cannot share one name")
    if len(specs) > MAX_BOTS:
        raise InputError(f"there are more bots than the limit of {MAX_BOTS:,}")
    found = []
    for each in specs:
        use, _ = split_bot_spec(each)
        if each != spec and FOLDER_BOT not in spec and Path(use).name == FOLDER_BOT:
            # It would take the shared folder, with its rivals' code, for its own.
            problem = (
                f"the name {FOLDER_BOT} is only for a bot with a folder of its own; rename {use}"
            )
            entrant = _unplayable(FOLDER_BOT, use, base, problem)
        elif each != spec and use.endswith("/") and not is_folder(base / use):
            entrant = _unplayable(Path(use).name, use, base, f"{Path(use)} is not a folder")
        else:
            where: dict[str, Any] = {"dir": entry.dir or "", "files": entry.files or ()}
            where["env"] = entry.env or ()
            entrant = locate(each, base, entry.params, [own_file] if own_file else [], **where)
        if entrant.program.version and (entry.dir or entry.files):
            raise InputError(f"{use} is frozen with its files, so it takes no `dir` or `files`")
        if entry.games is not None and not entrant.program.command:
            raise InputError(
                "only an engine can have `games` here; a Python bot sets `games` in its class"
            )
        program = replace(
            entrant.program,
            games=entry.games,
            problem=_escaped(entrant.program.problem),
        )
        entrant = replace(entrant, name=entry.name or _printable(entrant.name), program=program)
        found.append(Entered(entrant, index, matched=each != spec and not entry.name))
    return found


def without_clashes(field: Sequence[Entered]) -> list[Entered]:
    """A file that a pattern matched gives up a name that another bot has, and cannot start.

    Among such files, one whose name needed no mending comes first.
    """
    holders = {each.entrant.name: each.entrant for each in field if not each.matched}
    taken = {each.entrant.name for each in field}
    settled = list(field)
    for place, each in sorted(enumerate(field), key=lambda item: _claim(item[1].entrant)):
        entrant = each.entrant
        holder = holders.setdefault(entrant.name, entrant)
        twice = entrant.program.source and holder.program.source == entrant.program.source
        if each.matched and holder is not entrant and not twice:
            path = _printable(entrant.program.use)[: MAX_NAME - 10]
            numbered = (f"{path} ({number})" for number in count(2))
            name = next(name for name in chain([path], numbered) if name not in taken)
            taken.add(name)
            problem = (
                f"two bots are called {entrant.name!r}, this and {holder.program.use}; "
                f"rename {entrant.program.use}"
            )
            entrant = replace(entrant.with_problem(_escaped(problem)), name=name)
            settled[place] = replace(each, entrant=entrant)
    return settled


def _claim(entrant: Entrant) -> tuple[bool, bool]:
    return bool(entrant.program.problem), not entrant.program.use.isprintable()


def _unplayable(name: str, use: str, base: Path, problem: str) -> Entrant:
    return Entrant(name, Program(use=use, folder=base, base=base, problem=problem))


def _printable(name: str) -> str:
    """A file's name as a bot's: without invisible characters, and with bad bytes marked."""
    text = re.sub("[\ud800-\udfff]", "\ufffd", name)
    kept = (c if is_name(f"a{c}") else " " if c.isspace() else "" for c in text)
    return read_name("".join(kept)[:MAX_NAME].strip() or "unnamed")


def _escaped(text: str) -> str:
    return "".join(c if is_name(f"a{c}") else ascii(c)[1:-1] for c in text)


def check_engine_params(entrant: Entrant, boards: tuple[Game, ...]) -> None:
    reserved = {name.lower() for board in boards for name in ugi.match_options(board, 0)}
    for key, value in entrant.params.items():
        if key.lower() in reserved:
            raise InputError(f"an engine cannot have the parameter {key}: arena sets that option")
        if isinstance(value, list | dict) or not f"{key}{value}".isprintable():
            raise InputError(f"an engine's parameter {key!r} must be one value on one line")


def _is_no_bot(path: Path) -> bool:
    """The roster already says what a submission without a bot lacks."""

    def has(*names: str) -> bool:
        return any(os.path.lexists(path / name) for name in names)

    return path.name in _NO_BOTS or (has(SUBMISSION_MARK) and not has(FOLDER_BOT, *MAKEFILES))


def _expand(spec: str, base: Path) -> list[str]:
    use, _ = split_bot_spec(spec)
    file = re.fullmatch(r"(.*\.py)(:\w+)?", use, re.IGNORECASE | re.DOTALL)
    pattern, rest = (file[1], file[2] or "") if file else (use, "")
    if use.startswith(ENGINE) or not glob.has_magic(pattern) or (base / pattern).exists():
        return [spec]
    any_case = pattern[:-3] + ".[pP][yY]" if file else pattern
    paths = sorted(glob.glob(any_case, root_dir=base, recursive=True))  # noqa: PTH207 (may be absolute)
    bots = [str(Path(path)) for path in paths if not _is_no_bot(base / path)]
    if not bots:
        raise InputError(f"no file matches {pattern} in {base}")
    ending = ("" if file else "/") + rest + spec[len(use) :]
    # A file's name must not be read as a command, or as somebody's home folder.
    return [("./" if re.match(rf"\s|~|{ENGINE}", path) else "") + path + ending for path in bots]
