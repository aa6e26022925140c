"""What a bot is made of: how it is launched, and the contents of the files that it has read.

This is the one answer for fingerprints, resuming, merging, freezing and clusters. It grows as
the bot plays, and nothing in it is worked out from a file's text or name.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from arena.origin import seal
from arena.players.built_in import built_in_contents
from arena.players.process.observer import ABSENT, FOLDER, SPECIAL, stamp_of
from arena.players.program import Program
from arena.players.recipe import Build, Recipe
from arena.players.runtimes import is_interpreter
from arena.players.secrets import declared_secrets, masked_params, masked_spec
from arena.specs import plain_numbers, write_scalar

LENGTH = 12  # of a fingerprint
ENTRY = "."  # the name of a bot's source file or executable, which may be renamed
MAX_LOOKED_BYTES = 1 << 20  # a larger file is hashed only once it is read
MAX_LOOKED, MAX_LISTED = 5_000, 500  # files; names in one folder


@dataclass(frozen=True, slots=True)
class Reading:
    """What one process has done with files, by full path, with the stamp that each had then."""

    read: dict[str, str]
    looked: dict[str, str]  # asked about, found missing or listed, but not read
    written: set[str]  # like `looked`, since the last reading
    stale: set[str]  # changed by others since it read them
    blind: bool = False  # nothing could be observed, so `read` is what its entry declares


@dataclass
class Makeup:
    """Files go by their paths from `home`, so that a project can be moved. Values are digests.

    A file that the bot has only `looked` at is no part of it. But it may have played as it did
    because the file was missing or seemed up to date, so to read it later in another state is
    a change.
    """

    launch: str  # its class, arguments and parameters, and the seal of its `env` and secrets
    home: str
    files: dict[str, str] = field(default_factory=dict)
    looked: dict[str, str] = field(default_factory=dict)
    listed: dict[str, list[str]] = field(default_factory=dict)  # the names in each folder
    written: set[str] = field(default_factory=set)
    at_start: set[str] = field(default_factory=set)  # the files that it read before any move
    stale: set[str] = field(default_factory=set)  # of one process: changed after it read them
    elsewhere: bool = False  # of one process: it ran on a cluster's worker
    blind: bool = False
    given: str = ""  # a fingerprint that stays, whatever more it is seen to read

    @classmethod
    def of(cls, program: Program, params: Mapping[str, Any]) -> Self:
        """As far as is known before it runs. Raises `OSError`."""
        spelt = {
            key: value if isinstance(value, list | dict) else write_scalar(value)
            for key, value in plain_numbers(masked_params(params)).items()
        }
        secrets = [*sorted(program.env), *declared_secrets(program, params)]
        arguments = (
            masked_spec("\n".join(words)).split("\n") if (words := _arguments(program)) else []
        )
        parts = [program.module, program.attribute, arguments, spelt]
        parts += [seal(json.dumps([words, secrets]))] if secrets else []
        launch = json.dumps(parts, sort_keys=True)
        if program.is_built_in:
            fingerprint = _hash(launch, built_in_contents(program.module))
            return cls(fingerprint, "", given=fingerprint)
        entry = entry_file(program)
        return cls(launch, str(program.home), {ENTRY: digest_of(entry)} if entry else {})

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        sets = {key: set(fields[key]) for key in ("written", "at_start")}
        return cls(**deepcopy({**fields, **sets}))

    def as_json(self) -> dict[str, Any]:
        sets = {"written": sorted(self.written), "at_start": sorted(self.at_start)}
        fields = asdict(self) | sets
        return {key: value for key, value in fields.items() if key not in ("stale", "elsewhere")}

    @property
    def fingerprint(self) -> str:
        # The path of a file outside its home depends on where the project is.
        names = {name: Path(name).name if name.startswith("../") else name for name in self.files}
        parts = sorted((names[name], digest) for name, digest in self.files.items() if digest)
        contents = b"".join(os.fsencode(name) + bytes.fromhex(digest) for name, digest in parts)
        return self.given or _hash(self.launch, contents)

    def seen(self, reading: Reading, program: Program) -> "Makeup":
        """What a process of this bot was made of. Call it on the machine where that ran."""
        name, seen = _Names(program), Makeup(self.launch, str(program.home), blind=reading.blind)
        if program.recipe:
            reading = seen._take_build(reading, program.recipe)
        seen.written, seen.stale = set(map(name, reading.written)), set(map(name, reading.stale))
        for path, stamp in reading.read.items():
            if name(path) not in self.written and path not in reading.stale:
                try:
                    seen.files[name(path)] = _digest(path, stamp)
                except _Moved:
                    seen.stale.add(name(path))
                except OSError:  # nor could the bot read it
                    continue
        for path, stamp in reading.looked.items():
            with suppress(OSError):
                if stamp == FOLDER and len(names := os.listdir(path)) <= MAX_LISTED:  # noqa: PTH208
                    seen.listed[_relative(path, program)] = sorted(names)
                elif stamp == ABSENT:
                    seen.looked[name(path)] = ABSENT
                elif stamp != FOLDER and int(stamp.partition(":")[0]) <= MAX_LOOKED_BYTES:
                    seen.looked[name(path)] = _digest(path, stamp)
        return seen

    def conflicts(self, other: "Makeup") -> dict[str, str]:
        """The files that show `other` not to be this bot, by our names, each with how."""
        found, ours = {}, {}
        for theirs, digest in other.files.items():
            ours[name := self._name_of(theirs, other.home)] = digest
            if (was := self._expected(name)) is not None and not _alike(was, digest):
                found[name] = _how(was, digest)
        for theirs in (name for name, digest in other.looked.items() if digest == ABSENT):
            if self.files.get(name := self._name_of(theirs, other.home)) and name not in ours:
                found[name] = "is gone"
        # One file in the place of another, as when an inherited variable says which to load.
        at_start = {self._name_of(name, other.home) for name in other.at_start}
        dropped = {self.files.get(name) for name in self.at_start - at_start} - {None}
        if not found and dropped - set(ours.values()):
            found |= dict.fromkeys(at_start - self.files.keys() - found.keys(), "is new")
        written = self.written | {self._name_of(name, other.home) for name in other.written}
        return {name: how for name, how in found.items() if not is_among(name, written)}

    def add(self, seen: "Makeup") -> bool:
        """Learn from a process, and say whether there was anything new.

        A file keeps the state in which the bot first met it. What is missing on another machine
        says nothing of this one.
        """
        before = self._size()
        self.blind |= seen.blind
        for name in (self._name_of(name, seen.home) for name in seen.written):
            if len(self.written) < MAX_LOOKED or name in self.files:
                self.written.add(name)
        for theirs, digest in seen.files.items():
            if (name := self._name_of(theirs, seen.home)) not in self.files:
                was = self._expected(name)
                self.files[name] = digest if was is None or _alike(was, digest) else was
        self.at_start = self.at_start or {self._name_of(name, seen.home) for name in seen.at_start}
        for theirs, digest in () if seen.elsewhere else seen.looked.items():
            if len(self.looked) < MAX_LOOKED:
                self.looked.setdefault(self._name_of(theirs, seen.home), digest)
        for theirs, names in () if seen.elsewhere else seen.listed.items():
            if len(self.listed) < MAX_LISTED:
                self.listed.setdefault(theirs, names)
        for name in [name for name in self.files if is_among(name, self.written)]:
            del self.files[name]
        return self._size() != before

    def after(self, readings: Iterable[Reading], program: Program) -> tuple[Self, dict[str, str]]:
        """With what the bot read as it was tried, and the files in which that conflicts."""
        makeup = deepcopy(self)
        conflicts: dict[str, str] = {}
        for number, reading in enumerate(readings):
            seen = makeup.seen(reading, program)
            seen.at_start = set() if number else set(seen.files)
            conflicts |= makeup.conflicts(seen)
            makeup.add(seen)
        return makeup, {name: how for name, how in conflicts.items() if name not in makeup.written}

    def news(self, seen: "Makeup") -> dict[str, str]:
        """The files that a process was the first to read or to find missing, by our names."""
        met = {name: ABSENT for name, digest in seen.looked.items() if not digest} | seen.files
        ours = {self._name_of(name, seen.home): digest for name, digest in met.items()}
        return {
            name: digest
            for name, digest in ours.items()
            if not self.files.get(name) and not is_among(name, self.written)
            if digest or name not in self.looked
        }

    def hold_to(self, names: Iterable[str]) -> None:
        """Count these files as they were for the bot so far, so that a resume sees them changed."""
        for name in names:
            if (was := self._expected(name)) is not None:
                self.files[name] = was

    def changes(self, program: Program) -> dict[str, str]:
        """Its files that are not on this machine as they were, each with how."""
        now = {name: digest_or_absent(self.path_of(name, program)) for name in self.files}
        return {n: _how(was, now[n]) for n, was in self.files.items() if not _alike(was, now[n])}

    def path_of(self, name: str, program: Program) -> Path:
        """A file that the bot names in full has stayed behind if the project was moved."""
        if name == ENTRY:
            return entry_file(program) or program.home
        here, there = (
            Path(os.path.normpath(Path(home, name))) for home in (program.home, self.home)
        )
        return there if name.startswith("../") and not here.exists() and there.exists() else here

    def paths(self, program: Program) -> set[Path]:
        return {self.path_of(name, program) for name, digest in self.files.items() if digest}

    def describe(self, changes: Mapping[str, str], program: Program) -> list[str]:
        """As the user would write each file, with what became of it."""
        return [f"{shown(self.path_of(n, program), program)} {changes[n]}" for n in sorted(changes)]

    def _take_build(self, reading: Reading, recipe: Recipe) -> Reading:
        """A bot that is built is the source that its build or its process read, and no product.

        Gives the rest of the reading.
        """
        for copy in map(recipe.copy, (False, True)):
            stamps = [stamp for path, stamp in reading.read.items() if path.startswith(f"{copy}/")]
            if stamps and (build := Build.of(copy)):
                read = {*build.read, *build.sources_among(stamps)}
                listed: dict[str, set[str]] = {}
                for name, digest in build.sources.items():
                    known = self.files if name in read else self.looked
                    known[ENTRY if name == recipe.makefile.name else name] = digest
                    for folder, last in map(os.path.split, (name, *_parents(name))):
                        listed.setdefault(folder or ".", set()).add(last)
                self.listed |= {folder: sorted(names) for folder, names in listed.items()}

        def is_outside(path: str) -> bool:
            return not Path(path).is_relative_to(recipe.place)

        return replace(
            reading,
            read={path: stamp for path, stamp in reading.read.items() if is_outside(path)},
            looked={path: stamp for path, stamp in reading.looked.items() if is_outside(path)},
            written=set(filter(is_outside, reading.written)),
            stale=set(filter(is_outside, reading.stale)),
        )

    def _expected(self, name: str) -> str | None:
        """The digest that the bot's play so far rests on, if it rests on any."""
        if (digest := self.files.get(name, self.looked.get(name))) is not None:
            return digest
        for path in (name, *_parents(name)):
            folder, last = os.path.split(path)
            names = self.listed.get(folder or ".") if last != ".." else None
            if self.looked.get(path) == ABSENT or (names is not None and last not in names):
                return ABSENT
        return None

    def _name_of(self, name: str, home: str) -> str:
        """Ours for the file that has this name from another `home`."""
        if home == self.home or name == ENTRY or name in self.files:
            return name
        in_full = os.path.relpath(Path(home, name), self.home)
        return in_full if in_full in self.files or in_full in self.written else name

    def _size(self) -> tuple[int, ...]:
        parts = self.files, self.looked, self.listed, self.written, self.at_start
        return tuple(len(part) for part in parts)


