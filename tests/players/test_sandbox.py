import os
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE

import pytest

from arena import load_game
from arena.errors import ArenaError
from arena.players.entrant import Limits
from arena.players.lookup import find_bot
from arena.players.process import sandbox as module
from arena.players.process import tree
from arena.players.process.cache import ProcessCache
from arena.players.process.probe import Probe, run_probe
from tests.conftest import needs
from tests.processes import engine, match, records, unruly, write_tournament

pytestmark = needs("bwrap")

PROBE = """
import os, socket
from arena_bots.random_bot import RandomBot

def can(action):
    try:
        action()
    except OSError:
        return False
    return True

class Probe(RandomBot):
    def __init__(self, reads, writes, port, pid):
        import numpy, helper
        print("reads", [path for path in reads if os.access(path, os.R_OK)])
        print("writes", [path for path in writes if can(lambda: open(path, "a").close())])
        print("connects", can(lambda: socket.create_connection(("127.0.0.1", port)).close()))
        print("signals", can(lambda: os.kill(pid, 0)))
        print("secret", os.environ.get("ARENA_TEST_SECRET"))
"""


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.slow
def test_what_a_bot_can_reach(arena, tmp_path, sandbox):
    """The run without a sandbox shows that each probe can succeed."""
    home, mine = tmp_path / "home", tmp_path / "submissions/probe"
    rival = tmp_path / "submissions/rival/bot.py"
    for folder in (home, mine, rival.parent):
        folder.mkdir(parents=True)
    (home / "notes").write_text("private")
    (mine / "bot.py").write_text(PROBE)
    (mine / "helper.py").write_text("")
    rival.write_text("from arena_bots.greedy import Greedy\nclass Rival(Greedy): pass")
    checkout = Path(__file__).parents[2] / "pyproject.toml"
    database = tmp_path / "results/cup/matches.db"
    reads = list(map(str, [home / "notes", rival, database, tmp_path / "cup.yaml", checkout]))
    writes = list(map(str, [mine / "helper.py", mine / "new.log"]))
    with socket.create_server(("127.0.0.1", 0)) as server:
        params = {"reads": reads, "writes": writes, "port": server.getsockname()[1]}
        probe = {"use": "submissions/probe/bot.py", "params": params | {"pid": os.getpid()}}
        write_tournament(tmp_path, bots=[probe, str(rival)], sandbox=sandbox)
        arena("run", "cup.yaml", env={"HOME": str(home), "ARENA_TEST_SECRET": "hush"})
    first, second = records(database.parent)
    assert first.end == second.end == "rules"
    assert second.output["white"].splitlines()[-5:] == [
        f"reads {[] if sandbox else reads}",
        f"writes {[] if sandbox else writes}",
        f"connects {not sandbox}",
        f"signals {not sandbox}",
        f"secret {None if sandbox else 'hush'}",
    ]


def test_only_the_private_temporary_folders_are_writable(tmp_path):
    folders = ["/", "/usr", "/dev", "/etc", f"{sys.prefix}/lib", "/tmp", "/dev/shm"]
    how = (
        f"print([f for f in {folders} if os.access(f, os.W_OK)]); open('/tmp/{tmp_path.name}', 'w')"
    )
    assert match(unruly(how), sandbox=True).output["black"] == "['/tmp', '/dev/shm']\n"
    assert not Path("/tmp", tmp_path.name).exists()


