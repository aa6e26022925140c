from io import BytesIO

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from arena.match.record import End
from arena.report.export import write_report
from arena.report.page import report_page
from arena.report.plots import PLOTS, draw_plots, house_style
from arena.report.plotted import plotted
from arena.report.report import build_report
from arena.report.text import standings_table
from tests.leagues import AWKWARD_NAMES, everyone_meets, league, match, score

pytestmark = pytest.mark.filterwarnings("error")
ASCII_NAMES = [name for name in AWKWARD_NAMES if name.isascii()]


@pytest.mark.parametrize("extra", [0, 34])
@pytest.mark.slow
def test_names_are_shown_as_text_inside_the_picture(tmp_path, extra):
    bots = [*ASCII_NAMES, *(f"bot {number}" for number in range(extra))]
    report = build_report([league(tmp_path, everyone_meets(bots) + everyone_meets(bots, size=4))])
    for plot in PLOTS.values():
        with house_style(bots) as label:
            figure = plot(plotted(report), label)
            figure.draw_without_rendering()
            shown = [text for text in figure.findobj(Text) if text.get_text() in ASCII_NAMES]
            assert {text.get_text() for text in shown} == set(ASCII_NAMES)
            for text in shown:
                assert not text.get_parse_math()
                assert all(figure.bbox.contains(*xy) for xy in text.get_window_extent().corners())


@pytest.mark.parametrize("others", ["", "efghi"], ids=["lines", "panels"])
def test_a_rating_that_was_not_earned_is_not_shown(tmp_path, others):
    matches = everyone_meets(f"abc{others}") + everyone_meets(f"ac{others}", size=4)
    matches += [*score("a", "b", 2, size=4, end=End.CRASH), *score("a", "d", 2, end=End.CRASH)]
    report = build_report([league(tmp_path, matches, rating={"forfeits": False})])
    with house_style("abcd") as label:
        figure, history = (PLOTS[name](plotted(report), label) for name in list(PLOTS)[1:])
    lines = [line for axes in figure.axes for line in axes.lines]
    points = sum(np.isfinite(line.get_xydata()).all(axis=1).sum() for line in lines)
    assert points == 5 + 2 * len(others)
    assert figure.get_suptitle().endswith("(1 unrated left out)")
    assert history.axes[0].get_xlabel().startswith("Rated matches")
    table = {column.title: column.cells[-1] for column in standings_table(report, report.overall)}
    assert (table["Bot"], table["TrueSkill"], table["95% interval"]) == ("d", "-", "-")
    assert '<td class="left">d</td><td>0</td><td>-</td>' in report_page(report)


def test_a_character_that_no_font_has_is_spelt_out():
    with house_style(["Zoë \U0010fffd"]) as label:
        assert label("Zoë \U0010fffd") == "Zoë [U+10FFFD]"


def test_long_names_stay_apart():
    names = [f"{'x' * 40}{number}{'y' * 40}" for number in range(30)]
    with house_style(names) as label:
        assert all(f"x{number}" in label(name) for number, name in enumerate(names))
        assert max(len(label(name)) for name in names) <= 40


@pytest.mark.parametrize("matches", [[], [match("Zoë 李", "$\\frac$")]])
def test_few_matches_and_a_users_own_settings(tmp_path, matches):
    with matplotlib.rc_context({"text.usetex": True, "savefig.facecolor": "black"}):
        pictures = dict(draw_plots(plotted(build_report([league(tmp_path, matches)]))))
    assert list(pictures) == ["ratings", "ratings-by-board", "rating-history"]
    for picture in pictures.values():
        image = Image.open(BytesIO(picture)).convert("L")
        assert image.getpixel((0, 0)) == 255 and image.getextrema()[0] < 128


def test_writing_a_report_touches_only_its_own_files(tmp_path):
    report = build_report([league(tmp_path, [match("a", "b")])])
    (tmp_path / "plots").mkdir()
    for name in ("plots/mine.png", "notes.txt"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "ratings.csv").symlink_to("notes.txt")
    write_report(report, tmp_path)
    assert (
        (tmp_path / "plots/mine.png").read_text() == (tmp_path / "notes.txt").read_text() == "mine"
    )
    assert (tmp_path / "ratings.csv").read_text().startswith("rank,")
    assert not list(tmp_path.rglob("*.tmp"))
