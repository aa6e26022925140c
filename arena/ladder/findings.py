"""What a ladder's matches show: its table, its plot, and a verdict on the latest version."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import islice
from math import ceil, log10
from typing import TYPE_CHECKING, Any

import pandas as pd

from arena.formats.summary import Chart, Column, Panel, Summary
from arena.specs import join_spec
from arena.stats import LADDER_ELO
from arena.stats.ratings.outcomes import Z95
from arena.stats.ratings.paired import Cycle, Meetings, cycles, rate, unbounded
from arena.stats.summaries import CAUSES
from arena.wording import counted, few, points

if TYPE_CHECKING:
    from arena.ladder.format import Ladder

MOST_CYCLES = 3
MOST_MATCHES = 20_000  # that are worth advising
_ROLES = {"before": "the version before it", "best": "the best of the others"}


@dataclass(frozen=True)
class Comparison:
    """Of the latest version with another. docs/improving.md describes the fields."""

    against: str
    elo: float
    margin: float
    result: str  # better, worse or unclear
    more_matches: int | None  # if unclear, and not too many


def with_findings(summary: Summary, ladder: "Ladder", matches: pd.DataFrame, out: str) -> Summary:
    """`out` ends each command that it suggests."""
    findings = _Findings(ladder, matches, out)
    rows = findings.rows()
    found = list(islice(cycles(findings.meetings), MOST_CYCLES))
    subject = ladder.budget.newcomer or next(reversed(ladder.own(ladder.bots) or ladder.bots), None)
    compared = findings.comparisons(subject) if subject else {}
    panel = Panel(
        name="ladder",
        title="Versions",
        lines=[*findings.notes(), *map(findings.cycle_text, found)],
        table=_table(rows),
        charts=[_chart(rows, findings.anchor)],
    )
    fields = {
        "anchor": findings.anchor,
        "versions": rows,
        "verdict": {"version": subject}
        | {role: asdict(compared[role]) if role in compared else None for role in _ROLES},
        "cycles": [{k: ladder.field[v] for k, v in asdict(cycle).items()} for cycle in found],
    }
    verdict = tuple(findings.verdict(subject, compared))
    return replace(
        summary,
        method=LADDER_ELO,
        panels=(panel,),
        panels_lead=True,
        verdict=verdict,
        fields={"ladder": fields},
    )


class _Findings:
    def __init__(self, ladder: "Ladder", matches: pd.DataFrame, out: str) -> None:
        self._out = out
        self.ladder, self.places = ladder, ladder.places
        self.meetings = Meetings.in_frame(matches, ladder.field)
        self.ratings = rate(self.meetings)
        self.played = _count(matches["black"], ladder) + _count(matches["white"], ladder)
        lost = matches[matches["end"].isin(CAUSES)]
        self.forfeits = _count(
            lost["white"].where(lost["winner"] == "black", lost["black"]), ladder
        )
        self.anchor = next((bot for bot in ladder.field if self.played[bot]), ladder.field[0])

    def rows(self) -> list[dict[str, Any]]:
        """In the order in which they were added."""
        ladder, rows = self.ladder, []
        for bot in ladder.field:
            gap = self.ratings.gap(self.places[bot], self.places[self.anchor])
            rows.append(
                {
                    "version": bot,
                    "elo": gap and gap.elo,
                    "low": gap and gap.elo - gap.margin,
                    "high": gap and gap.elo + gap.margin,
                    "matches": int(self.played[bot]),
                    "forfeits": int(self.forfeits[bot]),
                    "retired": bot in ladder.withdrawn,
                    "params": ladder.settings.entries[bot]["params"],
                    **ladder.versions[bot],
                }
            )
        return rows

    def notes(self) -> Iterator[str]:
        anchor, field = self.places[self.anchor], self.ladder.field
        if self.played.any():
            time = self.ladder.settings.entries[self.anchor]["time"]
            yield f"Ranked by Elo against {self.anchor}, at a clock of {time}."
        if swept := [field[bot] for bot in unbounded(self.meetings, anchor)]:
            yield (
                f"Only clean sweeps link {few(swept)} to {self.anchor}, so that gap may be "
                "far wider than it is shown."
            )
        apart = [bot for bot in field if not self.ratings.gap(self.places[bot], anchor)]
        if apart and self.played.any():
            yield f"No chain of matches links {few(apart)} to {self.anchor} yet."

    def cycle_text(self, cycle: Cycle) -> str:
        bot, beaten, better = cycle.bot, cycle.beats, cycle.loses_to
        name = self.ladder.field
        return (
            f"No one order fits: {name[bot]} beats {name[beaten]} ({self._score(bot, beaten)}) "
            f"but loses to {name[better]} ({self._score(bot, better)}), against which "
            f"{name[beaten]} scores {self._score(beaten, better)}. Their Elo is only an average "
            "over their opponents."
        )

    def comparisons(self, subject: str) -> dict[str, Comparison]:
        place, places = self.places[subject], self.places
        linked = [
            bot for bot in self.ladder.rivals(subject) if self.ratings.gap(place, places[bot])
        ]
        best = max(linked, key=lambda bot: self.ratings.skill[places[bot]], default=None)
        parent, found = self.ladder.parent(subject), {}
        for role, other in (("before", parent), ("best", best)):
            if other is None:
                continue
            ahead = self.ratings.skill[places[other]] > self.ratings.skill[place]
            among = self._level_with(other, linked) if ahead and other != parent else 1
            if gap := self.ratings.gap(place, places[other], among):
                result = ("better" if gap.elo > 0 else "worse") if gap.is_clear else "unclear"
                more = None if gap.is_clear else self._more_matches(place, places[other], among)
                found[role] = Comparison(other, gap.elo, gap.margin, result, more)
        return found

    def verdict(self, subject: str | None, compared: dict[str, Comparison]) -> Iterator[str]:
        if subject is None:
            undo = f"arena ladder retire VERSION --undo{self._out}"
            yield f"Every version is retired. Add one, or: {undo}"
            return
        if len(self.ladder.bots) == 1:
            yield f"{subject} has nobody to play yet. Edit your bot and add it again."
            yield f"Or add a yardstick: arena ladder add greedy{self._out}"
            return
        if not compared:
            yield f"{subject} has not met the others yet: arena ladder play {subject}{self._out}"
            return
        distinct = {comparison.against: comparison for comparison in compared.values()}
        for other, comparison in distinct.items():
            roles = " and ".join(
                _ROLES[role] for role in compared if compared[role].against == other
            )
            named = f"{other}, {roles}" if len(self.ladder.bots) > 2 else other
            yield self._sentence(subject, named, comparison)
        for bot in (subject, *distinct):
            if forfeits := int(self.forfeits[bot]):
                yield (
                    f"{bot} forfeited {forfeits:,} of its {counted(self.played[bot], 'match')}, "
                    "and a forfeit counts as a loss."
                )
        # The matches are shared evenly among the comparisons that are in doubt.
        unclear = [each.more_matches for each in distinct.values() if each.result == "unclear"]
        if wanted := [matches for matches in unclear if matches]:
            matches = min(wanted) * len(unclear)
            yield f"To go on: arena ladder play {subject} --matches {matches}{self._out}"

    def _level_with(self, best: str, bots: list[str]) -> int:
        """How many, itself included. The best-rated of many near equals is mostly the luckiest."""
        gaps = (self.ratings.gap(self.places[best], self.places[bot]) for bot in bots)
        return sum(bool(gap and not gap.is_clear) for gap in gaps)

    def _sentence(self, subject: str, named: str, comparison: Comparison) -> str:
        figure = f"{comparison.elo:+z.0f} +/- {comparison.margin:.0f} Elo"
        if comparison.result == "unclear":
            more = comparison.more_matches
            needed = f"about {more:,} more" if more else f"over {MOST_MATCHES:,}"
            return (
                f"Too close to tell {subject} from {named}: {figure}. "
                f"A gap of that size takes {needed} matches to show."
            )
        text = f"{subject} is {comparison.result} than {named}: {figure}."
        place, other = self.places[subject], self.places[comparison.against]
        lead = self.meetings.lead[place, other]
        if abs(lead) > Z95 and lead * comparison.elo < 0:
            text += (
                f" That is against the field: their own matches went {self._score(place, other)}."
            )
        return text

    def _more_matches(self, bot: int, other: int, among: int) -> int | None:
        """With the checks that are played among them, rounded up to two digits."""
        telling = 1 - 1 / self.ladder.newcomer_checks
        matches = self.ratings.matches_to_tell(bot, other, among) / telling
        if matches > MOST_MATCHES:
            return None
        step: int = 10 ** max(int(log10(matches)) - 1, 1)
        return ceil(matches / step) * step

    def _score(self, bot: int, other: int) -> str:
        won = self.meetings.points
        return f"{points(won[bot, other])}-{points(won[other, bot])}"


def _count(bots: "pd.Series[str]", ladder: "Ladder") -> "pd.Series[int]":
    return bots.cat.set_categories(ladder.field).value_counts()


def _table(rows: list[dict[str, Any]]) -> list[Column]:
    """The strongest first."""
    rows = sorted(rows, key=lambda row: (row["elo"] is None, -round(row["elo"] or 0, 5)))

    def interval(row: dict[str, Any]) -> str:
        return f"{row['low']:z.0f} to {row['high']:z.0f}" if row["low"] != row["high"] else "-"

    def remarks(row: dict[str, Any]) -> str:
        parts = ["[retired]" if row["retired"] else "", join_spec("", row["params"]), row["note"]]
        return " ".join(filter(None, parts))

    columns = [
        Column("Version", [row["version"] for row in rows], left=True),
        Column("Elo", ["-" if row["elo"] is None else f"{row['elo']:z.0f}" for row in rows]),
        Column("95% interval", [*map(interval, rows)]),
        Column("Matches", [f"{row['matches']:,}" for row in rows]),
        Column("Forfeits", [f"{row['forfeits']:,}" for row in rows]),
        Column("Added", [row["added"][:10] for row in rows], left=True),
        Column("Commit", [row["commit"] or "" for row in rows], left=True),
        Column("Note", [*map(remarks, rows)], left=True),
    ]
    return [column for column in columns if any(column.cells)]


def _chart(rows: list[dict[str, Any]], anchor: str) -> Chart:
    rated = [row for row in rows if row["elo"] is not None]
    return Chart(
        title="Strength by version, with 95% intervals",
        x_title="In the order added",
        y_title=f"Elo against {anchor}",
        x=range(len(rated)),
        y=[row["elo"] for row in rated],
        low=[row["low"] for row in rated],
        high=[row["high"] for row in rated],
        labels=[row["version"] for row in rated],
    )
