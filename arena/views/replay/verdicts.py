"""A verdict on a move, in words."""

from arena.analysis.verdicts import Mark, Verdict
from arena.wording import chance, one_line

SYMBOLS = {Mark.INACCURACY: "?!", Mark.MISTAKE: "?", Mark.BLUNDER: "??"}
_EXACT = {0.0: "lost", 0.5: "drawn", 1.0: "won"}


def verdict_text(verdict: Verdict) -> str:
    """Such as "Blunder. Black's chance: 71% to 12%. Better was c3."."""
    if verdict.before is None or verdict.after is None:
        return "The judge gave no value."
    change = f"{chance_text(verdict, verdict.before)} to {chance_text(verdict, verdict.after)}"
    if verdict.proven:
        same = verdict.before == verdict.after
        change = f"{_EXACT[verdict.before] if same else change}, proven"
    change = f"{verdict.color.title()}'s chance: {change}."
    if verdict.mark:
        return f"{verdict.mark.capitalize()}. {change} Better was {one_line(verdict.best or '')}."
    kind = "Opening. " if verdict.opening else "Forced. " if verdict.forced else ""
    return kind + change


def chance_text(verdict: Verdict, value: float | None) -> str:
    return "-" if value is None else _EXACT[value] if verdict.proven else chance(value)
