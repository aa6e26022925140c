"""Code that came through arena is confined wherever it runs. One's own is not."""

import os
import shutil
import sqlite3
import subprocess
import sys
import venv
from contextlib import closing
from pathlib import Path

import pytest

from arena import load_bot, load_game, play_match
from arena.config.reader import load_config
from arena.errors import InputError
from arena.origin import foreign_folder, trust_folder
from arena.players.lookup import find_bot
from tests.conftest import needs
from tests.environment import Environment
from tests.processes import match, play, records, write, write_tournament
from tests.submissions.downloads import canvas, unpacked
from tests.toys import NODE_ENGINE, PYTHON_ENGINE, RUST_ENGINE, enter, run, shell, versions

pytestmark = needs("bwrap")
slow = pytest.mark.slow

ADA = "./class/ada/bot.py"
QUICK = ["--size", 3, "--time", "20s", "--workers", 1]
TWO = ["--matches", 2, "--workers", 1]
MARKER = """import contextlib, os
from arena import Bot
with contextlib.suppress(OSError):
    open({mark!r}, "w").close()
class Marker(Bot):
    def __init__(self, depth: int = 1): pass
    def choose_move(self, state, clock):
        {first}
        self.info(value=0.5)
        return state.random_move(self.rng)
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_LADDER", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    (tmp_path / "marks").mkdir()


def marker(name="ada", first="pass"):
    """A bot that leaves a mark if it is ever loaded outside the sandbox."""
    return MARKER.format(mark=str(Path("marks", name).absolute()), first=first)


def marks():
    found = sorted(path.name for path in Path("marks").iterdir())
    for name in found:
        Path("marks", name).unlink()
    return found


def hand_in(source=None):
    unpacked(Path.cwd(), canvas("ada", 11, {"bot.py": source or marker()}))


def ends(folder):
    return {record.end for record in records(Path(folder))}


def test_a_run_confines_a_submission_and_not_your_own_bot(tmp_path, monkeypatch):
    write(tmp_path, {"private.txt": "notes"})
    monkeypatch.setenv("MARKER", "variable")
    look = f"print(os.path.exists({str(tmp_path / 'private.txt')!r}), os.environ.get('MARKER'))"
    hand_in(marker(first=look))
    write(tmp_path, {"mine.py": marker("mine", look)})
    write_tournament(tmp_path, bots=["./class/*/bot.py", "./mine.py"])
    first, _ = records(play(tmp_path, workers=1).folder)
    said = {getattr(first, color): set(text.splitlines()) for color, text in first.output.items()}
    assert said == {"ada": {"False None"}, "mine": {"True variable"}}
    assert marks() == ["mine"]


@pytest.mark.parametrize(
    ("before", "entry"),
    [
        ("ln -s class/ada/bot.py link.py", {"use": "./link.py"}),
        ("ln -s class/ada link", {"use": "./link/bot.py"}),
        ("cp -r class/ada copy", {"use": "./copy/bot.py"}),
        ("rm class/ada/.submission", {"use": ADA}),
        (":", {"use": "bot.py", "dir": "class/ada"}),
        (":", {"use": "bot:Marker", "dir": "class/ada"}),
        (":", {"command": [sys.executable, "-m", "arena", "engine", "--no-sandbox", ADA]}),
    ],
    ids=["link", "linked folder", "copy", "no mark", "dir", "module", "argument"],
)
def test_a_submission_is_known_however_it_is_named(tmp_path, before, entry):
    hand_in()
    shell(tmp_path, before)
    config = load_config(write_tournament(tmp_path, bots=[entry | {"name": "ada"}, "random"]))
    assert [config.limits.confines(each.program) for each in config.entrants] == [True, False]


@slow
@pytest.mark.parametrize(
    "words",
    [
        ["duel", ADA, "random", "--matches", 2, *QUICK],
        ["duel", ADA, "random", "--matches", 2, *QUICK, "--cluster", "local"],
        ["check", ADA, "--game", "swarm", "--size", 3, "--time", "20s"],
        ["play", "swarm", "--against", ADA, "--color", "white", "--time", "20s"],
        ["engine", ADA],
        ["analyse", "--game", "swarm", "--size", 3, "--moves", "c3", "--by", ADA, "--workers", 1],
        ["tune", ADA, "depth=1..3", "--matches", 20, *QUICK],
        ["balance", "swarm", "--by", ADA, "--matches", 2, *QUICK],
    ],
    ids=["duel", "cluster", "check", "play", "engine", "analyse", "tune", "balance"],
)
def test_every_command_confines_a_submission(arena, words):
    hand_in()
    arena(*words, input="quit\n")
    assert marks() == []


@slow
def test_it_stays_confined_in_debug_and_after_redo(arena, tmp_path):
    hand_in()
    write_tournament(tmp_path, bots=[ADA, "random"])
    arena("run", "cup.yaml", "--workers", 1)
    assert "in the sandbox" in arena("debug", "results/cup", 1, "--bot", "ada", "--at", 5).stderr
    arena("redo", "results/cup", "--bot", "ada")
    arena("run", "cup.yaml", "--workers", 1)
    assert ends("results/cup") == {"rules"}
    assert marks() == []


@slow
def test_it_stays_confined_on_your_ladder(arena, tmp_path):
    hand_in()
    write(tmp_path, {"mine.py": marker("mine")})
    arena("ladder", "add", ADA, *QUICK)
    arena("ladder", "add", "./mine.py", *TWO)
    arena("ladder", "play", *TWO)
    assert ends("results/ladder") == {"rules"}
    assert marks() == ["mine"]


@slow
def test_a_ladder_from_someone_else_plays_in_the_sandbox(arena, tmp_path):
    them = {"XDG_DATA_HOME": str(tmp_path / "their-data")}
    write(tmp_path, {"ada.py": marker()})
    arena("ladder", "add", "./ada.py", *QUICK, env=them)
    arena("ladder", "add", "random", *TWO, env=them)
    assert marks() == ["ada"]

    for spec in ("ada@1", "./results/ladder/bots/ada@1", "./results/ladder/bots/ada@1/ada.py"):
        assert find_bot(spec).program.stranger
    arena("debug", "results/ladder", 1, "--bot", "ada@1", "--at", 5)
    arena("ladder", "play", *TWO)
    assert marks() == []

    arena("trust", "results/ladder")
    arena("ladder", "play", *TWO)
    arena("ladder", "play", *TWO)
    assert len(records(tmp_path / "results/ladder")) == 8
    assert marks() == ["ada"]


@slow
def test_a_version_from_someone_else_loses_nothing_to_the_sandbox(arena, tmp_path):
    them = {"XDG_DATA_HOME": str(tmp_path / "their-data")}
    diarist = "def choose_move(self, state, clock): return open('log', 'a') and 'resign'"
    write(tmp_path, {"ada.py": f"from arena import Bot\nclass Ada(Bot):\n    {diarist}"})
    arena("ladder", "add", "./ada.py", *QUICK, env=them)
    arena("ladder", "add", "random", *TWO, env=them)
    said = arena("ladder", "play", *TWO, status=2).stderr
    assert "ada.py writes a file" in said and "arena trust" in said
    assert len(records(tmp_path / "results/ladder")) == 2


@slow
def test_the_bots_that_someone_elses_results_name_are_confined(arena, tmp_path):
    write(tmp_path, {"ada.py": marker()})
    them = {"XDG_DATA_HOME": str(tmp_path / "their-data")}
    arena("duel", "./ada.py", "random", "--matches", 2, *QUICK, "--out", "gift", env=them)
    debug = ["debug", "gift", 1, "--at", 5]
    assert marks() == ["ada"]
    assert "in the sandbox" in arena(*debug).stderr
    assert marks() == []
    arena("trust", "gift")
    assert "in the sandbox" not in arena(*debug).stderr


def test_the_api_loads_a_submission_only_as_it_was_trusted(arena):
    hand_in()
    with pytest.raises(InputError, match=r"arena trust .*class/ada"):
        load_bot(ADA)
    with pytest.raises(InputError, match="arena trust"):
        play_match("random", ADA, load_game("swarm"))
    arena("trust", "class/ada", "--show")
    assert find_bot(ADA).program.stranger
    assert marks() == []

    arena("trust", "class/ada")
    load_bot(ADA)
    load_bot(ADA)
    assert marks() == ["ada"]

    hand_in(marker("second"))
    with pytest.raises(InputError, match="arena trust"):
        load_bot(ADA)
    assert marks() == []


@slow
def test_without_bubblewrap_a_submission_is_refused_with_the_remedy(arena, tmp_path):
    hand_in()
    duel, bare = ["duel", ADA, "random", "--matches", 2, *QUICK], {"PATH": str(tmp_path)}
    refusal = arena(*duel, env=bare, status=1).stderr
    assert "apt install bubblewrap" in refusal
    assert "--no-sandbox" in refusal
    assert marks() == []
    arena(*duel, "--no-sandbox", env=bare)
    assert marks() == ["ada"]


def test_a_submission_with_too_many_processes_forfeits():
    children = "[os.posix_spawn('/bin/sleep', ['sleep', '60'], {}) for _ in range(300)]"
    hand_in(marker(first=children))
    record = match(find_bot(ADA))
    assert record.winner == "white"
    assert "processes" in record.detail


def in_home(tmp_path, monkeypatch, prefix):
    """The bin/ of a runtime in a new home folder, first on PATH."""
    write(tmp_path / "home", {"notes": "", f"{prefix}/.npmrc": "", f"{prefix}/lib/seven": "7"})
    (folder := tmp_path / "home" / prefix / "bin").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return folder


def numbers(tmp_path, command, files):
    """Those that a confined engine names."""
    write(tmp_path / "ada", files)
    enter(tmp_path, [{"name": "ada", "command": command, "dir": "ada"}, "./five.py"], sandbox=True)
    return versions(run(tmp_path))


@slow
@needs("node")
@pytest.mark.parametrize("prefix", [".nvm/versions/node/v20.0.0", "miniconda3/envs/js"])
@pytest.mark.parametrize("command", ["node bin/wren.js", "./bin/wren.js", "./bin/wrapper"])
def test_a_runtime_in_the_home_folder_starts(tmp_path, monkeypatch, prefix, command):
    node, folder = shutil.which("node"), in_home(tmp_path, monkeypatch, prefix)
    shutil.copy(node, folder)
    if "conda" in prefix:
        folder.with_name("conda-meta").mkdir()
    private = [str(tmp_path / "home/notes"), str(folder.with_name(".npmrc"))]
    plan = f"""const fs = require('fs');
        exports.number = {private}.some(fs.existsSync) ? 1
            : fs.readFileSync(require('path').join(process.execPath, '../../lib/seven'));"""
    files = {"bin/wren.js": f"#!/usr/bin/env node\n{NODE_ENGINE}", "bin/plan.js": plan}
    files["bin/wrapper"] = "#!/bin/sh\nexec node bin/wren.js"
    assert numbers(tmp_path, command, files) == [[7]]


@slow
@needs("cargo")
def test_cargo_starts(tmp_path):
    files = {"src/main.rs": RUST_ENGINE, "src/plan.rs": "pub const NUMBER: u8 = 7;"}
    files["Cargo.toml"] = '[package]\nname = "wren"\nversion = "0.1.0"\nedition = "2021"\n'
    write(tmp_path / "ada", files)
    shell(tmp_path / "ada", "cargo generate-lockfile --offline")
    assert numbers(tmp_path, "cargo run -q --offline --target-dir /tmp/target", {}) == [[7]]


def test_an_engine_has_the_packages_of_its_own_environment(tmp_path):
    venv.create(tmp_path / "own", symlinks=True)
    write(next(tmp_path.glob("own/lib/*/site-packages")), {"plan.py": "number = 7"})
    command = [str(tmp_path / "own/bin/python"), "wren.py"]
    assert numbers(tmp_path, command, {"wren.py": PYTHON_ENGINE}) == [[7]]


@slow
def test_the_sandbox_starts_from_a_python_that_was_linked(tmp_path):
    Path("python3").symlink_to(os.path.realpath(sys.executable))
    shell(tmp_path, "./python3 -m venv --without-pip linked")
    Environment(tmp_path / "layered")
    shutil.copy(next(tmp_path.glob("layered/**/shared.pth")), *tmp_path.glob("linked/lib/*/site-*"))
    hand_in()
    duel = ["duel", ADA, "random", "--matches", 2, *QUICK, "--out", "out"]
    subprocess.run(["linked/bin/python", "-m", "arena", *map(str, duel)], check=True)
    assert ends("out") == {"rules"}
    assert marks() == []


def test_another_programs_database_makes_no_stranger_of_the_files_beside_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "matches.db")) as db:
        db.execute("CREATE TABLE football (score)")
    assert foreign_folder(tmp_path / "mine.py") is None
    (tmp_path / "matches.db").write_text("It cannot be read, so it may be a store." * 9)
    assert foreign_folder(tmp_path / "mine.py") == tmp_path
    trust_folder(tmp_path)
    assert foreign_folder(tmp_path / "mine.py") is None
