"""The report's plots: their shared look, the ratings, and what a panel holds."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter
from PIL import Image
from rich.cells import cell_len

from arena.board.fonts import fonts_for, spelt_out
from arena.formats.summary import BoardMap, Chart, Panel
from arena.labels import short_names
from arena.report.bracket import PairingBox, lay_out
from arena.report.plotted import Estimate, Plotted
from arena.store.reader import Board

Label = Callable[[str], str]
Estimates = Mapping[str, Estimate]

# Okabe and Ito's palette for colour-blind readers, less its faint yellow. Markers differ too.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MAP_COLORS = ("#EE8A3C", "#F1EFE9", "#3D8FD8")  # the page's own
MARKERS = "osD^vPX"
LONGEST_LABEL = 40
MOST_ROWS = 60

_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "figure.dpi": 130,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlesize": "medium",
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
}
GREY, MUTED = "#BBBBBB", "#555555"
PANELS_ACROSS = 4
ROW_HEIGHT, CHARACTER_WIDTH = 0.24, 0.085  # inches
MOST_TICKS = 20
CHARTS_ACROSS = 3
MOST_ROUNDS = 6


@contextmanager
def house_style(texts: Iterable[str]) -> Iterator[Label]:
    """Draw inside this, passing each of `texts` through the function it yields, to stay text."""
    short = short_names(texts, LONGEST_LABEL)
    families, missing = fonts_for("".join(short))

    def label(text: str) -> str:
        return spelt_out(short.get(text) or short_names([text], LONGEST_LABEL)[text], missing)

    style = _STYLE | {"font.family": families}
    with matplotlib.style.context(style, after_reset=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about glyphs and tight layouts
        yield label


def draw_plots(report: Plotted) -> Iterator[tuple[str, bytes]]:
    """The name and PNG of each plot. A format always has the same ones, so none goes stale."""
    texts = [report.title, *report.overall, *(board.label for board, _ in report.boards)]
    for name, plot in PLOTS.items() if report.rates_bots else ():
        with house_style(texts) as label:
            lack = "No rated matches" if report.played else "No matches yet"
            lack = "Rated only on each board" if report.rated_by_board else lack
            tables = [t for _, t in report.boards] if plot is plot_boards else [report.overall]
            rated = any(estimate.group for table in tables for estimate in table.values())
            picture = png_of(plot(report, label) if rated else _blank(lack))
        yield name, picture
    for panel in (panel for panel in report.panels if panel.charts or panel.maps):
        texts = [report.title, panel.title]
        texts += [t for c in panel.charts for t in (c.title, c.x_title, c.y_title, *c.labels)]
        texts += [t for m in panel.maps for t in (m.title, *(cell.text for cell in m.cells))]
        with house_style(texts) as label:
            picture = png_of(plot_panel(report.title, panel, label))
        yield panel.name, picture
    for panel in (panel for panel in report.panels if panel.bracket):
        last = panel.bracket[-1].round
        boxes = lay_out([p for p in panel.bracket if last - p.round < MOST_ROUNDS])
        with house_style([report.title, *(s.label for b in boxes for s in b.slots)]) as label:
            figure = plot_bracket(f"{label(report.title)}: {panel.title.lower()}", boxes, label)
            picture = png_of(figure)
        yield panel.name, picture


def png_of(figure: Figure) -> bytes:
    """`savefig` would draw it twice. Without an alpha channel it is smaller, and sooner packed."""
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.save(picture := BytesIO(), "png", dpi=(figure.dpi, figure.dpi), compress_level=3)
    return picture.getvalue()


def plot_ratings(report: Plotted, label: Label) -> Figure:
    bots, names = _leaders(report, label, MOST_ROWS)
    figure = _figure(report, label, "ratings", 6, 1.5 + ROW_HEIGHT * len(bots), names, MOST_ROWS)
    axes = figure.subplots()
    _draw_rows(axes, [report.overall[bot] for bot in bots], names)
    axes.set_xlabel(_axis_title(report))
    return figure


def plot_boards(report: Plotted, label: Label) -> Figure:
    """A few bots as lines across the sizes of each game; many as a panel for each board."""
    few = len(report.overall) <= len(COLORS)
    sized = all(board.named_size for board, _ in report.boards)
    return (_plot_sizes if few and sized and len(report.boards) > 1 else _plot_panels)(
        report, label
    )


def plot_history(report: Plotted, label: Label) -> Figure:
    leaders, names = _leaders(report, label, len(COLORS))
    figure = _figure(report, label, "ratings over the run", 7.5, 4.5, names)
    axes = figure.subplots()
    x = report.checkpoints
    others = [mu for bot, (mu, _, _) in report.history.items() if bot not in leaders]
    if others:
        axes.plot(x, np.transpose(others), color=GREY, linewidth=0.6)
    for index, bot in enumerate(leaders):
        mu, low, high = report.history[bot]
        axes.plot(x, mu, markevery=list(range(len(x) - 1, -1, -ceil(len(x) / 8))), **_look(index))
        if len(x) == 1:
            axes.vlines(x, low, high, color=COLORS[index], alpha=0.5)
        elif not others:  # in a crowd the bands would hide the lines
            axes.fill_between(x, low, high, color=COLORS[index], alpha=0.13, lw=0)
    counted = "Rated matches" if x[-1] < report.played else "Matches played"
    axes.set_xlabel(f"{counted}, in schedule order")
    axes.set_ylabel(report.unit if others else _axis_title(report))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _legend(figure, names, len(others))
    return figure


PLOTS = {"ratings": plot_ratings, "ratings-by-board": plot_boards, "rating-history": plot_history}


def _plot_sizes(report: Plotted, label: Label) -> Figure:
    leaders, names = _leaders(report, label, len(COLORS), report.rated_by_board)
    games = _by_game(report)
    width = max(5.5, 1 + 0.6 * len(games) + 1.1 * len(report.boards))
    figure = _figure(
        report, label, "ratings by board size", width, 4.5, names, also=report.rated_by_board
    )
    ratios = [len(sizes) + 0.5 for sizes in games.values()]
    panels = figure.subplots(1, len(games), sharey=True, squeeze=False, width_ratios=ratios)[0]
    nudges = (np.arange(len(leaders)) - (len(leaders) - 1) / 2) * 0.06
    for axes, (game, sizes) in zip(panels, games.items(), strict=True):
        for index, bot in enumerate(leaders):
            _, mu, _, high = np.transpose([t.get(bot, Estimate()) for _, t in sizes.values()])
            places = np.arange(len(sizes)) + nudges[index]
            axes.errorbar(places, mu, high - mu, elinewidth=1, **_look(index))
        axes.set_xticks(range(len(sizes)), map(str, sizes))
        axes.set(xlim=(-0.5, len(sizes) - 0.5), xlabel="Board size", title=label(game))
        axes.grid(axis="x", visible=False)
    panels[0].set_ylabel(_axis_title(report))
    _legend(figure, names)
    return figure


def _plot_panels(report: Plotted, label: Label) -> Figure:
    leaders, names = _leaders(report, label, MOST_ROWS, report.rated_by_board)
    sections = [section for sizes in _by_game(report).values() for section in sizes.values()]
    down = ceil(len(sections) / PANELS_ACROSS)
    across = ceil(len(sections) / down)
    width = max(2.6, CHARACTER_WIDTH * max(cell_len(label(board.label)) for board, _ in sections))
    size = (max(6, width * across), 0.8 + down * (0.9 + ROW_HEIGHT * len(leaders)))
    figure = _figure(
        report, label, "ratings by board", *size, names, MOST_ROWS, report.rated_by_board
    )
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (board, table) in zip(panels, sections, strict=False):
        _draw_rows(axes, [table.get(bot, Estimate()) for bot in leaders], names)
        axes.set_title(label(board.label))
        axes.tick_params(labelbottom=True)
    for axes in panels[len(sections) :]:
        axes.remove()
    figure.supxlabel(_axis_title(report), fontsize="medium")
    return figure


def _by_game(report: Plotted) -> dict[str, dict[int, tuple[Board, Estimates]]]:
    """The boards of each game by size. A game with other options counts as another game."""
    games: dict[str, dict[int, tuple[Board, Estimates]]] = {}
    for board, table in report.boards:
        name = board.label.replace(f"{board.game}-{board.size}", board.game, 1)
        games.setdefault(name, {})[board.size] = board, table
    return {name: dict(sorted(sizes.items())) for name, sizes in games.items()}


def _leaders(
    report: Plotted, label: Label, most: int, also: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """The standings' first rated bots, the highest rated first, and what to call them."""
    rows = [(bot, e) for bot, e in report.overall.items() if e.group or bot in also][:most]
    rows.sort(key=lambda row: (row[1].group, -row[1].mu if row[1].group else 0))
    several = any(estimate.group > 1 for estimate in report.overall.values())
    names = [label(bot) + (f" (group {e.group})" if several and e.group else "") for bot, e in rows]
    return [bot for bot, _ in rows], names


