"""A repeated or transposed match is no new evidence, wherever matches are counted."""

import json
import sqlite3
from contextlib import closing
from itertools import chain, permutations, product

import pytest

from arena.formats.sprt import PATIENCE
from arena.report.report import build_report
from tests.leagues import league, match

BOT = """from arena import Bot
class Steady(Bot):
    def __init__(self, last=False): self.last = last
    def choose_move(self, state, clock): return state.legal_moves()[-self.last]
"""
# Each side names a number, and the higher wins.
HIGH = """from arena import Color, Game, State
class Named(State):
    turn = property(lambda self: list(Color)[len(self.history) % 2])
    def legal_moves(self): return [] if len(self.history) == 2 else ["1", "2", "3"]
    def apply(self, move): pass
    def winner(self):
        if len(self.history) == 2 and len(set(self.history)) == 2:
            return list(Color)[self.history[1] > self.history[0]]
class High(Game):
    name, state_class = "high", Named
"""
BOTS = ("./steady.py(last=true)", "./steady.py")
ONE_WAY, OTHER_WAY = ("a1", "e1", "a3"), ("a3", "e1", "a1")


@pytest.fixture
def duel(arena, tmp_path):
    (tmp_path / "steady.py").write_text(BOT)
    (tmp_path / "high.py").write_text(HIGH)

    def play(*words, out="out"):
        done = arena("duel", *BOTS, "--time", "10s", "--out", out, *map(str, words))
        assert done.returncode == 0, done.stderr
        return done.stdout

    return play


def opened(moves, opening):
    return match("a", "b", moves=moves, opening=opening, seconds=(None,) * len(moves))


def as_format_2(folder):
    with closing(sqlite3.connect(folder / "matches.db")) as db:
        db.executescript("DROP TABLE continuations; DROP TABLE makeups; PRAGMA user_version = 2")
    return folder


@pytest.mark.parametrize(
    ("moves", "opening", "repeat"),
    [
        ((*OTHER_WAY, "c3"), 3, True),
        ((*ONE_WAY, "c3"), 0, True),  # the bots found the opening's moves themselves
        ((*OTHER_WAY, "c2"), 3, False),
        (("a1", "e3", "a3", "c3"), 3, False),
    ],
)
def test_what_repeats_in_one_store_or_across_formats(tmp_path, moves, opening, repeat):
    first, second = opened((*ONE_WAY, "c3"), 3), opened(moves, opening)
    old = as_format_2(league(tmp_path / "old", [first]))
    before = (old / "matches.db").read_bytes()
    for folders in (
        [league(tmp_path / "both", [first, second])],
        [as_format_2(league(tmp_path / "both-old", [first, second]))],
        [old, league(tmp_path / "new", [second])],
    ):
        assert list(build_report(folders).matches["repeat"]) == [False, repeat]
    assert (old / "matches.db").read_bytes() == before


def test_a_book_of_transpositions_is_one_pair_also_after_an_upgrade(duel, tmp_path):
    orders = product(permutations(["a1", "a2", "a3"]), permutations(["e1", "e2", "e3"]))
    lines = (" ".join(chain(*zip(*order, strict=True))) for order in orders)
    (tmp_path / "book.txt").write_text("\n".join(lines))
    words = "--openings", "book.txt", "--sprt", 0, 50
    duel(*words, "--matches", 20)
    as_format_2(tmp_path / "out")
    said = duel(*words, "--matches", 72)
    assert "too few are distinct" in said and "Elo difference" not in said
    assert "after 1 pair\n" in said
    report = build_report([tmp_path / "out"])
    assert (report.overall.played, report.overall.distinct) == (72, 2)
    assert "too few are distinct" in (tmp_path / "out/report.html").read_text()


def test_an_sprt_gives_up_on_repeats_with_any_workers_and_after_a_resume(duel):
    words = "--game", "./high.py", "--openings", "none", "--sprt", 0, 50
    whole = json.loads(duel(*words, "--workers", 2, "--format", "json", out="whole"))
    assert whole["played"] == whole["scheduled"] == 2 * (1 + PATIENCE)
    found = whole["duel"]
    assert (found["sprt"]["verdict"], found["sprt"]["pairs"], sum(found["pairs"])) == (None, 1, 1)
    assert found["elo"] is found["margin"] is found["chance"] is None
    duel(*words, "--workers", 1, "--matches", 30)
    assert f"the last {PATIENCE} pairs only repeated" in duel(*words, "--workers", 1)
    assert json.loads(duel(*words, "--format", "json"))["duel"] == found


def test_tuning_claims_nothing_from_a_handful_of_games(duel, arena):
    words = "--game", "./high.py", "--time", "10s", "--matches", "200", "--format", "json"
    done = arena("tune", "./steady.py", "last=false..true", *words)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["best"] == {"last": True}
    assert found["check"] == {"elo": None, "margin": None, "matches": 40, "gain": False}
    assert not found["parameters"]["last"]["mattered"]
