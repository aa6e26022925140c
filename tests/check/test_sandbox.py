"""What `arena check` says of a sandbox, and the check of a bot inside one."""

import shlex
import socket
import sys

import pytest

from tests.check.test_command import SWARM, flat, outcomes, write_bot
from tests.conftest import needs
from tests.processes import UNRULY

NO_BUBBLEWRAP = {"PATH": "/nowhere"}
slow = pytest.mark.slow


def folder_bot(tmp_path, line="", attribute=""):
    (tmp_path / "ada").mkdir()
    (tmp_path / "weights.txt").write_text("1")
    return "ada/" + write_bot(tmp_path / "ada", line, attribute, "bot")


@needs("bwrap")
@pytest.mark.parametrize(
    ("line", "attribute", "cause"),
    [
        ("open('debug.txt', 'a').write('.')", "", "writes ada/debug.txt, so it would forfeit"),
        ("", "depth = int(os.environ['DEPTH'])", "in a sandbox: it raised KeyError: 'DEPTH'"),
        ("", "weights = open('../weights.txt').read()", "reads weights.txt, so it would forfeit"),
    ],
)
def test_what_would_forfeit_is_named(arena, tmp_path, line, attribute, cause):
    bot = folder_bot(tmp_path, line, attribute)
    done = arena("check", bot, *SWARM, status=1, env={"DEPTH": "2"})
    assert cause in flat(done)
    assert done.stdout.endswith("ada failed check 8.\n")


@slow
@needs("bwrap")
def test_a_bot_that_needs_a_server_is_told_so(arena, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = f"__import__('socket').create_connection({server.getsockname()})"
        bot = folder_bot(tmp_path, attribute=connects)
        said = flat(arena("check", bot, *SWARM, status=1))
        assert "would forfeit in a sandbox" in said and "has no network" in said
        assert "sandbox" not in arena("check", bot, *SWARM, "--no-sandbox").stdout


CAREFUL = """import contextlib, multiprocessing, shutil, tempfile
    os.makedirs(os.path.expanduser('~/.cache'), exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(__file__, folder)
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        pool.map(abs, [1])
    with contextlib.suppress(OSError):
        open('debug.txt', 'w')
    if os.path.exists('../weights.txt'):
        open('../weights.txt')
    depth = os.getenv('DEPTH', 1)"""


@needs("bwrap")
def test_a_bot_that_copes_passes_and_learns_what_it_goes_without(arena, tmp_path):
    bot = folder_bot(tmp_path, attribute=CAREFUL)
    done = arena("check", bot, *SWARM, env={"HOME": str(tmp_path / "home")})
    assert outcomes(done)[7] == "ok"
    assert done.stderr == (
        "Warning: It writes ada/debug.txt and reads weights.txt. A sandbox refuses that, "
        "and it plays on without.\n"
    )


def test_a_single_file_is_told_what_to_hand_in_with_it(arena, tmp_path):
    (tmp_path / "knobs.py").write_text("")
    (tmp_path / "book.txt").write_text("")
    bot = write_bot(tmp_path, attribute="import knobs; book = open('book.txt').read()")
    done = arena("check", bot, *SWARM)
    assert "It needs book.txt, knobs.py, which a sandbox would hide" in done.stderr


def logging_engine(tmp_path):
    (tmp_path / "e.py").write_text("open('e.log', 'w')\n" + (UNRULY / "engine.py").read_text())
    return "cmd:" + shlex.join([sys.executable, "e.py", "chatty"])


def test_the_file_that_an_engine_writes_is_named_without_bubblewrap(arena, tmp_path):
    done = arena("check", logging_engine(tmp_path), *SWARM, env=NO_BUBBLEWRAP)
    assert outcomes(done)[7] == "not tested"
    assert "It writes e.log, which fails in a sandbox" in done.stderr


@slow
@needs("bwrap")
def test_bubblewrap_catches_what_a_child_process_writes(arena, tmp_path):
    bot = folder_bot(tmp_path, attribute="assert not os.system('echo > child.txt')")
    done = arena("check", bot, *SWARM, status=1)
    assert "writes ada/child.txt, so it would forfeit in a sandbox" in flat(done)


@needs("bwrap")
def test_a_strangers_bot_never_runs_outside_the_sandbox(arena, tmp_path):
    bot = folder_bot(tmp_path, "open('debug.txt', 'w')")
    done = arena("check", bot, *SWARM, "--sandbox", status=1)
    assert "Read-only file system: 'debug.txt'" in flat(done)
    assert "writes only in the temporary folder" in flat(done)
    assert "bubblewrap" in arena("check", bot, "--sandbox", status=1, env=NO_BUBBLEWRAP).stderr
    assert not (tmp_path / "ada/debug.txt").exists()
