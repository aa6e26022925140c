"""`arena tune` with real bots, and its search with simulated ones."""

import json
import shlex
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import mean

import pytest
import yaml

from arena.config.reader import load_config
from arena.errors import InputError
from arena.players.lookup import engine_spec
from arena.players.process.probe import Probe, run_probe
from arena.report.report import build_report
from arena.store.selection import Selection
from arena.tournament.plan import Plan
from arena.tournament.redo import set_aside
from arena.tournament.run import Options, run
from arena.tuning.effects import Effect
from arena.tuning.settings import load_bots, read_ranges, with_search
from arena.tuning.spsa import Range
from arena.tuning.summary import ParameterFinding, without_refuted
from benchmarks.simulated_tuning import CRASH, Knob, peak, simulate
from tests.processes import Outcome, played, records, timeless, write_tournament

# It resigns its first move the more often, the further `aim` is from 0.8.
BOT = """
import os
from arena import Bot

class Dial(Bot):
    def __init__(self, aim: float = 0.1, depth: int = 1, idle=False, label="x", noise=1):
        self.risk, self.depth = 2 * (aim - 0.8) ** 2, depth
        print(os.getpid())

    def choose_move(self, state, clock):
        if self.depth > 3:
            raise ValueError("too deep")
        risk, self.risk = self.risk, 0
        if self.rng.random() < risk or len(state.history) > 8 and self.rng.random() < 0.3:
            return "resign"
        return state.random_move(self.rng)
"""
ENGINE = """
import sys

level = 2
for line in sys.stdin:
    word, *rest = line.split()
    if word == "ugi":
        print("option name Skill Level type spin default 2 min 0 max 9\\nugiok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif rest[:2] == ["name", "Skill"]:
        level = int(rest[-1])
    elif word == "go":
        print("level", level, file=sys.stderr, flush=True)
        print("bestmove resign", flush=True)
    elif word == "quit":
        break
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dial.py").write_text(BOT)


def config_for(*ranges, bot="./dial.py", against=None, matches=100):
    config = load_bots(bot, against, {"games": ["swarm"], "time": "20s"})
    declared = run_probe(Probe(0, config.entrants[0], config.boards, config.limits)).parameters
    return with_search(config, declared, read_ranges(ranges), matches)


def tune(config, out="out", workers=1, stop_after=None):
    def progress(progress):
        if progress.played >= stop_after and not outcome.notes:
            outcome.note("stopped")
            raise KeyboardInterrupt

    outcome = Outcome(Path(out))
    if stop_after:
        outcome.progress = progress
    run(config, outcome.folder, Options(workers=workers), outcome)
    return outcome


def summary_of(out="out"):
    return build_report([Path(out)]).summary


def test_it_finds_better_settings_and_checks_them_on_new_openings():
    outcome = tune(config_for("aim=0..1", "idle=false..true", matches=600))
    report, matches = build_report([outcome.folder]), records(outcome.folder)
    found = report.summary.fields
    assert found["start"] == {"aim": 0.1, "idle": False}
    assert abs(found["best"]["aim"] - 0.8) < 0.25 and type(found["best"]["idle"]) is bool
    assert found["check"]["gain"] and found["check"]["elo"] > found["check"]["margin"] > 0
    assert found["parameters"]["aim"]["mattered"] and not found["parameters"]["idle"]["mattered"]
    assert not report.warnings
    assert f"aim={found['best']['aim']}" in outcome.latest.status[0]

    assert len(matches) == 600 and found["check"]["matches"] == 120
    assert {m.black for m in matches[:480]} == {"plus", "minus"}
    assert all(
        m.params == {"black": found["best"], "white": found["start"]} for m in matches[480::2]
    )
    assert len({m.moves[: m.opening] for m in matches}) == len({m.seed for m in matches}) / 2 == 300
    assert len({m.params["black"]["aim"] for m in matches}) > 50  # 8 steps share a centre
    assert len({text.split()[0] for m in matches for text in m.output.values()}) == 4


@pytest.mark.parametrize(
    "against", [None, pytest.param("./dial.py(aim=0.5)", marks=pytest.mark.slow)]
)
@pytest.mark.slow
def test_the_records_are_the_same_with_any_workers_interrupted_or_not(against):
    config = config_for("aim=0.01..1:log", against=against, matches=302)
    with pytest.raises(KeyboardInterrupt):
        tune(config, "resumed", workers=3, stop_after=10)
    if played(Path("resumed")) < 302:
        assert not summary_of("resumed").fields["check"]["gain"]
    tune(config, "resumed", workers=2)
    tune(config, "whole")
    assert timeless(Path("resumed")) == timeless(Path("whole"))
    assert summary_of("resumed").fields == summary_of("whole").fields


@pytest.mark.slow
def test_a_larger_budget_tunes_on_and_checks_anew_and_other_changes_are_refused():
    tune(config_for("aim=0..1", matches=40))
    before = timeless(Path("out"))
    tune(config := config_for("aim=0..1", matches=100))
    assert timeless(Path("out"))[:40] == before
    summary = summary_of()
    assert Counter(m.black for m in records(Path("out"))[::2]) == {"plus": 36, "best": 4 + 10}
    assert summary.fields["check"]["matches"] == 20 and "earlier check" in summary.verdict[-1]

    set_aside(Path("out"), [3, 99], Selection())
    assert not summary_of().fields["finished"]
    tune(config)
    assert summary_of().fields == summary.fields

    with pytest.raises(InputError) as refusal:
        tune(config_for("aim=0..2", "depth=1..2", against="random", matches=60))
    for change in ("aim: was 0..1, now 0..2", "depth: was not tuned", "--against", "--matches"):
        assert change in str(refusal.value)
    Path("dial.py").write_text(BOT.replace("= 0.1", "= 0.2"))
    with pytest.raises(InputError, match=r"the start of aim: was 0\.1, now 0\.2"):
        tune(config_for("aim=0..1"))


@pytest.mark.slow
def test_settings_that_crash_lose_and_are_reported_and_so_is_a_lopsided_rival():
    Path("weak.py").write_text(BOT.replace("2 * (aim - 0.8) ** 2", "1"))
    tune(config_for("depth=1..5", bot="./dial.py(aim=0.8, depth=2)", against="./weak.py"))
    summary = summary_of()
    failures = summary.fields["failures"]
    crashed = [m for m in records(Path("out")) if m.end == "crash"]
    assert crashed and [each["id"] for each in failures] == [m.id for m in crashed]
    assert all(each["params"]["depth"] > 3 for each in failures)
    assert all(m.bot(m.winner) == "rival" for m in crashed)
    [panel] = (panel for panel in summary.panels if panel.name == "failures")
    assert "too deep" in panel.table[-1].cells[0] and "depth=" in panel.table[1].cells[0]
    assert any("far weaker" in warning for warning in summary.warnings)


@pytest.mark.slow
def test_an_engines_option_is_tuned_and_no_gain_is_claimed_for_the_start_itself():
    Path("engine.py").write_text(ENGINE)
    engine = engine_spec([sys.executable, "engine.py"])
    for text, cause in (("skill level=0..10", "above 9"), ("Skill=0..3", "Skill Level")):
        with pytest.raises(InputError, match=cause):
            config_for(text, bot=engine)
    tune(config_for("skill level=0..9", bot=engine, matches=20))
    for match in records(Path("out")):
        [(color, said)] = match.output.items()
        assert said.split() == ["level", str(match.params[color]["Skill Level"])]
    summary = summary_of()
    assert summary.fields["spec"] == f"{engine}(Skill Level=2)"
    assert summary.fields["check"]["elo"] == 0 < summary.fields["check"]["margin"]
    assert summary.verdict[1].startswith("No gain")


@pytest.mark.slow
def test_the_printed_spec_works_in_a_shell_and_in_a_file(arena):
    Path("ann's bot.py").write_text(BOT)
    command = ["tune", "./ann's bot.py(label='1, \"2\"')", "aim=0..1", "--matches", 40]
    command += ["--time", "20s", "--out", "out"]
    *_, shell, entry = (s for s in arena(*command).stdout.splitlines() if "bot.py(" in s)
    found = json.loads(arena(*command, "--format", "json").stdout)
    assert shlex.split(shell) == yaml.safe_load(entry) == [found["spec"]]
    assert (found["matches"], found["check"]["matches"]) == (40, 8)
    tuned, _ = load_config(write_tournament(Path(), bots=[found["spec"], "random"])).entrants
    assert tuned.params == {"label": '1, "2"', **found["best"]}
    assert Path("out/plots/parameters.png").exists()


def test_types_and_starts_come_from_the_spec_or_the_bot():
    ranges = ["noise=0..2.5", "aim = 1..3:LOG", "depth=1.0..6", "idle=0..1"]
    search = config_for(*ranges, bot="./dial.py(depth='2')").format_options["tuning"]
    assert [each["kind"] for each in search["ranges"]] == ["float", "int", "bool", "float"]
    assert json.dumps(search["start"]) == '{"aim": 0.1, "depth": 2, "idle": false, "noise": 1.0}'


def test_bad_ranges_are_refused_with_their_cause():
    config = load_bots("./dial.py", None, {"games": ["swarm"]})
    declared = run_probe(Probe(0, config.entrants[0], config.boards, config.limits)).parameters
    for ranges, cause in {
        "ain=0..1": "did you mean 'aim'",
        "aim=1..0": "backwards",
        "aim=1..1": "one value",
        "aim=0..1:log": "cannot reach zero",
        "aim=-1..1:log": "cannot reach zero",
        "aim=1..2:exp": "only scale",
        "aim=0.5": "NAME=LOW..HIGH",
        "aim=0...1": "NAME=LOW..HIGH",
        "aim=0,1..0,9": "with a point",
        "aim=0..inf": "not a number",
        "aim=0..1e99": "limit",
        "aim=false..true": "is a number",
        "aim=0..1 aim=0..2": "already",
        "depth=0.5..2": "whole number",
        "idle=0..3": "false..true",
        "label=1..2": "is text",
    }.items():
        with pytest.raises(InputError, match=cause):
            with_search(config, declared, read_ranges(ranges.split()), 100)


def test_a_tournament_file_is_pointed_to_the_command():
    with pytest.raises(InputError, match="arena tune"):
        Plan.of(load_config(write_tournament(Path(), format="tuning")))


DEPTH = Knob(lambda depth: CRASH if depth > 4 else 60 * (depth - 4), 2, Range("", "int", 1, 6))
SWITCH = Knob(lambda on: 0 if on else -50, False, Range("", "bool", False, True))


@pytest.mark.parametrize(
    "knobs",
    [
        [peak(0.2), peak(0.8)],
        [peak(0.9, start=0), peak(1)],
        [DEPTH, SWITCH],
        [Knob(lambda x: max(-150, -1600 * (x - 0.85) ** 2), start=0.1)],
    ],
    ids=["peaks", "far and at the edge", "a cliff and a switch", "a plateau"],
)
def test_little_is_left_on_the_table(knobs):
    outcomes = [simulate(knobs, 3000, seed) for seed in range(3)]
    assert outcomes[0].at_start > 70
    assert mean(outcome.left for outcome in outcomes) < 5


def test_the_findings_say_what_mattered_and_what_is_at_an_edge():
    knobs = [peak(0.5, below=300, above=300), Knob(lambda _: 0), Knob(lambda x: 300 * (x - 1))]
    at_peak, idle, slope = simulate(knobs, 4000, seed=0).findings
    assert (at_peak.mattered, idle.mattered, slope.mattered) == (True, False, True)
    assert (at_peak.edge, slope.edge) == (None, "high")
    assert slope.effect.at_least < 300 < slope.effect.at_most
    assert [each.mattered for each in simulate(knobs, 60, seed=0).findings] == [None] * 3
    hopeless = simulate([peak(0.5)], 1000, seed=0, rival=900)
    assert hopeless.findings[0].mattered is None


def test_odd_and_even_depths_may_differ_and_a_rare_depths_luck_is_no_effect():
    depths = Range("", "int", 1, 6)
    knobs = [Knob(lambda depth: -200 * (depth % 2), 3, depths), Knob(lambda _: 0, 3, depths)]
    for seed in range(10):
        uneven, idle = simulate(knobs, 2000, seed).findings
        assert (uneven.mattered, bool(idle.mattered)) == (True, False)


def test_a_bound_that_the_check_refutes_is_withdrawn():
    range_, small = Range("x", "float", 0.0, 1.0), Effect(0, 50)
    moved, stayed = (ParameterFinding(range_, 0.5, best, small, (0.0, 1.0)) for best in (0.9, 0.5))
    assert [each.mattered for each in without_refuted([moved, stayed], 40)] == [False, False]
    assert [each.mattered for each in without_refuted([moved, stayed], 60)] == [None, False]
    from_outside = replace(moved, start=2.0)
    assert without_refuted([from_outside], 60) == [from_outside]


def test_a_lopsided_check_shows_its_gain():
    Path("dial.py").write_text(BOT.replace("2 * (aim - 0.8) ** 2", "aim < 0.2"))
    tune(config_for("aim=0..1"))
    with closing(sqlite3.connect("out/matches.db")) as db, db:  # 7 pairs won, and 3 split
        best = "CASE WHEN black = (SELECT id FROM bots WHERE name = 'best') = (id > 86 OR id % 2)"
        db.execute(
            f"UPDATE matches SET winner = {best} THEN 'black' ELSE 'white' END WHERE id > 80"
        )
    summary = summary_of()
    check = summary.fields["check"]
    assert check["gain"] and check["margin"] > check["elo"] > 0
    assert "does not reach 0" in summary.verdict[2]


def test_values_that_are_given_up_are_told_with_their_score():
    tune(config_for("depth=3..4", bot="./dial.py(aim=0.8, depth=3)"))
    matches = records(Path("out"))[:80:2]
    steps = sum(match.params["black"] != match.params["white"] for match in matches)
    said = f"With depth above 3 the bot did worse in {steps} of {steps} steps and better in 0"
    assert any(line.startswith(said) for line in summary_of().panels[0].lines)


@pytest.mark.slow
@pytest.mark.parametrize("deterministic", [False, True])
def test_the_check_covers_the_truth(deterministic):
    runs = [simulate([peak(0.7)], 300, seed, deterministic=deterministic) for seed in range(300)]
    assert mean(run.covered for run in runs) >= 0.92
