"""Unusual contests, and servers that something goes wrong for."""

import socket
import sqlite3
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from tests.conftest import needs
from tests.contest.contests import Event, bot, eventually

pytestmark = [needs("bwrap"), pytest.mark.contest]

FILL = """\
import sys

from arena import Color, HexGame, State

print("loading the rules", file=sys.stderr)


class FillState(State):
    @property
    def turn(self):
        return list(Color)[len(self.history) % 2]

    def legal_moves(self):
        return [cell for cell in self.game.cells if cell not in self.history]

    def apply(self, move):
        pass

    def winner(self):
        return None if self.legal_moves() else self.turn


class Fill(HexGame):
    name, state_class, sizes, default_size = "fill", FillState, (2, 3), 2
"""


def child(event, module):
    for process in psutil.Process(event.process.pid).children():
        with suppress(psutil.Error):
            if f"arena.contest.{module}" in process.cmdline():
                return process
    return None


def test_two_entrants_alone_with_a_game_from_a_file_two_boards_and_a_bank(tmp_path):
    (tmp_path / "fill.py").write_text(FILL)
    settings = {"games": "[{name: ./fill.py, sizes: [2, 3]}]", "time": "20s+1s", "bots": "[]"}
    with Event(tmp_path, "ada", "ben", **settings) as event:
        for path in ("/", "/rules", "/standings.json", "/me", "/games/fill.py"):
            assert event.ask(path, "ada").status == 200
        assert event.upload("ada", bot())["version"] == "ada@1"
        assert event.standings()["ada"]["rank"] is None
        assert event.ask("/entrant?bot=ada").status == 200
        event.upload("ben", bot())
        assert [row["forfeits"] for row in event.rested().values()] == [0, 0]
        assert {event.ask(f"/matches/{n}.json").json["size"] for n in range(1, 5)} == {2, 3}
        assert event.ask("/matches/1", "ada").status == 200


def test_versions_that_met_none_of_the_replaced_ones_are_ranked(tmp_path):
    with Event(tmp_path, "ada", "ben", bots="[random, greedy]") as event:
        event.upload("ada", bot())
        event.rested()
        event.change(bots="[]", withdrawn="[ada]")
        eventually(lambda: not event.standings())
        event.invite("name\ncy")
        for name in ("ben", "cy"):
            event.upload(name, bot(name))
        assert all(row["rank"] and row["mu"] for row in event.rested().values())


def test_a_check_or_a_fit_that_dies_holds_up_nothing_and_a_stop_leaves_nothing(tmp_path):
    with Event(tmp_path, "ada") as event:
        with closing(sqlite3.connect(event.results / "contest.db")) as db, db:
            db.execute("INSERT INTO code VALUES ('garbled', 5)")  # which raises a TypeError
            db.execute("INSERT INTO uploads VALUES (9, 'ada', 0, 'garbled', 'checking', NULL, '')")
        assert event.upload("ada", bot("one"))["version"] == "ada@1"
        event.rested()
        child(event, "rater").kill()
        assert event.upload("ada", bot("two"))["version"] == "ada@2"
        assert event.rested()["ada"]["rank"]
        event.send("ada", bot(first="__import__('time').sleep(1)"))
        eventually(lambda: child(event, "checker"))
        family = psutil.Process(event.process.pid).children(recursive=True)
        assert event.stop() == 130
        eventually(lambda: not any(map(is_alive, family)))
        assert event.log.count("waits to be checked again") == 1 and "TypeError" in event.log
        (tmp_path / "server.log").write_text("")  # that bug rightly has a traceback


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_many_connections_leave_files_for_checks_and_matches(tmp_path):
    event = Event(tmp_path, "ada").start(before=["prlimit", "--nofile=200:200"])
    try:
        with ExitStack() as crowd:
            event.send("ada", bot())
            for _ in range(250):
                crowd.enter_context(socket.create_connection(("127.0.0.1", event.port), 60))
            with closing(sqlite3.connect(event.results / "matches.db")) as db:
                eventually(lambda: db.execute("SELECT count(*) FROM matches").fetchone()[0] >= 4)
        assert event.rested()["ada"]["forfeits"] == 0
    finally:
        event.stop()
    assert "open files" not in event.log
