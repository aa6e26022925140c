from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from arena.formats.summary import Panel
from arena.report.layout import as_markdown, as_text
from arena.report.page import report_page
from arena.report.plots import draw_plots, house_style, plot_panel
from arena.report.plotted import plotted
from arena.report.report import build_report
from arena.report.text import in_full, summary
from arena.store.reader import Bye
from tests.leagues import league, score
from tests.web.support import with_panel


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    settings = {"scheduling": 2, "starters": ["a"], "withdrawn": [], "seed": 0}
    return build_report(
        [league(tmp_path_factory.mktemp("duel"), score("a", "b", 6, 2), **settings)]
    )


def test_a_panel_follows_the_standings_or_stands_in_their_place(duel):
    beside, instead = (as_text(summary(with_panel(duel, lead))) for lead in (False, True))
    assert beside.index("W-L") < beside.index("Elo difference") < beside.index("+80")
    assert "+80" in instead and "W-L" not in instead and "Elo difference" not in instead
    full = as_text(in_full(with_panel(duel, lead=True)))
    assert full.index("+80") < full.index("W-L") < full.index("As Black")


def test_roles_are_not_rated_and_a_line_to_paste_is_left_alone(duel):
    spec = "bot.py(" + "a='x  y', " * 20 + ")"
    panel = Panel(name="best", title="Best", code=[spec])
    said = replace(duel.summary, rates_bots=False, verdict=("It gained.",), panels=(panel,))
    report = replace(duel, summary=said)
    text = as_text(in_full(report))
    assert spec in text and "It gained." in text and "As Black" in text
    assert not [words for words in ("W-L", "2 bots", "Ranked by", "Elo") if words in text]
    assert not list(draw_plots(plotted(report)))


def test_markdown_carries_panels_and_warnings_as_text(duel):
    report = replace(with_panel(duel), warnings=("*b* was\n# edited",))
    page = MarkdownIt().enable("table").render(as_markdown(in_full(report)))
    assert "<p>Note: *b* was # edited</p>" in page and "<h2>Findings</h2>" in page
    assert "<img" not in page and page.count("&lt;img") == 2
    assert "edited" not in as_text(in_full(report))


def test_byes_are_listed_with_their_points(duel):
    report = replace(duel, byes=(Bye(1, "a", 4), Bye(1, "b", 1)))
    assert "Byes: a (round 1, +4), b (round 1, +1)." in as_text(summary(report))


def test_a_plot_holds_the_points_of_each_chart(duel):
    with house_style([]) as label:
        three, many, flat, empty = plot_panel("cup", with_panel(duel).summary.panels[0], label).axes
    assert list(three.lines[0].get_ydata()) == [0, 80, 60]
    assert (many.get_yscale(), len(many.lines[0].get_xdata())) == ("log", 2000)
    assert (flat.get_ylim(), list(flat.lines[0].get_xdata())) == ((1, 9), [0, 2])
    assert not empty.lines


def test_the_page_shows_no_empty_or_internal_setting(duel):
    page = report_page(duel)
    assert "<dt>seed</dt>" in page
    assert not [key for key in ("scheduling", "starters", "withdrawn") if f"<dt>{key}" in page]
