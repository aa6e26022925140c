"""Copying a bot into a ladder's folder as its next version, wholly or not at all."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import filterfalse
from pathlib import Path
from typing import Self

from arena.errors import InputError, quoted
from arena.games import Game
from arena.origin import trust_folder
from arena.players.copies import (
    Layout,
    copy_program,
    layout_of,
    left_out,
    needs_hidden,
    own_files,
    spare_files,
)
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure
from arena.players.folders import is_file, resolve
from arena.players.lookup import entry_of, find_bot
from arena.players.makeup import ENTRY, Makeup, digest_of, digest_or_absent, shown
from arena.players.process.probe import rehearsed
from arena.players.process.sandbox import prepared
from arena.players.secrets import declared_secrets
from arena.players.versions import VERSION_NAME, VERSIONS, Version, unnamed, versions_in

LONGEST_NAME = 50
MAX_SPARE_BYTES = 200 << 20
_DRAFT = ".draft"
_ATTEMPTS = 3


@dataclass(frozen=True)
class Candidate:
    """A bot that may become a version."""

    stem: str  # of its name
    entrant: Entrant  # with what it was seen to read
    board: Game
    limits: Limits

    @classmethod
    def of(cls, spec: str, name: str | None, board: Game, sandbox: bool | None = None) -> Self:
        """Raises `InputError` if it cannot start."""
        stem = _stem(name, found := find_bot(spec))
        if declared_secrets(found.program, found.params):
            raise InputError(
                f"nothing was added: {found.name} is given a key, token, secret or password, which "
                "a ladder would have to store. Have the bot read it from an environment variable"
            )
        try:
            limits = prepared(Limits(sandbox=sandbox), [found.program])
        except BotFailure as failure:
            raise InputError(f"nothing was added: {failure}") from None
        entrant, problem = rehearsed(found, [board], limits)
        if problem:
            raise InputError(f"nothing was added: {entrant.name} {problem}")
        return cls(stem, entrant, board, limits)

    def is_same_as(self, version: Entrant) -> bool:
        """In every file that either has read."""
        mine, theirs = self.entrant.makeup, version.makeup
        if mine.launch != theirs.launch or version.program.problem:
            return False
        program = self.entrant.program
        pinned = {str(path) for path in theirs.paths(version.program)}
        read = {name: mine.path_of(name, program) for name in mine.files}
        read = {name: path for name, path in read.items() if str(path) not in pinned}
        for name in theirs.files:
            if theirs.path_of(name, version.program).is_relative_to(version.program.copy or "/"):
                read[name] = mine.path_of(name, program)
        return all(
            digest_or_absent(path) == digest_or_absent(theirs.path_of(name, version.program))
            for name, path in read.items()
            if name not in mine.written
        )

    def freeze(self, ladder: Path, note: str, taken: list[str], wanted: Iterable[str]) -> Version:
        """No number among the `taken` is used again. Earlier versions have `wanted` those files.

        The caller holds the ladder's lock, so any draft there was left by a kill.
        """
        draft = ladder / VERSIONS / _DRAFT
        names = map(VERSION_NAME.fullmatch, [*taken, *(p.name for p in draft.parent.glob("*"))])
        numbers = [int(name["number"]) for name in names if name and name["stem"] == self.stem]
        folder = draft.with_name(f"{self.stem}@{max(numbers, default=0) + 1}")
        try:
            layout, copy = self._copy(draft, wanted)
            version = Version(
                folder=draft,
                order=1 + max((version.order for version in versions_in(ladder)), default=0),
                added=datetime.now().astimezone().isoformat(timespec="seconds"),
                note=note,
                commit=_commit(self.entrant),
                yardstick=copy.program.is_built_in,
                base=os.path.relpath(copy.program.base, draft),
                entry=entry_of(copy),
                makeup=copy.makeup.as_json(),
                left_out=sorted(map(unnamed, left_out(layout))),
            )
            version.write()
            with suppress(OSError):  # then later commands confine it
                if not self.entrant.program.stranger:
                    trust_folder(draft)
            return replace(version, folder=draft.rename(folder))
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _copy(self, draft: Path, wanted: Iterable[str]) -> tuple[Layout, Entrant]:
        """Only trying the copy shows which files it goes on reading where they are."""
        entrant, program = self.entrant, self.entrant.program
        read = own_files(entrant)
        later = (resolve(name, program.home) for name in wanted if name != ENTRY)
        spare = spare_files(entrant, MAX_SPARE_BYTES) | set(filter(is_file, later))
        near = [program.home, program.folder, *program.files]
        needed = {path for path in read if any(map(path.is_relative_to, near))}
        for _ in range(_ATTEMPTS):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            layout = layout_of(entrant, needed | (spare - read))
            copy = copy_program(entrant, layout, draft)
            blank = Makeup.of(copy.program, copy.params)
            copy, problem = rehearsed(copy.with_makeup(blank), [self.board], self.limits)
            used = copy.makeup.paths(copy.program)
            copied = {path for name, path in layout.files.items() if draft / name in used}
            if needed == (needed := read - (used - copied)):
                break
        if hidden := sorted(filterfalse(_is_cached, needed - set(layout.files.values()))):
            raise InputError(f"nothing was added: {entrant.name} {needs_hidden(hidden, program)}")
        if problem:
            raise InputError(f"nothing was added: {entrant.name} starts, but its copy {problem}")
        return layout, copy.with_makeup(_frozen(copy, entrant.makeup.launch, layout, draft))


def outside_files(version: Entrant) -> list[str]:
    """Those that it reads where they were, and not in its copy."""
    program = version.program
    paths = version.makeup.paths(program)
    return sorted(
        shown(path, program) for path in paths if not path.is_relative_to(program.copy or "/")
    )


def _is_cached(path: Path) -> bool:
    """A tool such as cargo tags the folder of what it can make again, as it will in the copy."""
    return any(is_file(folder / "CACHEDIR.TAG") for folder in path.parents[:-1])


def _frozen(copy: Entrant, launch: str, layout: Layout, draft: Path) -> Makeup:
    """The files that it has not read yet are noted too, so that it never reads them changed."""
    makeup = replace(copy.makeup, launch=launch)
    for name, original in layout.files.items():
        own = os.path.relpath(draft / name, copy.program.home)
        if own in makeup.written:
            shutil.copy2(original, draft / name)  # as it was before the copy was tried
        elif is_file(draft / name):
            makeup.looked[own] = digest_of(draft / name)
    return replace(makeup, given=makeup.fingerprint)


def _stem(name: str | None, entrant: Entrant) -> str:
    if name is None:
        plain = re.sub(r"[@(].*", "", entrant.name, flags=re.DOTALL)
        return re.sub(r"[^\w.+-]+", "-", plain).strip(".+-")[:LONGEST_NAME] or "bot"
    if not VERSION_NAME.fullmatch(f"{name}@1") or len(name) > LONGEST_NAME:
        raise InputError(
            f"{quoted(name)} cannot name a version: use up to {LONGEST_NAME} letters, digits and "
            "_ . + -, with no @N, which the ladder adds"
        )
    return name


def _commit(entrant: Entrant) -> str | None:
    """Of the repository that holds the bot, with a + if its files differ from that commit."""
    # A stranger's repository could have git run anything.
    if entrant.program.stranger or not (files := own_files(entrant)) or not shutil.which("git"):
        return None

    def git(*arguments: str | Path) -> str:
        command = ["git", "--no-optional-locks", "-C", entrant.program.home, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        return "" if done.returncode else done.stdout.strip()

    if not (commit := git("rev-parse", "--short", "HEAD")):
        return None
    top = git("rev-parse", "--show-toplevel")
    inside = [file for file in map(Path.resolve, files) if file.is_relative_to(top)]
    return commit + ("+" if inside and git("status", "--porcelain", "--", *inside) else "")
