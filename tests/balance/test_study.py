import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena import load_game
from arena.balance.settings import Start, alike_first_moves, load_boards, load_study
from arena.errors import InputError
from arena.games.solver import solve, solve_first_moves
from arena.report.page import report_page
from arena.report.report import build_report
from arena.report.text import map_lines
from arena.tournament.run import Options, run
from tests.games.test_native import needs_native
from tests.processes import Outcome, records, timeless

TOYS = Path(__file__).with_name("toy_games.py")
RACE, CLAIM, LINES = (f"{TOYS}:{name}" for name in ("Race", "Claim", "Lines"))
FIRST = """
from arena import Bot

class First(Bot):
    def choose_move(self, state, clock):
        return state.legal_moves()[0]
"""


def study_of(*games, by=None, time=None, matches=None):
    return load_study(by, time, matches, {"games": load_boards(games, [])})


def play(folder, *games, workers=2, **keys):
    """As if the games were too large to solve."""
    config, study = study_of(*games, **keys)
    starts = {b: replace(s, solved=None, solved_moves={}) for b, s in study.starts.items()}
    study = replace(study, starts=starts)
    run(study.added_to(config), folder, Options(workers=workers), Outcome(folder))
    return build_report([folder])


def said(summary, board):
    return " ".join(line for line in summary.verdict if line.startswith(f"{board}: "))


def rows(summary, key, board):
    return [row for row in summary.fields[key] if row["board"] == board]


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    games = f"{RACE}(size=7)", f"{RACE}(size=6)", f"{RACE}(size=7, pie=true)", CLAIM
    folder = tmp_path_factory.mktemp("toys") / "out"
    return play(folder, *games, by="mcts(iterations=300)", matches=40)


@pytest.mark.slow
def test_a_forced_win_is_found_for_either_side(toys):
    summary = toys.summary
    black, white = (rows(summary, "levels", board) for board in ("race-7", "race-6"))
    assert [row["name"] for row in black] == ["random", "mcts-16", "mcts-64", "mcts-300"]
    assert black[0]["low"] < 0.5 < black[-1]["low"] and white[-1]["high"] < 0.5
    assert black[0]["elo"] is None and white[-1]["length"] == pytest.approx(4, abs=0.2)
    assert "Black has the advantage" in said(summary, "race-7")
    assert "White has the advantage" in said(summary, "race-6")
    assert "Black does better on race-7 than on" in summary.verdict[-2]
    assert summary.verdict[-1].startswith("This is the game as these bots")
    firsts = {row["moves"][0]: row["black"] for row in rows(summary, "first_moves", "race-7")}
    assert firsts == pytest.approx({"1l": 1, "1r": 1, "2l": 0, "2r": 0}, abs=0.1)


@pytest.mark.slow
def test_the_swap_is_worked_out_from_the_first_moves(toys):
    board = "race-7(pie=true)"
    firsts = {row["moves"][0]: row["black"] for row in rows(toys.summary, "first_moves", board)}
    assert firsts == pytest.approx({"1l": 1, "1r": 1, "2l": 0, "2r": 0}, abs=0.25)
    [swap] = toys.summary.fields["swap"]
    assert swap["board"] == board and swap["black"] < 0.25 and swap["without"]["black"] > 0.75


@pytest.mark.slow
def test_forced_first_moves_stay_out_of_the_free_score(toys):
    summary = toys.summary
    top = rows(summary, "levels", "claim-2")[-1]
    assert (top["matches"], top["draws"]) == (40, 1) and top["distinct"] <= 8
    assert "too few distinct matches" in said(summary, "claim-2")
    firsts = rows(summary, "first_moves", "claim-2")
    assert [(row["moves"], row["black"]) for row in firsts] == [
        (["a1", "b1"], 0.5),
        (["a2", "b2"], 0),
    ]
    [board] = summary.panels[-1].maps
    assert map_lines(board) == ["a2   0   0   b2", "a1  50  50   b1"]
    page = report_page(toys)
    assert page.count("data-shade=") == 4 and '"games":[]' in page.replace(" ", "")


@pytest.mark.slow
def test_a_forced_draw_is_found(arena, tmp_path):
    found = json.loads(arena("balance", LINES, "--matches", 20, "--format", "json").stdout)
    weakest, *_, top = found["levels"]
    assert weakest["draws"] < 0.4 and top["draws"] > 0.6
    assert "with best play it is a draw" in found["verdict"][0]
    assert found["solved"] == {"lines-3": 0.5} and top["black"] is None
    assert {(row["black"], row["low"]) for row in found["first_moves"]} == {(0.5, None)}
    assert sorted(len(row["moves"]) for row in found["first_moves"]) == [1, 4, 4]
    assert (tmp_path / "results/balance-1/plots/first-moves.png").exists()


@pytest.mark.slow
def test_a_bot_that_never_varies_gets_random_moves_and_that_is_said(arena, tmp_path):
    (tmp_path / "first.py").write_text(FIRST)
    asked = "balance", f"{TOYS}:LongRace", "--by", "./first.py", "--time", "20s", "--matches", 12
    found = json.loads(arena(*asked, "--format", "json").stdout)
    assert found["levels"][-1]["distinct"] > 2
    assert "always plays the same match" in found["verdict"][0]
    assert "level of mcts-64" in found["verdict"][0] and "level of first" not in found["verdict"][0]
    forced = [record for record in records(tmp_path / "results/balance-1") if record.opening == 1]
    assert {record.black for record in forced} == {"mcts-64", "mcts-64'"}


