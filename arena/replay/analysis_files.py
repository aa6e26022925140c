"""Analyses as files in `analysis/` of a results folder, one for each match and judge.

A file is named after all that its contents depend on, so it is never stale, and it is replaced in
one step, so that nobody needs a lock.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from arena.games.digests import rules_digests
from arena.replay.replay import Replay
from arena.replay.verdicts import Analysis, Answer

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FOLDER = "analysis"
METHOD = 1  # raise it when the same answers would give other verdicts, or the files change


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
    draft = path.with_name(f".{token_hex(8)}.tmp")
    try:
        draft.write_bytes(_codec().dump_json(work))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
