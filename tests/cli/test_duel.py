"""Duels and gauntlets from the command line to their report, with real bots."""

import json
import os
import pty
import re
import subprocess

import pytest

from arena.report.report import build_report
from tests.conftest import ARENA
from tests.leagues import sprt_of
from tests.processes import (
    play,
    played,
    records,
    running,
    timeless,
    unruly_entry,
    wait_until,
    write_tournament,
)

# Waits at its 7th match for as long as a file is there.
PAUSING = """
import pathlib, time
from arena_bots.mcts import MCTS

matches = 0

class Mine(MCTS):
    def __init__(self):
        global matches
        matches += 1
        while matches == 7 and pathlib.Path(__file__).with_name("pause").exists():
            time.sleep(0.01)
        super().__init__(iterations=10)
"""
SPRT = ["duel", "mine.py", "random", "--sprt", "0", "80", "--time", "20s"]

# Black moves once and White twice, in turn. The side that took more wins.
GAME = """
from arena import Color, Game, State

class TakeState(State):
    @property
    def turn(self):
        return Color.WHITE if len(self.history) % 3 else Color.BLACK

    def legal_moves(self):
        return ["1", "2"] if len(self.history) < 9 else []

    def apply(self, move):
        pass

    def winner(self):
        lead = 3 * sum(map(int, self.history[::3])) - sum(map(int, self.history))
        return None if self.legal_moves() or not lead else list(Color)[lead < 0]

class Take(Game):
    name, state_class = "take", TakeState
"""


@pytest.mark.slow
def test_an_sprt_shows_its_ratio_live_and_resumes_to_the_same_verdict(arena, tmp_path):
    (tmp_path / "mine.py").write_text(PAUSING)
    (tmp_path / "pause").touch()
    screen, terminal = pty.openpty()
    command = [*ARENA, *SPRT, "--workers", "1"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"LLR [-+](?!0\.00)\d\.\d\d \(stops at -2.94 or \+2.94", shown):
            shown += os.read(screen, 4096)
        process.terminate()
        while b"with --out results/duel-1." not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert process.returncode == 130
    assert played(tmp_path / "results/duel-1") in (2, 4, 6)

    (tmp_path / "pause").unlink()
    resumed = arena(*SPRT, "--out", "results/duel-1", "--workers", 2)
    assert "stored already" in resumed.stderr
    assert "H1 accepted: mine.py is stronger than random." in resumed.stdout
    assert "Unfinished" not in resumed.stdout
    page = (tmp_path / "results/duel-1/report.html").read_text()
    assert "H1 accepted: mine.py is stronger than random." in page
    assert "Unfinished:" not in page

    bots = [{"name": "mine.py", "use": "mine.py"}, "random"]
    write_tournament(tmp_path, bots=bots, sprt={"elo0": 0, "elo1": 80})
    unbroken = play(tmp_path, workers=1)
    assert ", 0 still to play" in arena("run", "cup.yaml", "--dry-run").stdout
    assert timeless(unbroken.folder) == timeless(tmp_path / "results/duel-1")
    test = sprt_of(unbroken.folder)
    assert "LLR {llr:.2f} (bounds -2.94, 2.94) after {pairs} pairs".format(**test) in resumed.stdout


@pytest.mark.slow
def test_a_duel_takes_the_advice_that_it_gives(arena, tmp_path):
    bot = tmp_path / "mine.py"
    bot.write_text(PAUSING)
    write_tournament(tmp_path, name="duel", bots=[{"name": "mine.py", "use": "mine.py"}, "random"])
    folder = play(tmp_path, out="d", workers=1).folder
    bot.write_text(PAUSING + "# better\n")
    duel = ["duel", "mine.py", "random", "--time", "20s", "--out", "d", "--workers", 1]
    refusal = arena(*duel, status=2).stderr
    assert "--fresh" in refusal and "--allow-changed" in refusal
    (tmp_path / "pause").touch()
    for flag in ("--allow-changed", "--fresh"):
        with running(tmp_path, *duel, flag) as process:
            assert any("playing" in line for line in process.stderr)
            wait_until(lambda: played(folder) > 2)
            process.terminate()
            assert ("without --fresh" in process.communicate()[1]) == (flag == "--fresh")
    assert len(records(tmp_path / "d.old-1")) > 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--matches", 3], "must be even"),
        (["--sprt", 10, 0], "elo0 must be less than elo1"),
        (["--exit-code"], "--exit-code needs a test"),
        (["--size", 9], "swarm has no size 9"),
    ],
)
def test_bad_options(arena, tmp_path, options, message):
    assert message in arena("duel", "random", "greedy", *options, status=2).stderr
    assert not list(tmp_path.glob("results/*"))


