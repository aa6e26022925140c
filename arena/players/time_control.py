"""Time controls, and the referee's clock for one side."""

import re
from dataclasses import dataclass
from typing import Self

from arena.errors import InputError, quoted

MAX_SECONDS = 86_400
_DURATION = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*([a-z]*)", re.ASCII)
_UNITS = {
    **dict.fromkeys(["ms", "msec", "milliseconds"], 0.001),
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "minute", "minutes"], 60),
}


def read_seconds(value: object) -> float:
    """`0.1`, `"100ms"` or `"2 min"` as seconds."""
    text = str(value).strip().lower()
    found = _DURATION.fullmatch(text)
    if not found or found[2] not in _UNITS:
        hint = ", or 70s for 1:10" if ":" in text else ""
        raise InputError(f"{quoted(value)} is not a time; write it like 100ms or 1.5s{hint}")
    seconds = round(float(found[1]) * _UNITS[found[2]], 6)
    if seconds > MAX_SECONDS:
        raise InputError(f"{quoted(value)} is longer than the limit of a day")
    return seconds


def write_seconds(seconds: float) -> str:
    return f"{seconds * 1000:g}ms" if 0 < seconds < 1 else f"{seconds:.9g}s"


@dataclass(frozen=True, slots=True)
class TimeControl:
    """`seconds` for each move or, if there is an increment (even of 0), a bank for the match."""

    seconds: float
    increment: float | None = None

    @classmethod
    def parse(cls, value: object) -> Self:
        """`100ms`, or `10s+100ms`."""
        first, plus, second = str(value).partition("+")
        control = cls(read_seconds(first), read_seconds(second) if plus else None)
        if control.seconds < 0.001:
            raise InputError(f"{quoted(value)} is too short; the least is 1ms")
        return control

    def __str__(self) -> str:
        parts = [self.seconds] if self.increment is None else [self.seconds, self.increment]
        return "+".join(map(write_seconds, parts))


class Timer:
    """What one side has left. A bank may be overdrawn, by at most the grace."""

    def __init__(self, control: TimeControl) -> None:
        self.control = control
        self.left = control.seconds

    def spend(self, seconds: float) -> None:
        if self.control.increment is not None:
            self.left += self.control.increment - seconds

    def overrun(self) -> str:
        if self.control.increment is None:
            return f"did not move within {self.left:g} s"
        return f"did not move within the {max(self.left, 0):.3f} s left in its bank"
