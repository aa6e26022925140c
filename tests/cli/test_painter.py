import signal

import psutil
import pytest

from arena.cli.painter import forked_painter
from arena.errors import ArenaError
from arena.report.plots import draw_plots
from arena.report.plotted import plotted
from arena.report.report import build_report
from tests.leagues import league, match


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


def test_its_death_is_an_error(shown):
    before = children()
    with forked_painter() as paint, pytest.raises(ArenaError, match="draws the plots failed"):
        [painter] = children() - before
        painter.kill()
        list(paint(shown))
