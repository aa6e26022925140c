"""A repeated or transposed match is no new evidence, wherever matches are counted."""

import json
import sqlite3
from contextlib import closing
from io import StringIO
from itertools import chain, permutations, product

import pytest

from arena.formats.sprt import PATIENCE
from arena.report.export import write_json
from arena.report.layout import as_text
from arena.report.page import report_page
from arena.report.report import build_report
from arena.report.text import summary
from tests.leagues import league, match
from tests.processes import play, write_tournament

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
def duel(tmp_path):
    """Play, and give the report, without the time that its files and plots take."""
    (tmp_path / "steady.py").write_text(BOT)
    (tmp_path / "high.py").write_text(HIGH)

    def run(out="out", workers=1, **keys):
        bots = [{"name": spec, "use": spec} for spec in BOTS]
        write_tournament(tmp_path, bots=bots, sprt={"elo0": 0, "elo1": 50}, **keys)
        return build_report([play(tmp_path, out, workers=workers).folder])

    return run


def as_json(report):
    written = StringIO()
    write_json(report, written)
    return json.loads(written.getvalue())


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
    duel(openings="book.txt", rounds=10)
    as_format_2(tmp_path / "out")
    report = duel(openings="book.txt", rounds=36, workers=2)
    said = as_text(summary(report)) + "\n"
    assert "too few are distinct" in said and "Elo difference" not in said
    assert "after 1 pair\n" in said
    assert (report.overall.played, report.overall.distinct) == (72, 2)
    assert "too few are distinct" in report_page(report)


def test_an_sprt_gives_up_on_repeats_with_any_workers_and_after_a_resume(duel):
    keys = {"games": ["./high.py"], "openings": "none"}
    whole = as_json(duel("whole", workers=2, **keys))
    assert whole["played"] == whole["scheduled"] == 2 * (1 + PATIENCE)
    found = whole["duel"]
    assert (found["sprt"]["verdict"], found["sprt"]["pairs"], sum(found["pairs"])) == (None, 1, 1)
    assert found["elo"] is found["margin"] is found["chance"] is None
    duel(rounds=15, **keys)
    assert f"the last {PATIENCE} pairs only repeated" in as_text(summary(duel(**keys)))
    assert as_json(duel(**keys))["duel"] == found


def test_tuning_claims_nothing_from_a_handful_of_games(duel, arena):
    words = "--game", "./high.py", "--time", "10s", "--matches", "200", "--format", "json"
    done = arena("tune", "./steady.py", "last=false..true", *words)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["best"] == {"last": True}
    assert found["check"] == {"elo": None, "margin": None, "matches": 40, "gain": False}
    assert not found["parameters"]["last"]["mattered"]
