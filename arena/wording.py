"""Names, numbers in words, and outside text made safe to show. It imports nothing heavy."""

from collections.abc import Sequence
from math import isnan
from typing import Any

MAX_NAME = 100
SPACES_AND_JOINERS = "\xa0\u3000\u200c\u200d"  # at home in names, though Python won't print them
_KEPT = "\n\t" + SPACES_AND_JOINERS


def is_name(text: str) -> bool:
    printable = all(c.isprintable() or c in SPACES_AND_JOINERS for c in text)
    return printable and bool(text.strip()) and len(text) <= MAX_NAME


def printable(text: str) -> str:
    """Spell out control characters, which could drive a terminal. Line breaks and tabs stay."""
    text = text.replace("\r\n", "\n")
    return "".join(c if c.isprintable() or c in _KEPT else ascii(c)[1:-1] for c in text)


def one_line(text: str, width: int = 300) -> str:
    """Printable, on one line, and cut to `width` characters."""
    line = " ".join(printable(text[: 4 * width]).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def few(items: Sequence[object], most: int = 5, joint: str = ", ") -> str:
    """A list, cut short."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return joint.join(map(str, items[:most])) + rest


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def score_text(score: Any) -> str:
    if isinstance(score, tuple | list):
        return "-".join(map(score_text, score)) or "0"
    return f"{score:g}" if isinstance(score, float) else str(score)


def percent(share: float) -> str:
    return "-" if isnan(share) else f"{share:.0%}"


def chance(value: float) -> str:
    """Never a certainty."""
    return ">99%" if value > 0.99 else "<1%" if value < 0.01 else percent(value)


def duration(seconds: float, *, ms_decimals: int = 2, rough: bool = False) -> str:
    """`ms_decimals` is for times under 10 ms. A `rough` time is in whole seconds or minutes."""
    if isnan(seconds):
        return "-"
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:,.1f} days"
    if rough:
        return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
    if seconds >= 0.9995:
        return f"{seconds:,.{2 if seconds < 100 else 0}f} s"
    return f"{seconds * 1000:.{ms_decimals if seconds < 0.00995 else 0}f} ms"
