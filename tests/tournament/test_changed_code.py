"""A resumed run refuses changed code by name, and nothing else."""

import sys

import pytest

from arena import load_game
from arena.errors import InputError
from arena.games.digests import rules_files
from tests.processes import play, records, write, write_tournament

BOT = "from arena_bots.random_bot import RandomBot\nclass Mine(RandomBot): pass\n"


def fingerprints(folder, name):
    return {r.fingerprint["black"] for r in records(folder) if r.black == name}


def test_the_refusal_names_each_file_that_was_read_and_a_diarist_goes_on(tmp_path):
    diarist = "open('seen.txt', 'a').write(open('old.txt').read())\n" + BOT
    write(
        tmp_path, {"ada/bot.py": diarist, "ada/old.txt": "1", "ada/unread.txt": "", "knobs.py": ""}
    )
    write(tmp_path, {"ben.py": "import os.path, knobs\n" + BOT})
    write_tournament(tmp_path, bots=["ada/", "ben.py"])
    folder = play(tmp_path).folder
    write(tmp_path, {"knobs.py": "DEPTH = 2", "ada/old.txt": "2", "ada/unread.txt": "2"})
    with pytest.raises(InputError) as refusal:
        play(tmp_path)
    assert str(refusal.value).splitlines()[1:3] == [
        "  ada: ada/old.txt differs",
        "  ben: knobs.py differs",
    ]
    write(tmp_path, {"knobs.py": "", "ada/old.txt": "1"})
    write_tournament(tmp_path, bots=["ada/", "ben.py"], rounds=2)
    play(tmp_path)
    assert (len(records(folder)), len(fingerprints(folder, "ada"))) == (4, 1)


def test_one_and_one_point_nought_are_one_bot_but_true_is_another(tmp_path):
    def enter(value, **keys):
        bot = {"name": "m", "use": f"mcts(iterations=3, exploration={value})"}
        write_tournament(tmp_path, bots=[bot, "random"], **keys)

    enter("1")
    folder = play(tmp_path).folder
    enter("1.0", rounds=2)
    play(tmp_path)
    assert (len(records(folder)), len(fingerprints(folder, "m"))) == (4, 1)
    enter("true", rounds=2)
    with pytest.raises(InputError, match=r"exploration: was 1\.0, now true"):
        play(tmp_path)


RULES = """from arena import Color, Game, State
from .length import LENGTH
open(__file__.replace("rules.py", "board.json")).close()
class S(State):
    turn = property(lambda self: [Color.BLACK, Color.WHITE][len(self.history) % 2])
    def legal_moves(self): return ["a", "b"] if len(self.history) < LENGTH else []
    def apply(self, move): pass
    def winner(self): return None
class Toy(Game):
    name, state_class = "edited_toy", S
"""


def test_a_plugin_games_rules_are_its_modules_and_data_but_not_its_bots(tmp_path, monkeypatch):
    files = {
        "edited_toy/__init__.py": "",
        "edited_toy/rules.py": RULES,
        "edited_toy/length.py": "LENGTH = 4",
        "edited_toy/board.json": "",
        "edited_toy/bots.py": "",
        "edited_toy-1.dist-info/METADATA": "Name: edited_toy\nVersion: 1\n",
        "edited_toy-1.dist-info/entry_points.txt": "[arena.games]\nedited_toy=edited_toy.rules:Toy",
    }
    write(site := tmp_path / "site", files)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert rules_files(load_game("edited_toy")).keys() == set(list(files)[:4])
    assert rules_files(load_game("swarm")) == {}
    write_tournament(tmp_path, games=["edited_toy"])
    play(tmp_path)
    write(site, {"edited_toy/length.py": "LENGTH = 4  # as before"})
    write_tournament(tmp_path, games=["edited_toy"], rounds=2)
    with pytest.raises(InputError, match=r"the game edited_toy: edited_toy/length\.py differs"):
        play(tmp_path)
    assert len(records(play(tmp_path, allow_changed=True).folder)) == 4
