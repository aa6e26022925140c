"""Whole runs, with real workers and bots."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from arena.errors import ArenaError, InputError
from arena.report.report import build_report
from arena.report.text import unfinished
from arena.store.importer import verify
from arena.store.reader import open_store
from arena.store.writer import write_store
from tests.leagues import sprt_of
from tests.processes import play, records, timeless, unruly_entry, write_tournament

FIXED = ["random", "greedy", "mcts(iterations=20)", "alphabeta(depth=1)", "mcts(iterations=5)"]
BOT = "from arena_bots.greedy import Greedy\nclass Mine(Greedy): pass\n"


def test_a_run_writes_standings_ratings_and_plots(arena, tmp_path):
    write_tournament(tmp_path, bots=FIXED[:3], games=["swarm", {"name": "cilchefor", "size": 5}])
    said = arena("run", "cup.yaml")
    folder = tmp_path / "results/cup"
    assert all(name in said.stdout for name in FIXED[:3])
    assert "12 of 12 matches, 0 forfeits" in said.stderr
    assert {p.name for p in folder.iterdir()} == {
        "matches.db",
        "ratings.csv",
        "report.html",
        "plots",
    }
    before = records(folder)
    assert all(verify(record).is_over() for record in before)
    assert "Nothing is left to play" in arena("run", "cup.yaml").stderr
    assert records(folder) == before


@pytest.mark.parametrize("format", ["round-robin", "swiss"])
@pytest.mark.slow
def test_the_number_of_workers_changes_no_record(tmp_path, format):
    games = ["swarm", {"name": "cilchefor", "size": 5}]
    write_tournament(tmp_path, bots=FIXED, games=games, format=format, rounds=2)
    one, three = (play(tmp_path, out=f"{n}", workers=n).folder for n in (1, 3))
    assert timeless(one) == timeless(three)
    assert {record.end for record in records(one)} == {"rules"}


@pytest.mark.slow
def test_a_swiss_has_fair_byes_balanced_colours_and_can_gain_rounds(arena, tmp_path):
    for rounds, out in ((2, "grown"), (5, "grown"), (5, "whole")):
        write_tournament(tmp_path, bots=FIXED, format="swiss", rounds=rounds)
        folder = play(tmp_path, out=out).folder
    assert timeless(folder) == timeless(tmp_path / "grown")
    meetings = Counter((r.black, r.white) for r in records(folder))
    assert all(count == meetings[white, black] for (black, white), count in meetings.items())
    assert len(meetings) == 20
    with open_store(folder) as store:
        assert sorted((bye.bot, bye.points) for bye in store.byes()) == [
            (b, 2) for b in sorted(FIXED)
        ]
    for row in json.loads(arena("report", folder, "--format", "json").stdout)["standings"]:
        assert (row["matches"], row["points"]) == (8, row["wins"] + 2)


def test_an_unfinished_swiss_counts_the_rounds_to_come(tmp_path):
    write_tournament(tmp_path, bots=FIXED, format="swiss", rounds=1)
    folder = play(tmp_path).folder
    assert unfinished(build_report([folder])) == ""
    with write_store(folder) as store, store.transaction():
        store.set_meta("settings", store.meta("settings") | {"rounds": 3})
    assert "4 of 12" in unfinished(build_report([folder]))


def test_forfeits_cost_only_their_matches(tmp_path):
    faults = {"crash": "os._exit(0)", "illegal": "move = 'z9'", "timeout": "time.sleep(600)"}
    bad = [
        unruly_entry(end, how, time="300ms" if end == "timeout" else "20s")
        for end, how in faults.items()
    ]
    write_tournament(tmp_path, bots=["random", *bad, "greedy"], format="gauntlet")
    for record in records(play(tmp_path).folder):
        (rival,) = {record.black, record.white} - {"random"}
        assert record.end == ("rules" if rival == "greedy" else rival)
        assert rival == "greedy" or record.bot(record.winner) == "random"


def test_two_entrants_never_share_a_process(tmp_path):
    write_tournament(tmp_path, bots=[unruly_entry(name, "print(os.getpid())") for name in "ab"])
    first, second = records(play(tmp_path, workers=1).folder)
    assert first.output["black"] == second.output["white"] != first.output["white"]


@pytest.mark.parametrize("format", ["round-robin", "gauntlet"])
@pytest.mark.slow
def test_growth_plays_only_the_new_matches(tmp_path, format):
    write_tournament(tmp_path, bots=FIXED[:2], format=format)
    before = records(play(tmp_path).folder)
    games = [{"name": "swarm", "sizes": [4, 3]}]
    write_tournament(
        tmp_path, bots=[FIXED[0], FIXED[2], FIXED[1]], format=format, games=games, rounds=2
    )
    after = records(play(tmp_path).folder)
    assert after[:2] == before
    assert len(after) == (24 if format == "round-robin" else 16)


@pytest.mark.parametrize(
    ("first", "change", "difference"),
    [
        ({}, {"time": "30s"}, "random: time: was 20s, now 30s"),
        ({}, {"seed": 3}, "seed: was 0, now 3"),
        ({}, {"format": "swiss"}, "format: was round-robin, now swiss"),
        ({}, {"openings": "none"}, "openings: was auto, now none"),
        ({}, {"limits": {"grace": 1}}, "limits: grace: was 0.1, now 1.0"),
        ({}, {"games": ["swarm(pie=true)"]}, "boards: swarm-3 was removed"),
        ({}, {"bots": ["random", "mcts"]}, "bots: greedy was removed"),
        ({}, {"bots": ["random", {"name": "greedy", "use": "mcts"}]}, "use: was greedy, now mcts"),
        (
            {"bots": ["random", {"name": "m", "use": "mcts(iterations=1)"}]},
            {"bots": ["random", {"name": "m", "use": "mcts(iterations=2)"}]},
            "m: params: iterations: was 1, now 2",
        ),
        ({"rounds": 2}, {"rounds": 1}, "rounds: was 2, now 1"),
        ({"format": "swiss"}, {"games": ["swarm", "swarm-4"]}, "added, but a Swiss has begun"),
        ({"format": "gauntlet"}, {"bots": ["greedy", "random"]}, "the first bot: was random"),
    ],
)
@pytest.mark.slow
def test_a_change_that_would_mix_unlike_results_is_refused(tmp_path, first, change, difference):
    write_tournament(tmp_path, **first)
    before = records(folder := play(tmp_path).folder)
    write_tournament(tmp_path, **first | change)
    with pytest.raises(InputError, match=re.escape(difference)):
        play(tmp_path, allow_changed=True)
    assert records(folder) == before


@pytest.mark.parametrize(
    ("bot", "edited"),
    [("mine.py", "mine.py"), ("mine.py", "helper.py"), ("mine/bot.py", "mine/data/weights.txt")],
)
@pytest.mark.slow
def test_edited_code_is_refused_unless_allowed(tmp_path, bot, edited):
    (tmp_path / "mine/data").mkdir(parents=True)
    for path in (edited, "helper.py", "mine/helper.py"):
        (tmp_path / path).write_text("")
    reads = f"open({str(tmp_path / edited)!r}).close()\n" if edited.endswith(".txt") else ""
    (tmp_path / bot).write_text("import helper\n" + reads + BOT)
    write_tournament(tmp_path, bots=[bot, "random"])
    play(tmp_path)
    with (tmp_path / edited).open("a") as file:
        file.write("# better\n")
    write_tournament(tmp_path, bots=[bot, "random"], rounds=2)
    with pytest.raises(InputError, match="the code of mine has changed"):
        play(tmp_path)
    played = records(play(tmp_path, allow_changed=True).folder)
    assert played[0].fingerprint["black"] != played[2].fingerprint["black"]


def test_a_bot_folder_may_hold_the_tournament_and_its_results(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    for rounds in (1, 2):
        write_tournament(tmp_path, bots=["./bot.py", "random"], rounds=rounds)
        outcome = play(tmp_path)
        assert not [warning for warning in outcome.warnings if "changed" in warning]
    assert len(records(outcome.folder)) == 4


def test_a_bot_that_rewrites_its_own_code_stops_the_run(tmp_path):
    (tmp_path / "mine.py").write_text(BOT + "open(__file__, 'a').write('#')\n")
    write_tournament(tmp_path, bots=["mine.py", "random"])
    with pytest.raises(InputError, match=r"mine: mine\.py differs"):
        play(tmp_path)
    assert records(tmp_path / "results/cup") == []


def test_fresh_moves_the_old_results_and_deletes_nothing(tmp_path):
    write_tournament(tmp_path)
    old = records(folder := play(tmp_path).folder)
    (folder / "grades.txt").write_text("mine")
    write_tournament(tmp_path, seed=1)
    for _ in range(2):
        play(tmp_path, fresh=True)
    assert records(folder.with_name("cup.old-1")) == old != records(folder)
    assert timeless(folder.with_name("cup.old-2")) == timeless(folder)
    assert (folder / "grades.txt").read_text() == "mine"


def test_a_cycled_list_of_openings_draws_a_warning(tmp_path):
    write_tournament(tmp_path, openings=["a1 b2"], rounds=2)
    outcome = play(tmp_path)
    assert any("cycled" in warning for warning in outcome.warnings)
    for record in records(outcome.folder):
        assert (record.opening, record.moves[:2], record.seconds[:2]) == (
            2,
            ("a1", "b2"),
            (None,) * 2,
        )


class TestBrokenBots:
    @pytest.fixture
    def field(self, tmp_path):
        (tmp_path / "typo.py").write_text("def oops(:\n")
        (tmp_path / "quits.py").write_text("import os; os._exit(0)")
        (tmp_path / "picky.py").write_text(BOT.replace("pass", "games = ['cilchefor']"))
        engine = {"name": "engine", "command": ["./absent"]}
        return ["random", "typo.py", "quits.py", "picky.py", "absent.py", engine, "greedy"]

    def test_all_are_reported_together_and_nothing_is_played(self, arena, tmp_path, field):
        write_tournament(tmp_path, bots=field)
        said = arena("run", "cup.yaml", status=2).stderr
        for cause in (
            "5 bots cannot start",
            "typo has a syntax error in typo.py, line 1",
            "quits exited with status 0",
            "picky plays cilchefor, not swarm",
            "absent cannot start: there is no file",
            "engine cannot start: there is no program ./absent",
        ):
            assert cause in said
        assert not (tmp_path / "results/cup").exists()

    @pytest.mark.slow
    def test_skipped_ones_are_named_in_the_report_and_join_once_mended(
        self, arena, tmp_path, field
    ):
        write_tournament(tmp_path, bots=field)
        arena("run", "cup.yaml", "--skip-broken")
        report = arena("report", "results/cup")
        assert all(name in report.stdout + report.stderr for name in ("typo", "quits", "engine"))
        assert len(records(tmp_path / "results/cup")) == 2
        (tmp_path / "typo.py").write_text(BOT)
        assert len(records(play(tmp_path, skip_broken=True).folder)) == 6

    def test_one_that_missed_the_start_of_a_released_swiss_joins_once_mended(self, tmp_path, field):
        write_tournament(tmp_path, bots=field, format="swiss", rounds=1)
        with write_store(play(tmp_path, skip_broken=True).folder) as store:
            store.set_meta("settings", store.meta("settings") | {"scheduling": 1})
        (tmp_path / "typo.py").write_text(BOT)
        write_tournament(tmp_path, bots=field, format="swiss", rounds=2)
        outcome = play(tmp_path)
        assert "typo" in {record.black for record in records(outcome.folder)}
        assert "typo joins in round 2, with no points" in outcome.warnings

    def test_on_a_resume_the_remaining_matches_are_forfeits(self, tmp_path):
        (tmp_path / "mine.py").write_text(BOT)
        write_tournament(tmp_path, bots=["mine.py", "random"])
        play(tmp_path)
        (tmp_path / "mine.py").write_text("import nothing_of_the_kind")
        write_tournament(tmp_path, bots=["mine.py", "random"], rounds=2)
        played = records(play(tmp_path, skip_broken=True).folder)
        assert [record.end for record in played] == ["rules", "rules", "crash", "crash"]
        assert {record.bot(record.winner) for record in played[2:]} == {"random"}
        assert "nothing_of_the_kind" in played[3].detail


class TestArenasOwnFailures:
    KILL_WORKER = "import psutil; psutil.Process().parent().parent().kill(); time.sleep(600)"

    def test_a_killed_worker_is_not_scored(self, tmp_path):
        once = str(tmp_path / "once")
        how = f"try: os.mkdir({once!r})\nexcept OSError: pass\nelse: {self.KILL_WORKER}"
        write_tournament(tmp_path, bots=[unruly_entry("a", how), "random"], rounds=2)
        broken, unbroken = play(tmp_path), play(tmp_path, out="unbroken")
        assert any("is played again" in warning for warning in broken.warnings)
        assert timeless(broken.folder) == timeless(unbroken.folder)

    def test_tries_are_bounded_and_the_rest_is_played(self, tmp_path):
        tries = tmp_path / "tries"
        how = f"if state.turn == 'white':\n print(file=open({str(tries)!r}, 'a'), flush=True); "
        bots = ["random", unruly_entry("a", how + self.KILL_WORKER), "greedy"]
        write_tournament(tmp_path, bots=bots, format="gauntlet")
        with pytest.raises(ArenaError, match="match 1 failed 3 times"):
            play(tmp_path)
        assert tries.read_text() == "\n" * 3
        assert [(r.id, r.end) for r in records(tmp_path / "results/cup")] == [
            (match, "rules") for match in (2, 3, 4)
        ]

    def test_a_lack_of_file_descriptors_is_never_a_forfeit(self, tmp_path):
        starve = (
            "import psutil; worker = psutil.Process().parent().parent()\n"
            "worker.rlimit(psutil.RLIMIT_NOFILE, (4, 4))"
        )
        field = [unruly_entry("a", starve), *({"name": n, "use": "random"} for n in range(14))]
        write_tournament(tmp_path, bots=field, format="gauntlet")
        with pytest.raises(ArenaError, match="Too many open files"):
            play(tmp_path, workers=1)
        assert {record.end for record in records(tmp_path / "results/cup")} == {"rules"}


class TestSprt:
    @pytest.mark.slow
    def test_workers_and_resuming_change_nothing(self, tmp_path):
        keys = {"bots": ["mcts(iterations=10)", "random"], "sprt": {"elo0": 0, "elo1": 60}}
        write_tournament(tmp_path, **keys, rounds=3)
        assert len(records(play(tmp_path, out="resumed").folder)) == 6
        write_tournament(tmp_path, **keys)
        runs = [
            play(tmp_path, out=out, workers=n) for out, n in (("1", 1), ("3", 3), ("resumed", 2))
        ]
        assert timeless(runs[0].folder) == timeless(runs[1].folder) == timeless(runs[2].folder)
        for outcome in runs:
            test = sprt_of(outcome.folder)
            assert test["verdict"] is not None
            assert 2 * test["pairs"] == len(records(outcome.folder)) < 1000
        assert play(tmp_path, out="1").latest is None

    @pytest.mark.slow
    def test_a_duel_says_the_verdict(self, arena):
        said = arena("duel", "mcts(iterations=50)", "random", "--sprt", 0, 100, "--time", 9)
        assert "LLR" in said.stderr
        assert re.search(r"SPRT.*\n?.*mcts\(iterations=50\) is", said.stdout)


@pytest.mark.slow
def test_a_duel_tells_apart_versions_of_one_class(arena, tmp_path):
    for version, base in (("new", "greedy import Greedy"), ("old", "random_bot import RandomBot")):
        (tmp_path / version).mkdir()
        source = f"from arena_bots.{base} as Base\nclass Mine(Base): pass"
        (tmp_path / version / "mine.py").write_text(source)
    said = arena("duel", "new/mine.py", "old/mine.py", "--size", 4, "--time", 9).stdout
    assert "Chance that new/mine.py is stronger" in said
    wins = Counter(record.bot(record.winner) for record in records(tmp_path / "results/duel-1"))
    assert wins.total() == 100
    assert wins["new/mine.py"] > 55
    assert "random#2" in arena("duel", "random", "random", "--matches", 2).stdout
    assert len(records(tmp_path / "results/duel-2")) == 2


@pytest.mark.parametrize("command", ["run cup.yaml", "report results/cup", "replay results/cup 1"])
def test_a_newer_store_is_refused_by_name(arena, tmp_path, command):
    write_tournament(tmp_path)
    with closing(sqlite3.connect(play(tmp_path).folder / "matches.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "format version 99" in arena(*command.split(), status=2).stderr


def test_what_is_not_a_results_folder_or_match_is_named(arena, tmp_path):
    write_tournament(tmp_path)
    play(tmp_path)
    assert "did you mean results/cup?" in arena("matches", "cup", status=2).stderr
    assert "ids go up to 2" in arena("replay", "results/cup", 3, status=2).stderr
    assert "a file is in the way" in arena("run", "cup.yaml", "--out", "cup.yaml", status=2).stderr
    (tmp_path / "results/cup/matches.db").write_bytes(b"not a database" * 500)
    assert "damaged or is not a results file" in arena("run", "cup.yaml", status=2).stderr
