"""Engines and bots as their authors write them for other runners, or run them by hand."""

import json
import subprocess
import sys

import pytest

from arena import load_game
from arena.players.entrant import Limits
from arena.players.lookup import engine_spec, locate
from arena.players.notes import Note, write_info
from arena.players.parameters import option_lines, read_declarations
from arena.players.process.probe import Probe, run_probe
from arena.specs import join_bot_spec, split_spec
from tests.conftest import needs
from tests.processes import engine, match, write

DECLARED = read_declarations(
    [
        "option name Own Book type check default true",
        "option name Hash type spin default 16 min 1 max 4096",
        "option name Style type combo default Solid var Solid var Very Risky",
        "option name Net type string default a.bin",
        "option name Clear Hash type button",
        "option name seed type spin default 0 min 0 max 9",
    ]
)


@pytest.mark.parametrize(
    ("name", "value", "sent"),
    [
        ("own  book", "on", "Own Book value true"),
        ("Own Book", "NO", "Own Book value false"),
        ("hash", "1e3", "Hash value 1000"),
        ("HASH", 64.0, "Hash value 64"),
        ("style", "very risky", "Style value Very Risky"),
        ("net", "", "Net value <empty>"),
        ("net", "on", "Net value on"),
        ("clear hash", True, "Clear Hash"),
        ("clear hash", False, None),
        ("Seed", 123, "seed value 123"),
        ("Unknown", True, "Unknown value true"),
    ],
)
def test_an_option_is_sent_as_the_engine_spells_it(name, value, sent):
    assert option_lines({name: value}, DECLARED) == (f"setoption name {sent}\n" if sent else "")


def test_an_engine_gets_its_options_and_is_ready_before_its_first_game(tmp_path):
    script = tmp_path / "declared.py"
    script.write_text(
        "import sys\n"
        "says = {'ugi': 'option name Prune type check default false\\nugiok'}\n"
        "says['isready'] = 'readyok'\n"
        "for line in sys.stdin:\n"
        "    print(line, end='', file=sys.stderr)\n"
        "    print(says.get(line.strip(), 'bestmove resign' * line.startswith('go')), flush=True)\n"
    )
    bot = locate(engine_spec([sys.executable, "declared.py"]), tmp_path, {"prune": "on"})
    heard = match(bot).output["black"].splitlines()
    first = heard.index("isready")
    assert heard[first - 1 : first + 3] == [
        "setoption name Prune value true",
        "isready",
        "uginewgame",
        "isready",
    ]
    assert match(engine("settled")).end == "rules"


@pytest.mark.parametrize(("value", "line", "mate"), [(1, "abc", 3), (0, "ab", -2), (1, "", 1)])
def test_a_mate_is_counted_in_plies(value, line, mate):
    assert write_info(Note(value, tuple(line)))[0].split()[:4] == [
        "info",
        "score",
        "mate",
        str(mate),
    ]


def test_an_options_name_may_hold_punctuation():
    params = {"Bonus[0][1]": 5, "Eval.Pawn-Value": 2}
    assert split_spec(join_bot_spec("cmd:e", params)) == ("cmd:e", params)


@pytest.mark.slow
def test_an_indexed_option_is_tuned(arena, tmp_path):
    says = "ugi) echo 'option name B[0][1] type spin default 5 min 0 max 20'; echo ugiok"
    says += ";; isready) echo readyok;; go) echo bestmove resign"
    write(tmp_path, {"e.sh": f"while read word rest; do case $word in {says};; esac; done"})
    words = ["cmd:sh e.sh", "B[0][1]=0..20", "--matches", 20, "--time", "20s", "--format", "json"]
    assert list(json.loads(arena("tune", *words).stdout)["best"]) == ["B[0][1]"]


BANNER = "for n in $(seq 30); do echo loading $n; done"


@pytest.mark.parametrize(
    ("command", "script", "cause"),
    [
        pytest.param(
            "node", "require('./plan.js')", "find module './plan.js'", marks=needs("node")
        ),
        (sys.executable, "open('net.bin')", "No such file or directory: 'net.bin'"),
        ("sh", f"{BANNER}; echo 'cannot open net.bin'; {BANNER}; exit 1", "cannot open net.bin"),
        ("sh", "echo '  what():  bad_alloc' >&2; kill -ABRT $$", "bad_alloc"),
    ],
)
def test_the_cause_of_a_failed_start_is_shown(tmp_path, command, script, cause):
    write(tmp_path, {"engine": script})
    bot = locate(engine_spec([command, "engine"]), tmp_path)
    problem = run_probe(Probe(0, bot, (load_game("swarm"),), Limits())).problem
    assert cause in problem
    assert len(problem.splitlines()) <= 11 and "    at " not in problem


PICKLES = """import pickle
from arena_bots.random_bot import RandomBot
class Mine(RandomBot): pass
{table}
if __name__ == "__main__":
    class Table: pass
    pickle.dump(Table(), open("table.pkl", "wb"))
pickle.load(open("table.pkl", "rb"))
"""


@pytest.mark.parametrize(("table", "end"), [("class Table: pass", "rules"), ("", "crash")])
def test_what_the_script_itself_pickled_loads_or_is_explained(tmp_path, table, end):
    write(tmp_path, {"bot.py": PICKLES.format(table=table)})
    subprocess.run([sys.executable, "bot.py"], cwd=tmp_path, check=True)
    record = match(locate("./bot.py", tmp_path))
    assert record.end == end
    assert ("a pickle that needs Table" in record.detail) == (end == "crash")


def test_a_script_whose_interpreter_is_missing_is_not_itself_called_missing(tmp_path):
    (script := tmp_path / "wren").write_bytes(b"#!/bin/sh\r\necho ugiok\r\n")
    script.chmod(0o755)
    probe = Probe(0, locate("cmd:./wren", tmp_path), (load_game("swarm"),), Limits())
    assert "its interpreter is missing" in run_probe(probe).problem
