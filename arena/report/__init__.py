"""Results folders opened, merged and summed up, as tables, plots and a page."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Results:
    """docs/results.md describes the columns."""

    folder: Path
    matches: pd.DataFrame = field(repr=False)
    standings: pd.DataFrame = field(repr=False)
