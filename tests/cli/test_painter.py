import signal
from unittest.mock import Mock

import psutil
import pytest

from arena.cli.painter import forked_painter
from arena.report.plots import draw_plots
from arena.report.plotted import plotted
from arena.report.report import build_report
from tests.leagues import league, match
from tests.processes import write_tournament


@pytest.fixture
def shown(tmp_path):
    return plotted(build_report([league(tmp_path, [match("a", "b")])]))


def children():
    return set(psutil.Process().children())


def test_it_draws_the_same_pictures_and_leaves_ctrl_c_to_its_parent(shown):
    before = children()
    with forked_painter() as paint:
        [painter] = children() - before
        painter.send_signal(signal.SIGINT)
        assert list(paint(shown)) == list(draw_plots(shown))
    assert not painter.is_running()


def test_an_interrupt_ends_it():
    before = children()
    with pytest.raises(KeyboardInterrupt), forked_painter():
        [painter] = children() - before
        signal.raise_signal(signal.SIGINT)
    assert not painter.is_running()


def test_if_it_dies_the_pictures_are_still_drawn(shown):
    before = children()
    with forked_painter() as paint:
        [painter] = children() - before
        painter.kill()
        assert list(paint(shown)) == list(draw_plots(shown))


def test_so_they_are_if_it_cannot_start(shown, monkeypatch):
    monkeypatch.setattr("os.fork", Mock(side_effect=BlockingIOError))
    with forked_painter() as paint:
        assert list(paint(shown)) == list(draw_plots(shown))


@pytest.mark.slow
def test_it_leaves_no_folder_when_matplotlib_has_no_home(arena, tmp_path):
    write_tournament(tmp_path, bots=[{"name": name, "use": "random"} for name in "ab"])
    (tmp_path / "tmp").mkdir()
    env = {"MPLCONFIGDIR": str(tmp_path / "cup.yaml/x"), "TMPDIR": str(tmp_path / "tmp")}
    arena("run", "cup.yaml", "--out", "out", env=env)
    assert list((tmp_path / "out").rglob("ratings.png"))
    assert not list((tmp_path / "tmp").iterdir())
