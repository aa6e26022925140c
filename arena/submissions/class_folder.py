"""Bringing a folder of submissions up to date with a download.

All is prepared in a draft and then moved into place, in an order that lets the same command
finish the job after a kill. What makes way is moved aside, never deleted.
"""

import errno
import hashlib
import os
import shutil
from collections.abc import Collection
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import Enum
from itertools import count
from pathlib import Path
from zipfile import ZipFile

from arena.errors import InputError, did_you_mean, error_prefix, quoted
from arena.origin import CLASS_MARK, SUBMISSION_MARK
from arena.report.roster import COLUMNS, Roster, Row, read_roster
from arena.store.writer import locked
from arena.submissions import archive, folder_names
from arena.submissions.bot_folder import ENTRIES, BotFolder, bot_folder
from arena.submissions.download import Download, read_download
from arena.submissions.folder_names import Entry
from arena.submissions.sites import Submission
from arena.wording import few, one_line

ROSTER = "roster.csv"
REPLACED = ".replaced"  # hidden, so that no pattern in a tournament file enters what is there
MAX_SUBMISSIONS = 3_000
MAX_MEMBERS = 500_000
MAX_BYTES = 5 << 30
_MARK_TEXT = "arena runs the code in this folder only in its sandbox; see `arena trust --help`.\n"
_DRAFT = ".unpacking"
_BAD_PATH = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL)


class Change(Enum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    # The download has another version, but the folder is left as it is, because:
    EDITED = "its folder has been edited"
    OLDER = "this download has an earlier version"
    NO_BOT = "the new version has no bot"
    NOT_NEW = "only new students were asked for"

    @property
    def writes(self) -> bool:
        return self in (Change.ADDED, Change.REPLACED)

    @property
    def holds_back(self) -> bool:
        return not self.writes and self is not Change.UNCHANGED


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    change: Change
    notes: tuple[str, ...] = ()
    moved_to: Path | None = None  # the folder that it replaced


@dataclass(frozen=True)
class Unpacked:
    site: str
    outcomes: list[Outcome]
    absent: list[str]  # bots of earlier downloads that this one lacks
    warnings: list[str]


def unpack(
    file: Path, folder: Path, only_new: bool = False, force: Collection[str] = ()
) -> Unpacked:
    """The bots in `force` get this download's version, whatever their folders hold."""
    with ExitStack() as stack:
        opened = stack.enter_context(archive.open_zip(file, file))
        with error_prefix(str(file)):
            download = _within_limits(opened)
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        stack.enter_context(locked(folder))
        roster = _roster_in(folder)
        ledger = folder_names.read_ledger(folder)
        submissions = folder_names.as_before(download.submissions, ledger)
        names = folder_names.assign(submissions, ledger, roster, folder)
        bots = [entry.bot for entry in names.entries]
        if unknown := next((bot for bot in force if bot not in bots), None):
            raise InputError(f"{file} has no bot {quoted(unknown)}{did_you_mean(unknown, bots)}")

        draft = folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)  # of a command that was killed
        draft.mkdir()
        stack.callback(shutil.rmtree, draft, ignore_errors=True)
        outcomes, size = [], 0
        for submission, entry in zip(submissions, names.entries, strict=True):
            made = bot_folder(submission.members, archive.Reader(), submission.is_in_order)
            if (size := size + made.size) > MAX_BYTES:
                raise InputError(f"{file}: {_too_large()}")
            outcomes.append(_draft(submission, made, entry, folder, only_new, entry.bot in force))
        outcomes = _commit(folder, roster, names.entries, outcomes, names.absent)
    return Unpacked(
        site=download.site,
        outcomes=outcomes,
        absent=[entry.bot for entry in names.absent],
        warnings=[*download.warnings, *names.warnings],
    )


def _within_limits(opened: ZipFile) -> Download:
    if len(opened.infolist()) > MAX_MEMBERS:
        raise InputError(f"it has more than the limit of {MAX_MEMBERS:,} files")
    download = read_download(archive.members_of(opened))
    if len(download.submissions) > MAX_SUBMISSIONS:
        raise InputError(f"it has more than the limit of {MAX_SUBMISSIONS:,} submissions")
    sizes = (sum(m.size for m in archive.handed_in(s.members)) for s in download.submissions)
    # One that is past its own limit is never read, and must not stop the others.
    if sum(size for size in sizes if size <= archive.MAX_BYTES) > MAX_BYTES:
        raise InputError(_too_large())
    return download


def _too_large() -> str:
    return f"it unpacks to more than the limit of {MAX_BYTES >> 30} GB"


def _roster_in(folder: Path) -> Roster:
    path = folder / ROSTER
    return read_roster(path) if os.path.lexists(path) else Roster(path, list(COLUMNS))


