import os
import pty
import re
import shlex
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import click
import pytest

from arena.cli import COMMANDS
from arena.cli import arena as group
from tests.conftest import ARENA

SCRIPTS = sysconfig.get_path("scripts")
HEAVY = {"numpy", "pandas", "scipy", "matplotlib", "pydantic", "rich", "yaml", "jinja2", "flask"}
HEAVY |= {"PIL", "psutil", "rustworkx", "trueskill", "dask", "distributed", "sqlite3"}
HEAVY |= {"loky", "platformdirs"}
STYLE = re.compile(r"\x1b\[[\d;]*m")


def test_the_script_and_the_module_are_one_command(arena):
    script = subprocess.run([Path(SCRIPTS, "arena"), "--help"], capture_output=True, text=True)
    assert script.stdout == arena("--help").stdout
    assert script.stdout.startswith("Usage: arena ")
    assert re.search(r"Examples?:\n +arena ", script.stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_that_the_command_accepts(name):
    command = group.get_command(click.Context(group), name)
    text = command.get_help(click.Context(command))
    assert text.count("[") == text.count("]"), "a default is cut short"
    examples = re.findall(rf"^ +arena {name}\b(.*)", text.partition("Example")[2], re.MULTILINE)
    assert examples
    for example in examples:
        command.make_context(name, shlex.split(re.split(r" [|>#]", example)[0]))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("re", ["redo", "report", "replay"]),
        ("run --dr", ["--dry-run"]),
        ("check m", ["mcts", "mine.py"]),
        ("duel mcts gr", ["greedy"]),
        ("duel a b --game c", ["cilchefor"]),
    ],
)
def test_bash_completes(tmp_path, line, offered):
    (tmp_path / "mine.py").touch()
    script = f"""
        eval "$(_ARENA_COMPLETE=bash_source arena)"
        COMP_WORDS=(arena {line}) COMP_CWORD={len(line.split())}
        _arena_completion arena
        echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert (done.stdout.decode().split(), done.stderr) == (offered, b"")


def on_a_terminal(command, keys, no_color):
    """All that the command shows. The keys are typed once it has shown something."""
    ours, theirs = pty.openpty()
    env = os.environ | {"NO_COLOR": no_color, "TERM": "xterm-256color"}
    shown = b""
    with subprocess.Popen(
        [*ARENA, *shlex.split(command)], stdin=theirs, stdout=theirs, stderr=theirs, env=env
    ) as process:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end is closed
            while chunk := os.read(ours, 4096):
                os.write(ours, b"" if shown else keys)
                shown += chunk
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("replay --game swarm --moves c3 --at 1", b"q"),
        ("play swarm --against random", b"c3\nquit\n"),
        ("check random --size 3", b""),
    ],
)
@pytest.mark.slow
def test_no_color(command, keys):
    assert STYLE.search(on_a_terminal(command, keys, no_color=""))
    assert not STYLE.search(on_a_terminal(command, keys, no_color="1"))


@pytest.mark.parametrize(
    "command", ["--help", "--version", "games", "check random", "replay --game swarm --moves c3"]
)
@pytest.mark.slow
def test_a_closed_pipe_is_no_error(command):
    reading, writing = os.pipe()
    os.close(reading)
    env = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(
        [*ARENA, *command.split()], stdout=writing, stderr=subprocess.PIPE, env=env
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_import_and_help_are_light():
    code = "import sys, arena.cli; arena.cli.arena(['--help'], standalone_mode=False)\n"
    code += "print(*sys.modules)"
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "arena.cli.run" in loaded
    assert not loaded & HEAVY


def test_a_bots_process_is_light(arena, tmp_path):
    (tmp_path / "curious.py").write_text(
        "import sys\nfrom arena import Bot\n"
        "class Curious(Bot):\n"
        "    def choose_move(self, state, clock):\n"
        "        print(*sys.modules)\n"
        "        return state.random_move(self.rng)\n"
    )
    done = arena("engine", "curious.py", input="ugi\nuginewgame\nposition startpos\ngo\n")
    loaded = set(done.stderr.split())
    assert "arena.games.swarm" in loaded
    assert not loaded & (HEAVY | {"click"})


@pytest.mark.parametrize("call", ["arena.cli.main()", "arena.run_tournament('cup.yaml')"])
def test_native_windows_is_sent_to_wsl(call):
    # What Windows lacks must not be needed before the message either.
    missing = "dict.fromkeys(['fcntl', 'termios', 'tty', 'pty', 'resource', 'pwd'])"
    code = f"import sys, click; sys.modules.update({missing}); import arena.cli\n"
    code += f"sys.platform = 'win32'; {call}"
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert done.returncode == 1
    assert "under WSL" in done.stderr.splitlines()[-1]


def test_a_dependencys_warning_is_not_shown(arena, tmp_path):
    info = tmp_path / "noisy-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[arena.games]\nnoisy = noisy:Game\n")
    (tmp_path / "noisy.py").write_text("import warnings\nwarnings.warn('soon', FutureWarning)\n")
    path = {"PYTHONPATH": str(tmp_path)}
    assert arena("games", env=path).stderr == ""
    assert "soon" in arena("games", env=path | {"PYTHONWARNINGS": "default"}).stderr


def test_output_to_a_full_disk_fails_once_and_plainly():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*ARENA, "games"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device\n")
