"""One running contest, as its entrants and the public meet it."""

import json
import re
import socket
import subprocess

import pytest

from tests.conftest import ARENA, needs
from tests.contest.contests import Event, bot, eventually, zipped

pytestmark = [needs("bwrap"), pytest.mark.contest, pytest.mark.xdist_group("server")]

NAMES = ["ada", "ben", "cy", "di", "eve", "flo", "gus", "hal", "ida", "jo"]
SECRET = "<script>alert('ada')</script>"


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    with Event(tmp_path_factory.mktemp("contest"), *NAMES, uploads_per_day=6) as event:
        assert event.upload("ada", bot(first=f"print({SECRET!r})"))["version"] == "ada@1"
        event.rested()
        yield event


def submit(event, name, path, status):
    argv = [*ARENA, "submit", path, "--to", event.link(name), "--format", "json"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert event.tokens[name] not in done.stdout + done.stderr
    return json.loads(done.stdout) if done.stdout else done.stderr


def signed_in(event, name):
    joined = event.ask(f"/join/{event.tokens[name]}")
    cookie = joined.headers["Set-Cookie"].partition(";")[0]
    return cookie, re.search(r'name="key" value="(\w+)"', event.ask("/me", Cookie=cookie).text)[1]


def test_a_broken_upload_changes_nothing_and_the_same_code_is_the_same_version(event, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(bot("one"))
    assert submit(event, "ben", file, 0) == {"version": "ben@1", "state": "active", "problem": None}
    file.write_text(bot(move="self.rgn"))
    failed = submit(event, "ben", file, 1)
    assert (failed["state"], failed["version"]) == ("failed", None)
    assert re.search(r"AttributeError.*rgn", failed["problem"]) and "line 8" in failed["problem"]
    assert str(event.folder) not in failed["problem"]
    assert "line 6" in event.upload("ben", bot().replace("clock):", "clock)"))["problem"]
    assert event.standings()["ben"]["version"] == "ben@1"
    assert event.upload("ben", {"x.zip": zipped({"b/bot.py": bot("one")})})["version"] == "ben@1"
    assert event.upload("ben", bot("two"))["version"] == "ben@2"
    assert event.standings()["ben"]["version"] == "ben@2"
    assert event.upload("ben", bot("one"))["version"] == "ben@1"
    assert event.rested()["ben"]["version"] == "ben@1"


def test_a_folder_is_sent_with_its_helpers_and_without_its_secrets(event, tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/pyvenv.cfg").write_text("")
    (tmp_path / ".env").write_text("KEY=1")
    (tmp_path / "helper.py").write_text("def pick(state): return state.legal_moves()[0]\n")
    (tmp_path / "bot.py").write_text("from helper import pick\n" + bot(move="pick(state)"))
    assert submit(event, "cy", tmp_path, 0)["version"] == "cy@1"
    [helper] = event.results.glob("code/*/helper.py")
    kept = {path.name for path in helper.parent.iterdir()}
    assert kept == {"bot.py", "helper.py", ".submission"}


def test_the_starter_plays_as_it_is(event):
    assert (
        event.upload("di", event.ask("/my_bot.py").text.replace("1000", "5"))["state"] == "active"
    )
    assert "capture" in event.ask("/rules").text


def test_an_upload_reaches_neither_the_network_nor_the_databases_nor_a_rival(event):
    rival = next(event.results.glob("code/*/bot.py"))
    paths = [event.results / "contest.db", event.results / "matches.db", rival]
    paths.append(event.folder / "contest.yaml")
    assert all(path.exists() for path in paths)
    spy = f"""\
import os, socket
seen = [path for path in {[*map(str, paths)]} if os.path.exists(path)]
reached = socket.socket().connect_ex(("127.0.0.1", {event.port})) == 0
raise RuntimeError(f"saw {{len(seen)}} and reached {{reached}}")
"""
    assert "saw 0 and reached False" in event.upload("eve", spy + bot())["problem"]


def test_only_its_own_entrant_sees_a_log(event):
    public = event.ask("/matches/1.json").json
    assert {public["black"], public["white"]} == {"ada@1", "random@1"} and public["moves"]
    assert public.keys().isdisjoint(["detail", "notes", "log", "output", "fingerprint"])
    assert event.ask("/matches/1.json", "ben").json == public
    own = event.ask("/matches/1.json", "ada").json
    assert SECRET in own.pop("log") and own == public
    for path in ("/", "/matches/1", "/entrant?bot=ada", "/standings.json"):
        for answer in (event.ask(path), event.ask(path, "ben")):
            assert answer.status == 200 and "alert(" not in answer.text
    page = event.ask("/matches/1", "ada").text
    assert "&lt;script&gt;alert(" in page and SECRET not in page
    assert event.ask("/submissions/2", "ada").status == 200
    assert event.ask("/submissions/2", "ben").status == 404


def test_a_public_record_can_be_replayed(event, arena, tmp_path):
    (tmp_path / "match.json").write_text(event.ask("/matches/1.json").text)
    assert "ada@1" in arena("replay", "match.json").stdout


def test_tokens_are_stored_only_as_hashes_and_leave_in_no_referer(event):
    stored = b"".join(path.read_bytes() for path in event.results.rglob("*") if path.is_file())
    assert not [token for token in event.tokens.values() if token.encode() in stored]
    joined = event.ask(f"/join/{event.tokens['ada']}", X_Forwarded_Proto="https")
    assert (joined.status, joined.headers["Location"]) == (303, "../me")
    assert joined.headers["Referrer-Policy"] == "no-referrer"
    assert {"HttpOnly", "Secure", "SameSite=Lax"} <= {*joined.headers["Set-Cookie"].split("; ")}
    assert event.tokens["ada"] not in event.ask("/me", "ada").text


def test_another_site_cannot_use_a_browser_that_is_signed_in(event):
    cookie, key = signed_in(event, "flo")
    _, other = signed_in(event, "ada")
    for path in ("/submissions", "/challenges", "/leave"):
        for fields in ({}, {"key": other}, {"key": "é"}):
            assert event.post(path, None, {"a.py": "("}, fields, Cookie=cookie).status == 403
    assert event.post("/submissions", None, {"a.py": "("}, {"key": key}).status == 401
    sent = event.post("/submissions", None, {"a.py": "("}, {"key": key}, Cookie=cookie)
    assert sent.status == 303
    lure = event.ask(f"/join/{event.tokens['ada']}", Cookie=cookie, Sec_Fetch_Site="cross-site")
    assert lure.status == 409 and "Set-Cookie" not in lure.headers


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({}, 400, "no file was sent"),
        ({"a.zip": b"no"}, 400, "is not a ZIP"),
        ({"a" * 70_000: ""}, 400, "name is longer"),
        ({"a.py": bytes(22 << 20)}, 413, "limit of 20 MB"),
        ({"a.zip": zipped({"bot.py": bytes(21 << 20)})}, 413, "unpacks to more than the limit"),
        ({"a.zip": zipped({f"{n}.py": "" for n in range(2001)})}, 413, "limit of 2,000 files"),
    ],
    ids=["none", "damaged", "name", "large", "bomb", "many"],
)
def test_an_upload_past_a_limit_is_refused_and_not_counted(event, files, status, cause):
    answer = event.send("gus", files)
    assert answer.status == status and cause in answer.json["problem"]
    assert "6 uploads left" in event.ask("/me", "gus").text


def test_a_huge_upload_is_refused_before_it_is_sent(event):
    with socket.create_connection(("127.0.0.1", event.port), 60) as connection:
        connection.sendall(b"POST /submissions HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n")
        assert b" 413 " in connection.recv(100)


def test_uploads_are_limited_by_the_day_and_requests_by_the_minute(event, tmp_path):
    assert [event.send("hal", "(").status for _ in range(7)] == [202] * 6 + [429]
    (tmp_path / "a.py").write_text(bot())
    assert "limit of 6 uploads in 24 hours" in submit(event, "hal", tmp_path / "a.py", 2)
    causes = [event.send("ida", {}).json["problem"] for _ in range(31)]
    assert "requests a minute" in causes.pop() and set(causes) == {causes[0]}


def test_a_challenge_is_played_but_not_rated(event):
    assert event.post("/challenges", "jo", fields={"rival": "ada"}).status == 409
    assert event.post("/challenges", "ada", fields={"rival": "ada"}).status == 400
    before = event.rested()
    asked = [event.post("/challenges", "ada", fields={"rival": "random"}) for _ in range(11)]
    assert [answer.status for answer in asked] == [303] * 10 + [429]
    eventually(lambda: "challenges/40" in event.ask("/me", "ada").text)
    blacks = [event.ask(f"/challenges/{n}.json").json["black"] for n in range(1, 5)]
    assert blacks == ["ada@1", "random@1"] * 2
    assert event.standings() == before  # so it has also rested meanwhile


def test_the_ratings_are_those_of_a_report(event, arena):
    def agree():
        report = json.loads(arena("report", event.results, "--format", "json").stdout)
        return report["played"] == event.ask("/standings.json").json["played"] and report

    event.rested()
    reported = {row["bot"]: row for row in eventually(agree)["standings"]}
    for row in event.standings().values():
        for key in ("mu", "low", "high", "matches", "wins"):
            assert row[key] == pytest.approx(reported[row["version"]][key], abs=1e-4)


@pytest.mark.parametrize(
    "path",
    ["/matches/0", f"/matches/{10**30}.json", "/entrant?bot=%00", "/join/%ff", "/games/x.py", "/x"],
)
def test_what_is_not_there_is_not_found(event, path):
    answer = event.ask(path, Accept="text/html")
    assert answer.status == 404 and str(event.folder) not in answer.text
