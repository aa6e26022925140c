"""How Canvas, Moodle, Blackboard and Gradescope name the files in a download."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import PurePosixPath
from statistics import median
from typing import Any, TypeVar

import yaml

from arena.errors import InputError, error_prefix
from arena.submissions.archive import (
    Member,
    handed_in,
)
from arena.wording import few, one_line

METADATA = "submission_metadata.yml"
MAX_METADATA = 50 << 20
_MAX_NESTING = 100
_MAX_NAME = 1_000  # the patterns take quadratic time

_T = TypeVar("_T")
_K = TypeVar("_K")


class UnknownLayout(Exception):
    """A download fits no site. The message says what it holds."""


@dataclass(frozen=True)
class Student:
    name: str
    id: str


@dataclass(frozen=True)
class Submission:
    site: str
    number: str  # the site's, which is no secret as a student's id may be
    account: str  # the same in every download
    students: tuple[Student, ...]  # several, of a team
    late: bool = False
    members: tuple[Member, ...] = ()  # with the student's own paths
    team: str = ""
    copies: tuple["Submission", ...] = ()  # where a team's files came once for each member

    @property
    def is_in_order(self) -> bool:
        """Whether later uploads come last."""
        return self.site == "Canvas"

    @property
    def name(self) -> str:
        return self.team or ", ".join(student.name for student in self.students)


@dataclass(frozen=True)
class SiteFile:
    """A file, with the site's pattern matched to the name at the top of its path."""

    found: re.Match[str]
    source: Member

    @property
    def member(self) -> Member:
        """With the path that the student gave it."""
        path = PurePosixPath((self.found["file"] or "").lstrip("."), *self.source.path.parts[1:])
        return replace(self.source, path=path if path.parts else PurePosixPath("unnamed"))


@dataclass(frozen=True)
class Site:
    name: str
    example: str
    pattern: str  # of a name at the top; a folder's ends in /
    read: Callable[[list[SiteFile], list[str]], list[Submission]]  # may add to the warnings

    def match(self, top: str) -> re.Match[str] | None:
        return re.fullmatch(self.pattern, top[:_MAX_NAME])