def test_a_private_folder_inside_a_shown_one_is_hidden(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/grades").touch()
    bot = unruly(f"print(os.listdir('{tmp_path}/results'))")
    bot = replace(bot, program=replace(bot.program, files=(*bot.program.files, tmp_path)))
    assert match(bot, sandbox=True).output["black"] == "['grades']\n"
    assert match(bot, sandbox=True, hidden=(tmp_path / "results",)).output["black"] == "[]\n"


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.slow
def test_no_cpu_while_the_rival_thinks(sandbox):
    how = """
if not state.history:
    spin = [sys.executable, '-c', 'while True: pass']
    self.child = subprocess.Popen(spin, start_new_session=True)
elif len(state.history) == 4:
    for pause in (0, 2):
        time.sleep(pause)
        print(sum(map(int, open(f'/proc/{self.child.pid}/stat').read().split()[13:15])))
"""
    record = match(unruly(how, "always"), unruly("time.sleep(2)"), sandbox=sandbox)
    on_their_time, with_its_own = map(int, record.output["black"].split())
    assert on_their_time < 15 < with_its_own  # hundredths of a second


def test_a_process_that_is_new_since_the_last_freeze_is_frozen_too():
    forks = "while read line; do setsid sleep 600 & echo $!; done"
    command = ["sh", "-c", f"sh -c '{forks}'; exit"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0) as root:
        freezer, children = tree.Freezer(root.pid), []
        try:
            for _ in range(20):
                root.stdin.write(b"fork\n")
                children.append(int(root.stdout.readline()))
                freezer.freeze()
                assert freezer.pids[1:] == children
                freezer.thaw()
        finally:
            tree.send(children, signal.SIGKILL)


def test_remembered_ids_are_not_signalled_once_they_may_have_been_reused(monkeypatch):
    freezer, sent = tree.Freezer(os.getpid()), []
    monkeypatch.setattr(tree, "TICK", 60)
    monkeypatch.setattr(tree, "send", lambda pids, _: sent.extend(pids))
    monkeypatch.setattr(tree, "descendants", lambda _: [] if freezer.pids else [12345])
    freezer.freeze()
    subprocess.run(["true"], check=True)
    freezer.freeze()
    assert sent == [12345]


def test_orphans_that_have_ended_do_not_pile_up():
    """Moves this short never go by `expect`, which would wake the process that reaps them."""
    bot = unruly("os.system('true & ' * 5); time.sleep(0.004)", "always")
    record = match(bot, game="cilchefor-7", sandbox=True)
    assert record.end == "rules" and len(record.moves) > 2 * 256 / 5


@pytest.mark.parametrize(
    ("timers", "detail"), [(2, ""), (200, "black kept waking itself during its rival's turn")]
)
def test_a_bot_that_keeps_waking_itself_forfeits(timers, detail):
    how = f"""
import struct
libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
for number in range({timers}):
    libc.timer_create(1, struct.pack('Qii48x', 0, signal.SIGCONT, 0), ctypes.byref(timer))
    libc.timer_settime(timer, 0, struct.pack('4q', 0, 0, 0, (20 + 4 * number) * 10**6), None)
"""
    assert match(unruly(how), unruly("time.sleep(1)"), sandbox=True).detail == detail


def test_a_bot_that_dies_between_quick_moves_has_crashed():
    bot = unruly("if len(state.history) == 8: os._exit(3)", "always")
    record = match(bot, time="3s", sandbox=True)
    assert (record.end, record.detail) == ("crash", "black exited with status 3")


@pytest.mark.parametrize(
    ("how", "end", "detail"),
    [
        ("ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("time.sleep(600)", "timeout", "did not move"),
        ("b'x' * (300 << 20)", "memory", "200 MB"),
    ],
)
@pytest.mark.slow
def test_faults_are_told_apart_in_the_sandbox_too(how, end, detail):
    record = match(unruly(how), time="3s", sandbox=True, memory=200 << 20)
    assert record.end == end
    assert detail in record.detail


def test_engines_and_warm_processes_play_the_same_in_the_sandbox():
    with ProcessCache() as cache:
        matches = [match(engine("plain"), sandbox=s, cache=cache) for s in (True, True, False)]
    assert matches[0].end == "rules"
    assert matches[0].moves == matches[1].moves == matches[2].moves


@pytest.mark.parametrize("source", ["import helper", "import os; os._exit(3)"])
def test_a_bot_that_cannot_start_says_whether_it_ran_in_the_sandbox(tmp_path, source):
    (tmp_path / "ada.py").write_text(source)
    bot, boards = find_bot("./ada.py", tmp_path), (load_game("swarm"),)
    free, confined = (run_probe(Probe(0, bot, boards, Limits(sandbox=s))) for s in (False, True))
    assert confined.problem == f"{free.problem} (it ran in the sandbox)"


def test_without_bubblewrap_nothing_is_played(arena, tmp_path):
    write_tournament(tmp_path, sandbox=True)
    said = arena("run", "cup.yaml", env={"PATH": str(tmp_path)}, status=1)
    assert "needs bubblewrap" in said.stderr
    assert not (tmp_path / "results").exists()


def test_a_bot_has_a_user_name_and_can_make_no_user_namespace():
    how = "import getpass; print(getpass.getuser(), ctypes.CDLL(None).unshare(0x10000000))"
    options = subprocess.run(["bwrap", "--help"], capture_output=True, text=True).stdout
    user, status = match(unruly(how), sandbox=True).output["black"].split()
    assert (user, status == "-1") == ("bot", "--disable-userns" in options)


def stand_in(folder, monkeypatch, script):
    """A bwrap that runs `script` first."""
    (folder / "bwrap").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("bwrap")} "$@"')
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


def test_an_old_bubblewrap_will_do(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, 'case "$*" in *--size*|*--disable-userns*) exit 1;; esac')
    assert match(unruly(), sandbox=True).end == "rules"


def test_a_failure_names_the_remedies_that_fit_the_machine(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "echo setting up uid map: Permission denied >&2; exit 1")
    setting = tmp_path / module._APPARMOR.name
    setting.write_text("1\n")
    monkeypatch.setattr(module, "_APPARMOR", setting)
    monkeypatch.setattr(module, "_CONTAINERS", {tmp_path: module._CONTAINERS[Path("/.dockerenv")]})
    with pytest.raises(ArenaError, match=r"uid map.*\n.*seccomp=unconfined.*\n.*Ubuntu 24"):
        module.require_sandbox()
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(ArenaError, match="needs Linux"):
        module.require_sandbox()