@pytest.mark.slow
def test_a_gauntlet_with_forfeits_survives_export_and_import(arena, tmp_path):
    faults = {"=cmd()": "raise ValueError('\\udc80')", 'a"b,c': "move = '\\x00 z9'"}
    rivals = [unruly_entry(name, how) for name, how in faults.items()]
    rivals.append({"name": "李\u3000明", "use": "mcts(iterations=200)"})
    write_tournament(tmp_path, bots=["random", *rivals], format="gauntlet", rounds=2)
    folder = play(tmp_path, workers=1).folder
    exported = arena("export", folder).stdout
    arena("import", "-", "--out", "copy", input=exported)
    assert arena("export", "copy").stdout == exported
    assert "ValueError: \\udc80" in arena("export", "copy", "--format", "csv").stdout

    original, copy = (build_report([path]).overall for path in (folder, tmp_path / "copy"))
    assert original.standings.equals(copy.standings)
    # With twice the points of the best, the challenger is still second.
    assert original.standings[["bot", "points"]][:2].to_numpy().tolist() == [
        ["李\u3000明", 4],
        ["random", 8],
    ]
    causes = original.forfeits.set_index("bot")
    assert causes.loc["=cmd()", "crash"] == causes.loc['a"b,c', "illegal"] == 4


@pytest.mark.slow
def test_a_game_with_draws_and_double_turns(arena, tmp_path):
    info = tmp_path / "site" / "take-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: take\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[arena.games]\ntake = take:Take\n")
    (tmp_path / "site" / "take.py").write_text(GAME)
    env = {"PYTHONPATH": str(tmp_path / "site")}
    duel = ["random", "random", "--game", "take", "--time", "20s", "--matches", 30, "--out", "d"]
    said = arena("duel", *duel, env=env).stdout
    exported = arena("export", "d").stdout
    arena("import", "-", "--out", "copy", input=exported, env=env)
    draws = [json.loads(line)["winner"] for line in exported.splitlines()].count(None)
    assert draws and f", {draws} drawn)" in said and "W-D-L" in said
    for folder in ("d", "copy"):
        report = build_report([tmp_path / folder])
        assert list(report.overall.standings["draws"]) == [draws, draws]
        first = report.matches.iloc[0]
        assert (first["black_moves"], first["white_moves"]) == (3, 6)


def test_new_rating_settings_rate_the_stored_matches_anew(tmp_path):
    for mu in (25, 1000):
        write_tournament(tmp_path, rating={"mu": mu})
        report = build_report([play(tmp_path, workers=1).folder])
        assert report.overall.standings["mu"].mean() == pytest.approx(mu)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bots", "matches", "said", "status"),
    [
        (["mcts(iterations=30)", "random"], 200, "H1 accepted", 0),
        (["random", "mcts(iterations=30)"], 200, "H0 accepted", 1),
        (["mcts(iterations=30)", "random"], 2, "1 pair", 1),
    ],
)
def test_the_exit_code_is_0_only_if_h1_is_accepted(arena, bots, matches, said, status):
    command = ["duel", *bots, "--sprt", 0, 200, "--matches", matches, "--time", "20s"]
    done = arena(*command, "--exit-code", "--format", "json", status=status)
    test = json.loads(done.stdout)["duel"]["sprt"]
    assert said in (f"{test['verdict']} accepted", f"{test['pairs']} pair")
