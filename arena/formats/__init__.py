"""The table of formats, and the core's own. Nothing outside a format asks which one it has."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from arena.errors import did_you_mean, quoted
from arena.formats.base import BadSetting, Format
from arena.formats.sprt import SequentialTest
from arena.formats.summary import Summary
from arena.store.reader import Store
from arena.store.schedule import transcript

if TYPE_CHECKING:
    import pandas as pd

# A format's module is imported only when a run or a report has that format.
IN_FILES = {
    "round-robin": "arena.formats.round_robin:RoundRobin",
    "swiss": "arena.formats.swiss:Swiss",
    "gauntlet": "arena.formats.round_robin:Gauntlet",
    "knockout": "arena.formats.knockout:Knockout",
}
SEEDED = "knockout"  # the one that takes the keys `seeding` and `top`
FORMATS = IN_FILES | {  # the others have commands of their own
    "ladder": "arena.ladder.format:Ladder",
    "contest": "arena.contest.format:ContestFormat",
    "tuning": "arena.tuning.format:Tuning",
    "balance-study": "arena.balance.format:BalanceStudy",
}


def format_of(stored: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Format[Any]:
    """From a run's settings, and those of the run that it goes on from. Raises `BadSetting`."""
    kind = _kind(stored["format"])
    if earlier and earlier["format"] != kind.name:
        earlier = None  # the run will be refused for that
    chosen = kind(kind.read(stored), kind.read(earlier) if earlier else None)
    if not stored.get("sprt"):
        return chosen
    before = SequentialTest.read(earlier) if earlier and earlier.get("sprt") else None
    return SequentialTest(chosen, SequentialTest.read(stored), before)


def _kind(written: str) -> type[Format[Any]]:
    for name, location in FORMATS.items():
        if is_spelling_of(written, name):
            kind: type[Format[Any]] = resolve_name(location)
            return kind
    hint = did_you_mean(_letters(written), IN_FILES) or f"; the formats are {', '.join(IN_FILES)}"
    raise BadSetting("format", f"format: {quoted(written)} is not a format{hint}")


def format_in(store: Store) -> Format[Any] | None:
    """That of a results folder, before any result. Imported matches have none."""
    settings = store.meta("settings") or {}
    return None if settings.get("format", "import") == "import" else format_of(settings)


def summarize(store: Store, matches: pd.DataFrame) -> Summary:
    """What the format of a results folder says of it."""
    if (format := format_in(store)) is None:
        scheduled = max(store.scheduled(), store.played())
        return Summary(format="import", title="Imported", scheduled=scheduled, planned=scheduled)
    return format.summary(transcript(store, format.withdrawn), matches)


def is_spelling_of(written: str, name: str) -> bool:
    """With any case and joints, as in Knock-out."""
    return _letters(written) == _letters(name)


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())
