"""A report in words and tables, short and in full. Pages and the live view share its sentences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import pandas as pd

from arena.formats.summary import BoardMap, Panel
from arena.report.bracket import bracket_lines
from arena.report.layout import CODE_WIDTH, Block, Code, Column, Heading, Notice, Table
from arena.report.report import Report, Section
from arena.report.warnings import with_remarks
from arena.stats import BY_PLACE, LADDER_ELO
from arena.stats.duel import TOO_FEW, Duel
from arena.stats.standings import SURE
from arena.stats.summaries import CAUSES
from arena.wording import chance, counted, duration, few, one_line, percent, points, printable

WIDEST_CROSS_TABLE = 16  # bots
_TIE_BREAKS = {"buchholz": "BH", "sonneborn_berger": "SB"}
CELL_WIDTH = 4  # characters, in a panel's map
_METHODS = {
    "trueskill": "TrueSkill",
    "online": "one pass of TrueSkill",
    "elo": "Elo",
    LADDER_ELO: "Elo against the first version",
}
_RANK_KEYS = {
    "buchholz": "Buchholz (BH)",
    "sonneborn_berger": "Sonneborn-Berger (SB)",
    "mu": "rating",
    "place": "order of finish",
    "head_to_head": "but a bot that won every match is above those it beat",
}


def summary(report: Report) -> Iterator[Block]:
    """The standings, for two bots which is the stronger, and the format's own findings."""
    said = report.summary
    duel = report.duel if said.standings_lead else None
    yield Heading(report.title, level=1)
    rule = rank_rule(report, report.overall)
    yield _extent(report) + (f"\n{rule}" if said.standings_lead else "")
    yield from map(Notice, report.warnings)
    if said.standings_lead:
        yield from _overall(report)
    if duel:
        yield "\n".join(duel_lines(duel, said.verdict))
    for panel in said.panels:
        yield from _panel(panel)
    if said.verdict and not duel:
        yield "\n".join(map(printable, said.verdict))


def in_full(report: Report) -> Iterator[Block]:
    yield from summary(report)
    if not report.summary.rates_bots:
        if report.overall.played:
            # A study's bots play under several conditions, so their scores by colour mislead.
            colors = not report.summary.judges_boards
            yield from (Heading("Details"), _conduct(report.overall, colors))
        return
    if report.summary.panels_lead:
        yield from (
            Heading("Standings"),
            rank_rule(report, report.overall),
            *_overall(report),
        )
    elif report.summary.panels:
        yield Heading("Details")
    if report.overall.played:
        yield from _details(report.overall)
    for section in report.boards if len(report.boards) > 1 else ():
        yield Heading(f"{section.label}: {_match_count(section)}")
        if rank_keys(report, section) != rank_keys(report, report.overall):
            yield rank_rule(report, section)
        yield standings_table(report, section)
        yield from _details(section)


def _overall(report: Report) -> Iterator[Block]:
    if len(report.overall.standings):
        yield standings_table(report, report.overall)
    if notes := list(_notes(report)):
        yield "\n".join(notes)


def _panel(panel: Panel) -> Iterator[Block]:
    yield Heading(one_line(panel.title))
    if panel.table:
        yield [replace(c, cells=[*map(one_line, c.cells)]) for c in panel.table]
    if panel.bracket:
        yield Code(bracket_lines(panel.bracket, CODE_WIDTH))
    for board in panel.maps:
        yield from (f"{one_line(board.title)}:", Code(map_lines(board)))
    if panel.lines:
        yield "\n".join(map(printable, panel.lines))
    if panel.code:
        yield Code([*map(printable, panel.code)])


def _extent(report: Report) -> str:
    bots, boards = len(report.overall.standings), [section.label for section in report.boards]
    where = ", ".join(boards) if len(boards) <= 2 else f"{len(boards)} boards"
    played = f"{_match_count(report.overall)} on {where}" if boards else "no matches yet"
    field = f"{counted(bots, 'bot')}, " if report.summary.rates_bots else ""
    text = f"{report.summary.title}, {field}{played}."
    return f"{text} {unfinished(report)}".rstrip()


