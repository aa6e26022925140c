"""Whose code it is. What reached this user through arena is a stranger's until they trust it.

That is a submission from `arena unpack`, and all that a results folder of someone else's holds or
names. A folder cannot vouch for itself, so what is trusted is kept in the user's data folder.
So is the key that seals secrets, since results are passed on.
"""

import json
import os
import sys
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

CLASS_MARK = ".unpacked.json"  # in the folder that holds the submissions
SUBMISSION_MARK = ".submission"  # in each of them, so that a copy of one is known too
VERSION_MARK = ".version.json"
RESULTS_MARK = "matches.db"
_trusted_here: set[Path] = set()  # it holds for this command, even if the data folder is read-only


def foreign_folder(path: Path) -> Path | None:
    """The submission, ladder's version or results folder by which this path is a stranger's."""
    for spelling in dict.fromkeys([Path(os.path.realpath(path)), path.absolute()]):
        if spelling.is_relative_to(Path(sys.prefix, "lib")):  # what the user has installed
            continue
        for folder in (spelling, *spelling.parents):
            if (facts := _facts(folder, is_named=folder == spelling)) is not None:
                if is_trusted(facts):
                    break
                return folder
    return None


def trust_folder(folder: Path) -> None:
    """As it is now. Raises `OSError`, after which the trust lasts only for this process."""
    trust_facts(_facts(folder.absolute(), is_named=True))


def trust_facts(facts: object) -> None:
    _trusted_here.add(path := _trusted_path(facts))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch()


def is_trusted(facts: object) -> bool:
    return (path := _trusted_path(facts)) in _trusted_here or path.exists()


def results_facts(meta: dict[str, object]) -> object:
    """All in a store that says what would be run."""
    settings = meta.get("settings")
    bots = settings.get("bots", {}) if isinstance(settings, dict) else {}
    keys = ("use", "dir", "files", "root", "params", "env")
    entries = {name: [entry.get(key) for key in keys] for name, entry in bots.items()}
    return [meta.get(key) for key in ("id", "base", "project")], entries


def _facts(folder: Path, is_named: bool) -> object | None:
    """What trust in this folder rests on. None if it is an ordinary one."""

    def has(mark: str, place: Path = folder) -> bool:
        return os.path.lexists(place / mark)

    in_class = has(CLASS_MARK, folder.parent) and folder.is_dir()
    if has(SUBMISSION_MARK) or in_class or (is_named and has(CLASS_MARK)):
        return _contents(folder)
    with suppress(OSError):
        if has(VERSION_MARK):
            return (folder / VERSION_MARK).read_text("utf-8", "replace")
    return _stored_facts(folder / RESULTS_MARK) if has(RESULTS_MARK) else None


def _contents(folder: Path) -> object:
    """Any change to a file changes these, so a resubmission is not trusted with its forerunner."""
    paths = (Path(place, name) for place, _, names in os.walk(folder) for name in names)
    return sorted((str(p.resolve()), p.lstat().st_ctime_ns) for p in paths if p.suffix != ".pyc")


def _stored_facts(path: Path) -> object | None:
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            if not db.execute("SELECT 1 FROM pragma_table_info('meta')").fetchone():
                return None  # another program's database
            rows = db.execute("SELECT key, value FROM meta")
            return results_facts({key: json.loads(value) for key, value in rows})
    except (sqlite3.Error, ValueError, TypeError, AttributeError, RecursionError):
        return str(path), path.lstat().st_ctime_ns


def _trusted_path(facts: object) -> Path:
    from hashlib import sha256

    digest = sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
    return data_folder() / "trusted" / digest


def data_folder() -> Path:
    from platformdirs.unix import Unix  # here, so that a bot's process does without it

    return Unix("arena").user_data_path


def seal(secret: str) -> str:
    """It shows that a secret has changed. Without this user's key, no guess can be tried on it."""
    import hmac

    return hmac.digest(_key(data_folder() / "key"), os.fsencode(secret), "sha256").hex()


@cache
def _key(path: Path) -> bytes:
    """Where it cannot be kept it lasts for one command, so that a later one sees a change."""
    from tempfile import NamedTemporaryFile

    key = os.urandom(32)
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
                draft.write(key)
                with suppress(FileExistsError):  # another command was first
                    path.hardlink_to(draft.name)
        return path.read_bytes()
    return key
