"""Figures and findings in words."""

from math import isnan

from arena.stats.duel import Duel
from arena.stats.report import Report
from arena.stats.sprt import Sprt
from arena.stats.standings import SURE

_METHODS = {"trueskill": "TrueSkill", "online": "one pass of TrueSkill", "elo": "Elo"}
_RANK_KEYS = {
    "buchholz": "Buchholz (BH)",
    "sonneborn_berger": "Sonneborn-Berger (SB)",
    "mu": "rating",
}


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return "-" if isnan(share) else f"{share:.0%}"


def chance(value: float) -> str:
    """Never a certainty."""
    return ">99%" if value > 0.99 else "<1%" if value < 0.01 else percent(value)


def duration(seconds: float) -> str:
    if isnan(seconds):
        return "-"
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def rank_rule(report: Report) -> str:
    keys = ", ".join(_RANK_KEYS.get(key, key) for key in report.ranked_by)
    return f"Ranked by {keys}; rated by {_METHODS[report.method]}."


def unfinished(report: Report) -> str:
    """Empty if nothing is left. A Swiss round is scheduled only when the one before is over."""
    planned, settings = report.scheduled, report.settings
    if report.format == "swiss" and {"bots", "rounds", "matches_per_pairing"} <= settings.keys():
        pairings = settings["rounds"] * (len(settings["bots"]) // 2)
        planned = pairings * settings["matches_per_pairing"] * len(settings["boards"])
    left = report.played < planned
    return f"Unfinished: {report.played:,} of {planned:,} scheduled matches are played." * left


def duel_lines(duel: Duel) -> list[str]:
    drawn = f", {duel.draws} drawn" * bool(duel.draws)
    basis = f"from {counted(sum(duel.pairs), 'distinct pair')}" if duel.pairs else "match by match"
    lines = [
        f"Score of {duel.first} against {duel.second}: "
        f"{points(duel.points)} to {points(duel.matches - duel.points)} "
        f"({duel.points / duel.matches:.1%}{drawn})",
        f"Elo difference: {duel.elo:+z.1f} +/- {duel.margin:.1f} (95%, {basis})",
        f"Chance that {duel.first} is stronger: {chance(duel.chance)}",
    ]
    if duel.sprt:
        return lines + sprt_lines(duel, duel.sprt)
    if 1 - SURE <= duel.chance <= SURE:
        return [*lines, "These matches cannot tell the two apart."]
    return [*lines, f"Verdict: {duel.first if duel.chance > 0.5 else duel.second} is stronger."]


def sprt_lines(duel: Duel, test: Sprt) -> list[str]:
    lower, upper = test.bounds
    figures = (
        f"SPRT of {test.elo0:g} against {test.elo1:g} Elo: LLR {test.llr:z.2f} "
        f"(bounds {lower:.2f}, {upper:.2f}) after {counted(test.pairs, 'pair')}"
    )
    if test.verdict is None:
        verdict = "no verdict yet; it needs more matches"
    elif test.verdict == "H1":
        verdict = f"H1 accepted: {duel.first} is {_more_than(test.elo0)} {duel.second}"
    else:
        verdict = f"H0 accepted: {duel.first} is {_less_than(test.elo1)} {duel.second}"
    return [figures, f"SPRT: {verdict}."]


def _more_than(elo: float) -> str:
    if elo == 0:
        return "stronger than"
    return f"over {elo:g} Elo stronger than" if elo > 0 else f"not {-elo:g} Elo weaker than"


def _less_than(elo: float) -> str:
    if elo == 0:
        return "weaker than"
    return f"not {elo:g} Elo stronger than" if elo > 0 else f"over {-elo:g} Elo weaker than"
