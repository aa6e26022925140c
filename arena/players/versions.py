"""A ladder's versions as they lie in its folder, and the spec `NAME@N` that names one."""

import json
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from arena.errors import InputError, did_you_mean
from arena.origin import VERSION_MARK, foreign_folder
from arena.players.entrant import Entrant
from arena.players.folders import is_file, resolve
from arena.players.makeup import LENGTH, Makeup, shown
from arena.players.upgrades import changed_outside, upgraded
from arena.wording import few

DEFAULT_LADDER = Path("results", "ladder")
VERSIONS = "bots"  # the folder of them, in a ladder's
VERSION_NAME = re.compile(r"(?P<stem>\w[\w.+-]*)@(?P<number>[0-9]+)")


@dataclass(frozen=True, kw_only=True)
class Version:
    """A folder of copied files. The other fields are its manifest, which never changes."""

    folder: Path
    order: int  # of being added
    added: str
    note: str
    commit: str | None
    yardstick: bool  # a built-in bot
    base: str  # what `entry` is relative to, from `folder`
    entry: dict[str, Any]  # for `from_entry`
    makeup: dict[str, Any] | None = None  # the files that it has not read yet are under `looked`
    left_out: list[str] = field(default_factory=list)  # what lay beside them: see `unnamed`
    outside: dict[str, str] = field(default_factory=dict)  # only with no `makeup`

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls(folder=folder, **json.loads((folder / VERSION_MARK).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{folder / VERSION_MARK} is damaged: {error}") from None

    def write(self) -> None:
        manifest = {key: value for key, value in asdict(self).items() if key != "folder"}
        (self.folder / VERSION_MARK).write_text(json.dumps(manifest, indent=2) + "\n")

    @property
    def name(self) -> str:
        return self.folder.name

    def checked(self, found: Entrant) -> Entrant:
        """The bot that `entry` describes, which cannot start unless it is what was frozen."""
        stranger = not found.program.is_built_in and foreign_folder(self.folder) is not None
        program = replace(found.program, stranger=stranger).in_copy(self.folder)
        found = replace(found, name=self.name, program=program)
        if program.problem:
            return replace(found, fingerprint=self.entry["fingerprint"])
        if self.makeup is not None:
            makeup = Makeup.from_json(self.makeup)
        else:
            makeup = upgraded(self.entry, program, found.makeup) or found.makeup
        changed = changed_outside(self.outside)
        if program.is_built_in and makeup.launch != found.makeup.launch:
            changed.append(f"the built-in {self.entry['use']}")
        return as_frozen(found, makeup, changed)

    def lacks(self, path: Path) -> bool:
        """Whether the bot's own folder had this file when it was frozen, and the copy has not."""
        name = Path(os.path.relpath(path, self.folder))
        return any(unnamed(str(each)) in self.left_out for each in (name, *name.parents))

    def is_older_than(self, path: Path) -> bool:
        """Whether a file outside the copy has changed since, for all that is known."""
        added = datetime.fromisoformat(self.added).timestamp() + 1  # it is in whole seconds
        return (
            not path.is_relative_to(self.folder) and is_file(path) and path.stat().st_ctime > added
        )


def unnamed(path: str) -> str:
    """A ladder is passed on, so it holds only a hash of each path that is no part of a bot."""
    return sha256(os.fsencode(path)).hexdigest()[:LENGTH]


def as_frozen(version: Entrant, makeup: Makeup, changed: Iterable[str] = ()) -> Entrant:
    """With this makeup, and unable to start if any of its files has changed."""
    if (program := version.program).problem:
        return version
    files = [
        *changed,
        *(shown(makeup.path_of(n, program), program) for n in makeup.changes(program)),
    ]
    version = version.with_makeup(makeup)
    return version.with_problem(f"{few(files)} changed after it was frozen") if files else version


def ladder_folder() -> Path:
    return Path(os.environ.get("ARENA_LADDER") or DEFAULT_LADDER)


def out_argument(ladder: Path) -> str:
    """What a suggested command needs, to reach this ladder."""
    is_default = ladder.resolve() == ladder_folder().resolve()
    return "" if is_default else f" --out {shlex.quote(str(ladder))}"


def versions_in(ladder: Path) -> list[Version]:
    """In the order in which they were added."""
    folders = (manifest.parent for manifest in (ladder / VERSIONS).glob(f"*/{VERSION_MARK}"))
    versions = [Version.read(folder) for folder in folders if VERSION_NAME.fullmatch(folder.name)]
    return sorted(versions, key=lambda version: (version.order, version.name))


def find_version(use: str, base: Path) -> Version | None:
    """The version that `NAME@N`, or the path of its folder, names. None for any other spec."""
    if "/" in use:
        return (
            Version.read(folder) if is_file((folder := resolve(use, base)) / VERSION_MARK) else None
        )
    if not VERSION_NAME.fullmatch(use):
        return None
    ladders = [resolve(str(ladder_folder()), start) for start in (base, Path.cwd())]
    for ladder in ladders:
        if is_file(ladder / VERSIONS / use / VERSION_MARK):
            return Version.read(ladder / VERSIONS / use)
    if not (known := [version.name for ladder in ladders for version in versions_in(ladder)]):
        raise InputError(
            f"{use} names a version, but there is no ladder in {ladder_folder()}; "
            "if yours is elsewhere, set ARENA_LADDER to its folder"
        )
    raise InputError(f"the ladder in {ladder_folder()} has no {use}{did_you_mean(use, known)}")
