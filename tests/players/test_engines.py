import shutil
import subprocess
from pathlib import Path

import pytest

from arena.players.bench import Bench
from arena.players.finding import engine_spec, find_bot
from tests.conftest import ARENA, needs
from tests.processes import engine, match, records

C_ENGINE = Path(__file__).parents[2] / "bots/examples/c-engine"


@pytest.mark.parametrize("manner", ["pieces", "chatty", "ponder", "twice"])
def test_loose_manners_are_tolerated(manner):
    record = match(engine(manner))
    assert (record.end, record.moves) == ("rules", match(engine("plain")).moves)


@pytest.mark.parametrize(("manner", "end"), [("flood", "timeout"), ("empty", "illegal")])
def test_an_engine_without_a_move_forfeits(manner, end):
    assert match(engine(manner), time="1s").end == end


def test_an_engine_that_exits_after_its_match_is_started_again():
    with Bench() as bench:
        ends = [match(engine("once"), engine("once", id=2), bench=bench).end for _ in range(3)]
    assert ends == ["rules"] * 3


def test_what_an_engine_is_sent():
    record = match(engine("echo", Hash=16, Ponder=False), time="10s+100ms")
    assert record.output["black"].splitlines()[:11] == [
        "ugi",
        "setoption name Game value swarm",
        "setoption name Size value 3",
        "setoption name Seed value 0",
        "setoption name Pie value false",
        "setoption name Hash value 16",
        "setoption name Ponder value false",
        "uginewgame",
        "isready",
        "position startpos",
        "go p1time 10000 p2time 20000 p1inc 100 p2inc 0",
    ]


@needs("cc")
def test_the_c_engine_plays_by_the_rules(arena, tmp_path):
    shutil.copytree(C_ENGINE, tmp_path, dirs_exist_ok=True)
    compiler = ["cc", "-Wall", "-Wextra", "-Werror", "-O2", "-o", "swarm", "swarm.c"]
    subprocess.run(compiler, cwd=tmp_path, check=True)
    assert "in-c" in arena("run", "tournament.yaml").stdout
    arena("duel", "cmd:./swarm", "random", "--game", "swarm(pie=true)", "--size", 4, "--time", 9)
    duel = records(tmp_path / "results/duel-1")
    assert {record.end for record in duel} == {"rules"}
    assert any("swap" in record.moves for record in duel)


def test_a_served_bot_plays_as_it_does_directly():
    served = find_bot(engine_spec([*ARENA, "engine", "mcts(iterations=20)"]))
    assert match(served).moves == match(find_bot("mcts(iterations=20)")).moves


def test_a_served_bot_answers_other_runners(arena):
    dialogue = [
        ("isready", "readyok"),
        ("position startpos moves c3", None),
        ("query p1turn", "response false"),
        ("query gameover", "response false"),
        ("query result", "response none"),
        ("nonsense \xff", None),
        ("position fen .../.A../.A.../..../... w moves c3", None),
        ("go depth 1", "bestmove c3"),
        ("position fen AAA/AAAA/AAAAA/bbbb/bbb w", None),
        ("query result", "response p1win"),
        ("go movetime 10", "info string the game is over\nbestmove none"),
        (
            "position startpos moves c3 c3",
            "info string c3 is occupied, and a capture takes 2 attackers",
        ),
        ("setoption name Game value cilchefor", None),
        ("position startpos moves g7 swap", None),
        ("query p1turn", "response true"),
        ("quit", None),
        ("isready", None),
    ]
    said = arena("engine", "greedy", input="".join(f"{line}\r\n" for line, _ in dialogue))
    assert said.stdout == "".join(f"{reply}\n" for _, reply in dialogue if reply)


def test_serving_what_cannot_start_says_why(arena):
    assert "did you mean 'iterations'" in arena("engine", "mcts(iteration=1)", status=2).stderr


def test_an_engine_is_told_to_quit(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.players.bench.QUIT_SECONDS", 30)
    with Bench() as bench:
        match(engine("plain", Farewell=str(tmp_path / "gone")), bench=bench)
        assert not (tmp_path / "gone").exists()
    assert (tmp_path / "gone").exists()
