"""Parameters travel with the match, and a process runs a program."""

import json
import subprocess
from dataclasses import replace

import pytest

from arena import Color, load_game
from arena.check.debug_session import Turn, debugger_argv, entrant_of, script
from arena.execution.local import LocalPool
from arena.match.job import Job
from arena.match.referee import play_match
from arena.players.entrant import Limits
from arena.players.lookup import find_bot, locate
from arena.players.process.cache import ProcessCache
from arena.players.time_control import TimeControl
from tests.processes import engine

TELLER = """
import json, os
from arena_bots.random_bot import RandomBot

class Teller(RandomBot):
    def __init__(self, setting=None, kept="default", depth: int = 1):
        print(json.dumps({"pid": os.getpid(), "setting": repr(setting)[-999:], "kept": kept}))
"""


@pytest.fixture
def teller(tmp_path):
    (tmp_path / "teller.py").write_text(TELLER)
    return locate("teller.py", tmp_path, {"kept": "own", "setting": "own"})


def job(first, second, id=1, **params):
    black, white = (replace(each, time=TimeControl(20)) for each in (first, second))
    return Job(id=id, game=load_game("swarm"), black=black, white=white, params=params or None)


def told(record, color="black"):
    return json.loads(record.output[color])


def test_200_settings_share_a_handful_of_processes(teller):
    jobs = [
        job(teller, teller, n, black={"setting": n}, white={"setting": -n}) for n in range(1, 101)
    ]
    batches = ([each] for each in jobs)
    with LocalPool(2) as pool:
        records = [each for some in pool.play(lambda: next(batches, [])) for each in some]
    assert sorted(record.id for record in records) == list(range(1, 101))
    for record in records:
        black, white = told(record), told(record, "white")
        assert (black["setting"], white["setting"]) == (str(record.id), str(-record.id))
        assert black["kept"] == white["kept"] == "own"
        assert black["pid"] != white["pid"]
        assert record.as_json()["params"] == jobs[record.id - 1].params
    assert len({told(r, color)["pid"] for r in records for color in r.output}) <= 4


def test_any_value_arrives_as_it_is_and_lasts_one_match(teller):
    odd = ' a value b\n\r\tquit\n\u2028é\0"\\ '
    settings = [1, True, 1.0, None, "1", [1, [2]], {"a": {"b": None}}, odd, "x" * 30_000 + "y"]
    with ProcessCache() as cache:
        for setting in settings:
            record = play_match(job(teller, find_bot("random"), black={"setting": setting}), cache)
            assert told(record)["setting"] == repr(setting)[-999:]
        plain = play_match(job(teller, find_bot("random")), cache)
    assert (told(plain)["setting"], told(plain)["pid"]) == ("'own'", told(record)["pid"])
    assert "params" not in plain.as_json()


def test_two_names_never_share_a_process(teller):
    with ProcessCache() as cache:
        entrants = [replace(teller, name=name) for name in "aba"]
        a, b, again = (told(play_match(job(e, find_bot("random")), cache))["pid"] for e in entrants)
    assert a == again != b


def test_a_warm_process_refuses_a_bad_parameter(teller):
    with ProcessCache() as cache:
        details = [
            play_match(job(teller, find_bot("random"), black={"depth": depth}), cache).detail
            for depth in (2, "deep", 3)
        ]
    refusal = "black has a bad parameter depth: expected a whole number, not 'deep'"
    assert details == ["", refusal, ""]


def test_an_engine_is_restarted_when_its_parameters_change():
    with ProcessCache() as cache:
        jobs = [job(engine("echo"), find_bot("random"), black={"Hash": n}) for n in (1, 1, 2)]
        heard = [play_match(each, cache).output["black"].splitlines() for each in jobs]
    assert ["ugi" in lines for lines in heard] == [True, False, True]
    assert "setoption name Hash value 2" in heard[2]


def test_the_debugger_gives_a_bot_the_parameters_of_its_match(teller, tmp_path):
    record = play_match(job(teller, find_bot("random"), black={"setting": [7]}))
    bots = {"teller": {"use": "teller.py", "params": teller.params}}
    entrant = entrant_of(record.black, bots[record.black], tmp_path, False).with_params(
        record.params["black"]
    )
    (file := tmp_path / "match.ugi").write_text(
        script(record, Turn(Color.BLACK, len(record.moves) + 1), entrant, Limits())
    )
    argv = debugger_argv(entrant.program, str(file))
    said = subprocess.run(argv, input="c\n", capture_output=True, text=True).stdout
    assert '"setting": "[7]", "kept": "own"' in said
