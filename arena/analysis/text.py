"""An analysis as text and as JSON."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from arena.analysis.summary import PHASES, PLURALS, Analysed, Moment, MoveTally, by_bot, moments
from arena.replay.analysis import chance_text, verdict_text
from arena.report.layout import Block, Code, Column, Heading, Table
from arena.wording import counted, one_line, percent

Commands = Callable[[Moment], list[str]]  # those that open a moment
_MOST_DETAILED = 4  # bots whose moments are shown, unless one is asked for


def analysis_blocks(
    matches: Sequence[Analysed], bot: str | None, commands: Commands
) -> Iterator[Block]:
    """`bot` is the one whose moments are wanted; None is any."""
    judges = dict.fromkeys(f"{each.analysis.judge} at {each.analysis.time}" for each in matches)
    yield Heading(
        one_line(f"{counted(len(matches), 'match')}, judged by {' and '.join(judges)} a move"), 1
    )
    yield _match_table(matches)
    if len(matches) == 1 and (marked := [m for m in moments(matches[0]) if m.verdict.mark]):
        yield _move_table(marked)
    tallies = by_bot(matches)
    yield _tally_table("Bot", tallies)
    chosen = [bot] if bot is not None else list(tallies)[-_MOST_DETAILED:]
    for name in chosen:
        yield from _bot_blocks(one_line(name), tallies.get(name, MoveTally(())), commands)
    if bot is None and len(chosen) < len(tallies):
        yield "For the worst moments of another bot, add --bot."


def analysis_json(matches: Sequence[Analysed], commands: Commands) -> dict[str, Any]:
    def pointer(moment: Moment) -> dict[str, Any]:
        return {"id": moment.match.id, **_move_json(moment), "commands": commands(moment)}

    return {
        "matches": [
            {
                "id": match.id,
                "board": str(match.replay.game),
                **{color.value: name for color, name in match.replay.names.items()},
                "result": match.replay.result(),
                "judge": match.analysis.judge,
                "time": match.analysis.time,
                "moves": [*map(_move_json, moments(match))],
            }
            for match in matches
        ],
        "bots": [
            {
                "bot": name,
                **tally.as_json(),
                "phases": {phase: tally.during(phase).as_json() for phase in PHASES},
                "worst": [*map(pointer, tally.worst())],
                "disagreements": [*map(pointer, tally.disagreements())],
            }
            for name, tally in by_bot(matches).items()
        ],
    }


def _move_json(moment: Moment) -> dict[str, Any]:
    names = ("move", "before", "after", "best", "proven", "mark", "loss", "forced", "opening")
    verdict = moment.verdict
    head = {"number": verdict.number, "bot": moment.bot, "color": verdict.color}
    return head | {name: getattr(verdict, name) for name in names} | {"value": moment.own_value}


def _match_table(matches: Sequence[Analysed]) -> Table:
    return [
        Column("Id", [str(match.id) for match in matches]),
        Column("Board", [str(match.replay.game) for match in matches], left=True),
        Column("Match", [match.replay.title() for match in matches], left=True),
        Column("Result", [match.replay.result() for match in matches], left=True),
    ]


def _move_table(marked: Sequence[Moment]) -> Table:
    verdicts = [moment.verdict for moment in marked]
    table = [
        Column("Move", [str(each.number) for each in verdicts]),
        Column("Bot", [one_line(moment.bot) for moment in marked], left=True),
        Column("Played", [one_line(each.move) for each in verdicts], left=True),
        Column("Mark", [str(each.mark) for each in verdicts], left=True),
        Column("Before", [chance_text(each, each.before) for each in verdicts]),
        Column("After", [chance_text(each, each.after) for each in verdicts]),
        Column("Better", [one_line(each.best or "") for each in verdicts], left=True),
    ]
    if any(each.proven for each in verdicts):
        table.append(Column("", ["proven" if each.proven else "" for each in verdicts], left=True))
    return table


def _tally_table(title: str, tallies: dict[str, MoveTally]) -> Table:
    rows = tallies.values()
    return [
        Column(title, [*map(one_line, tallies)], left=True),
        Column("Moves", [f"{len(row.moments):,}" for row in rows]),
        Column("Judged", [f"{len(row.losses):,}" for row in rows]),
        Column("Accuracy", ["-" if r.accuracy is None else f"{r.accuracy:.1f}" for r in rows]),
        *(
            Column(name.capitalize(), [f"{row.count(mark):,}" for row in rows])
            for mark, name in PLURALS.items()
        ),
    ]


def _bot_blocks(name: str, tally: MoveTally, commands: Commands) -> Iterator[Block]:
    yield Heading(name)
    if worst := tally.worst():
        yield _tally_table("When", {phase: tally.during(phase) for phase in PHASES})
        yield "Its worst moments:"
    else:
        yield "The judge marked none of its moves."
    for moment in worst:
        own = moment.own_value
        thought = "" if own is None else f" It gave itself {percent(own)}."
        yield _pointer(moment, verdict_text(moment.verdict) + thought, commands)
    if disagreements := tally.disagreements():
        yield "Where its own value was furthest from the judge's:"
    for moment in disagreements:
        said, verdict = percent(moment.own_value or 0.0), moment.verdict
        judged = chance_text(verdict, verdict.before)
        truth = f"but it was {judged}, proven" if verdict.proven else f"and the judge {judged}"
        yield _pointer(moment, f"It gave itself {said}, {truth}.", commands)


def _pointer(moment: Moment, text: str, commands: Commands) -> Code:
    verdict = moment.verdict
    place = f"Match {moment.match.id}, move {verdict.number}, {one_line(verdict.move)}."
    return Code([f"{place} {text}", *(f"  {line}" for line in commands(moment))])
