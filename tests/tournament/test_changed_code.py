"""A resumed run refuses changed code by name, and nothing else."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest
from arena.players.files import rules_files
from arena.players.fingerprint import unlike_books

from arena import load_game
from arena.errors import InputError
from arena.players.finding import find_bot
from arena.tournament.report import build_report
from tests.players.test_fingerprint import write
from tests.processes import play, records, write_tournament

BOT = "from arena_bots.random_bot import RandomBot\nclass Mine(RandomBot): pass\n"


def fingerprints(folder, name):
    return {r.fingerprint["black"] for r in records(folder) if r.black == name}


def test_the_refusal_names_each_file_and_files_lets_a_diarist_go_on(tmp_path):
    diarist = "open('seen.txt', 'a').write('.')\n" + BOT
    write(tmp_path, {"ada/bot.py": diarist, "ada/old.txt": "", "knobs.py": "", "ben.py": BOT})
    write(tmp_path, {"ben.py": "import os.path, knobs\n" + BOT})
    write_tournament(tmp_path, bots=["ada/", "ben.py"])
    folder = play(tmp_path).folder
    write(tmp_path, {"knobs.py": "DEPTH = 2"})
    (tmp_path / "ada/old.txt").unlink()
    with pytest.raises(InputError) as refusal:
        play(tmp_path)
    assert str(refusal.value).splitlines()[1:3] == [
        "  ada: ada/seen.txt is new, ada/old.txt is gone",
        "  ben: knobs.py differs",
    ]
    write(tmp_path, {"knobs.py": ""})
    write_tournament(tmp_path, bots=[{"use": "ada/", "files": "ada/*.py"}, "ben.py"], rounds=2)
    play(tmp_path)
    assert (len(records(folder)), len(fingerprints(folder, "ada"))) == (4, 1)


def test_an_edited_pgn_file_is_no_refusal_but_the_report_names_it(tmp_path):
    write(tmp_path, {"ada/bot.py": BOT, "ada/book.pgn": "a1", "ada/same.pgn": "", "ada/a.png": ""})
    for rounds in (1, 2, 3):
        write_tournament(tmp_path, bots=["ada/", "random"], rounds=rounds)
        warnings = build_report([play(tmp_path, workers=1).folder]).warnings
        assert [w.partition(", so")[0] for w in warnings] == ["ada/book.pgn changed"] * (rounds > 1)
        write(tmp_path, {"ada/book.pgn": "b2", "ada/a.png": str(rounds)})


def books_named(*folders):
    return [w.partition(", so")[0] for w in build_report(folders).warnings if ".pgn" in w]


def test_a_book_that_is_added_or_deleted_is_named_but_not_one_that_moves_with_its_bot(tmp_path):
    write(tmp_path, {"ada/bot.py": BOT, "ada/old.pgn": "a1", "ada/same.pgn": ""})
    write_tournament(tmp_path, bots=["ada/", "random"])
    folder = play(tmp_path, workers=1).folder
    (tmp_path / "ada").rename(tmp_path / "moved")
    write_tournament(tmp_path, bots=[{"name": "ada", "use": "moved/"}, "random"], rounds=2)
    assert books_named(play(tmp_path, workers=1).folder) == []
    (tmp_path / "moved/old.pgn").unlink()
    write(tmp_path, {"moved/new.pgn": "b2"})
    write_tournament(tmp_path, bots=[{"name": "ada", "use": "moved/"}, "random"], rounds=3)
    play(tmp_path, workers=1)
    assert books_named(folder) == ["moved/new.pgn, moved/old.pgn changed"]


def test_a_book_that_changes_during_a_run_or_between_merged_folders_is_named(tmp_path):
    writes = "for name in ('book.pgn', 'games.pgn'): open(name, 'w').write('b2')\n"
    write(tmp_path, {"ada/bot.py": writes + BOT, "ada/book.pgn": "a1"})
    write_tournament(tmp_path, bots=["ada/", "random"])
    first = play(tmp_path, out="first", workers=1).folder
    assert books_named(first) == ["ada/book.pgn changed"]
    (tmp_path / "ada/games.pgn").unlink()
    second = play(tmp_path, out="second", workers=1).folder
    assert books_named(second) == []
    assert books_named(first, second)[-1].endswith("had it with another ada/book.pgn")
    listed = {"use": "ada/", "files": ["ada/bot.py"]}
    write_tournament(tmp_path, bots=[listed, "random"])
    assert books_named(second, play(tmp_path, out="third", workers=1).folder) == []


@pytest.mark.parametrize(
    ("new", "unlike"),
    [
        ({"a/w/b.pgn": "2", "a/x/b.pgn": "1", "a/y/b.pgn": "1"}, ["a/w/b.pgn", "a/x/b.pgn"]),
        ({"a/w/b.pgn": "1", "a/x/b.pgn": "2"}, ["a/y/b.pgn"]),
        ({"z/w/b.pgn": "1", "z/x/b.pgn": "2", "z/y/b.pgn": "1"}, []),
    ],
    ids=["swapped", "a copy deleted", "moved"],
)
def test_books_of_one_name_are_told_apart(new, unlike):
    assert unlike_books({"a/w/b.pgn": "1", "a/x/b.pgn": "2", "a/y/b.pgn": "1"}, new) == unlike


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


def as_the_first_version_left_it(folder, now, first):
    """`first` takes the place of each fingerprint in `now`, and no digests are stored."""
    with closing(sqlite3.connect(folder / "matches.db")) as db, db:
        (text,) = db.execute("SELECT value FROM meta WHERE key = 'settings'").fetchone()
        settings = json.loads(text)
        for name, entry in settings["bots"].items():
            del entry["code"]
            entry["fingerprint"] = first[name]
            change = (now[name], first[name])
            db.execute("UPDATE fingerprints SET fingerprint = replace(fingerprint, ?, ?)", change)
        db.execute("UPDATE meta SET value = ? WHERE key = 'settings'", [json.dumps(settings)])


def test_a_folder_whose_helpers_were_counted_otherwise_resumes_and_merges(tmp_path):
    tops = {"listed": "import os.path, helper\n", "quoted": "'''\nimport helper\n'''\n"}
    write(tmp_path, {"helper.py": ""} | {f"{name}.py": top + BOT for name, top in tops.items()})
    bots = {name: find_bot(f"{name}.py", tmp_path) for name in tops}
    now = {name: bot.fingerprint for name, bot in bots.items()}
    first = {name: bot.code.first_fingerprint for name, bot in bots.items()}
    assert set(now.values()).isdisjoint(first.values())
    write_tournament(tmp_path, bots=["listed.py", "quoted.py"])
    old, new = play(tmp_path).folder, play(tmp_path, out="new").folder
    as_the_first_version_left_it(old, now, first)
    assert build_report([old, new]).played == 4

    write_tournament(tmp_path, bots=["listed.py", "quoted.py"], rounds=2)
    play(tmp_path)
    assert {r.black: r.fingerprint["black"] for r in records(old)[2:]} == first
    assert build_report([old, new]).played == 6
    write(tmp_path, {"helper.py": "# edited"})
    with pytest.raises(
        InputError, match=r"the code of listed has .*\n  listed: helper\.py differs"
    ):
        play(tmp_path)


RULES = """from arena import Color, Game, State
from .length import LENGTH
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
