"""What an organiser does from the terminal, whether or not the server is running."""

import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import mkdtemp

from arena import plugins
from arena.contest.registry import Registry, Upload
from arena.contest.settings import Contest
from arena.contest.uploads import write_code
from arena.contest.verdicts import Unbuildable, judge
from arena.errors import InputError, did_you_mean, quoted
from arena.report.roster import COLUMNS, Roster, as_typed
from arena.store.exporter import write_csv
from arena.submissions.class_folder import ROSTER
from arena.submissions.folder_names import identity, identity_of, stem_of
from arena.wording import is_name, one_line

MAX_ENTRANTS = 3_000
LONGEST_NAME = 50


@dataclass(frozen=True)
class Invitations:
    columns: list[str]
    rows: list[list[str]]
    new: int  # links
    unknown: int  # of those invited before, whose links neither the roster nor the registry has


def invite(
    contest: Contest, registry: Registry, roster: Roster, url: str, renew: Collection[str]
) -> Invitations:
    """Give each new entrant of the roster a link, and each of those to `renew`."""
    with registry.transaction():
        entrants = registry.entrants()
        bots = _assign(contest, registry, roster)
        by_spelling = {bot.casefold(): bot for bot in bots}
        for bot in (bot for bot in renew if bot.casefold() not in by_spelling):
            raise InputError(f"{roster.path} has no bot {quoted(bot)}{did_you_mean(bot, bots)}")
        wanted = [
            *(b for b in bots if b not in entrants),
            *(by_spelling[b.casefold()] for b in renew),
        ]
        links = {
            bot: f"{url}/join/{registry.new_token(bot)}" for bot in dict.fromkeys(wanted) if bot
        }
        if len(registry.entrants()) > MAX_ENTRANTS:
            raise InputError(f"a contest takes at most {MAX_ENTRANTS:,} entrants")
        members = {(bot, identity(name, id_)) for bot, name, id_ in registry.members()}
        for row, bot in zip(roster.rows, bots, strict=True):
            if bot and (bot, identity_of(row)) not in members:
                member = bot, row.cells.get("name", ""), row.cells.get("id", "")
                registry.db.execute("INSERT INTO members VALUES (?, ?, ?)", member)
    names = [name.strip().lower() for name in roster.header]
    columns = [*roster.header, *(name for name in ("bot", "link") if name not in names)]
    bot_at, link_at = ([name.strip().lower() for name in columns].index(n) for n in ("bot", "link"))
    rows, unknown = [], set()
    for row, bot in zip(roster.rows, bots, strict=True):
        cells = row.typed + [""] * (len(columns) - len(row.typed))
        token = cells[link_at].strip().rpartition("/")[2]
        still_good = f"{url}/join/{token}" if registry.holder_of(token) == bot else ""
        cells[bot_at], cells[link_at] = bot, links.get(bot, still_good)
        unknown |= {bot} if bot and not cells[link_at] else set()
        rows.append(as_typed(cells))
    return Invitations(as_typed(columns), rows, len(links), len(unknown))


def _assign(contest: Contest, registry: Registry, roster: Roster) -> list[str]:
    """Each row's bot. Someone who was invited before keeps theirs. A gradebook's notes get none."""
    entrants = registry.entrants()
    own = {bot.name for bot in contest.config.entrants} | {b for b in entrants if not entrants[b]}
    spelled = {bot.casefold(): bot for bot in entrants}
    earlier = defaultdict(list)
    for bot, name, id_ in registry.members():
        earlier[identity(name, id_)].append(bot)
    given = {row.cells.get("bot", "").casefold() for row in roster.rows}
    taken = {name.casefold() for name in chain(entrants, own, given)}
    taken |= {plugin.name.casefold() for plugin in plugins.installed("bot")}
    bots = [""] * roster.notes
    for row in roster.rows[len(bots) :]:
        if bot := row.cells.get("bot", ""):
            _require_name(bot, own, f"{roster.path}, line {row.line}")
        elif not row.cells.get("name"):
            raise InputError(f"{roster.path}, line {row.line}: this row needs a name or a bot")
        elif known := earlier[identity_of(row)]:
            bot = known.pop(0)
        else:
            stem = stem_of(row.cells["name"])
            names = chain([stem], (f"{stem}_{number}" for number in count(2)))
            taken.add(bot := next(name for name in names if name not in taken))
        bots.append(spelled.setdefault(bot.casefold(), bot))
    return bots


