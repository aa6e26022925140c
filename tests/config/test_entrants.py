"""The keys `dir`, `files` and `env`, and patterns that match odd files."""

import json
import os
import re
import shutil

import pytest

from arena.config.reader import load_config
from arena.errors import InputError
from arena.players.program import bot_environment
from tests.conftest import needs
from tests.processes import play, records, write, write_tournament

BOT = "from arena_bots.random_bot import RandomBot\nclass Mine(RandomBot): pass\n"
SECRET = "open-sesame-4711"
CHECKS = f"""import getpass, os, psutil
assert os.environ["KEY"] == {SECRET[::-1]!r}[::-1] and os.environ["DEVICE"] == "007"
assert not any(os.environ["KEY"] in " ".join(p.cmdline()) for p in psutil.Process().parents())
print(open("weights.pgn").read(), bool(getpass.getuser()))
"""


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs("bwrap"))])
def test_dir_files_and_env_reach_a_bot_and_no_value_is_stored(tmp_path, sandbox):
    write(tmp_path, {"old/main.py": CHECKS + BOT, "old/weights.pgn": "old"})
    write(tmp_path, {"new.py": CHECKS + BOT, "weights.pgn": "new"})
    (tmp_path / "cup.yaml").write_text(f"""
games: swarm
sandbox: {sandbox}
time: 20s
bots:
  - {{name: old, use: main.py, dir: old, env: &env {{KEY: {SECRET}, DEVICE: 007}}}}
  - {{use: new.py, files: ./*.pgn, env: *env}}
""")
    assert SECRET not in repr(load_config(tmp_path / "cup.yaml"))
    folder = play(tmp_path, workers=1).folder
    assert [record.end for record in records(folder)] == ["rules", "rules"]
    said = {text for record in records(folder) for text in record.output.values()}
    assert said <= {"old True\n", "new True\n"}
    assert not any(SECRET.encode() in file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"env": f"KEY={SECRET}"}, "env: expected a mapping"),
        ({"env": {f"KEY={SECRET}": None}}, "env: write each variable as NAME: value"),
        ({"env": {"KEY": [SECRET]}}, "env: KEY must be a single string or number"),
        ({"env": {"KEY": f"{SECRET}\0"}}, "env: KEY must be a single string or number"),
        ({"files": []}, "files: list at least one"),
        ({"dir": "a\0"}, "is not a path"),
    ],
)
def test_a_bad_value_is_refused_and_a_secret_is_not_quoted(keys, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        load_config({"games": "swarm", "bots": [{"use": "random", **keys}, "greedy"]})
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [({"dir": "nowhere"}, "there is no folder"), ({"files": "n/*.bin"}, "no file matches n/*.bin")],
)
def test_a_missing_folder_or_file_stops_only_that_bot(tmp_path, keys, problem):
    file = write_tournament(tmp_path, bots=[{"command": "true", **keys}, "random"])
    assert load_config(file).entrants[0].program.problem.startswith(problem)


def test_dasks_settings_do_not_reach_a_bot_but_its_own_do(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.endswith("_THREADS")]:
        monkeypatch.delenv(name)
    plain = bot_environment()
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert bot_environment() == plain
    assert plain["NUMEXPR_NUM_THREADS"] == "1"
    file = write_tournament(
        tmp_path, bots=[{"use": "mcts", "env": {"OMP_NUM_THREADS": 4}}, "random"]
    )
    own = bot_environment(load_config(file).entrants[0].program)
    assert (own["OMP_NUM_THREADS"], own.get("OPENBLAS_NUM_THREADS")) == ("4", None)


def test_a_tag_keeps_a_parameter_text(tmp_path):
    (tmp_path / "cup.yaml").write_text(
        "games: swarm\nbots: [random, {use: mcts, params: {a: !!str 007, b: 007, c: !!str ~}}]"
    )
    assert load_config(tmp_path / "cup.yaml").entrants[1].params == {"a": "007", "b": 7, "c": "~"}


ODD = ["ada", "ada\u200e", "ben\u200e\n", "jos\udce9", "greedy", "\u200b", "Zoe\u0308", "Zo\xeb"]


def hand_in(folder):
    write(folder, {f"sub/{name}.py": BOT for name in ODD})
    write(folder, {"my.pyteams/red/bot.py": BOT, "my.pyteams/\udcff/essay.pdf": ""})
    write(folder, {"my.pyteams/roster.csv": "", "my.pyteams/__MACOSX/x": "", "~cy.py": BOT})
    (folder / "sub/gone.py").symlink_to("nowhere")
    return write_tournament(folder, bots=["./sub/*.py", "./my.pyteams/*", "./*.py", "greedy"])


def test_an_odd_file_gets_a_sensible_name_or_a_reason(tmp_path):
    field = {e.name: e.program.problem for e in load_config(hand_in(tmp_path)).entrants}
    playing = ["Zo\xeb", "ada", "ben", "jos\ufffd", "unnamed", "red", "~cy", "greedy"]
    assert [name for name, problem in field.items() if not problem] == playing
    reasons = {
        "sub/Zo\xeb.py": "two bots are called 'Zo\xeb'",
        "sub/ada.py": r"this and sub/ada.py; rename sub/ada\u200e.py",
        "sub/greedy.py": "this and greedy; rename sub/greedy.py",
        "gone": "is a link that leads to no file",
        "roster.csv": "is not a folder",
        "\ufffd": r"\udcff/ has no bot.py or Makefile",
    }
    assert field.keys() - playing == reasons.keys()
    assert not [name for name, reason in reasons.items() if reason not in field[name]]


def test_a_file_that_is_entered_twice_is_still_refused(tmp_path):
    write(tmp_path, {"ada.py": BOT})
    with pytest.raises(InputError, match=re.escape("two bots are called 'ada'")):
        load_config(write_tournament(tmp_path, bots=["./*.py", "./ada.py"]))


@pytest.mark.slow
def test_a_class_with_odd_files_is_played_reported_and_resumed(arena, tmp_path):
    hand_in(tmp_path)
    write(
        tmp_path,
        {
            "sub/bad\udce9.py": "1 / 0",
            "sub/late\udce9.py": BOT + "Mine.choose_move = lambda *_: 1 / 0",
        },
    )
    for name in ("Zoe\u0308", "Zo\xeb", "\u200b", "ben\u200e\n"):
        (tmp_path / f"sub/{name}.py").unlink()
    shutil.rmtree(tmp_path / "my.pyteams/red")
    assert "--skip-broken" in arena("run", "cup.yaml", status=2).stderr
    arena("run", "cup.yaml", "--skip-broken")
    assert "Nothing is left" in arena("run", "cup.yaml").stderr
    report = json.loads(arena("report", "results/cup", "--format", "json").stdout)
    assert len(report["standings"]) == 5
    assert "jos\ufffd" in (tmp_path / "results/cup/report.html").read_text()
    assert len(arena("export", "results/cup").stdout.splitlines()) == 20
