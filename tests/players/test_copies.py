"""A program that is copied is the same program, and needs nothing of its original."""

import shutil
import sys

import pytest

from arena import load_game
from arena.players.copies import copy_program, layout_of, own_files, spare_files
from arena.players.entrant import Limits
from arena.players.lookup import entry_of, from_entry, locate
from arena.players.process.probe import Probe, rehearsed, run_probe
from tests.processes import UNRULY, write

BOT = """from arena import Bot
class B(Bot):
    def choose_move(self, state, clock): ...
"""
ENGINE = """cat net.bin > /dev/null || exit 1
while read word rest; do case $word in ugi) echo ugiok;; isready) echo readyok;; quit) exit;;
go) echo bestmove resign;; esac
done
"""
FILES = {
    "one.py": f"import random, os.path, knobs\n{BOT}",
    "knobs.py": "",
    "random.py": "",
    "reader.py": f"open('nets/a.bin')\n{BOT}",
    "nets/a.bin": "",
    "team/bot.py": f"import util\nopen('book.pgn')\n{BOT}",
    "team/util.py": "",
    "team/book.pgn": "",
    "team/later.bin": "",
    "pack/__init__.py": "",
    "pack/play.py": f"import knobs\n{BOT}",
    "build/run": '#!/bin/sh\ncd "$(dirname "$0")"\nexec sh "$PWD/engine.sh"\n',
    "build/engine.sh": ENGINE,
    "build/net.bin": "",
}
BUILD = "build/engine.sh build/net.bin build/run"


def tried(bot):
    bot, problem = rehearsed(bot, [load_game("swarm")], Limits())
    assert not problem
    return bot


def copy_of(bot, folder):
    return copy_program(bot, layout_of(bot, own_files(bot) | spare_files(bot, 1000)), folder)


@pytest.fixture
def home(tmp_path):
    write(tmp_path / "home", FILES)
    (tmp_path / "home/build/run").chmod(0o755)
    return tmp_path / "home"


@pytest.mark.parametrize(
    ("spec", "keys", "copied"),
    [
        ("one.py", {}, "knobs.py one.py"),
        ("reader.py", {}, "nets/a.bin reader.py"),
        ("team/", {}, "book.pgn bot.py later.bin util.py"),
        ("team/", {"files": ["team/*.pgn"]}, "book.pgn bot.py util.py"),
        ("pack.play:B", {}, "knobs.py pack/__init__.py pack/play.py"),
        ("cmd:build/run", {}, BUILD),
        ("cmd:{home}/build/run", {}, BUILD),
        ("cmd:sh engine.sh", {"dir": "build"}, "engine.sh net.bin run"),
        ("mcts(iterations=5)", {}, ""),
    ],
)
def test_a_copy_starts_without_its_original(tmp_path, home, spec, keys, copied):
    bot, folder = tried(locate(spec.format(home=home), home, **keys)), tmp_path / "copy"
    copy = copy_of(bot, folder)
    shutil.rmtree(home)
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    assert names == copied.split()
    moved = folder.rename(tmp_path / "moved")
    again = tried(from_entry(entry_of(copy), moved / copy.program.base.relative_to(folder)))
    assert (again.fingerprint, again.params) == (bot.fingerprint, bot.params)


def test_a_copied_package_wins_over_the_one_on_the_search_path(tmp_path, home, monkeypatch):
    copy = copy_of(tried(locate("pack.play:B", home)), tmp_path / "copy")
    write(home, {"pack/play.py": "raise ValueError", "knobs.py": "raise ValueError"})
    (home / "random.py").unlink()
    monkeypatch.setenv("PYTHONPATH", str(home))
    assert run_probe(Probe(0, copy, (load_game("swarm"),), Limits())).problem == ""


def test_an_interpreter_is_no_part_of_an_engine(tmp_path, home):
    shutil.copy(UNRULY / "engine.py", home)
    (home / "random.py").unlink()
    bot = tried(locate(f"cmd:{sys.executable} engine.py plain", home))
    assert list(bot.makeup.files) == ["engine.py"]
    assert copy_of(bot, tmp_path / "copy").program.command == (sys.executable, "engine.py", "plain")
