"""The release's commands, flags, exit statuses and tournament keys."""

import json
import os
import shutil
import signal
import subprocess
import time
from importlib.resources import files

import jsonschema
import pytest
import yaml

from tests.compatibility import surface
from tests.compatibility.release import FIXTURES, released
from tests.conftest import ARENA

TOURNAMENTS = FIXTURES / "tournaments"


def assert_accepts(now, then, where):
    assert set(then.get("choices", ())) <= set(now.get("choices", then.get("choices", ()))), where
    assert now.get("case_sensitive", False) <= then.get("case_sensitive", True), where
    assert "choices" in then or "choices" not in now, where
    assert now.get("min", float("-inf")) <= then.get("min", float("-inf")), where
    assert now.get("max", float("inf")) >= then.get("max", float("inf")), where
    assert now["required"] <= then["required"], where
    assert now["nargs"] in (then["nargs"], -1), where
    assert now.get("is_flag") == then.get("is_flag"), where
    assert now.get("default") == then.get("default"), where


@pytest.mark.parametrize("command", released("commands.json"))
def test_a_command_accepts_all_that_it_did(command):
    now, then = surface.commands()[command], released("commands.json")[command]
    if command == "report":  # the results choose it, as a ladder has its own: see the changelog
        del then["options"]["--method"]["default"]
    for flag, accepted in then["options"].items():
        assert_accepts(now["options"][flag], accepted, flag)
    for place, accepted in enumerate(then["arguments"]):
        assert_accepts(now["arguments"][place], accepted, f"argument {place + 1}")
    added = [now["options"][flag] for flag in now["options"].keys() - then["options"].keys()]
    assert not any(new["required"] for new in added + now["arguments"][len(then["arguments"]) :])


def test_the_version_says_which_rules_are_in_use(arena):
    assert "pure Python" in arena("--version", env={"ARENA_PURE_PYTHON": "1"}).stdout
    assert "native" in arena("--version", env={"ARENA_PURE_PYTHON": ""}).stdout


@pytest.mark.parametrize("args", [["nonsense"], ["run", "--nonsense"], ["export", "missing"]])
def test_bad_usage_or_input_is_status_2(arena, args):
    done = arena(*args, status=2)
    assert (done.stdout, args[-1] in done.stderr) == ("", True)


def test_an_interrupt_is_status_130_and_a_second_writer_status_1(arena, tmp_path):
    shutil.copytree(TOURNAMENTS, tmp_path, dirs_exist_ok=True)
    countdown = tmp_path / "countdown"
    countdown.write_text("2")
    command = ["run", "sprt.yaml", "--workers", "1"]
    env = os.environ | {"STEADY_COUNTDOWN": str(countdown)}
    with subprocess.Popen([*ARENA, *command], cwd=tmp_path, env=env) as run:
        try:
            while countdown.read_text() != "0":
                assert run.poll() is None
                time.sleep(0.05)
            run.send_signal(signal.SIGSTOP)  # so that it cannot end first, however slow the second
            arena(*command, status=1)
        finally:
            run.send_signal(signal.SIGINT)
            run.send_signal(signal.SIGCONT)
    assert run.returncode == 130


def test_every_key_of_a_tournament_file_is_read(printed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = printed("run", TOURNAMENTS / "every-key.yaml", "--dry-run").decode()
    assert "swarm-4(pie=true), cilchefor-5(pie=false), cilchefor-6(pie=false)" in plan
    assert "Matches: 36\n" in plan
    assert "results/every-key-cup" in plan


def test_the_schema_is_where_editors_were_told_and_allows_every_key():
    schema = json.loads(files("arena").joinpath("tournament/schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    for file in TOURNAMENTS.glob("*.yaml"):
        validator.validate(yaml.safe_load(file.read_bytes()))
    assert not validator.is_valid({"games": ["swarm"], "bots": ["mcts", "random"], "nonsense": 1})