def _figure(
    report: Plotted,
    label: Label,
    subject: str,
    width: float,
    height: float,
    names: list[str],
    most: int | None = None,
    also: Sequence[str] = (),
) -> Figure:
    """`width` leaves out the room for the names. The title says if any bot is left out."""
    bots = sum(estimate.group > 0 for estimate in report.overall.values()) + len(also)
    title = f"{label(report.title)}: {subject}"
    if most and bots > most:
        title += f", first {most} of {bots:,}"
    if bots < len(report.overall):
        title += f" ({len(report.overall) - bots:,} unrated left out)"
    width = max(width + CHARACTER_WIDTH * max(map(cell_len, names)), 0.125 * cell_len(title))
    figure = Figure(figsize=(width, height))
    figure.suptitle(title)
    return figure


def _draw_rows(axes: Axes, rows: Sequence[Estimate], names: list[str]) -> None:
    places, (_, mu, low, high) = range(len(rows)), np.transpose(rows)
    axes.hlines(places, low, high, color=COLORS[0], linewidth=2, alpha=0.55)
    axes.plot(mu, places, "o", color=COLORS[0], markersize=5.5)
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _legend(figure: Figure, names: list[str], others: int = 0) -> None:
    # Given outright, since matplotlib would drop a label that starts with an underscore.
    handles = [Line2D([], [], **_look(index)) for index in range(len(names))]
    if others:
        handles.append(Line2D([], [], color=GREY, linewidth=0.8))
        names = [*names, f"{others:,} more"]
    legend = figure.legend(handles, ["bot"] * len(handles), loc="outside right center")
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _look(index: int) -> dict[str, Any]:
    return {"color": COLORS[index], "marker": MARKERS[index], "markersize": 5.5, "linewidth": 1.5}


