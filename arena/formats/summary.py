"""What a format tells a report, as data: views show it without knowing the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import isfinite
from typing import Any, Self

from arena.stats import BY_RATING, METHODS


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float
    high: float
    label: str


@dataclass(frozen=True, kw_only=True)
class Chart:
    """One series, with its 95% intervals if it has them. A NaN leaves its point out."""

    title: str
    x_title: str
    y_title: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    labels: Sequence[str] = ()  # of separate points; without them the series is a line
    y_range: tuple[float, float] | None = None
    log: bool = False  # the scale of y

    def points(self) -> list[Point]:
        """Those that can be drawn."""
        low, high = (ends if len(ends) else self.y for ends in (self.low, self.high))
        labels = self.labels if len(self.labels) else [""] * len(self.x)
        return [
            Point(float(x), float(y), float(a), float(b), label)
            for x, y, a, b, label in zip(self.x, self.y, low, high, labels, strict=True)
            if all(map(isfinite, (x, y, a, b))) and (min(y, a) > 0 or not self.log)
        ]


@dataclass(frozen=True)
class MapCell:
    name: str
    x: float  # neighbours are 1 apart
    y: float  # upwards
    text: str = ""  # three characters at most
    shade: float | None = None  # from 0 to 1; None leaves it blank
    note: str = ""  # for whoever points at it


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class BoardMap:
    """A figure on each cell of a board of any shape."""

    title: str
    cells: Sequence[MapCell]
    low: str  # what the two ends of the shading stand for
    high: str

    @property
    def box(self) -> Box:
        """That holds the cells whole."""
        xs, ys = [cell.x for cell in self.cells], [cell.y for cell in self.cells]
        return Box(min(xs) - 0.5, max(ys) + 0.5, max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    left: bool = False
    ends: Sequence[str] = ()  # if the cells are records' `detail`, which no page shows whole


class Decision(StrEnum):
    POINTS = "points"
    TIE_BREAK = "tie-break"
    SEED = "seed"  # the tie-breaks ran out
    WALKOVER = "walkover"
    BYE = "bye"


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """A box of a bracket. A bot is None until it is known, and `second` is None in a bye."""

    round: int
    title: str  # of its round; the pairing for third place has the final's round, but its own title
    first: str | None  # drawn above the other
    second: str | None
    first_seed: int | None
    second_seed: int | None
    first_points: float = 0
    second_points: float = 0
    winner: str | None = None
    decided_by: Decision | None = None
    matches: tuple[int, ...] = ()  # the ids of those played, with any tie-breaks last

    @property
    def loser(self) -> str | None:
        return self.winner and (self.second if self.winner == self.first else self.first)


@dataclass(frozen=True, kw_only=True)
class Panel:
    """A part of a report that only one format has. All of it is plain text, never markup."""

    name: str  # its anchor in a page, and the stem of its plot
    title: str
    board: str | None = None  # its label, if the panel is about one board of several
    lines: Sequence[str] = ()
    code: Sequence[str] = ()  # lines to paste, which are never wrapped
    table: Sequence[Column] = ()
    charts: Sequence[Chart] = ()
    maps: Sequence[BoardMap] = ()
    # Round by round and from the top. The final is last, after any pairing for third place.
    bracket: Sequence[Pairing] = ()


@dataclass(frozen=True, kw_only=True)
class Summary:
    format: str
    title: str
    scheduled: int
    planned: int  # with the matches that are not paired yet
    ranked_by: tuple[str, ...] = BY_RATING  # columns of the standings, if chances were equal
    places: Mapping[str, int] = field(default_factory=dict)  # by bot, if ranked `BY_PLACE`
    method: str = METHODS[0]  # of rating, unless the reader asks for another
    by_round: bool = False  # the pairings of each round are worth showing
    rates_bots: bool = True  # False if the entrants are only roles, whose ratings say nothing
    judges_boards: bool = False  # it says itself whether they are fair, so a report does not

    verdict: tuple[str, ...] = ()  # sentences; in a duel, in place of its own verdict
    panels: tuple[Panel, ...] = ()
    panels_lead: bool = False  # they come first, replace a duel, and are all of a short summary
    fields: Mapping[str, Any] = field(default_factory=dict)  # merged into the report's JSON
    warnings: tuple[str, ...] = ()

    @property
    def standings_lead(self) -> bool:
        return self.rates_bots and not self.panels_lead

    def without_findings(self) -> Self:
        """For a report on only some of the matches, of which the findings are not true."""
        return replace(self, verdict=(), panels=(), panels_lead=False, fields={}, warnings=())
