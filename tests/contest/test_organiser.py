"""Inviting, changing a running contest, and collecting."""

import csv
import os
import signal
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from arena.contest.settings import Contest
from arena.errors import InputError
from tests.conftest import needs
from tests.contest.contests import Event, bot, eventually


def test_each_row_gets_a_bot_and_a_link_and_keeps_them(tmp_path):
    event = Event(tmp_path)
    roster = "Class list\n\nName;ID;Bot\nAda Ó;1;\nAda O;2;\nRandom;3;\n=Ben;4;Team\nCy;5;team\n"
    rows = first = invited(event, roster)
    assert [row["Bot"] for row in rows] == ["ada_o", "ada_o_2", "random_2", "Team", "Team"]
    assert rows[3]["Name"] == "'=Ben" and rows[3]["link"] == rows[4]["link"]
    assert len({row["link"] for row in rows}) == 4
    rows = invited(event, "name,id\nDi,6\nAda O,2\nAda Ó,1\n", "--renew", "ADA_O")
    assert [(row["bot"], bool(row["link"])) for row in rows] == [
        ("di", True),
        ("ada_o_2", False),
        ("ada_o", True),
    ]
    kept = f"bot,link\nada_o,{first[0]['link']}\nada_o_2,{first[1]['link']}\n"
    assert [row["link"] for row in invited(event, kept)] == ["", first[1]["link"]]


def test_the_links_keep_every_name_in_any_locale(tmp_path):
    event = Event(tmp_path)
    (tmp_path / "roster.csv").write_text("name\nZoë\n")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    links = event.command("invite", "roster.csv", "--url", "http://127.0.0.1", env=env).stdout
    assert "\nZoë,zoe,http://127.0.0.1/join/" in links


def invited(event, roster, *args):
    (event.folder / "roster.csv").write_text(roster)
    done = event.command("invite", "roster.csv", "--url", "https://127.0.0.1/cup/", *args)
    return list(csv.DictReader(done.stdout.splitlines()))


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("email\na@b", "needs a column called name or bot"),
        ("name,id\nAda,1\n,2", "line 3: this row needs a name or a bot"),
        ("bot\nada\n../up", "line 3: '../up' cannot name a bot"),
        ("bot\nRandom", "one of your own bots"),
    ],
)
def test_a_bad_roster_invites_nobody(tmp_path, roster, cause):
    event = Event(tmp_path)
    (tmp_path / "roster.csv").write_text(roster)
    assert cause in event.command("invite", "roster.csv", "--url", "http://x", status=2).stderr
    assert event.invite("name\nada")[0]["link"]


@pytest.mark.parametrize(
    "text", ["2031-03-01T18:00:00+01:00", "2031-03-01 18:00 +01:00", "2031-03-01t17:00z"]
)
def test_a_deadline_is_read_as_people_write_it(tmp_path, text):
    Event(tmp_path, deadline=text)
    assert Contest.read(tmp_path / "contest.yaml", None).deadline.timestamp() == 1930150800


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"deadline": "2031-03-01"}, "line 5: deadline: add the time of day"),
        ({"deadline": "1/3/2031 18:00"}, "line 5: deadline: write it like"),
        ({"sandbox": "false"}, "unknown key 'sandbox'"),
        ({"upload_per_day": 3}, "did you mean 'uploads_per_day'"),
    ],
)
def test_bad_settings_name_their_cause(tmp_path, settings, cause):
    Event(tmp_path, **settings)
    with pytest.raises(InputError, match=cause):
        Contest.read(tmp_path / "contest.yaml", None)


def test_without_a_sandbox_there_is_no_server(tmp_path):
    said = Event(tmp_path).command("serve", status=1, env=os.environ | {"PATH": ""}).stderr
    assert "needs bubblewrap" in said and "--no-sandbox" not in said
    assert not (tmp_path / "results").exists()