@pytest.mark.slow
def test_a_solved_game_gets_exact_answers_and_no_estimate_beside_them(arena, tmp_path):
    asked = "balance", f"{RACE}(size=7, pie=true)", "--by", "random", "--matches", 4, "--out", "r"
    arena(*asked, "--workers", 1)
    text = arena("report", "r").stdout
    found = json.loads(arena("report", "r", "--format", "json").stdout)
    assert "with best play White wins" in text and "without it, Black wins after 1l" in text
    assert not re.search(r"% to |Black scores|As Black", text)
    assert "% to " not in (tmp_path / "r/report.html").read_text().split("<script")[0]
    exact = {"low": None, "high": None}
    without = {"moves": ["1l"], "black": 1, **exact}
    assert found["swap"][0].items() >= {"black": 0, **exact, "without": without}.items()
    firsts = [(row["black"], row["low"], row["swap"]) for row in found["first_moves"]]
    assert firsts == [(1, None, True)] * 2 + [(0, None, False)] * 2
    assert found["levels"][0].items() >= {"black": None, **exact}.items()


def test_a_resignation_proves_nothing_of_a_first_move(tmp_path):
    resigner = tmp_path / "resigner.py"
    resigner.write_text(FIRST.replace("return ", "return 'resign' if state.history else "))
    summary = play(tmp_path / "out", RACE, by=str(resigner), time="20s", matches=2).summary
    assert {(row["black"], row["favours"]) for row in summary.fields["first_moves"]} == {(1, None)}


@pytest.mark.slow
def test_a_step_of_forfeits_alone_is_not_counted(tmp_path):
    (bot := tmp_path / "broken.py").write_text(FIRST.replace("[0]", "[99]"))
    summary = play(tmp_path / "out", CLAIM, by=str(bot), matches=2).summary
    *below, top = summary.fields["levels"]
    assert top["elo"] is None
    assert f"over {len(below) - 1} steps" in " ".join(summary.verdict)


@pytest.mark.slow
def test_a_longer_study_goes_on_from_a_shorter_one(tmp_path):
    def played(folder):
        return sorted(json.dumps(each | {"id": 0, "pair": 0}) for each in timeless(folder))

    play(tmp_path / "a", CLAIM, by="random", matches=4, workers=1)
    longer = play(tmp_path / "a", CLAIM, by="random", matches=16, workers=1).summary
    assert longer.fields == play(tmp_path / "b", CLAIM, by="random", matches=16).summary.fields
    assert played(tmp_path / "a") == played(tmp_path / "b")
    forced = [record.moves[0] for record in records(tmp_path / "b") if record.opening]
    assert set(forced) == set(load_game(CLAIM).cells)
    assert longer.fields["levels"][0]["matches"] == 16 and len(forced) == 16
    with pytest.raises(InputError, match="it can only be raised"):
        play(tmp_path / "a", CLAIM, by="random", matches=4)


@needs_native
@pytest.mark.parametrize(
    ("games", "by", "above_random"),
    [
        (["swarm"], None, "mcts-16 mcts-64 mcts-256 champion-64 champion-1024"),
        (["swarm", RACE], None, "mcts-16 mcts-64 mcts-256"),
        (["swarm"], "champion(iterations=64)", "mcts-16 mcts-64 mcts-256 champion-64"),
        (["swarm"], "mcts(iterations=20)", "mcts-16 mcts-20"),
        ([RACE], "greedy", "mcts-16 mcts-64 greedy"),
    ],
)
def test_the_levels_rise_to_the_strongest_bot_or_the_one_asked_for(games, by, above_random):
    _, study = study_of(*games, by=by)
    assert [level.name for level in study.levels] == ["random", *above_random.split()]
    assert all("temperature=1" in e.spec for e in study.levels if e.spec.startswith("champion"))


def test_a_small_game_is_solved_and_a_large_one_is_not():
    boards = load_game(RACE, 7), load_game(RACE, 6), load_game(RACE, 7, pie=True), load_game(CLAIM)
    assert [solve(board) for board in boards] == [1, 0, 0, 0.5]
    assert solve(load_game("swarm")) is None
    assert solve_first_moves(boards[2], swap=True) == {
        "1l": [1, 0],
        "1r": [1, 0],
        "2l": [0, 1],
        "2r": [0, 1],
    }


def test_first_moves_are_pooled_only_by_symmetries_that_the_rules_keep():
    assert alike_first_moves(load_game(CLAIM)) == [["a1", "b1"], ["a2", "b2"]]
    assert len(alike_first_moves(load_game(f"{TOYS}:Slide"))) == 16  # its later moves are no cells
    assert sorted(map(len, alike_first_moves(load_game("swarm")))) == [1, 6, 6, 6]
    cilchefor = Start.of(load_game("cilchefor", 5))
    assert cilchefor.swap and len(cilchefor.first_moves) == 9 and len(cilchefor.places) == 61
    race = Start([["1l"], ["1r"], ["2l"], ["2r"]], swap=False, places={})
    assert Start.of(load_game(RACE)) == race
    assert [Start.of(load_game(RACE, pie=pie)).solved for pie in (False, True)] == [0, 0]
    assert Start.of(load_game(RACE, pie=True)) == replace(race, swap=True)