def entry_file(program: Program) -> Path | None:
    """The file that is launched, unless that is only an interpreter or a product."""
    if program.recipe:
        return program.recipe.makefile
    if program.command:
        executable, *arguments = program.command
        return None if arguments and is_interpreter(Path(executable)) else Path(executable)
    return program.source


def shown(path: Path, program: Program) -> str:
    if program.recipe and path.is_relative_to(copy := program.recipe.copy(confined=False)):
        path = program.home / path.relative_to(copy)
    name = path.relative_to(program.base) if path.is_relative_to(program.base) else path
    return os.fsencode(name).decode(errors="backslashreplace")


def is_among(name: str, names: Iterable[str]) -> bool:
    """Itself, or a folder that holds it."""
    return bool(names) and any(path in names for path in (name, *_parents(name)))


def digest_of(path: Path) -> str:
    """A file is hashed once for as long as it stays the same. Raises `OSError`."""
    return _digest(str(path), stamp_of(str(path)))


def digest_or_absent(path: Path) -> str:
    try:
        return digest_of(path)
    except OSError:
        return ABSENT


class _Moved(OSError):
    """The file is no longer as it was stamped."""


@lru_cache(maxsize=1 << 16)
def _digest(path: str, stamp: str) -> str:
    if stamp == SPECIAL:
        raise OSError(0, "it is no regular file", path)
    with suppress(FileNotFoundError), open(path, "rb") as file:  # noqa: PTH123
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        if stamp_of(path) == stamp:
            return digest
    raise _Moved(0, "it is changing, or has gone", path)


