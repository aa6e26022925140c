"""The formats, one module each. Nothing outside this package asks which one it has."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from arena.errors import did_you_mean, quoted
from arena.formats.balance import Balance
from arena.formats.base import BadSetting, Format, Settings
from arena.formats.gauntlet import Gauntlet
from arena.formats.ladder import Ladder
from arena.formats.round_robin import RoundRobin
from arena.formats.sprt import SequentialTest
from arena.formats.swiss import Swiss
from arena.formats.tuning import Tuning
from arena.results.summary import Summary
from arena.store.reader import Store
from arena.store.schedule import transcript

if TYPE_CHECKING:
    import pandas as pd

IN_FILES: list[type[Format]] = [RoundRobin, Swiss, Gauntlet]  # the others have commands
FORMATS: list[type[Format]] = [*IN_FILES, Ladder, Tuning, Balance]


def format_of(stored: Mapping[str, Any], earlier: Settings | None = None) -> Format:
    """Its name may be spelt with any case and joints. Raises `BadSetting` if there is none."""
    written, settings = stored["format"], Settings.read(stored)
    for kind in FORMATS:
        if _letters(kind.name) == _letters(written):
            chosen = kind(settings, earlier)
            return SequentialTest(chosen, settings, earlier) if stored.get("sprt") else chosen
    names = [kind.name for kind in IN_FILES]
    hint = did_you_mean(_letters(written), names) or f"; the formats are {', '.join(names)}"
    raise BadSetting("format", f"format: {quoted(written)} is not a format{hint}")


def format_in(store: Store) -> Format | None:
    """That of a results folder, before any result. Imported matches have none."""
    settings = store.meta("settings") or {}
    return None if settings.get("format", "import") == "import" else format_of(settings)


def summarize(store: Store, matches: pd.DataFrame) -> Summary:
    """What the format of a results folder says of it."""
    if (format := format_in(store)) is None:
        scheduled = max(store.scheduled(), store.played())
        return Summary(format="import", title="Imported", scheduled=scheduled, planned=scheduled)
    return format.summary(transcript(store, format.withdrawn), matches)


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())
