"""`Public` for reports. It is apart because a match's page has no need of pandas."""

from dataclasses import replace
from typing import Any

import pandas as pd

from arena.formats.summary import Column
from arena.match.record import End
from arena.replay.public import Public, public_cause, public_detail
from arena.report.report import Report
from arena.store.reader import Board, Bye


class PublicReport(Public):
    """For a report, and for what goes with it on a page."""

    def __init__(self, report: Report) -> None:
        sources = report.sources
        names = [*map(str, report.folders), *report.skipped, *report.overall.standings["bot"]]
        names += [bot for s in sources for bot in (*s.bots.values(), *s.settings.get("bots", ()))]
        super().__init__([*names, *(board.label for s in sources for board in s.boards.values())])
        problems = {why for source in sources for why in source.skipped.values()}
        self._problems = sorted(problems, key=len, reverse=True)

    def text(self, text: str) -> str:
        for problem in self._problems:  # of a skipped bot: alone, or at the end of a warning
            if text == problem or text.endswith(f" it {problem}"):
                text = text.removesuffix(problem) + public_cause(problem, "could not start")
        return super().text(text)

    def copy(self, value: Any) -> Any:
        match value:
            case Report():
                return self.parts(value, rate_history=lambda: self.copy(value.history))
            case pd.DataFrame() if self.labels:
                # The matches' folders are never shown, and their records are read from there.
                texts = value.select_dtypes(exclude=["number", "bool"]).columns
                return value.assign(**{c: self._named(value[c]) for c in texts if c != "folder"})
            case Board():  # its game is loaded by its options
                return Board(self.text(value.label), *value[1:])
            case Bye():
                return Bye(value.round, self.text(value.bot), value.points, value.walkover)
            case Column() if value.ends:
                cells = map(public_detail, value.cells, map(End, value.ends))
                return replace(value, cells=list(cells))
        return super().copy(value)

    def _named(self, column: "pd.Series[Any]") -> "pd.Series[Any]":
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.cat.rename_categories(self.labels)
        return column.replace(self.labels)