def _match_count(section: Section) -> str:
    distinct = "all" if section.distinct == section.played else f"{section.distinct:,}"
    matches = counted(section.played, "match")
    return f"{matches} ({distinct} distinct)" if section.played > 1 else matches


def _notes(report: Report) -> Iterator[str]:
    chances = report.overall.standings["chance_over_next"]
    if report.overall.ranks_strength and chances.notna().any():
        yield "Vs next: chance of being stronger than the bot below (~ is unsure: 2.5% to 97.5%)."
    yield from apart(report, report.overall)
    for title, walkover in (("Byes", False), ("Walkovers", True)):
        if byes := [bye for bye in report.byes if bye.walkover == walkover]:
            listed = (f"{bye.bot} (round {bye.round}, +{points(bye.points)})" for bye in byes)
            yield f"{title}: {', '.join(listed)}."
    if report.skipped:
        yield f"Skipped, as they could not start: {', '.join(report.skipped)}."


def standings_table(report: Report, section: Section) -> Table:
    rows = with_remarks(section.standings, report.remarks)
    digits = 0 if report.unit == "Elo" else 1
    results = ["wins", "draws", "losses"] if rows["draws"].any() else ["wins", "losses"]
    table = [
        _column("Rank", rows["rank"], lambda rank: "-" if pd.isna(rank) else str(rank)),
        _names(rows),
        _column("Points", rows["points"], points),
    ]
    if section.groups > 1:
        table.insert(0, _column("Group", rows["group"], lambda group: str(group or "-")))
    breaks = [key for key in _keys_in_use(report, section) if key in _TIE_BREAKS]
    table += [_column(_TIE_BREAKS[key], rows[key], points) for key in breaks]
    scores = ["-".join(map(str, row)) for row in rows[results].to_numpy()]
    table.append(Column("-".join(name[0].upper() for name in results), scores))
    if rows["forfeits"].any():
        table.append(_column("Forfeits", rows["forfeits"]))
    mu, low, high = ([f"{v:z.{digits}f}" for v in rows[name]] for name in ("mu", "low", "high"))
    width = max(map(len, high))
    intervals = [f"{a} to {b:>{width}}" for a, b in zip(low, high, strict=True)]
    for place in rows["mu"].isna().to_numpy().nonzero()[0]:
        mu[place] = intervals[place] = "-"
    table += [Column(report.unit, mu), Column("95% interval", intervals)]
    if section.ranks_strength:
        chances = zip(rows["chance_over_next"], rows["close_to_next"].fillna(False), strict=True)
        cells = [("~ " if close else "") + f"{chance(p):>3}" for p, close in chances]
        table.append(Column("Vs next", cells))
    if any(rows["remarks"]):
        table.append(Column("Remarks", list(rows["remarks"]), left=True))
    return table


def _details(section: Section) -> Iterator[Block]:
    bots = len(section.standings)
    if bots > WIDEST_CROSS_TABLE:
        yield f"The cross-table of {bots:,} bots is too wide to print; --format json has it."
    elif bots > 2:
        yield "Points of each row against each column:"
        yield _cross_table(section)
    yield _conduct(section)


def _cross_table(section: Section) -> Table:
    bots = list(section.standings["bot"])
    rows = section.cross[["bot", "opponent", "points", "matches"]].itertuples(index=False)
    cells = {(bot, other): f"{points(won)}/{of}" for bot, other, won, of in rows}
    numbers = [str(number) for number in range(1, len(bots) + 1)]
    against = [
        Column(number, [cells.get((bot, other), "-") for bot in bots])
        for number, other in zip(numbers, bots, strict=True)
    ]
    return [Column("", numbers), _names(section.standings), *against]


