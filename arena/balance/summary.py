"""What a report shows of a balance study: the boards side by side, levels and first moves."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, floor, isfinite, isnan

from arena.balance.findings import Findings, fields_of
from arena.balance.settings import Study
from arena.balance.verdict import figure, named, span, verdict
from arena.formats.summary import BoardMap, Chart, Column, MapCell, Panel, Summary
from arena.stats.fairness import Interval
from arena.wording import counted, few, percent

LISTED = 30  # first moves: the best and the worst for Black
_UNFINISHED = "The run is unfinished, so there is no verdict yet."


def summarize(
    summary: Summary, study: Study, findings: Sequence[Findings], finished: bool
) -> Summary:
    panels = [_side_by_side(findings)] if len(findings) > 1 else []
    for number, found in enumerate(findings, 1):
        for panel in (_levels(found), _first_moves(found)):
            own = replace(
                panel,
                name=f"{panel.name}-{number}",
                board=found.board,
                title=f"{panel.title}: {found.board}",
            )
            panels.append(own if len(findings) > 1 else panel)
    sentences = tuple(verdict(study, findings)) if finished else (_UNFINISHED,)
    return replace(
        summary,
        rates_bots=False,
        judges_boards=True,
        verdict=sentences,
        panels=tuple(panels),
        fields={**fields_of(findings), "finished": finished, "verdict": sentences},
        warnings=tuple(_warnings(findings)),
    )


def _side_by_side(findings: Sequence[Findings]) -> Panel:
    boards, scores = [found.board for found in findings], [found.black for found in findings]
    by = ["best play" if found.solved else found.top.level.name for found in findings]
    table = [Column("Board", boards, left=True), Column("By", by, left=True)]
    table += [*_score_columns("Black", scores)]
    if any(found.start.swap for found in findings):
        used = [percent(f.with_swap.value) if f.start.swap else "-" for f in findings]
        table.append(Column("Best swap", used))
    chart = _score_chart("Black's score", "Board", boards, scores)
    return Panel(name="side-by-side", title="Side by side", table=table, charts=[chart])


def _levels(found: Findings) -> Panel:
    levels, names = found.levels, [each.level.name for each in found.levels]
    most = counted(max(each.own.matches for each in levels), "match")
    line = f"Each level plays itself on {found.board}, in {most}, and only the distinct ones count."
    table = [
        Column("Distinct", [f"{each.own.distinct:,}" for each in levels]),
        Column("Draws", [percent(each.own.draws) for each in levels]),
        Column("Length", ["-" if isnan(e.length) else f"{e.length:.1f}" for e in levels]),
        Column("Elo", [f"{each.elo.value:+z.0f}" if each.elo else "-" for each in levels]),
        Column("95% interval", [_elo_span(each.elo) if each.elo else "-" for each in levels]),
    ]
    steps = [each.step for each in levels if each.step]
    charts = [_score_chart("Score against the level below", "Level", names[1:], steps)]
    if not found.solved:
        scores = [each.own.score for each in levels]
        table[1:1] = _score_columns("Black", scores)
        charts.insert(0, _score_chart("Black's score at each level", "Level", names, scores))
        line += f" The verdict on Black is the row of {found.top.level.name}."
    return Panel(
        name="levels",
        title="Levels",
        lines=[f"{line} Elo is over the level below."],
        table=[Column("Level", names, left=True), *table],
        charts=charts,
    )


def _first_moves(found: Findings) -> Panel:
    moves, swap = found.first_moves, found.start.swap
    listed = moves if len(moves) <= LISTED else [*moves[: LISTED // 2], *moves[-LISTED // 2 :]]
    scores = [each.black for each in listed]
    table = _score_columns("Black after it", scores)
    if exact := all(each.black.exact for each in moves):
        lines = ["These are exact: the results of best play after each first move."]
    else:
        table.insert(0, Column("Distinct", [f"{each.forced.distinct:,}" for each in listed]))
        lines = [
            f"Each first move is forced, and {found.top.level.name} plays itself on from it. The "
            "intervals allow for chance among so many moves."
        ]
    if swap:
        lines.append("Black's score is without the swap.")
    if swap and not exact:
        lines.append("A match in which White swapped counts with the colours exchanged.")
    if len(listed) < len(moves):
        lines.append(f"These are the ends of a list of {len(moves):,}; --format json has it all.")
    if swap:
        advice = [{True: "yes", False: "no", None: "unclear"}[each.swap_it] for each in listed]
    else:
        words = {1: "Black", -1: "White"}
        advice = [words.get(s.side, "neither" if s.exact else "unclear") for s in scores]
    title = "Black's score by forced first move"
    axis = "First move, with no swap" if swap else "First move"
    return Panel(
        name="first-moves",
        title="First moves",
        lines=[" ".join(lines)],
        table=[
            Column("Move", [named(each) for each in listed], left=True),
            *table,
            Column("Swap it" if swap else "Favours", advice, left=True),
        ],
        charts=[_score_chart(title, axis, [each.moves[0] for each in listed], scores)],
        maps=[_map(found)] if found.start.places else [],
    )


def _map(found: Findings) -> BoardMap:
    firsts = {move: each for each in found.first_moves for move in each.moves}
    cells = []
    for name, (x, y) in found.start.places.items():
        cell = MapCell(name, x, y)
        if name in firsts and not isnan((score := firsts[name].black).value):
            # The interval's middle, so that a few lucky matches do not look like a trend.
            shade = (score.low + score.high) / 2
            cell = replace(cell, text=f"{100 * score.value:.0f}", shade=shade, note=figure(score))
        cells.append(cell)
    return BoardMap("Black's score by forced first move, in %", cells, "White", "Black")


def _score_columns(title: str, scores: Sequence[Interval]) -> list[Column]:
    values = Column(title, [percent(score.value) for score in scores])
    if all(score.exact for score in scores):
        return [values]
    return [values, Column("95% interval", [span(score) for score in scores])]


def _score_chart(
    title: str, x_title: str, labels: Sequence[str], scores: Sequence[Interval]
) -> Chart:
    return Chart(
        title=title,
        x_title=x_title,
        y_title="Percent",
        x=range(len(scores)),
        y=[round(100 * score.value, 1) for score in scores],
        low=[round(100 * score.low, 1) for score in scores],
        high=[round(100 * score.high, 1) for score in scores],
        labels=labels,
        y_range=(0, 100),
    )


def _elo_span(elo: Interval) -> str:
    if isfinite(elo.low) and isfinite(elo.high):
        return f"{floor(elo.low)} to {ceil(elo.high)}"
    if isfinite(elo.low):
        return f"over {floor(elo.low)}"
    return f"under {ceil(elo.high)}" if isfinite(elo.high) else "any"


def _warnings(findings: Sequence[Findings]) -> Iterator[str]:
    if forfeits := sum((found.forfeits for found in findings), Counter[str]()):
        by = few([f"{count:,} by {bot}" for bot, count in forfeits.items()])
        yield (
            f"the figures leave out {counted(forfeits.total(), 'forfeited match')} ({by}), "
            "and are skewed if a bot fails more often when it is behind"
        )
