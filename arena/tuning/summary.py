"""What a report says of a tuning run: the check, the spec, each parameter, and the forfeits."""

import json
import shlex
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import ceil, floor, inf, isfinite
from typing import Any

import pandas as pd

from arena.formats.base import EnteredBot
from arena.formats.summary import Chart, Column, Panel, Summary
from arena.specs import join_bot_spec, write_scalar
from arena.stats.duel import TOO_FEW, Duel, summarize_duel
from arena.stats.standings import SURE
from arena.stats.summaries import CAUSES
from arena.store.schedule import Pair, Result, Transcript
from arena.tuning.effects import Effect, effects
from arena.tuning.settings import BEST, PLUS, RIVAL, START, SearchSpace, write_range
from arena.tuning.spsa import Range, Spsa, SpsaStep, Value, Values
from arena.wording import counted, few, one_line, percent, points

EDGE = 0.03  # of a range
TOO_VAGUE = 150  # Elo; a parameter that may be worth more is not said to have no effect
LOPSIDED = 0.15  # a score against the rival this near to none or all
LISTED_FORFEITS = 3  # of each cause


@dataclass
class History:
    """A run's results so far, in order."""

    search: SearchSpace
    path: list[tuple[int, Values]]  # matches played, and the best settings then
    repeated: Container[int] = ()  # the pairs that only repeat earlier matches
    pairs: list[Pair] = field(default_factory=list)
    steps: list[SpsaStep] = field(default_factory=list)  # those that are new evidence
    points: list[float] = field(default_factory=list)  # of `first`, in each pair of the search
    check: list[int] = field(default_factory=list)  # the pairs of the latest check
    checked_before: bool = False

    def add(self, result: Result, step: SpsaStep | None) -> None:
        self.pairs.append(result.pair)
        if result.pair.first == BEST:
            self.check.append(result.id)
            return
        self.checked_before |= bool(self.check)
        self.check.clear()
        self.points.append(result.points)
        against_rival = result.pair.second == RIVAL  # then a step is two pairs
        if step and not (result.id in self.repeated and result.id - against_rival in self.repeated):
            self.steps.append(step)

    @property
    def best(self) -> Values:
        return self.path[-1][1]

    @property
    def finished(self) -> bool:
        return 2 * len(self.pairs) >= self.search.matches


@dataclass(frozen=True)
class ParameterFinding:
    """What is known of one parameter."""

    range: Range
    start: Value | None
    best: Value
    effect: Effect
    usable: tuple[Value, Value]

    @property
    def mattered(self) -> bool | None:
        """None if the matches cannot tell."""
        if self.effect.at_least >= 1:
            return True
        return False if self.effect.at_most < TOO_VAGUE else None

    @property
    def starts_in_range(self) -> bool:
        return self.start is not None and self.range.low <= self.start <= self.range.high

    @property
    def edge(self) -> str | None:
        position = self.range.position(self.best)
        if self.range.kind == "bool" or EDGE < position < 1 - EDGE:
            return None
        return "low" if position < 0.5 else "high"


@dataclass(frozen=True)
class Forfeit:
    id: int
    bot: str
    end: str
    params: Values


def findings_of(history: History, best: Values, spsa: Spsa) -> list[ParameterFinding]:
    search = history.search
    swept = sum(won in (0, 2) for won in history.points) / max(1, len(history.points))
    found = effects(search.ranges, history.steps, swept)
    return [
        ParameterFinding(
            r, search.start.get(r.name), best[r.name], found[r.name], spsa.usable[r.name]
        )
        for r in search.ranges
    ]


def without_refuted(findings: list[ParameterFinding], shown: float) -> list[ParameterFinding]:
    """A check that has `shown` more Elo than the changes can be worth refutes their curves."""
    changed = [each for each in findings if each.best != each.start]
    if not all(each.starts_in_range for each in changed):
        return findings
    if shown <= sum(each.effect.at_most for each in changed):
        return findings
    return [
        replace(each, effect=replace(each.effect, at_most=inf)) if each in changed else each
        for each in findings
    ]