def _axis_title(report: Plotted) -> str:
    return f"{report.unit}, with 95% interval"


def _blank(message: str) -> Figure:
    figure = Figure(figsize=(6, 2))
    figure.text(0.5, 0.5, message, ha="center", va="center", color=MUTED)
    return figure


def plot_panel(title: str, panel: Panel, label: Label) -> Figure:
    """The charts and maps of a format's own panel, side by side."""
    count = len(panel.charts) + len(panel.maps)
    down = ceil(count / CHARTS_ACROSS)
    across = ceil(count / down)
    figure = Figure(figsize=(max(8, 4.2 * across), 1.6 + 3.2 * down))
    figure.suptitle(f"{label(title)}: {label(panel.title)}")
    for number, chart in enumerate(panel.charts, 1):
        _draw_chart(figure.add_subplot(down, across, number), chart, label)
    for number, board in enumerate(panel.maps, len(panel.charts) + 1):
        _draw_map(figure.add_subplot(down, across, number), board, label)
    return figure


def plot_bracket(title: str, boxes: Sequence[PairingBox], label: Label) -> Figure:
    """Its lengths are in inches, from the top left."""
    letters = max(cell_len(label(slot.label)) for box in boxes for slot in box.slots)
    wide, line, joint, pitch = max(1.5, 0.95 + CHARACTER_WIDTH * letters), 0.24, 0.3, 0.6
    width = max((boxes[-1].column + 1) * (wide + joint) + joint, 0.125 * cell_len(title))
    height = 1.5 + pitch * max(box.y for box in boxes)
    figure = Figure(figsize=(width, height))
    figure.set_layout_engine("none")
    figure.suptitle(title, y=1 - 0.12 / height)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    write = partial(axes.text, va="center", fontsize=9)
    for box in boxes:
        left, top = joint + box.column * (wide + joint), 0.85 + pitch * box.y
        if box.heads:
            write(left, top - 0.15 if box.aside else 0.7, box.title, color=MUTED, weight="bold")
        for row, slot in enumerate(box.slots):
            y, fill = top + row * line, "#E4EFFA" if slot.won else "white"
            axes.add_patch(Rectangle((left, y), wide, line, fc=fill, ec=GREY, lw=0.6))
            y, weight = y + line / 2, "bold" if slot.won else "normal"
            write(left + 0.26, y, slot.seed, ha="right", color=MUTED)
            write(left + 0.34, y, label(slot.label), weight=weight)
            write(left + wide - 0.06, y, slot.score, ha="right", weight=weight)
        if box.to:
            ends = top + line, top + line + pitch * (box.to[0] - box.y)
            axes.step([left + wide, left + wide + joint], ends, where="mid", color=MUTED, lw=0.8)
    return figure


def _draw_chart(axes: Axes, chart: Chart, label: Label) -> None:
    points = chart.points()
    x, y, low, high = ([getattr(p, key) for p in points] for key in ("x", "y", "low", "high"))
    axes.set(title=label(chart.title), xlabel=label(chart.x_title), ylabel=label(chart.y_title))
    if not points:
        axes.text(0.5, 0.5, "Nothing yet", ha="center", color=MUTED, transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
        return
    if len(chart.labels) or len(points) == 1:
        crowded = len(points) > MOST_ROWS
        axes.vlines(x, low, high, color=COLORS[0], linewidth=1 if crowded else 2, alpha=0.55)
        axes.plot(x, y, "o", color=COLORS[0], markersize=2.5 if crowded else 5.5, clip_on=False)
    else:
        axes.fill_between(x, low, high, color=COLORS[0], alpha=0.15, linewidth=0)
        axes.plot(x, y, color=COLORS[0], linewidth=1.5)
    if len(chart.labels):
        named = points[:: -ceil(len(points) / MOST_TICKS)]
        names = [label(point.label) for point in named]
        axes.set_xticks(
            [p.x for p in named], names, rotation=35, ha="right", rotation_mode="anchor"
        )
        axes.set_xlim(min(x) - 0.5, max(x) + 0.5)
    elif all(value.is_integer() for value in x):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if chart.log:
        axes.set_yscale("log")
    if chart.y_range and chart.y_range[0] < chart.y_range[1]:
        axes.set_ylim(chart.y_range)
    if chart.log:  # matplotlib's own labels are mathtext, which is turned off
        bottom, top = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if top < 500 * bottom else (1,)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_locator(NullLocator())


def _draw_map(axes: Axes, board: BoardMap, label: Label) -> None:
    colors = LinearSegmentedColormap.from_list("map", MAP_COLORS)
    box = board.box
    size = min(11, 105 / max(box.width, box.height))
    for cell in board.cells:
        fill = "none" if cell.shade is None else colors(cell.shade)
        axes.add_patch(Circle((cell.x, cell.y), 0.47, facecolor=fill, edgecolor=GREY, lw=0.5))
        axes.text(cell.x, cell.y, label(cell.text), ha="center", va="center", fontsize=size)
    axes.set(xlim=(box.left, box.left + box.width), ylim=(box.top - box.height, box.top))
    axes.set(title=label(board.title), aspect="equal")
    axes.set_axis_off()
