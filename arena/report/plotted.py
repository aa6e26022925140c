"""What the plots show, as plain values, so that a process without pandas can draw them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from arena.formats.summary import Panel
from arena.store.reader import Board

if TYPE_CHECKING:
    from arena.report.report import Report, Section
    from arena.stats.ratings.outcomes import Floats


class Estimate(NamedTuple):
    group: int = 0  # 0 for a bot that is not rated
    mu: float = np.nan
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True)
class Plotted:
    title: str
    unit: str
    played: int
    rates_bots: bool
    overall: Mapping[str, Estimate]  # in rank order
    boards: Sequence[tuple[Board, Mapping[str, Estimate]]]
    rated_by_board: Sequence[str]
    checkpoints: Sequence[int]
    history: Mapping[str, Floats]  # by bot: mu, low and high, each at every checkpoint
    panels: Sequence[Panel]


Painter = Callable[[Plotted], Iterable[tuple[str, bytes]]]  # it gives each plot's name and PNG


def plotted(report: Report) -> Plotted:
    """With nothing in it that may not be shown."""
    from arena.report.public import PublicReport

    report = PublicReport(report)(report)
    checkpoints, step = np.unique(report.history["matches"].to_numpy(int), return_inverse=True)
    bots, row = np.unique(report.history["bot"].to_numpy(object), return_inverse=True)
    history = np.full((len(bots), 3, len(checkpoints)), np.nan)
    history[row, :, step] = report.history[["mu", "low", "high"]].to_numpy(float)
    return Plotted(
        title=report.title,
        unit=report.unit,
        played=report.overall.played,
        rates_bots=report.summary.rates_bots,
        overall=_estimates(report.overall),
        boards=[(section.board, _estimates(section)) for section in report.boards if section.board],
        rated_by_board=report.rated_by_board,
        checkpoints=checkpoints.tolist(),
        history=dict(zip(bots, history, strict=True)),
        panels=report.summary.panels,
    )


def _estimates(section: Section) -> dict[str, Estimate]:
    columns = (section.standings[name].tolist() for name in ("bot", "group", "mu", "low", "high"))
    return {bot: Estimate(*values) for bot, *values in zip(*columns, strict=True)}
