"""Figures and findings in words."""

from collections.abc import Sequence

from arena.results.report import Report
from arena.stats.duel import TOO_FEW, Duel
from arena.stats.standings import SURE
from arena.wording import chance, counted, points

_METHODS = {"trueskill": "TrueSkill", "online": "one pass of TrueSkill", "elo": "Elo"}
_RANK_KEYS = {
    "buchholz": "Buchholz (BH)",
    "sonneborn_berger": "Sonneborn-Berger (SB)",
    "mu": "rating",
}


def rank_rule(report: Report) -> str:
    keys = ", ".join(_RANK_KEYS.get(key, key) for key in report.summary.ranked_by)
    return f"Ranked by {keys}; rated by {_METHODS[report.method]}."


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
