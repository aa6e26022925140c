import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from arena import load_game
from arena.match.job import Job
from arena.match.referee import play_match
from arena.players.entrant import Limits
from arena.players.failure import BotFailure
from arena.players.lookup import engine_spec, find_bot, locate
from arena.players.parameters import Parameter, check_options
from arena.players.process.cache import ProcessCache
from arena.players.process.probe import Probe, run_probe
from arena.players.time_control import TimeControl
from tests.conftest import ARENA, needs
from tests.processes import engine, match, records

C_ENGINE = Path(__file__).parents[2] / "bots/examples/c-engine"


@pytest.mark.parametrize("manner", ["pieces", "chatty", "ponder", "twice", "shouts"])
def test_loose_manners_are_tolerated(manner):
    record = match(engine(manner))
    assert (record.end, record.moves) == ("rules", match(engine("plain")).moves)


@pytest.mark.parametrize(("manner", "end"), [("flood", "timeout"), ("empty", "illegal")])
def test_an_engine_without_a_move_forfeits(manner, end):
    assert match(engine(manner), time="1s").end == end


def test_an_engine_that_exits_after_its_match_is_started_again():
    with ProcessCache() as cache:
        ends = [match(engine("once"), engine("once", id=2), cache=cache).end for _ in range(3)]
    assert ends == ["rules"] * 3


def probe(entrant, cache=None):
    return run_probe(Probe(0, entrant, (load_game("swarm"),), Limits()), cache)


def test_an_engine_that_takes_options_once_has_a_process_for_each_board():
    black, white = (
        replace(e, time=TimeControl(20)) for e in (engine("settled"), find_bot("random"))
    )
    boards = [load_game("swarm"), load_game("swarm", 4), load_game("swarm", pie=True)]
    with ProcessCache(lazy=True) as cache:
        probe(black, cache)
        played = [
            play_match(Job(game=board, black=black, white=white, seed=seed), cache)
            for seed, board in enumerate(boards * 2, 1)
        ]
    assert {record.end for record in played} == {"rules"}
    _, pids, _, seeds = zip(*(r.output["black"].split()[:4] for r in played), strict=True)
    assert pids[:3] == pids[3:] and len(set(pids)) == 3
    assert seeds == ("2", "4", "6") * 2  # and not the probe's, which every worker would share


def test_params_are_checked_against_the_options_that_an_engine_declares():
    declared = probe(engine("declares", hash=1024)).parameters
    assert declared == (
        Parameter("Hash", "int", 16, 1, 1024),
        Parameter("Own Book", "bool", True),
        Parameter("Style", "str", "Solid", choices=("Solid", "Very Risky")),
        Parameter("Net", "str", "a min b.bin"),
        Parameter("Clear Hash", "button"),
    )
    typo = probe(engine("declares", Hsah=1))
    assert (typo.problem, typo.param) == ("has no option 'Hsah'; did you mean 'Hash'?", "Hsah")
    check_options({"own book": False, "Style": "very risky", "Net": 0.5, "Hash": "8"}, declared)
    check_options({"Anything": 1}, ())
    for key, value, why in [
        ("Hash", 0, "the least is 1"),
        ("Hash", 1025, "the most is 1024"),
        ("Hash", 1.5, "a whole number"),
        ("Own Book", 3, "true or false"),
        ("Style", "Risky", "one of 'Solid, Very Risky'"),
    ]:
        with pytest.raises(BotFailure, match=why):
            check_options({key: value}, declared)


def test_a_python_bot_declares_its_arguments(tmp_path):
    (tmp_path / "knobs.py").write_text(
        "from arena_bots.random_bot import RandomBot\nclass Knobs(RandomBot):\n"
        " def __init__(self, a: int, b: 'float' = 1, c: int | None = None, d=0.5, e=[1], **f): pass"
    )
    assert probe(locate("knobs.py", tmp_path, {"a": 1})).parameters == (
        Parameter("a", "int"),
        Parameter("b", "float", 1),
        Parameter("c", "int"),
        Parameter("d", "", 0.5),
        Parameter("e"),
    )


