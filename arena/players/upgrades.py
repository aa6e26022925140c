"""What stores of formats 1 and 2, and the ladders beside them, know of a bot's makeup."""

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from arena.players.built_in import REVISIONS
from arena.players.folders import files_under, is_file, resolve
from arena.players.makeup import ENTRY, Makeup, digest_or_absent, entry_file
from arena.players.program import Program
from arena.players.runtimes import is_platform, own_installed
from arena.seeds import derive

Entry = Mapping[str, Any]  # of a bot, in the stored settings or a manifest


def upgraded(entry: Entry, program: Program, now: Makeup) -> Makeup | None:
    """The makeup of the bot that has become `program`. Format 1 has none but for built-in bots."""
    if "code" not in entry and not program.is_built_in:
        return None
    env = f"{derive(*map('='.join, sorted(program.env))) % 4096:03x}" if program.env else None
    same = entry.get("env_check") == env and entry["use"] == program.use
    same &= REVISIONS.get(program.module, 1) == 1
    starts = [program.base, *(package.parent for package in program.package)]
    own = [*own_installed(program), *filter(None, [entry_file(program)])]

    def renamed(digests: Mapping[str, str]) -> dict[str, str]:
        found = {}
        for name, digest in digests.items():
            paths = [resolve(name, start) for start in starts]
            path = next(filter(is_file, paths), paths[0])
            if path == entry_file(program):
                found[ENTRY] = digest
            elif any(map(path.is_relative_to, own)) or not is_platform(path):
                found[os.path.relpath(path, program.home)] = digest
        return found

    code = entry.get("code", {})
    files, looked = (renamed(code.get(key, {})) for key in ("digests", "books"))
    return Makeup(now.launch if same else "", now.home, files, looked, given=entry["fingerprint"])


def changed_outside(digests: Mapping[str, str]) -> list[str]:
    """Of what an old manifest has under `outside`: a hash of each file or folder, by full path."""

    def now(root: Path) -> str:
        files = ((path.relative_to(root), digest_or_absent(path)) for path in files_under(root))
        contents = b"".join(os.fsencode(name) + bytes.fromhex(digest) for name, digest in files)
        return hashlib.sha256(contents).hexdigest()[:12]

    return [path for path, was in digests.items() if now(Path(path)) != was]


def same_entries(old: Entry, other: Entry, makeup: Makeup | None) -> bool:
    """Whether a bot that has no makeup is the `other`, which may have one."""
    if makeup is None:
        mine, theirs = (entry.get("code", {}) for entry in (old, other))
        if mine and theirs:
            same = (mine["identity"], mine["books"]) == (theirs["identity"], theirs["books"])
        else:
            same = old["fingerprint"] == other["fingerprint"]
        return same and old.get("env_check") == other.get("env_check")
    if "env" in old or "env" in other:
        return False
    code = old.get("code", {})
    known = {*code.get("digests", {}).values(), *code.get("books", {}).values()}
    read = {digest[:12] for digest in makeup.files.values()}
    alike = all(old.get(key) == other.get(key) for key in ("use", "dir", "params"))
    return old["fingerprint"] == other["fingerprint"] or (alike and bool(read) and read <= known)


def blurred(meta: Callable[[str], Any], entries: Mapping[str, Entry]) -> list[str]:
    """The bots whose files or `env` a store of format 2 saw change, under one fingerprint."""
    books = set(meta("changed_books") or ())
    read = [
        name for name, entry in entries.items() if books & {*entry.get("code", {}).get("books", ())}
    ]
    return sorted({*(meta("edited") or ()), *(meta("changed_env") or ()), *read})