def test_a_newer_format_is_refused(tmp_path):
    event = Event(tmp_path, "ada")
    assert event.results.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(event.results / "contest.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("PRAGMA user_version = 2")
    assert "upgrade arena" in event.command("status", status=2).stderr


@needs("bwrap")
@pytest.mark.contest
def test_the_organiser_steers_a_running_contest_and_collects_it(tmp_path, arena):
    own = tmp_path / "own.py"
    own.write_text(bot("one"))
    with Event(tmp_path, "ada", "ben", "cy", "di", bots="[./own.py]") as event:
        assert "already writing" in event.command("serve", "--port", "0", status=1).stderr
        event.invite("name\nlate")
        for name in ("ada", "ben", "late"):
            assert event.upload(name, bot("same"))["version"] == f"{name}@1"
        event.upload("cy", "import")
        said = event.command("status").stdout
        assert "Nothing uploaded: 1\n  di" in said and "ada@1 = ben@1 = late@1" in said
        assert "cy (1 failed in all; no entry): a.py, line 1" in said
        event.upload("cy", bot(move="self.rgn"))
        assert "no attribute 'rgn' (bot.py, line 8).\n" in event.command("status").stdout

        old = event.tokens["ada"]
        event.invite("name\nada", "--renew", "ada")
        assert event.ask("/me", Authorization=f"Bearer {old}").status == 401
        event.rested()
        own.write_text(bot("two"))
        assert event.upload("ada", bot("better"))["version"] == "ada@2"
        event.post("/challenges", "ada", fields={"rival": "own"})
        eventually(lambda: event.standings()["own"]["version"] == "own@2")

        event.change(time="1s")
        eventually(lambda: "time cannot change" in event.log)
        event.change(time="2s", withdrawn="[ben]")
        eventually(lambda: "ben" not in event.standings())
        assert "withdrawn" in event.send("ben", bot()).json["problem"]

        assert event.send("late", bot("just in time")).status == 202
        deadline = datetime.now().astimezone()
        assert event.send("ada", bot("too late")).status == 202
        event.stop(signal.SIGKILL)
        event.change(deadline=deadline.isoformat())
        assert "ada@2, late@2" in event.command("collect", "class").stdout
        event.start()
        assert "the deadline was" in event.send("di", bot()).json["problem"]
        assert "The deadline for uploads was" in event.ask("/").text
        assert "is your entry" in event.ask("/me", "ada").text
        empty_handed = event.ask("/me", "di").text
        assert "is your entry" not in empty_handed and "Download the starter" not in empty_handed
    assert "exists already" in event.command("collect", "class", status=2).stderr
    folder = tmp_path / "class"
    assert sorted(path.name for path in folder.iterdir()) == ["ada", "late", "roster.csv"]
    assert (folder / "ada/bot.py").read_text() == bot("better")
    assert (folder / "late/bot.py").read_text() == bot("just in time")
    assert (folder / "ada/.submission").exists()
    rows = csv.DictReader((folder / "roster.csv").read_text().splitlines())
    assert [row["problem"][:12] for row in rows] == [
        "",
        "withdrawn",
        "no upload pa",
        "uploaded not",
        "",
    ]
    event.change(games="[cilchefor]")
    assert "games cannot change" in event.command("serve", "--port", "0", status=2).stderr
    (tmp_path / "cup.yaml").write_text("games: [swarm]\nbots: [random, greedy]")
    assert "contest" in arena("run", "cup.yaml", "--out", event.results, status=2).stderr


@needs("bwrap")
@pytest.mark.cluster
def test_a_cluster_plays_the_uploads_in_the_sandbox(tmp_path):
    event = Event(tmp_path, "ada").start("--cluster", "local")
    try:
        spy = f"print('sees', __import__('os').path.exists({str(event.results / 'contest.db')!r}))"
        event.upload("ada", bot(first=spy))
        assert event.rested()["ada"]["forfeits"] == 0
        assert "sees False" in event.ask("/matches/1.json", "ada").json["log"]
    finally:
        event.stop()
    assert "Warning" not in event.log