def summarize(
    summary: Summary,
    history: History,
    findings: list[ParameterFinding],
    bots: Mapping[str, EnteredBot],
    transcript: Transcript,
    matches: pd.DataFrame,
) -> Summary:
    search, best = history.search, history.best
    spec = join_bot_spec(bots[PLUS]["use"], {**bots[PLUS]["params"], **best})
    checked = matches[matches["pair"].isin(history.check)]
    check = _check(checked)
    forfeits = list(_forfeits(history, matches))
    gain = history.finished and best != search.start and bool(check and (check.chance or 0) > SURE)
    shown = abs(check.elo or 0) - (check.margin or 0) if check else 0
    findings = without_refuted(findings, shown)
    panels = [_parameters(findings, history), *_forfeit_panel(forfeits, transcript)]
    panels.append(_spec_panel(spec, bots.get(RIVAL), history))
    return replace(
        summary,
        rates_bots=False,
        verdict=tuple(_verdict(history, check, gain)),
        panels=tuple(panels),
        fields={
            "start": {each.range.name: each.start for each in findings},
            "best": dict(best),
            "spec": spec,
            "finished": history.finished,
            "check": {
                "elo": check and check.elo,
                "margin": check and check.margin,
                "matches": len(checked),
                "gain": gain,
            },
            "parameters": {each.range.name: _finding_fields(each) for each in findings},
            "failures": [vars(forfeit) for forfeit in forfeits],
        },
        warnings=tuple(_warnings(history, forfeits, checked, RIVAL in bots)),
    )


def _check(matches: pd.DataFrame) -> Duel | None:
    if not len(matches):
        return None
    sides = {side: matches[side].cat.set_categories([BEST, START]) for side in ("black", "white")}
    return summarize_duel(matches.assign(**sides))


def _verdict(history: History, check: Duel | None, gain: bool) -> Iterator[str]:
    if check and check.elo is not None:
        yield (
            f"Check, best against start: {check.elo:+z.1f} +/- {check.margin:.1f} Elo "
            f"(95%), scoring {points(check.points)} of {check.matches:,} new matches."
        )
    if not history.finished or not check:
        yield "The run is unfinished, so no gain is shown yet."
    elif history.best == history.search.start:
        yield "No gain: tuning ended at the settings that it started from."
    elif check.elo is None or check.margin is None or check.chance is None:
        yield f"No gain is shown by the check. {TOO_FEW} Try a larger board."
    elif gain:
        yield "The tuned settings are stronger than those at the start."
        if check.elo <= check.margin:
            yield "Most of that margin lies above the estimate: the interval does not reach 0."
    elif check.chance < 1 - SURE:
        yield "No gain: the tuned settings are weaker than those at the start. Keep the old ones."
    else:
        yield (
            "No gain is shown: the difference may be chance. The start may be about as good as "
            "any, or it takes more --matches to tell."
        )
    if history.checked_before:
        yield "More tuning followed an earlier check, which is not counted."