def grouped(items: Iterable[_T], key: Callable[[_T], _K]) -> dict[_K, list[_T]]:
    groups: dict[_K, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _student(upload: SiteFile) -> Student:
    return Student(one_line(upload.found["name"]), upload.found["id"] or "")


def _submission(site: str, student: Student, uploads: Iterable[SiteFile]) -> Submission:
    members = tuple(upload.member for upload in uploads)
    return Submission(site, student.id, student.id or student.name, (student,), members=members)


def _canvas(uploads: list[SiteFile], warnings: list[str]) -> list[Submission]:
    """In team_1_4101_90001_bot.py, the 1 ends a group's name, or else the 90001 begins a file's."""
    readings = []
    for own in grouped(uploads, _student).values():
        found = [re.fullmatch(_CANVAS_GROUP, upload.found.string) for upload in own]
        group = [SiteFile(f, upload.source) for f, upload in zip(found, own, strict=True) if f]
        ways = [own, group] if len(group) == len(own) else [own]
        if not (possible := list(filter(_is_one_users, ways))):
            names = few(sorted({upload.found.string for upload in own}), 2)
            raise UnknownLayout(f"It holds {names}, which Canvas would have numbered differently")
        readings.append(possible)
    known = [_digits(ways[0][0]) for ways in readings if len(ways) == 1]
    usual = [median(filter(None, each)) for each in zip(*known, strict=True) if any(each)]

    def oddness(own: list[SiteFile]) -> float:
        """How unlike the download's other numbers; failing those, no user's id is below 100."""
        digits = _digits(own[0])
        if not usual:
            return digits[0] < 3 or 0 < digits[1] < digits[0]
        return sum(abs(mine - all_) for mine, all_ in zip(digits, usual, strict=False) if mine)

    submissions = []
    for ways in readings:
        own = sorted(min(ways, key=oddness), key=lambda upload: int(upload.found["upload"] or 0))
        student, last = _student(own[-1]), own[-1].found
        if last["id"].startswith("anon_"):
            student = Student(last["id"], last["id"].removeprefix("anon_"))
        submissions.append(replace(_submission("Canvas", student, own), late=bool(last["late"])))
    # Other names have two numbers too, such as a course's or a date's.
    zips = [u for u in uploads if u.found["file"].lower().endswith(".zip")]
    is_lone = len(submissions) == 1 and len(zips) == len(uploads) > 2
    if is_lone or len({each.number for each in submissions}) < len(submissions):
        names = few(sorted({upload.found.string for upload in uploads}), 2)
        raise UnknownLayout(f"It holds {names}, whose numbers do not tell the students apart")
    return submissions


def _is_one_users(own: list[SiteFile]) -> bool:
    """Each upload has a number of its own, which an opened ZIP's folder shares."""
    names = {(u.found["upload"], u.found["file"].partition(".")[0]) for u in own}
    numbers = [number for number, _ in names if number]
    return len(set(numbers)) == len(numbers) and len({*map(_student, own)}) == 1


def _digits(upload: SiteFile) -> tuple[int, int]:
    return len(upload.found["id"]), len(upload.found["upload"] or "")


def _moodle(uploads: list[SiteFile], warnings: list[str]) -> list[Submission]:
    """Older versions repeat a team's files for each member, who is then called Team-Full Name."""
    students = grouped((u for u in uploads if u.found["kind"] == "submission"), _student)
    alone = [_submission("Moodle", student, own) for student, own in students.items()]
    versions: dict[str, set[frozenset[object]]] = {}
    for each in alone:
        files = frozenset((m.path, m.info.CRC, m.info.file_size) for m in handed_in(each.members))
        for team in _teams(each.name):
            versions.setdefault(team, set()).add(files)
    teams = grouped(alone, lambda s: next((t for t in _teams(s.name) if len(versions[t]) < 2), ""))
    if "" in teams or len(teams) == len(alone):
        return alone
    return [_team(name, copies) for name, copies in teams.items()]


def _teams(name: str) -> list[str]:
    return [name[: hyphen.start()] for hyphen in re.finditer("-", name)]


def _team(name: str, copies: list[Submission]) -> Submission:
    students = tuple(Student(copy.name[len(name) + 1 :], copy.number) for copy in copies)
    account = " ".join(sorted(copy.account for copy in copies))
    return replace(copies[0], account=account, students=students, team=name, copies=tuple(copies))


def _blackboard(uploads: list[SiteFile], warnings: list[str]) -> list[Submission]:
    """A title and a user name may both hold a _, so the receipts tell where the title ends."""
    owners = grouped(uploads, lambda upload: upload.found["owner"])
    people = {u.found["owner"]: who for u in uploads if (who := _on_receipt(u))}
    titles = {owner.removesuffix(who.id) for owner, who in people.items()}
    shared = commonprefix([*owners])  # noqa: RUF071 (these are no paths)
    title = min(titles, default=shared[: shared.rfind("_") + 1])
    if len(titles) > 1 or not title or not all(owner.startswith(title) for owner in owners):
        raise UnknownLayout(f"It holds more than one assignment: {min(owners)} and {max(owners)}")
    if not people and len({owner.rpartition("_")[2] for owner in owners}) < len(owners):
        raise UnknownLayout(
            f"It holds {max(owners)}, and no receipt that says where the title ends"
        )
    submissions, repeated = [], []
    for owner, own in owners.items():
        user = one_line(owner.removeprefix(title))
        attempts = grouped((u for u in own if u.found["file"]), lambda u: u.found["date"])
        last = attempts[max(attempts)] if attempts else []
        student = people.get(owner, Student(user, user))
        submissions.append(replace(_submission("Blackboard", student, last), number=""))
        repeated += [student.name] if len(attempts) > 1 else []
    if repeated:
        warnings.append(f"took the last of several attempts by {few(repeated, 10)}")
    return submissions


def _on_receipt(upload: SiteFile) -> Student | None:
    """A receipt begins "Name: Ada Lovelace (alovelace)", in the course's language."""
    if upload.found["file"] or upload.source.size > MAX_METADATA:
        return None
    with suppress(InputError):
        line = upload.source.read()[:_MAX_NAME].decode(errors="replace").partition("\n")[0]
        found = re.fullmatch(r"[^:]*:(.+)\((.+)\)\s*", line)
        if found and upload.found["owner"].endswith(f"_{found[2]}"):
            return Student(one_line(found[1]), found[2])
    return None


def _gradescope(uploads: list[SiteFile], warnings: list[str]) -> list[Submission]:
    # Each attempt is numbered anew, so only the metadata tells whose it is.
    folders = grouped((upload for upload in uploads if upload.found["id"]), _student)
    submissions = [_submission("Gradescope", student, own) for student, own in folders.items()]
    if metadata := next((upload.source for upload in uploads if not upload.found["id"]), None):
        submissions = _with_submitters(submissions, metadata)
    if nameless := [s.name for s in submissions if s.name == f"submission_{s.number}"]:
        warnings.append(f"{METADATA} is missing, or does not say who handed in {few(nameless)}")
    return submissions


def _with_submitters(submissions: list[Submission], metadata: Member) -> list[Submission]:
    """Also those that the metadata lists with no files. Of two attempts, the later counts."""
    by_number = {s.number: s for s in submissions}
    for folder, entry in _entries(metadata):
        listed = _value(entry, "submitters")
        people = [p for p in listed if isinstance(p, dict)] if isinstance(listed, list) else []
        if people and (found := re.fullmatch(_GRADESCOPE, folder)):
            number = found["id"]
            students = tuple(
                Student(_text(p, "name") or _text(p, "email"), _text(p, "sid") or _text(p, "email"))
                for p in people
            )
            accounts = sorted(
                _text(p, "email").lower() or _text(p, "sid") or number for p in people
            )
            members = by_number[number].members if number in by_number else ()
            account = " ".join(accounts)
            by_number[number] = Submission("Gradescope", number, account, students, False, members)
    attempts = sorted(by_number.values(), key=lambda submission: int(submission.number))
    latest = {(s.account, frozenset(s.students)): s for s in attempts}
    return list(latest.values())


def _entries(metadata: Member) -> Iterator[tuple[str, Any]]:
    if metadata.size > MAX_METADATA:
        raise InputError(f"{METADATA} is larger than the limit of {MAX_METADATA >> 20} MB")
    # Gradescope joins a YAML document for each submission, at times with their end marks.
    text = re.sub(rb"(?m)^(\.\.\.|---)[ \r]*$", b"", metadata.read())
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all is text, so 007 stays 007
    with error_prefix(f"{METADATA} cannot be read"):
        try:
            depth = 0
            for event in yaml.parse(text, loader):  # loading is recursive, and in C
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > _MAX_NESTING:
                    raise InputError(f"it is nested past the limit of {_MAX_NESTING}")
            entries = yaml.load(text, loader)
        except yaml.YAMLError as error:
            raise InputError(one_line(str(error))) from None
    if isinstance(entries, dict):
        yield from entries.items()


def _value(mapping: Any, key: str) -> Any:
    """The keys are Ruby's symbols, such as `:name`."""
    return mapping.get(f":{key}", mapping.get(key)) if isinstance(mapping, dict) else None


def _text(mapping: Any, key: str) -> str:
    value = _value(mapping, key)
    return one_line(value) if isinstance(value, str) and value not in ("null", "~") else ""


_GRADESCOPE = r"(?P<name>submission_(?P<id>\d{1,30}))"
_CANVAS_USER = (
    r"(?P<late>LATE_|late_)?(?P<id>0|[1-9]\d{0,29}|anon_[^\W_]{5})_"
    r"(?:(?P<upload>\d{1,30})_|(?=(?:text|link)\.html$))(?P<file>[^/]+)/?"
)
_CANVAS_GROUP = rf"(?P<name>.*?_\d+)_{_CANVAS_USER}"
# The more particular a pattern, the earlier it stands.
SITES = (
    Site(
        "Moodle",
        "Ada Lovelace_1234_assignsubmission_file/bot.py",
        r"(?P<name>.*?)(?:_(?P<id>\d+))?_assign(?P<kind>submission|feedback)_[a-z]+_?"
        r"(?P<file>[^/]*)/?",
        _moodle,
    ),
    Site(
        "Blackboard",
        "Project_alovelace_attempt_2031-03-01-10-00-00_bot.py",
        r"(?P<owner>.+?)_attempt_(?P<date>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>[^/]+)/?)",
        _blackboard,
    ),
    Site(
        "Gradescope",
        "submission_1234/bot.py",
        rf"{_GRADESCOPE}/(?P<file>)|{re.escape(METADATA)}",
        _gradescope,
    ),
    Site(
        "Canvas",
        "lovelaceada_1234_56789_bot.py",
        rf"(?P<name>.*?)(?:_|^(?=(?:LATE_)?anon_)){_CANVAS_USER}",
        _canvas,
    ),
)
