"""Which folder is whose: a student keeps one name from download to download."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from arena import plugins
from arena.errors import InputError
from arena.origin import CLASS_MARK
from arena.report.roster import Roster, Row
from arena.submissions.sites import Student, Submission
from arena.wording import is_name

_MAX_STEM = 40  # characters, of up to four bytes each
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})


@dataclass(frozen=True)
class Entry:
    """What earlier downloads have said of one folder. Unlike the roster, nobody edits this."""

    bot: str
    site: str
    account: str
    students: tuple[Student, ...]
    late: str = ""
    problem: str = ""
    digests: tuple[str, ...] = ()  # of each version that was put in the folder, the latest last


def read_ledger(folder: Path) -> list[Entry]:
    path = folder / CLASS_MARK
    try:
        entries = [Entry(**entry) for entry in json.loads(path.read_bytes())]
        if not all(_is_folder_name(entry.bot) for entry in entries):
            raise ValueError
        return [
            replace(e, students=tuple(Student(**s) for s in e.students), digests=tuple(e.digests))  # type: ignore[arg-type]
            for e in entries
        ]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged. Delete it, and arena will match folders to students by the roster"
        ) from None


def ledger_text(entries: Sequence[Entry]) -> str:
    return json.dumps([asdict(entry) for entry in entries], indent=1) + "\n"


def folded(name: str) -> str:
    """In lower case, with _ between words. Latin letters lose their accents, so that the name is
    easy to type and survives any spreadsheet."""
    kept = ""
    for c in unicodedata.normalize("NFKD", name.casefold()).lower().translate(_PLAIN):
        if unicodedata.category(c).startswith("M"):
            kept += "" if kept[-1:].isascii() else c
        elif c not in "'\u2019":
            kept += c if c.isalnum() else " "
    return "_".join(unicodedata.normalize("NFC", kept).split())


def identity(name: str, id_: str) -> tuple[str, str]:
    """Alike for "Lovelace, Ada" and "lovelaceada", and for 007 and what a spreadsheet leaves."""
    return "".join(sorted(folded(name).replace("_", ""))), re.sub(r"^0+|[.,]0+$", "", id_.lower())


def identity_of(row: Row) -> tuple[str, str]:
    return identity(row.cells.get("name", ""), row.cells.get("id", ""))


def _is_folder_name(name: str) -> bool:
    return is_name(name) and "/" not in name and not name.startswith(".")


@dataclass
class Assignment:
    entries: list[Entry] = field(default_factory=list)  # one for each submission
    absent: list[Entry] = field(default_factory=list)  # of earlier downloads alone
    warnings: list[str] = field(default_factory=list)


def as_before(submissions: Sequence[Submission], ledger: Sequence[Entry]) -> list[Submission]:
    """Members of a team who have had a folder each keep them, with the results in their names."""
    known = {(entry.site, entry.students) for entry in ledger}
    return [
        each
        for s in submissions
        for each in (s.copies if any((c.site, c.students) in known for c in s.copies) else [s])
    ]


def assign(
    submissions: Sequence[Submission], ledger: Sequence[Entry], roster: Roster, folder: Path
) -> Assignment:
    earlier = _recognize(submissions, ledger)
    claimed = {entry.bot for entry in earlier.values()}
    result = Assignment(absent=[entry for entry in ledger if entry.bot not in claimed])
    present = {path.name for path in folder.iterdir()}
    owned = {entry.bot for entry in ledger}
    listed = {identity_of(row): row.cells["bot"] for row in roster.rows if row.cells["bot"]}
    for number, submission in enumerate(submissions):
        # The roster tells of a folder that the organiser renamed, or if the ledger is lost.
        entry, first = earlier.get(number), submission.students[0]
        bot = listed.get(identity(first.name, first.id), "")
        if _is_folder_name(bot) and bot not in owned:
            if entry is None:
                earlier[number] = _new_entry(bot, submission)
            elif bot in present and entry.bot not in present:
                earlier[number] = replace(entry, bot=bot)
            owned.add(bot)
    used = {name.casefold() for name in chain(present, owned, listed.values())}
    taken = used | {plugin.name.casefold() for plugin in plugins.installed("bot")}
    stems: set[str] = set()
    for stem in (stem_of(s.name) for number, s in enumerate(submissions) if number not in earlier):
        (taken if stem in stems else stems).add(stem)  # of namesakes, neither has the plain name
    absent_names = {folded(s.name): entry.bot for entry in result.absent for s in entry.students}
    for number, submission in enumerate(submissions):
        if (entry := earlier.get(number)) is None:
            bot = next(name for name in _names_for(submission) if name not in taken)
            taken.add(bot)
            entry = _new_entry(bot, submission)
            alike = [absent_names.get(folded(student.name)) for student in submission.students]
            stem = stem_of(submission.name)
            if other := next(filter(None, alike), stem if stem in used else None):
                result.warnings.append(
                    f"{bot} is taken to be someone other than {other}; if they are one person, "
                    "keep one of the two folders"
                )
        elif set(entry.students) != set(submission.students):
            now = ", ".join(f"{student.name} ({student.id})" for student in submission.students)
            result.warnings.append(f"{entry.bot} now goes by {now}; the roster is left as it was")
        result.entries.append(entry)
    return result


def _recognize(submissions: Sequence[Submission], ledger: Sequence[Entry]) -> dict[int, Entry]:
    """The earlier entry of each submission, by position: by account and name, else by account."""
    left: dict[tuple[str, str], list[Entry]] = {}
    for entry in ledger:
        left.setdefault((entry.site, entry.account), []).append(entry)
    found: dict[int, Entry] = {}
    for by_name in (True, False):
        for number, submission in enumerate(submissions):
            entries = left.get((submission.site, submission.account), [])
            fitting = [e for e in entries if not by_name or {*e.students} == {*submission.students}]
            if len(fitting) == 1 and number not in found:
                found[number] = fitting[0]
                entries.remove(fitting[0])
    # Canvas's group team_1 may have been read as the user 1, called team.
    groups = {(e.site, f"{e.students[0].name}_{e.account}"): e for e in chain(*left.values())}
    for number, submission in enumerate(submissions):
        if number not in found and (key := (submission.site, submission.name)) in groups:
            found[number] = groups.pop(key)
    return found


def _new_entry(bot: str, submission: Submission) -> Entry:
    return Entry(bot, submission.site, submission.account, submission.students)


def stem_of(name: str) -> str:
    stem = folded(name)[:_MAX_STEM].strip("_")
    return stem if stem[:1].isalpha() else f"student_{stem}".strip("_")  # 007 would become 7


def _names_for(submission: Submission) -> Iterator[str]:
    yield (stem := stem_of(submission.name))
    yield (numbered := f"{stem}_{folded(submission.number)[:20]}".strip("_"))
    yield from (f"{numbered}_{n}" for n in count(2))
