"""A folder with a Makefile: its source, and where the builds of that source are kept.

Nothing here builds. Each version of the source has a place in the user's cache folder:

    own/  own.json            the copy that was built as the user, and its `Build`
    confined/  confined.json  the same in the sandbox, so that neither can stand for the other
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.errors import InputError
from arena.players.folders import files_under, is_file

MAKEFILES = ("Makefile", "makefile")
PRODUCT = "bot"
MAX_SOURCE_FILES, MAX_SOURCE_BYTES = 20_000, 1 << 30
# The nth file of a copy is dated n seconds after this. So a file that is read is known for source
# under any name, and a product that takes the place of an old one is not.
FIRST_DATE = 1_000_000_000


@dataclass(frozen=True)
class Build:
    """What came of running make. It is written last, so a copy without one is unfinished."""

    sources: dict[str, str]  # the digest of each file that was copied, in order
    read: list[str]  # those that the build read
    problem: str = ""  # follows the bot's name; empty if there is a product
    lacking: str = ""  # the program for want of which it failed, if its Makefile is to be believed

    @classmethod
    def of(cls, copy: Path) -> Self | None:
        try:
            return cls(**json.loads(copy.with_suffix(".json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def sources_among(self, stamps: Iterable[str]) -> list[str]:
        """By the stamps that files of the copy had when they were read."""
        dates = {int(stamp.split(":")[2]) for stamp in stamps}
        return [name for n, name in enumerate(self.sources) if (FIRST_DATE + n) * 10**9 in dates]


@dataclass(frozen=True, slots=True)
class Recipe:
    """One version of the source. A bot stays this version, however its folder is edited later."""

    makefile: Path
    place: Path

    @property
    def folder(self) -> Path:
        return self.makefile.parent

    def copy(self, confined: bool) -> Path:
        return self.place / ("confined" if confined else "own")


def makefile_in(folder: Path) -> Path | None:
    return next(filter(is_file, (folder / name for name in MAKEFILES)), None)


def source_files(folder: Path, ignored: Collection[Path]) -> dict[str, Path]:
    """By name. Never the product, nor a folder that a tool such as cargo has tagged as its cache,
    nor what a link points to outside, which a sandbox must not get. Raises `InputError` past the
    limits."""
    found: dict[str, Path] = {}
    caches: list[Path] = []
    real, size = folder.resolve(), 0
    for path in files_under(folder):
        if path.parent not in (folder, *caches) and is_file(path.with_name("CACHEDIR.TAG")):
            caches.append(path.parent)
        if path in ignored or path == folder / PRODUCT or any(map(path.is_relative_to, caches)):
            continue
        if not path.resolve().is_relative_to(real):
            continue
        found[str(path.relative_to(folder))] = path
        if len(found) > MAX_SOURCE_FILES or (size := size + path.stat().st_size) > MAX_SOURCE_BYTES:
            raise InputError(
                f"{folder} is too large to build: the limits are {MAX_SOURCE_FILES:,} files and "
                f"{MAX_SOURCE_BYTES >> 30} GB. Give the bot a folder of its own"
            )
    return found


def place_of(makefile: Path, digests: dict[str, str]) -> Path:
    """Machines may share a home folder, and what one has built need not run on another."""
    system = os.uname()
    facts = json.dumps([system.nodename, system.machine, makefile.name, digests])
    return builds_folder() / hashlib.sha256(facts.encode()).hexdigest()[:32]


def builds_folder() -> Path:
    from platformdirs.unix import Unix

    return Unix("arena").user_cache_path.resolve() / "builds"
