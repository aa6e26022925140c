"""An interrupt that lands where Python drops it, or turns it into another error."""

import subprocess
import sys

import pytest

COMMAND = """
import os, signal, time
from arena.cli import installed, main

def strike(*_):
    os.kill(os.getpid(), signal.{name})
    time.sleep(60)

class Finalized:
    __del__ = strike

class Field:
    __set_name__ = strike

def work(**_):
    {work}
    time.sleep(60)

installed.bots_command.callback = work
main()
"""


def command(work, name="SIGINT"):
    script = COMMAND.format(work=work, name=name)
    words = [sys.executable, "-c", script, "bots"]
    return subprocess.run(words, capture_output=True, text=True, timeout=50)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("work", ["Finalized()", "type('Model', (), {'field': Field()})"])
def test_it_still_stops_the_command(work, name):
    done = command(work, name)
    assert (done.returncode, done.stderr.strip()) == (130, "Interrupted.")


def test_a_bug_keeps_its_traceback():
    done = command("1 / 0")
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr
