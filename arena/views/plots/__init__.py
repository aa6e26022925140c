"""The report's matplotlib plots."""

from collections.abc import Iterator
from io import BytesIO

from arena.stats.report import Report
from arena.views.plots.ratings import plot_boards, plot_history, plot_ratings
from arena.views.plots.style import blank, house_style

PLOTS = {"ratings": plot_ratings, "ratings-by-board": plot_boards, "rating-history": plot_history}


def draw_plots(report: Report) -> Iterator[tuple[str, bytes]]:
    """The name and PNG of each plot. There are always the same ones, so none goes stale."""
    texts = [report.title, *report.overall.standings["bot"], *(s.label for s in report.boards)]
    for name, plot in PLOTS.items():
        picture = BytesIO()
        with house_style(texts) as label:
            figure = plot(report, label) if report.overall.played else blank("No matches yet")
            figure.savefig(picture, format="png")
        yield name, picture.getvalue()
