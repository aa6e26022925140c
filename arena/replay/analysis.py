"""What an analysis says of each move, and its files. Replays and reports show it.

The marks are those of Lichess. A results folder has a file in `analysis/` for each match and judge.
It is named after all that its contents depend on, so it is never stale, and it is replaced in one
step, so that nobody needs a lock.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from arena.atomic import write_atomically
from arena.games import Color
from arena.games.digests import rules_digests
from arena.replay.replay import Replay
from arena.wording import chance, one_line

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FOLDER = "analysis"
METHOD = 1  # raise it when the same answers would give other verdicts, or the files change


class Severity(StrEnum):
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


THRESHOLDS = {Severity.BLUNDER: 0.15, Severity.MISTAKE: 0.10, Severity.INACCURACY: 0.05}


def mark_for(loss: float) -> Severity | None:
    return next((mark for mark, least in THRESHOLDS.items() if round(loss, 6) >= least), None)


def chance_of(color: Color, black: float) -> float:
    """Black's chance as that of `color`, or the other way round."""
    return round(black if color == Color.BLACK else 1 - black, 4)


@dataclass(frozen=True, slots=True)
class Answer:
    """What the judge said of one position."""

    best: str | None  # None if the judge resigned
    black: float | None  # Black's chance; None if the judge gave no value


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """Chances are the mover's, with a draw as half, and None where the judge gave no value."""

    number: int  # from 1
    color: Color
    move: str
    before: float | None
    after: float | None
    best: str | None
    proven: bool  # both chances are exact
    forced: bool
    opening: bool  # the tournament chose it
    loss: float | None  # the part of the drop that the move is to blame for; None if not judged

    @property
    def mark(self) -> Severity | None:
        return mark_for(self.loss or 0.0)


@dataclass(frozen=True, slots=True)
class Analysis:
    """Of one match."""

    judge: str
    time: str
    moves: tuple[Verdict, ...]

    def decisive(self, loser: Color) -> Verdict | None:
        """The loser's costliest marked move since it last had an even chance, or else of all."""
        own = [verdict for verdict in self.moves if verdict.color == loser]
        even = max((v.number for v in own if (v.before or 0) >= 0.5), default=0)
        marked = (verdict for verdict in own if verdict.mark)
        return max(marked, key=lambda v: (v.number >= even, v.loss), default=None)


SYMBOLS = {Severity.INACCURACY: "?!", Severity.MISTAKE: "?", Severity.BLUNDER: "??"}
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


@dataclass
class Work:
    """The judge's answers so far and, once they are all there, the analysis."""

    answers: dict[str, Answer] = field(default_factory=dict)
    analysis: Analysis | None = None


@cache
def _codec() -> "TypeAdapter[Work]":
    from pydantic import TypeAdapter  # late, so that a replay with no analysis stays quick

    return TypeAdapter(Work)


def work_file(results: Path, replay: Replay, *judge: str | int) -> Path:
    return results / FOLDER / f"{_match_key(replay)}-{_digest(*judge)}.json"


def read_work(path: Path) -> Work:
    """A file that is missing or damaged holds nothing, so its work is done again."""
    try:
        return _codec().validate_json(path.read_bytes())
    except (OSError, ValueError):
        return Work()


def write_work(path: Path, work: Work) -> None:
    """Raises `OSError`."""
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, _codec().dump_json(work))


def make_latest(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def latest_analysis(results: Path, replay: Replay) -> Analysis | None:
    """The finished analysis of this match that was last asked for, by any judge."""
    folder = results if results.is_dir() else results.parent  # it may be named by its database
    if not (folder / FOLDER).is_dir():  # a report asks for thousands of matches
        return None
    with suppress(OSError):
        paths = (folder / FOLDER).glob(f"{_match_key(replay)}-*.json")
        for path in sorted(paths, key=os.path.getmtime, reverse=True):
            if analysis := read_work(path).analysis:
                return analysis
    return None


def _match_key(replay: Replay) -> str:
    opening = replay.record.opening if replay.record else 0
    return _digest(METHOD, str(replay.game), rules_digests([replay.game]), opening, replay.moves)


def _digest(*parts: object) -> str:
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()