def _conduct(section: Section, colors: bool = True) -> Table:
    forfeits = [
        ", ".join(f"{n} {cause}" for cause, n in zip(CAUSES, row, strict=True) if n) or "0"
        for row in section.forfeits[CAUSES].to_numpy()
    ]
    scores = {"As Black": "black_score", "As White": "white_score"} if colors else {}
    return [
        _names(section.standings),
        *(_column(title, section.colors[key], percent) for title, key in scores.items()),
        _column("Time a move", section.time["mean"], duration),
        _column("Slowest", section.time["slowest"], duration),
        Column("Forfeits", forfeits, left=True),
    ]


def _names(rows: pd.DataFrame) -> Column:
    return Column("Bot", list(rows["bot"]), left=True)


def _column(title: str, values: "pd.Series[Any]", show: Callable[[Any], str] = str) -> Column:
    return Column(title, [show(value) for value in values])


def map_lines(board: BoardMap) -> list[str]:
    """The top row first, each between the names of its first and last cell."""
    left = min(cell.x for cell in board.cells)
    name_width = max(len(one_line(cell.name)) for cell in board.cells)
    lines = []
    for _, cells in groupby(sorted(board.cells, key=lambda c: (-c.y, c.x)), lambda c: c.y):
        row, line = list(cells), ""
        for cell in row:
            end = round(CELL_WIDTH * (cell.x - left + 1))
            line += f" {one_line(cell.text) or '.'}".rjust(end - len(line))
        indent = " " * round(CELL_WIDTH * (row[0].x - left))
        first, last = one_line(row[0].name), one_line(row[-1].name)
        lines.append(f"{indent}{first:>{name_width}}{line.removeprefix(indent)}   {last}")
    return lines


def rank_rule(report: Report, section: Section) -> str:
    return f"Ranked by {rank_keys(report, section)}; rated by {_METHODS[report.method]}."


def rank_keys(report: Report, section: Section) -> str:
    keys = ", ".join(_RANK_KEYS.get(key, key) for key in _keys_in_use(report, section))
    if section.ranked_by[0] == report.summary.ranked_by[0]:
        return keys
    if report.summary.ranked_by == BY_PLACE:
        return f"{keys}, as the order of finish is for all boards together"
    return f"{keys}, as the bots have not had the same chances"


def _keys_in_use(report: Report, section: Section) -> list[str]:
    """Tie-breaks are named and shown only in a Swiss, or if there is a tie to break."""
    rows = section.standings
    tied = report.summary.by_round or rows["points"][rows["matches"] > 0].duplicated().any()
    return [key for key in section.ranked_by if tied or key not in _TIE_BREAKS]


def apart(report: Report, section: Section) -> Iterator[str]:
    """Whose ratings do not compare."""
    if section.groups > 1:
        yield (
            "Bots of different groups never met, or played different games: their ratings "
            "cannot be compared."
        )
    if section is report.overall and (bots := report.rated_by_board):
        yield f"Rated only on each board, as some bots have no game in common: {few(bots)}."


def unfinished(report: Report) -> str:
    """Empty if nothing is left."""
    played, planned = report.played, report.summary.planned
    left = f"Unfinished: {played:,} of {planned:,} scheduled matches are played."
    return left if played < planned else ""


def duel_lines(duel: Duel, verdict: Sequence[str]) -> list[str]:
    drawn = f", {duel.draws} drawn" if duel.draws else ""
    basis = f"from {counted(sum(duel.pairs), 'distinct pair')}" if duel.pairs else "match by match"
    lines = [
        f"Score of {duel.first} against {duel.second}: "
        f"{points(duel.points)} to {points(duel.matches - duel.points)} "
        f"({duel.points / duel.matches:.1%}{drawn})",
    ]
    if duel.elo is None or duel.chance is None:
        return [*lines, TOO_FEW, *verdict]
    lines += [
        f"Elo difference: {duel.elo:+z.1f} +/- {duel.margin:.1f} (95%, {basis})",
        f"Chance that {duel.first} is stronger: {chance(duel.chance)}",
    ]
    if verdict:
        return [*lines, *verdict]
    if 1 - SURE <= duel.chance <= SURE:
        return [*lines, "These matches cannot tell the two apart."]
    return [*lines, f"Verdict: {duel.first if duel.chance > 0.5 else duel.second} is stronger."]
