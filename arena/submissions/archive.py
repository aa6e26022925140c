"""Reading ZIPs that strangers made, within limits. Nothing here writes a file."""

import re
import stat
import struct
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from arena.errors import InputError
from arena.origin import RESULTS_MARK
from arena.wording import few

MAX_FILES = 2_000  # of one submission, like the next three
MAX_BYTES = 100 << 20
MAX_ZIPS = 3  # one inside another
MAX_FOLDERS = 15  # likewise
_MAX_NAME = 200  # bytes; file systems take 255

_ENCRYPTED, _UTF8 = 0x1, 0x800  # flags of a member
_UNICODE_PATH = 0x7075  # Info-ZIP's extra field
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, OverflowError, ValueError)
_DESKTOP_FILES = {".ds_store", "thumbs.db", "desktop.ini"}
_TOOL_FOLDERS = {"__macosx", "__pycache__", "site-packages", "node_modules"}
_TOOL_MARKERS = {"pyvenv.cfg", "conda-meta", RESULTS_MARK}  # of an environment, or of results

Files = dict[PurePosixPath, bytes]


class PastLimit(InputError):
    """One submission is too large to unpack."""


@dataclass(frozen=True)
class Member:
    """An entry of a ZIP, with a path that cannot lead out of a folder."""

    archive: ZipFile
    info: ZipInfo
    path: PurePosixPath

    @property
    def is_folder(self) -> bool:
        return self.info.filename.endswith(("/", "\\"))

    @property
    def size(self) -> int:
        return max(self.info.file_size, self.info.compress_size)

    def read(self) -> bytes:
        """Never more than its declared size, whatever it really holds."""
        if self.info.flag_bits & _ENCRYPTED:
            raise InputError(f"{self.path} is locked with a password")
        # zipfile puts no bound on what the other methods expand to.
        if self.info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InputError(f"{self.path} is not compressed with Deflate, the usual method")
        try:
            with self.archive.open(self.info) as file:
                return file.read(self.info.file_size + 1)
        except (*_DAMAGE, zlib.error):
            raise InputError(f"{self.path} is damaged") from None


def open_zip(source: Path | IO[bytes], label: object) -> ZipFile:
    try:
        return ZipFile(source)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"cannot read {label}: {error.strerror}") from None
    except _DAMAGE:
        raise InputError(f"{label} is not a ZIP, or is damaged or cut short") from None


def members_of(archive: ZipFile) -> list[Member]:
    members = (Member(archive, info, _path(info)) for info in archive.infolist())
    return [member for member in members if member.path.parts and not _is_fork(member.path)]


def _stated_name(info: ZipInfo) -> str | None:
    """None if the name is in some code page, which a ZIP does not record."""
    if info.flag_bits & _UTF8:
        return info.filename
    name, extra = info.orig_filename.encode("cp437"), info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        data, extra = extra[4 : 4 + size], extra[4 + size :]
        # The checksum differs if a program that ignores the field has renamed the file.
        if kind == _UNICODE_PATH and data[:5] == struct.pack("<BL", 1, zlib.crc32(name)):
            name = data[5:]
            break
    try:
        return name.decode()  # macOS and Canvas write UTF-8 without saying so
    except UnicodeError:
        return None


def _path(info: ZipInfo) -> PurePosixPath:
    """As unzip does, this drops a root, a drive and `..`, and keeps the rest."""
    name = _stated_name(info) or info.filename
    parts = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:(?=[/\\])", "", name))
    names = map(_file_name, parts)
    return PurePosixPath(*(name for name in names if name not in ("", ".", "..")))


def _file_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text)
    if not name.isprintable():
        name = "".join(" " if c.isspace() else c for c in name if c.isprintable() or c.isspace())
    return name.strip()


def _is_fork(path: PurePosixPath) -> bool:
    """macOS adds a namesake to each file, for its attributes."""
    return path.name.startswith("._") or "__MACOSX" in path.parts


def is_litter_name(name: str) -> bool:
    return name.startswith(".") or name.lower() in _DESKTOP_FILES | _TOOL_FOLDERS


def is_tool_folder(names_inside: Sequence[str]) -> bool:
    return not _TOOL_MARKERS.isdisjoint(names_inside)


def handed_in(members: Sequence[Member]) -> list[Member]:
    """The files, without what a desktop, an editor, git, pip or arena left among them."""
    marked = {
        member.path.parts[:depth]
        for member in members
        for depth, part in enumerate(member.path.parts[: MAX_FOLDERS + 1])
        if part in _TOOL_MARKERS
    }
    # Whoever makes an environment of the project's own folder has the bot there too.
    marked -= {(), *(m.path.parts[:-1] for m in members if m.path.suffix.lower() == ".py")}

    def is_litter(path: PurePosixPath) -> bool:
        folders = path.parts[:-1]
        return (
            path.name.lower() in _DESKTOP_FILES
            or any(map(is_litter_name, folders))
            or any(folders[:depth] in marked for depth in range(MAX_FOLDERS + 1))
        )

    return [member for member in members if not member.is_folder and not is_litter(member.path)]


@dataclass
class Reader:
    """Reads the files of one submission, and counts them against its limits."""

    max_bytes: int = MAX_BYTES
    files: int = 0
    size: int = 0
    problems: list[str] = field(default_factory=list)  # files that could not be read
    notes: list[str] = field(default_factory=list)

    def read(self, members: Sequence[Member]) -> Files:
        """In the members' order. Raises `PastLimit` before it reads any of them."""
        members = handed_in(members)
        self._count(members)
        files: Files = {}
        links = []
        for member in members:
            if stat.S_ISLNK(member.info.external_attr >> 16):
                links.append(member.path)
                continue
            path = PurePosixPath(*map(_shortened, member.path.parts))
            files.pop(path, None)
            try:
                files[path] = member.read()
            except InputError as error:
                self.problems.append(str(error))
        if links:
            self.notes.append(f"links are left out: {few(links)}")
        if unsure := [member.path for member in members if _stated_name(member.info) is None]:
            self.notes.append(
                "the ZIP does not say how its names are encoded, so check the student's name and "
                f"those of these files: {few(unsure, 3)}"
            )
        return files

    def _count(self, members: Sequence[Member]) -> None:
        files, size = self.files + len(members), self.size + sum(m.size for m in members)
        if files > MAX_FILES:
            raise PastLimit(f"has more than the limit of {MAX_FILES:,} files")
        if size > self.max_bytes:
            raise PastLimit(f"unpacks to more than the limit of {self.max_bytes >> 20} MB")
        if any(len(member.path.parts) > MAX_FOLDERS + 1 for member in members):
            raise PastLimit(f"has folders nested past the limit of {MAX_FOLDERS}")
        self.files, self.size = files, size


def _shortened(name: str) -> str:
    whole = name.encode()
    if len(whole) <= _MAX_NAME:
        return name
    return (whole[: _MAX_NAME - 20] + whole[-20:]).decode(errors="ignore")
