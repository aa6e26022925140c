"""Figures and findings in words."""

from collections.abc import Iterator, Sequence

from arena.report.report import Report, Section
from arena.stats import LADDER_ELO
from arena.stats.duel import TOO_FEW, Duel
from arena.stats.standings import SURE
from arena.wording import chance, counted, few, points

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
    "head_to_head": "but a bot that won every match is above those it beat",
}


def rank_rule(report: Report, section: Section) -> str:
    return f"Ranked by {rank_keys(report, section)}; rated by {_METHODS[report.method]}."


def rank_keys(report: Report, section: Section) -> str:
    keys = ", ".join(_RANK_KEYS.get(key, key) for key in section.ranked_by)
    overruled = section.ranked_by[0] != report.summary.ranked_by[0]
    return f"{keys}, as the bots have not had the same chances" if overruled else keys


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