class _Names:
    def __init__(self, program: Program) -> None:
        self._program, entry = program, entry_file(program)
        self._entry = entry and _relative(str(entry), program)

    def __call__(self, path: str) -> str:
        return ENTRY if (name := _relative(path, self._program)) == self._entry else name


def _relative(path: str, program: Program) -> str:
    return _relative_to(path, program.home, program.base)


@lru_cache(maxsize=1 << 16)
def _relative_to(path: str, home: Path, base: Path) -> str:
    """The kernel gives a working directory without the links by which it was reached."""
    for folder in (home, base):
        if Path(path).is_relative_to(folder):
            break
        if Path(path).is_relative_to(real := folder.resolve()):
            return os.path.relpath(folder / Path(path).relative_to(real), home)
    return os.path.relpath(path, home)


def _parents(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name


def _arguments(program: Program) -> list[str]:
    """With paths from the folder that it runs in, and the name of any interpreter."""
    words = [word.replace(f"{program.folder}/", "").removeprefix("./") for word in program.command]
    return words[1:] if not words or entry_file(program) else [Path(words[0]).name, *words[1:]]


def _hash(launch: str, contents: bytes) -> str:
    return hashlib.sha256(launch.encode() + contents).hexdigest()[:LENGTH]


def _alike(one: str, other: str) -> bool:
    """Stores of format 2 hold only the start of each digest."""
    shared = max(LENGTH, min(len(one), len(other)))
    return one[:shared] == other[:shared]


def _how(was: str, now: str) -> str:
    return "is new" if not was else "differs" if now else "is gone"
