"""Whose files are whose. A download is read as one site's, and all of it must fit that site."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import PurePosixPath

from arena.errors import InputError
from arena.players.program import FOLDER_BOT
from arena.players.recipe import MAKEFILES
from arena.submissions.archive import (
    MAX_BYTES,
    Member,
    handed_in,
    is_litter_name,
    members_of,
    open_zip,
)
from arena.submissions.sites import (
    SITES,
    Site,
    SiteFile,
    Student,
    Submission,
    UnknownLayout,
    grouped,
)
from arena.wording import one_line


@dataclass(frozen=True)
class Download:
    site: str
    submissions: list[Submission]
    warnings: list[str]


def read_download(members: Sequence[Member]) -> Download:
    try:
        return _read(members)
    except UnknownLayout as found:
        layouts = "".join(f"  {site.name:<12}{site.example}\n" for site in (*SITES, _PLAIN))
        raise InputError(
            "cannot tell whose files are whose; all must be named in the same one of these ways:\n"
            f"{layouts}{one_line(str(found))}."
        ) from None


def _read(members: Sequence[Member]) -> Download:
    inside = members = _without_litter(members)
    while not (site := _site_of(inside)) and len({*map(_top, inside)}) == 1:
        if not _top(inside[0]).endswith("/"):
            break
        inside = _without_litter(_below(inside))  # a folder around everything
    if site is None:
        site, inside = _PLAIN, members if _is_one_student(members) else inside
    uploads = []
    for member in inside:
        if not (found := site.match(_top(member))):
            fits = next((top for top in map(_top, inside) if site.match(top)), None)
            beside = f", beside {fits} as from {site.name}" if fits else ""
            raise UnknownLayout(f"It holds {_top(member)}{beside}")
        uploads.append(SiteFile(found, member))
    if not uploads:
        raise UnknownLayout("It is empty")
    warnings: list[str] = []
    submissions = site.read(uploads, warnings)
    if not submissions:
        raise UnknownLayout(f"It holds {_top(inside[0])}, and no student's work")
    submissions.sort(key=lambda submission: (submission.name.casefold(), submission.number))
    return Download(site.name, submissions, warnings)


def _top(member: Member) -> str:
    first, *rest = member.path.parts
    return f"{first}/" if rest or member.is_folder else first


def _below(members: Iterable[Member]) -> list[Member]:
    inside = (member for member in members if len(member.path.parts) > 1)
    return [replace(member, path=PurePosixPath(*member.path.parts[1:])) for member in inside]


def _without_litter(members: Sequence[Member]) -> list[Member]:
    """At the top alone: a student who handed in nothing else must still get a row."""
    return [m for m in members if not is_litter_name(m.path.parts[0]) or _claimant(_top(m))]


def _claimant(top: str) -> Site | None:
    """Many a folder has two numbers in its name, so only a file is a sign of Canvas."""
    sites = (site for site in SITES if site.name != "Canvas" or not top.endswith("/"))
    return next((site for site in sites if site.match(top)), None)


def _site_of(members: Iterable[Member]) -> Site | None:
    """By most names, since one student may call a file as another site would."""
    claims = Counter(map(_claimant, {*map(_top, members)}))
    return max((site for site in SITES if claims[site]), key=claims.__getitem__, default=None)


def _is_one_student(members: Sequence[Member]) -> bool:
    """A lone folder is a student's, and not the class's, if its one bot lies directly in it."""
    paths = [member.path for member in handed_in(members)]
    bots = [path for path in paths if path.name == FOLDER_BOT]
    bots = bots or [path for path in paths if path.name in MAKEFILES]
    return [len(path.parts) for path in bots] == [2]


def _plain(uploads: list[SiteFile], warnings: list[str]) -> list[Submission]:
    students = grouped(uploads, lambda upload: one_line(upload.found["name"]))
    submissions = []
    contents: dict[str, list[Member]] = {}
    for name, own in students.items():
        members = [u.source if u.found["zip"] else u.member for u in own]
        inside = members
        if len(uploads) == 1 and own[0].found["zip"] and members[0].size <= MAX_BYTES:
            with suppress(InputError), open_zip(BytesIO(members[0].read()), name) as archive:
                inside = members_of(archive)
        contents[name] = list(handed_in(inside))
        student = Student(name, name)
        submissions.append(Submission("folders", "", name, (student,), members=tuple(members)))
    if nested := _download_among(contents):
        raise UnknownLayout(
            f"It holds {nested}, which is a download itself: unpack that on its own"
        )
    return submissions


def _download_among(contents: dict[str, list[Member]]) -> str | None:
    """A folder or ZIP that holds several students, such as a section of the class."""
    tops = {name: {*map(_top, members)} for name, members in contents.items()}
    from_site = [name for name, own in tops.items() if own and all(map(_claimant, own))]
    for name in from_site:
        if len(tops[name]) > 1 or len(from_site) == len(tops) > 1:
            return name
    # Students' own folders have code at the top, or share names such as src.
    code = {
        name: {
            _top(m)
            for m in members
            if m.path.suffix.lower() in (".py", ".zip") or m.path.name in MAKEFILES
        }
        for name, members in contents.items()
    }
    names = [top for own in code.values() for top in own]
    if 1 < len(code) < len(names) == len(set(names)) and all(map(_PLAIN.match, names)):
        return max(code, key=lambda name: len(code[name]))
    return None


_PLAIN = Site(
    "folders", "ada/bot.py, or ada.zip", r"(?P<name>.+)(?:/|(?P<zip>(?i:\.zip)))(?P<file>)", _plain
)
