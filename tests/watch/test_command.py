"""`arena watch` beside real runs."""

import os
import pty
import signal
import sqlite3
import subprocess
import termios
from threading import Thread, Timer

import pytest

from arena.store.lock import is_claimed
from arena.store.writer import write_store
from arena.watch.server import watch_app
from arena.watch.watcher import watching
from tests.conftest import ARENA
from tests.leagues import everyone_meets, league
from tests.processes import played, running, wait_until, write_tournament


def is_whole(folder):
    logs = [*folder.glob("matches.db-*")]
    return not logs and (folder / "matches.db").read_bytes()[18:20] == b"\1\1"


def read_until(stream, words):
    for line in stream:
        if words in line:
            return line
    pytest.fail(f"it ended without saying {words!r}")


@pytest.mark.slow
def test_it_follows_a_run_from_before_its_start_through_a_kill_to_its_end(tmp_path):
    write_tournament(
        tmp_path, bots=["random", "mcts"], time="50ms", rounds=4, limits={"grace": "20s"}
    )
    folder, run = tmp_path / "results/cup", ("run", "cup.yaml", "--workers", 1)
    with running(tmp_path, "watch", folder) as watch:
        read_until(watch.stdout, "Waiting")
        assert not folder.parent.exists()
        with running(tmp_path, *run):
            read_until(watch.stdout, "of 8 matches")
            wait_until(lambda: played(folder))
            assert is_claimed(folder)
        assert f"{played(folder)} of 8" in read_until(watch.stdout, "Stopped")
        with running(tmp_path, *run) as resumed:
            read_until(watch.stdout, "Going")
            assert resumed.wait(120) == 0
        read_until(watch.stdout, "Finished: 8 of 8 matches")
        assert watch.wait(60) == 0
    assert is_whole(folder)


WATCH_HARD = """
import sys, pathlib
from arena.store.lock import is_claimed
from arena.watch.mirror import mirror_of
with mirror_of(pathlib.Path(sys.argv[1])) as mirror:
    while not pathlib.Path(sys.argv[2]).exists():
        mirror.follow()
        print(is_claimed(mirror.folder), flush=True)
"""


def test_no_writer_fails_or_leaves_its_log_however_often_it_is_watched(tmp_path):
    folder = league(tmp_path / "cup", everyone_meets("abcdef"))
    command, seen = [ARENA[0], "-c", WATCH_HARD, folder, tmp_path / "stop"], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        Thread(target=lambda: any(map(seen.append, watcher.stdout)), daemon=True).start()
        try:
            wait_until(lambda: "False\n" in seen)
            for number in range(300):  # a reader meets the one bad moment in 1 of 200
                with write_store(folder) as store, store.transaction():
                    store.set_meta("number", number)
                    wait_until(lambda: "True\n" in seen)
                assert is_whole(folder)
        finally:
            (tmp_path / "stop").touch()
        assert watcher.wait(60) == 0


def test_a_run_ends_its_log_once_a_brief_reader_has_gone(tmp_path):
    folder = league(tmp_path / "cup", everyone_meets("ab"))
    with write_store(folder):
        reader = sqlite3.connect(folder / "matches.db", check_same_thread=False)
        reader.execute("SELECT count(*) FROM matches").fetchall()
        Timer(0.05, reader.close).start()
    assert is_whole(folder)


def stopped_league(folder):
    league(
        folder,
        everyone_meets("abc"),
        bots={bot: {} for bot in "abcd"},
        boards=["swarm-3"],
        rounds=9,
    )
    return folder


def test_it_ends_with_its_reader_though_it_has_nothing_more_to_print(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    folder = stopped_league(tmp_path / "cup")
    before = (folder / "matches.db").read_bytes()
    with running(tmp_path, "watch", "cup") as watch:
        read_until(watch.stdout, "Stopped: 12 of 108 matches")
        watch.stdout.close()
        assert (watch.wait(60), watch.stderr.read()) == (0, "")
    assert not [*scratch.iterdir()]
    assert [path.read_bytes() for path in folder.iterdir()] == [before]


@pytest.mark.slow
def test_in_a_terminal_it_redraws_in_place_and_outlives_the_run(tmp_path):
    league(tmp_path / "cup", everyone_meets("abc"))
    ours, its = pty.openpty()
    termios.tcsetwinsize(its, (24, 80))
    env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")} | {"TERM": "xterm"}
    command = [*ARENA, "watch", "cup"]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=its, stdout=its) as watch:
        try:
            shown = b""
            while shown.count(b"Finished") < 2:
                shown += os.read(ours, 10_000)
            watch.send_signal(signal.SIGINT)
            while b"Finished" not in shown.partition(b"\x1b[?1049l")[2]:
                shown += os.read(ours, 10_000)
            assert watch.wait(60) == 130
        finally:
            watch.kill()
    assert shown.startswith(b"\x1b[?1049h") and shown.count(b"\x1b[H") >= 2


def test_a_file_is_refused_with_the_folder_that_was_meant(tmp_path, arena):
    league(tmp_path / "results/cup", everyone_meets("ab"))
    write_tournament(tmp_path)
    assert "did you mean results/cup?" in arena("watch", "cup.yaml", status=2).stderr


def test_the_page_is_guarded_and_takes_no_orders(tmp_path):
    with watching(league(tmp_path / "cup", everyone_meets("ab"))) as watcher:
        snapshot = watcher.refresh()
    client, home = watch_app(lambda: snapshot).test_client(), "http://127.0.0.1:8123"
    for path in ("/", "/state.json", "/match/0.json"):
        assert client.get(path, base_url=home).headers["X-Frame-Options"] == "DENY"
        assert client.get(path, base_url=home).status_code == 200
        assert client.post(path, base_url=home).status_code == 405
        for stranger in (
            {"Host": "other.test"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            assert client.get(path, base_url=home, headers=stranger).status_code == 403
    key = client.get("/state.json", base_url=home).json["matches"][0]
    assert "Its moves: m4" in client.get(f"/match/{key}.json", base_url=home).json["text"]