def _draft(
    submission: Submission, made: BotFolder, entry: Entry, folder: Path, only_new: bool, force: bool
) -> Outcome:
    """Write one submission among the drafts, and decide what becomes of it."""
    draft, place = folder / _DRAFT / entry.bot, folder / entry.bot
    clashes = write_submission(made.files, draft)
    new, now = _digest(draft), _digest(place)
    known = entry.digests
    if not os.path.lexists(place):
        change = Change.ADDED
    elif new == now or (not force and now not in known and known[-1:] == (new,)):
        change = Change.UNCHANGED  # the organiser's repairs stand while nothing new comes in
    elif force:
        change = Change.REPLACED
    elif now not in known:
        change = Change.EDITED
    elif new in known[: known.index(now)]:
        change = Change.OLDER
    elif not made.has_bot and any((place / name).exists() for name in ENTRIES):
        change = Change.NO_BOT
    else:
        change = Change.NOT_NEW if only_new else Change.REPLACED
    if change.holds_back:
        return Outcome(entry, change, (made.problem,) if made.problem else ())
    entry = replace(
        entry,
        late="yes" if submission.late else "",
        problem=made.problem,
        digests=(*(digest for digest in known if digest != new), new),
    )
    return Outcome(entry, change, (*made.notes, *clashes) if change.writes else ())


def write_submission(files: archive.Files, folder: Path) -> list[str]:
    """Returns a note on the files that the file system refuses, as macOS does A.py beside a.py."""
    folder.mkdir()
    refused = []
    for path, data in files.items():
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("xb") as file:
                file.write(data)
        except OSError as error:
            if error.errno not in _BAD_PATH:
                raise
            refused.append(path)
    (folder / SUBMISSION_MARK).write_text(_MARK_TEXT)
    return (
        [one_line(f"left out files whose names clash or are too long: {few(refused)}")]
        if refused
        else []
    )


def _digest(folder: Path) -> str:
    """Of a folder's files, but for those that merely running or viewing it leaves."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")) if folder.is_dir() else ():
        inside = path.relative_to(folder)
        if path.is_file() and {"__pycache__", ".DS_Store", SUBMISSION_MARK}.isdisjoint(
            inside.parts
        ):
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").digest()
            digest.update(os.fsencode(inside) + b"\0" + content)
    return digest.hexdigest()[:16]


def _commit(
    folder: Path, roster: Roster, before: list[Entry], outcomes: list[Outcome], absent: list[Entry]
) -> list[Outcome]:
    after = [outcome.entry for outcome in outcomes]
    # First the names and versions, or a later command would take these folders for the
    # organiser's own. The rest only when the roster has it too.
    claims = [replace(old, digests=new.digests) for old, new in zip(before, after, strict=True)]
    _save_ledger(folder, claims + absent)
    done = []
    for outcome in outcomes:
        bot = outcome.entry.bot
        if outcome.change is Change.REPLACED:
            outcome = replace(outcome, moved_to=(folder / bot).rename(_aside(folder, bot)))
        if outcome.change.writes:
            (folder / _DRAFT / bot).rename(folder / bot)
        done.append(outcome)
    absent = [entry for entry in absent if os.path.lexists(folder / entry.bot)]
    updated = _updated(roster, before + absent, after + absent)
    if updated != roster:
        with (folder / _DRAFT / ROSTER).open("w", encoding="utf-8", newline="") as file:
            updated.write(file)
        if roster.path.exists():
            shutil.copyfile(roster.path, _aside(folder, "roster", ".csv"))
        (folder / _DRAFT / ROSTER).replace(roster.path)
    _save_ledger(folder, after + absent)
    return done


def _save_ledger(folder: Path, entries: list[Entry]) -> None:
    draft = folder / _DRAFT / CLASS_MARK
    draft.write_text(folder_names.ledger_text(entries))
    draft.replace(folder / CLASS_MARK)


def _aside(folder: Path, stem: str, suffix: str = "") -> Path:
    (folder / REPLACED).mkdir(exist_ok=True)
    places = (folder / REPLACED / f"{stem}-{n}{suffix}" for n in count(1))
    return next(place for place in places if not os.path.lexists(place))


def _updated(roster: Roster, before: list[Entry], after: list[Entry]) -> Roster:
    """A cell changes only if the site's word on it has, so the organiser's edits stand."""
    roster = deepcopy(roster)
    roster.add_columns()
    by_bot: dict[str, list[Row]] = {}
    for row in roster.rows:
        by_bot.setdefault(row.cells["bot"].casefold(), []).append(row)
    waiting = {
        folder_names.identity_of(row): row for row in by_bot.get("", ())
    }  # from a class list
    for old, new in zip(before, after, strict=True):
        said = {"late": new.late, "problem": new.problem}
        for row in by_bot.get(new.bot.casefold(), ()):
            row.cells |= {key: text for key, text in said.items() if text != getattr(old, key)}
        for student in () if new.bot.casefold() in by_bot else new.students:
            if listed := waiting.pop(folder_names.identity(student.name, student.id), None):
                listed.cells |= {"bot": new.bot, **said}
            else:
                cells = {"bot": new.bot, "name": student.name, "id": student.id}
                roster.rows.append(Row(cells | said))
    return roster
