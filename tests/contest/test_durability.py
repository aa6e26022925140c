"""What was acknowledged survives kills and a full disk."""

import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from io import BytesIO
from itertools import count
from pathlib import Path
from random import Random
from time import sleep
from zipfile import ZipFile

import pytest

from arena.contest.registry import Registry
from tests.conftest import needs
from tests.contest.contests import Event, bot, eventually

pytestmark = [needs("bwrap"), pytest.mark.storm]


def test_kills_at_random_moments_lose_nothing(tmp_path):
    names, rng, numbers = ["ada", "ben", "cy"], Random(27), count()
    event, acknowledged = Event(tmp_path, *names, uploads_per_day=100), []

    def keep_uploading(name, pause):
        with suppress(OSError, HTTPException):
            for _ in range(2):
                sleep(pause)
                answer = event.send(name, code := bot(f"{name} {next(numbers)}"))
                assert answer.status == 202
                acknowledged.append((name, code, answer.json))

    played = 0
    for lifetime in [rng.uniform(0, 0.05), *(rng.uniform(0.05, 3) for _ in range(5))]:
        event.start()
        assert played <= (played := event.ask("/standings.json").json["played"])
        with ThreadPoolExecutor() as threads:
            sent = [
                threads.submit(keep_uploading, n, lifetime * rng.uniform(0.3, 1)) for n in names
            ]
            sleep(lifetime)
            event.stop(signal.SIGKILL)
        [each.result() for each in sent]
    assert len(acknowledged) >= 6
    with event:
        versions = [event.verdict(name, upload)["version"] for name, _, upload in acknowledged]
        assert None not in versions and len(set(versions)) == len(versions)
        event.rested()
    registry = Registry(event.results)
    for _, code, upload in acknowledged:
        with ZipFile(BytesIO(registry.code(registry.upload(upload["id"])))) as kept:
            assert kept.read("bot.py").decode() == code
    with closing(sqlite3.connect(event.results / "matches.db")) as db:
        pairs = db.execute("SELECT count(*), count(DISTINCT black) FROM matches GROUP BY pair")
        assert set(pairs) == {(2, 2)}


def test_a_full_disk_refuses_uploads_and_loses_none(tmp_path):
    """The contest is on a small disk in a mount namespace of the server's own."""
    event = Event(tmp_path, "ada")
    event.results.rename(tmp_path / "invited")
    event.results.mkdir()
    script = 'mount -t tmpfs -o size=8m none "$0" && cp invited/* "$0" && exec "$@"'
    event.start(before=["unshare", "--map-root-user", "--mount", "sh", "-c", script, event.results])
    try:
        first = event.upload("ada", bot("one"))
        event.rested()
        disk = Path(f"/proc/{event.process.pid}/root{event.results}")
        subprocess.run(["cp", "/dev/zero", disk / "filler"], capture_output=True)
        files = {"bot.py": bot("two"), "weights": Random(0).randbytes(300_000)}
        refused = event.send("ada", files)
        assert refused.status == 503 and "nothing was stored" in refused.json["problem"]
        assert "disk is full" in event.log
        assert event.verdict("ada", first) == first
        assert event.standings()["ada"]["version"] == "ada@1"
        assert event.ask("/me", "ada").status == 200
        (disk / "filler").unlink()
        assert event.upload("ada", files)["version"] == "ada@2"
        eventually(lambda: event.standings()["ada"]["matches"] >= 4)
    finally:
        event.stop()
    assert "Traceback" not in event.log