def test_info_lines_crowd_out_nothing_that_an_engine_prints():
    record = match(engine("informative"))
    printed = "".join(f"move {number}\n" for number in range(0, len(record.moves), 2))
    assert record.output["black"].endswith(f"info depth 1\n{printed}")


def test_what_an_engine_is_sent():
    record = match(engine("echo", Hash=16, Ponder=False), time="10s+100ms")
    assert record.output["black"].splitlines()[:12] == [
        "ugi",
        "setoption name Game value swarm",
        "setoption name Size value 3",
        "setoption name Seed value 0",
        "setoption name Pie value false",
        "setoption name Hash value 16",
        "setoption name Ponder value false",
        "isready",
        "uginewgame",
        "isready",
        "position startpos",
        "go p1time 10000 p2time 20000 p1inc 100 p2inc 0",
    ]


@needs("cc")
@pytest.mark.slow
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
        ("go movetime 10", "bestmove c3"),
        ("position fen AAA/AAAA/AAAAA/bbbb/bbb w", None),
        ("query result", "response p1win"),
        ("go movetime 10", "info string the game is over\nbestmove none"),
        (
            "position startpos moves c3 c3",
            "info string c3 is occupied, and a capture takes 2 attackers",
        ),
        ("query result", "info string c3 is occupied, and a capture takes 2 attackers"),
        ("", "response none"),
        ("position startpos", None),
        ("query", "info string the queries are p1turn, gameover, result\nresponse none"),
        ("setoption name Game value cilchefor", None),
        ("position startpos moves g7 swap", None),
        ("query p1turn", "response true"),
        ("quit", None),
        ("isready", None),
    ]
    said = arena("engine", "greedy", input="".join(f"{line}\r\n" for line, _ in dialogue))
    assert said.stdout == "".join(f"{reply}\n" for _, reply in dialogue if reply)


def test_a_served_bot_varies_its_games_unless_it_is_sent_a_seed(arena):
    games = "uginewgame\nposition startpos\ngo movetime 50\n" * 12
    said = arena("engine", "random", input=f"{games}setoption name Seed value 5\n{games}")
    moves = said.stdout.splitlines()
    assert len(set(moves[:12])) > 1 and len(set(moves[12:])) == 1


WORKER = """
from arena import Bot

class Worker(Bot):
    def __init__(self, iterations: int | None = None, greed: float = 0.5):
        self.said = f"{iterations},{greed}"

    def choose_move(self, state, clock):
        while 100 < clock.budget < 1000 and clock.elapsed() < clock.budget:
            pass
        return self.said
"""


def test_a_served_bot_keeps_the_limits_of_go_or_says_that_it_cannot(arena, tmp_path):
    (tmp_path / "worker.py").write_text(WORKER)
    cannot = "info string the bot cannot {}, and has 1 s instead"
    dialogue = [
        ("go nodes 70", ["bestmove 70,0.5"]),
        ("setoption name Greed value 2", []),
        ("go depth 3", [cannot.format("limit its depth"), "bestmove None,2.0"]),
        ("go movetime 900000\nstop", ["bestmove None,2.0"]),
        ("go infinite\nisready", [cannot.format("search without end"), "readyok"]),
        ("stop\nisready", ["bestmove None,2.0", "readyok"]),
        (
            "setoption name greed value much",
            ["info string the bot has a bad parameter greed: expected a number, not 'much'"],
        ),
    ]
    script = "ugi\n" + "".join(f"{lines}\n" for lines, _ in dialogue)
    declared, _, rest = arena("engine", "./worker.py", input=script).stdout.partition("ugiok\n")
    assert "option name greed type string default 0.5\n" in declared
    said = [line for line in rest.splitlines() if "cannot stop" not in line]  # on a busy machine
    assert said == [line for _, lines in dialogue for line in lines]


def test_serving_what_cannot_start_says_why(arena):
    assert "did you mean 'iterations'" in arena("engine", "mcts(iteration=1)", status=2).stderr


def test_an_engine_is_told_to_quit(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.players.process.cache.QUIT_SECONDS", 30)
    with ProcessCache() as cache:
        match(engine("plain", Farewell=str(tmp_path / "gone")), cache=cache)
        assert not (tmp_path / "gone").exists()
    assert (tmp_path / "gone").exists()
