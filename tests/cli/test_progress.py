import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from arena.cli import progress
from arena.tournament.loop import Progress
from tests.conftest import ARENA
from tests.processes import unruly_entry, write_tournament


@pytest.mark.slow
def test_a_terminal_gets_a_bar_with_time_left_and_forfeits(tmp_path):
    bots = [unruly_entry("a", "time.sleep(0.3); move = None"), "random"]
    write_tournament(tmp_path, bots=bots, rounds=2, name="[red]cup")
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    argv = [*ARENA, "run", "cup.yaml", "--workers", "1"]
    with subprocess.Popen(argv, cwd=tmp_path, env=env, stderr=terminal, stdout=subprocess.DEVNULL):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while data := os.read(screen, 4096):
                shown += data
    os.close(screen)
    for expected in ("[red]cup: playing 4 matches", "━", "2/4", "2 forfeits", "s left"):
        assert expected in shown.decode()


def test_a_slow_check_of_the_bots_shows_how_far_it_is(capsys):
    with progress.Display("cup") as display:
        display.probing(1, 300)
        display._started -= 1000
        display.probing(20, 300)
        display._last_line -= 1000
        display.probing(150, 300)
    said = capsys.readouterr().err.splitlines()
    assert said == ["cup: checking that 300 bots start (20 so far)", "150 of 300 bots checked"]


def test_a_log_gets_an_occasional_plain_line(capsys):
    with progress.Display("cup") as display:
        for played in range(50):
            if played == 40:
                display._last_line -= 1000
            display.progress(Progress(played, 100, 1))
    start, line, end = capsys.readouterr().err.splitlines()
    assert start == "cup: playing 100 matches"
    assert line.startswith("40 of 100 matches, 1 forfeit, ")
    assert end.startswith("cup: 49 of 100 matches")


@pytest.mark.slow
def test_a_run_tells_the_cause_of_each_bots_first_forfeit(arena, tmp_path):
    bots = [unruly_entry("a", "raise ValueError('\\x1b[2J no plan' + '!' * 900)"), "random"]
    write_tournament(tmp_path, bots=bots, rounds=3)
    said = arena("run", "cup.yaml", "--workers", "1").stderr
    [told] = (line for line in said.splitlines() if " forfeits match " in line)
    assert told.startswith(r"a forfeits match 1: it raised ValueError: \x1b[2J no plan!!")
    assert re.search(r"! \(\w+\.py, line \d+\)$", told)
    assert "6 forfeits" in said and "\x1b" not in said
