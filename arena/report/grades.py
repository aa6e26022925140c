"""The standings joined to a roster, with a row for everyone on either side."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from arena.errors import InputError, did_you_mean, quoted
from arena.report.export import ratings_rows
from arena.report.report import Report
from arena.report.roster import Roster, Row, as_typed
from arena.report.warnings import with_resubmissions
from arena.wording import counted, few, one_line

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")  # a long number, after a spreadsheet has saved it


@dataclass(frozen=True)
class GradeSheet:
    columns: list[str]
    rows: list[list[Any]]
    warnings: list[str]


def grade_sheet(report: Report, roster: Roster) -> GradeSheet:
    """The roster's rows in their order, then the bots that it does not name."""
    remarks = with_resubmissions(report.remarks, report.folders)
    columns, rated = ratings_rows(replace(report, remarks=remarks))
    ours = [column for column in columns if column != "bot"]
    results = {row["bot"]: row for row in rated}
    entered = (bot for source in report.sources for bot in source.bots.values())
    filtered_out = {"reason": "has played no match on these boards"}
    results |= {bot: filtered_out for bot in entered if bot not in results}
    played = {bot for bot, result in results.items() if result.get("matches")}
    bots = _bots_of(roster, results, played)
    rows: list[list[Any]] = []
    missing, in_doubt, has_problems = [], [], roster.has_problems
    notes = roster.notes
    for row, bot, cells in zip(roster.rows, bots, roster.lines(roster.rows), strict=True):
        problem = row.cells["problem"] if has_problems else ""
        result = {} if len(rows) < notes and not bot else results.get(bot)
        if result is None:
            cause = problem or (f"the results have no bot {bot}" if bot else "has no bot")
            result = {"reason": f"not entered: {cause}"}
            missing += [bot] if bot and not problem else []
        in_doubt += [bot] if problem and bot in played else []
        rows.append([*cells, *map(result.get, ours)])
    listed = set(bots)
    unlisted = [bot for bot in results if bot not in listed]
    added = roster.lines(Row({"bot": bot}) for bot in unlisted)
    for bot, cells in zip(unlisted, added, strict=True):
        rows.append([*cells, *map(results[bot].get, ours)])
    names = _apart(ours, roster.header)
    warnings = [*_about_roster(roster, bots), *_about_join(report, missing, unlisted)]
    if renamed := [name for name in names if name not in ours]:
        warnings.insert(0, f"the roster has such columns, so the standings' are: {few(renamed)}")
    if in_doubt:
        warnings.append(
            "the roster gives these a problem, yet bots of their names played; if they were not "
            f"mended, those are someone else's results: {few(in_doubt, 10)}"
        )
    return GradeSheet(
        [*as_typed(roster.header), *names], rows, [one_line(w, 600) for w in warnings]
    )


def _bots_of(roster: Roster, known: Collection[str], played: Collection[str]) -> list[str]:
    """Each row's bot as the results spell it, or as it stands if they have none like it."""
    alike: dict[str, list[str]] = {}
    for bot in known:
        alike.setdefault(_spelling(bot), []).append(bot)
    exact = {row.cells["bot"]: row.line for row in roster.rows if row.cells["bot"] in known}
    bots = []
    for row in roster.rows:
        name, place = row.cells["bot"], f"{roster.path}, line {row.line}"
        found = [name] if name in known or not name else alike.get(_spelling(name), [])
        if len(found) > 1:
            choices = " or ".join(map(quoted, found))
            raise InputError(f"{place}: {quoted(name)} may be {choices}; write it exactly")
        if found and found[0] != name and found[0] in exact:
            raise InputError(
                f"{place}: {quoted(name)} may be {quoted(found[0])}, whom line {exact[found[0]]} "
                "has too; if the two rows share a bot, spell its name the same way in both, "
                "and otherwise leave this cell empty"
            )
        if found and found[0] != name and found[0] in played and row.cells.get("problem"):
            raise InputError(
                f"{place}: {quoted(name)} has a problem, yet {quoted(found[0])} has played; if "
                "that is a fixed version of this bot, write its name exactly, "
                "and otherwise leave this cell empty"
            )
        if not found and _ROUNDED.fullmatch(name):
            raise InputError(
                f"{place}: a spreadsheet has rounded a bot's name to {name}; make that column "
                "text, and enter the names again"
            )
        bots.append(found[0] if found else name)
    return bots


def _spelling(name: str) -> str:
    """Without what a spreadsheet or a typist changes: case, spaces, 007 to 7 or 7.00."""
    text = unicodedata.normalize("NFKC", name).casefold().lstrip("'").removesuffix(".py")
    text = "".join(c for c in text if c.isprintable() and not c.isspace())
    whole = re.fullmatch(r"(\d+)([.,]0{1,2})?", text)
    return whole[1].lstrip("0") or "0" if whole else text


def _apart(ours: list[str], theirs: list[str]) -> list[str]:
    """The standings' columns, renamed where the roster has one of that name."""
    taken = {column.strip().lower() for column in theirs}
    names = []
    for name in ours:
        while name.lower() in taken:
            name = f"arena {name}"
        names.append(name)
    return names


def _about_roster(roster: Roster, bots: list[str]) -> Iterator[str]:
    if shared := [bot for bot, rows in Counter(bots).items() if bot and rows > 1]:
        yield f"several rows of the roster have one bot, and each gets its result: {few(shared)}"
    if rounded := [r.line for r in roster.rows if _ROUNDED.fullmatch(r.cells.get("id", ""))]:
        yield f"a spreadsheet has rounded the id on these lines of {roster.path}: {few(rounded)}"


def _about_join(report: Report, missing: list[str], unlisted: list[str]) -> Iterator[str]:
    if missing:
        hint = did_you_mean(missing[0], unlisted)
        yield f"on the roster with no problem, yet not in the results: {few(missing, 10)}{hint}"
    if unlisted:
        yield f"not on the roster, so in the last rows: {few(unlisted, 10)}"
    if (left := report.summary.planned - report.played) > 0 and not report.summary.verdict:
        yield f"these standings are not final, with {counted(left, 'match')} still to play"
