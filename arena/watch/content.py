"""What is said of a run as it goes. A terminal and a page lay it out, each in its own way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from arena.formats.summary import Chart, Column, Pairing
from arena.labels import short_names
from arena.match.record import End, Record
from arena.replay.replay import FORFEITS
from arena.report.text import duel_lines, rank_keys, standings_table
from arena.watch.watcher import Figures, Phase, Round, Snapshot
from arena.wording import counted, duration, one_line, points

NAME_WIDTH = 28
FEWEST_COLUMNS = 4
ROUNDS_IN_VIEW = 3  # of a bracket


@dataclass(frozen=True)
class Table:
    """A terminal leaves its columns off from the right, where there is no room."""

    title: str
    columns: Sequence[Column]
    fewest: int = FEWEST_COLUMNS  # columns, which stay even then

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)


@dataclass(frozen=True)
class Content:
    """All of it is printable text, and none is markup."""

    title: str
    state: str
    progress: Sequence[str]  # phrases
    done: float | None = None  # from 0 to 1
    problem: str = ""
    findings: Sequence[str] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    bracket: Sequence[Pairing] = ()
    latest: Table | None = None
    forfeits: Sequence[str] = ()
    warnings: Sequence[str] = ()


def content_of(snapshot: Snapshot, name_width: int = NAME_WIDTH) -> Content:
    state, problem = snapshot.phase.capitalize(), one_line(snapshot.problem)
    if not (figures := snapshot.figures):
        starting = snapshot.phase is Phase.GOING
        phrase = "the run is starting" if starting else "no run has stored anything here yet"
        return Content(one_line(str(snapshot.folder)), state, [phrase], problem=problem)
    report = figures.report
    names = short_names(report.overall.standings["bot"], name_width)
    kind = report.summary.title
    return Content(
        title=one_line(kind if report.title == kind.lower() else f"{report.title}: {kind}"),
        state=state,
        progress=[*map(one_line, _progress(snapshot, figures))],
        done=max(figures.played / figures.planned, figures.decided) if figures.planned else None,
        problem=problem,
        findings=[*map(one_line, _findings(figures))],
        tables=[_shown(table, names) for table in _tables(figures) if table.rows],
        charts=[chart for panel in report.summary.panels for chart in panel.charts],
        bracket=[p for panel in report.summary.panels for p in _still_open(panel.bracket)],
        latest=_shown(_latest(figures.latest), names) if figures.latest else None,
        forfeits=[one_line(_forfeit(record, names)) for record in figures.latest_forfeits],
        warnings=[*map(one_line, report.warnings)],
    )


def _still_open(bracket: Sequence[Pairing]) -> list[Pairing]:
    """The round that is being played and those after it, or else the last ones."""
    rounds = max((pairing.round for pairing in bracket), default=0)
    now = min((pairing.round for pairing in bracket if not pairing.winner), default=rounds)
    first = min(now, rounds - ROUNDS_IN_VIEW + 1)
    return [pairing for pairing in bracket if 0 <= pairing.round - first < ROUNDS_IN_VIEW]


def _progress(snapshot: Snapshot, figures: Figures) -> Iterator[str]:
    if round_ := figures.round:
        yield f"round {round_.number} of {round_.of}"
    most = "at most " if figures.may_stop and figures.played < figures.planned else ""
    yield f"{figures.played:,} of {most}{counted(figures.planned, 'match')}"
    yield counted(figures.forfeits, "forfeit")
    if snapshot.seconds_left is not None:
        yield f"{most or 'about '}{duration(max(snapshot.seconds_left, 1), rough=True)} left"
    if snapshot.phase is not Phase.FINISHED:  # the verdict then has the last word
        yield from figures.status


def _findings(figures: Figures) -> list[str]:
    report, summary = figures.report, figures.report.summary
    duel = report.duel if summary.standings_lead else None
    lines = duel_lines(duel, summary.verdict) if duel else list(summary.verdict)
    lines += [line for panel in summary.panels if not panel.code for line in panel.lines]
    lines += [f"{panel.title}: {panel.code[0]}" for panel in summary.panels if panel.code]
    return (
        [f"After {counted(report.played, 'match')}:", *lines] if _lag(figures) and lines else lines
    )


def _lag(figures: Figures) -> bool:
    return figures.report.played != figures.played


def _tables(figures: Figures) -> Iterator[Table]:
    report = figures.report
    if report.summary.standings_lead and len(report.overall.standings):
        columns = standings_table(report, report.overall)
        first = ("Rank", "Bot", "Group", "Points", report.unit, "Remarks")
        columns.sort(
            key=lambda column: first.index(column.title) if column.title in first else len(first)
        )
        keys = report.overall.ranked_by
        as_planned = keys == report.summary.ranked_by
        title = "Standings" if as_planned else f"Standings, by {rank_keys(report, report.overall)}"
        yield Table(title, columns, sum(column.title in first for column in columns))
    if figures.round:
        yield _round(figures.round)
    when = f", after {counted(report.played, 'match')}" if _lag(figures) else ""
    for panel in report.summary.panels:
        if panel.table:
            yield Table(panel.title + when, panel.table)


def _round(round_: Round) -> Table:
    pairings, byes = round_.pairings, round_.byes
    scores = [f"{points(p.first_points)} : {points(p.second_points)}" for p in pairings]
    columns = [
        Column("Bot", [*(p.first for p in pairings), *(bye.bot for bye in byes)], left=True),
        Column("Score", [*scores, *(f"+{points(bye.points)}" for bye in byes)]),
        Column("Against", [*(p.second for p in pairings), *(bye.kind for bye in byes)], left=True),
        Column("To play", [*(str(p.left or "-") for p in pairings), *("" for _ in byes)]),
    ]
    return Table(f"Round {round_.number}", columns)


def _latest(records: Sequence[Record]) -> Table:
    scores = {"black": "1-0", "white": "0-1", None: "draw"}
    columns = [
        Column("Match", [str(record.id) for record in records]),
        Column("Black", [record.black for record in records], left=True),
        Column("Result", [scores[record.winner] for record in records]),
        Column("White", [record.white for record in records], left=True),
        Column("End", ["" if r.end is End.RULES else r.end.value for r in records], left=True),
    ]
    return Table("Latest results", [column for column in columns if any(column.cells)])


def result_of(record: Record, names: Mapping[str, str]) -> str:
    """In words, and without the rules, which may not be installed here."""
    if record.winner is None:
        return "A draw"
    winner, loser = (names[record.bot(side)] for side in (record.winner, record.winner.opponent))
    how = "resigned" if record.end is End.RESIGN else FORFEITS.get(record.end)
    return f"{winner} wins: {loser} {how}" if how else f"{winner} wins"


def _forfeit(record: Record, names: Mapping[str, str]) -> str:
    detail = f" ({one_line(record.detail, 100)})" if record.detail else ""
    return f"Match {record.id}: {result_of(record, names)}{detail}"


def _shown(table: Table, names: Mapping[str, str]) -> Table:
    def cells(column: Column) -> list[str]:
        if not column.left:  # figures, whose spaces align them
            return [cell if cell.isprintable() else one_line(cell) for cell in column.cells]
        return [one_line(names.get(cell, cell)) for cell in column.cells]

    columns = [replace(c, title=one_line(c.title), cells=cells(c)) for c in table.columns]
    return replace(table, title=one_line(table.title), columns=columns)