def _require_name(bot: str, own: Collection[str], place: str) -> None:
    """It names the entrant's versions, and at the end a folder."""
    is_plain = is_name(bot) and not re.search(r"^\.|[/\\@]", bot) and len(bot) <= LONGEST_NAME
    if not is_plain or bot.casefold() == ROSTER:
        raise InputError(
            f"{place}: {quoted(bot)} cannot name a bot: use up to {LONGEST_NAME} characters, with "
            "no @ or slash, and no dot in front"
        )
    if bot.casefold() in map(str.casefold, own):
        raise InputError(f"{place}: {bot} is one of your own bots; give this entrant another name")


def status(contest: Contest, registry: Registry) -> Iterator[tuple[str, list[str]]]:
    """Each group of entrants that an organiser asks about, under its heading."""
    invited = [bot for bot, is_invited in registry.entrants().items() if is_invited]
    bots = [bot for bot in invited if not contest.has_withdrawn(bot)]
    uploads, current = registry.uploads("true"), registry.current()
    last = {upload.bot: upload for upload in uploads}
    failures = Counter(upload.bot for upload in uploads if upload.state == "failed")
    sharing: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for upload in uploads:
        if upload.version and upload.bot in invited:
            sharing[upload.digest][upload.bot] = upload.version

    def failure(upload: Upload) -> str:
        plays = f"{current[upload.bot].version} plays on" if upload.bot in current else "no entry"
        tally = f"{failures[upload.bot]} failed in all; {plays}"
        return f"{upload.bot} ({tally}): {_cause(upload)}"

    yield "Playing", [current[bot].version for bot in bots if bot in current]
    yield "Nothing uploaded", [bot for bot in bots if bot not in last]
    pending = (upload for upload in registry.waiting() if _would_replace(upload, current))
    waiting = dict.fromkeys((upload.bot, upload.problem) for upload in pending)
    yield "Being checked", [bot for bot, problem in waiting if not problem]
    yield "Waiting for you", [f"{bot}: {problem}" for bot, problem in waiting if problem]
    failed = (last[bot] for bot in bots if bot in last and last[bot].state == "failed")
    yield "Last upload failed", [*map(failure, failed)]
    yield (
        "Identical code",
        [" = ".join(each.values()) for each in sharing.values() if len(each) > 1],
    )
    yield "Withdrawn", [bot for bot in invited if bot not in bots]


def _would_replace(upload: Upload, entries: dict[str, Upload]) -> bool:
    return upload.bot not in entries or entries[upload.bot].id < upload.id


def _cause(failed: Upload) -> str:
    """Without the advice for the entrant, which follows an empty line."""
    return one_line(failed.problem.partition("\n\n")[0])


def collect(
    contest: Contest, registry: Registry, folder: Path
) -> tuple[dict[str, Upload], dict[str, Upload]]:
    """Lay out each entry as it stood at the deadline. Returns them, and the uploads that might
    have been entries but that this machine cannot build."""
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, so nothing was written; name a new folder")
    until = contest.deadline.timestamp() if contest.deadline else float("inf")
    if waiting := [upload for upload in registry.waiting() if upload.at <= until]:
        contest.require_terms(registry.meta("terms"))
        contest = contest.confined()
        for upload in waiting:  # it came in time, whether or not a server is there to check it
            if registry.upload(upload.id).state == "checking":
                with suppress(Unbuildable):  # one entrant must not hold up everybody's marks
                    judge(contest, registry, upload)
    invited, rows = registry.entrants(), []
    entries = {
        bot: upload
        for bot, upload in registry.current(until).items()
        if invited[bot] and not contest.has_withdrawn(bot)
    }
    failed = {upload.bot: upload for upload in registry.uploads("state = 'failed'")}
    unbuilt = {
        upload.bot: upload
        for upload in registry.waiting()
        if upload.at <= until and not contest.has_withdrawn(upload.bot)
        if _would_replace(upload, entries)
    }
    for bot, name, id_ in registry.members():
        problem = "" if bot in entries else "uploaded nothing in time"
        if problem and bot in failed:
            problem = f"no upload passed the check: {_cause(failed[bot])}"
        if bot in unbuilt:
            which = f"an upload after {entries[bot].version}" if bot in entries else "an upload"
            problem = f"{which} could not be checked: {unbuilt[bot].problem}"
        rows.append([bot, name, id_, "", "withdrawn" if contest.has_withdrawn(bot) else problem])
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    draft = Path(mkdtemp(prefix=".collecting-", dir=folder.absolute().parent))
    try:
        for bot, upload in entries.items():
            write_code(registry, upload, draft / bot)
        with (draft / ROSTER).open("w", encoding="utf-8", newline="") as file:
            write_csv(COLUMNS, rows, file)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return entries, unbuilt
