"""What keeps one entrant, or one lasting fault, from taking over the server."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.contest import limits
from arena.contest.limits import Refused, Throttle
from arena.contest.log import ServerLog


def test_one_entrant_cannot_hold_all_the_threads():
    throttle = Throttle()
    with (
        throttle.admitted("ada"),
        throttle.admitted("ada"),
        throttle.admitted("ben"),
        pytest.raises(Refused, match="2 requests at once"),
    ):
        throttle.admitted("ada").__enter__()
    with throttle.admitted("ada"):
        pass


def test_one_entrant_cannot_take_all_the_time(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_PER_MINUTE", 0.001)
    throttle = Throttle()
    with pytest.raises(ValueError), throttle.admitted("ada"):
        raise ValueError(sum(range(2_000_000)))
    with throttle.admitted("ben"), pytest.raises(Refused, match="seconds a minute"):
        throttle.admitted("ada").__enter__()


def test_a_lasting_fault_is_told_once():
    said = []
    log = ServerLog(SimpleNamespace(warn=said.append))
    for message in ["full", "lost", "full", "lost"]:
        log.warn(message)
    assert said == ["full", "lost"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
def test_a_log_on_a_full_disk_stops_nothing():
    with Path("/dev/full").open("wb", buffering=0) as full:
        tried = []

        def write(message):
            tried.append(message)
            full.write(message.encode())

        log = ServerLog(SimpleNamespace(warn=write, note=write))
        log.note("read")
        log.warn("full")
        log.warn("full")
    assert tried == ["read", "full", "full"]