def _spec_panel(spec: str, rival: EnteredBot | None, history: History) -> Panel:
    lines = []
    if rival and (half := len(history.points) // 2):
        early, late = _score(history.points[:half]), _score(history.points[half:])
        lines.append(
            f"Against {join_bot_spec(rival['use'], rival['params'])}, the settings that were tried "
            f"scored {percent(early)} in the first half of the search and {percent(late)} in the "
            "second. The check is against the start, not against this rival."
        )
    lines.append("For arena duel or arena ladder add, and for the bots of a tournament file:")
    return Panel(
        name="spec",
        title="Best settings" if history.finished else "Best settings so far",
        lines=lines,
        code=[shlex.quote(spec), f"- {json.dumps(spec, ensure_ascii=False)}"],
    )


def _parameters(findings: list[ParameterFinding], history: History) -> Panel:
    path = history.path
    lines = [line for each in findings for line in _advice(each, history.steps)]
    if any(each.mattered is False and each.range.kind != "bool" for each in findings):
        lines.append('"At most" assumes that strength changes smoothly: it may miss a narrow peak.')
    return Panel(
        name="parameters",
        title="Parameters",
        lines=lines,
        table=[
            Column("Parameter", [each.range.name for each in findings], left=True),
            Column("Range", [write_range(each.range) for each in findings]),
            Column("Start", ["-" if f.start is None else write_scalar(f.start) for f in findings]),
            Column("Best", [write_scalar(each.best) for each in findings]),
            Column("Effect across its range", [_effect(each) for each in findings], left=True),
        ],
        charts=[
            Chart(
                title=each.range.name,
                x_title="Matches",
                y_title="Best so far" + (" (1 is true)" if each.range.kind == "bool" else ""),
                x=[played for played, _ in path],
                y=[float(best[each.range.name]) for _, best in path],
                y_range=(each.range.exact(-EDGE), each.range.exact(1 + EDGE)),
                log=each.range.log,
            )
            for each in findings
        ],
    )


def _effect(finding: ParameterFinding) -> str:
    if finding.mattered:
        return f"mattered: at least {floor(finding.effect.at_least):,} Elo"
    if finding.mattered is None:
        return "these matches cannot tell"
    return f"none seen: at most {ceil(finding.effect.at_most)} Elo"


def _advice(finding: ParameterFinding, steps: list[SpsaStep]) -> Iterator[str]:
    range_, (low, high) = finding.range, finding.usable
    if finding.edge:
        why = "a wider range may do better" if finding.mattered else "that may be chance"
        yield f"{range_.name} ended at the {finding.edge} edge of its range; {why}."
    if finding.start is not None and not finding.starts_in_range:
        yield f"{range_.name} started outside its range, so the search began at the nearer end."
    ends = [("below", low, range_.low), ("above", high, range_.high)]
    if lost := [f"{side} {write_scalar(kept)}" for side, kept, end in ends if kept != end]:
        where = write_scalar(not low) if range_.kind == "bool" else " or ".join(lost)
        leads = list(_leads_outside(finding, steps))
        yield (
            f"With {range_.name} {where} the bot did worse in {sum(x < 0 for x in leads):,} of "
            f"{counted(len(leads), 'step')} and better in {sum(x > 0 for x in leads):,}, so the "
            "search kept off that."
        )


def _leads_outside(finding: ParameterFinding, steps: list[SpsaStep]) -> Iterator[float]:
    """Of the values that the search gave up, against those that it kept."""
    name, (low, high) = finding.range.name, finding.usable
    for step in steps:
        plus, minus = (low <= side[name] <= high for side in (step.plus, step.minus))
        if plus != minus:
            yield step.lead if minus else -step.lead


def _finding_fields(finding: ParameterFinding) -> dict[str, Any]:
    effect = finding.effect
    return {
        "range": write_range(finding.range),
        "mattered": finding.mattered,
        "at_least": effect.at_least,
        "at_most": effect.at_most if isfinite(effect.at_most) else None,
        "edge": finding.edge,
    }


def _forfeits(history: History, matches: pd.DataFrame) -> Iterator[Forfeit]:
    lost = matches[matches["end"].isin(CAUSES) & (matches["pair"] <= len(history.pairs))]
    columns = ["id", "pair", "black", "white", "winner", "end"]
    for id_, pair, black, white, winner, end in lost[columns].itertuples(index=False):
        bot = white if winner == "black" else black
        yield Forfeit(int(id_), bot, end, (history.pairs[pair - 1].params or {}).get(bot, {}))


def _forfeit_panel(forfeits: list[Forfeit], transcript: Transcript) -> Iterator[Panel]:
    lines, listed = [], []
    for cause in CAUSES:
        if found := [each for each in forfeits if each.end == cause and each.bot != RIVAL]:
            spans = [
                f"{name} {_span([each.params[name] for each in found if name in each.params])}"
                for name in dict.fromkeys(name for each in found for name in each.params)
            ]
            at = f", with {', '.join(spans)}" if spans else ""
            lines.append(f"{counted(len(found), 'match')} lost by {cause}{at}.")
            listed += found[:LISTED_FORFEITS]
    if not listed:
        return
    settings = [", ".join(f"{k}={write_scalar(v)}" for k, v in f.params.items()) for f in listed]
    causes = [one_line(transcript.detail(each.id), 100) for each in listed]
    replay = f"arena replay {shlex.quote(str(transcript.folder))} {listed[0].id}"
    yield Panel(
        name="failures",
        title="Settings that forfeited",
        lines=[*lines, f"These are the first; --format json has them all. To see one: {replay}"],
        table=[
            Column("Match", [str(each.id) for each in listed]),
            Column("Settings", [each or "its own" for each in settings], left=True),
            Column("Cause", causes, left=True, ends=[each.end for each in listed]),
        ],
    )


def _span(values: list[Value]) -> str:
    low, high = write_scalar(min(values)), write_scalar(max(values))
    return f"at {low}" if low == high else f"from {low} to {high}"


def _warnings(
    history: History, forfeits: list[Forfeit], checked: pd.DataFrame, rival: bool
) -> Iterator[str]:
    in_check = set(checked["id"])
    for bot, whose in ((BEST, "the best settings"), (START, "the settings at the start")):
        if ids := [each.id for each in forfeits if each.bot == bot and each.id in in_check]:
            yield f"{whose} forfeited {counted(len(ids), 'match')} of the check: {few(ids)}"
    if ids := [each.id for each in forfeits if each.bot == RIVAL]:
        yield f"the rival forfeited {counted(len(ids), 'match')}, which teach nothing: {few(ids)}"
    late = history.points[len(history.points) // 2 :]
    if rival and len(late) >= 10 and not LOPSIDED <= (score := _score(late)) <= 1 - LOPSIDED:
        yield (
            f"the rival is far {'stronger' if score < 0.5 else 'weaker'} (the settings scored "
            f"{percent(score)}), so its matches teach little. Choose a closer one, or none"
        )


def _score(pairs: list[float]) -> float:
    return sum(pairs) / (2 * len(pairs))
