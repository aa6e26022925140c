"""A bot is made of the files that it reads, in any language, and of no others."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.conftest import ARENA, needs
from tests.processes import played, records, write
from tests.toys import (
    JAVA_ENGINE,
    NODE_ENGINE,
    PYTHON_ENGINE,
    bot,
    enter,
    reads,
    refusal,
    run,
    said,
    shell,
    versions,
)


def assert_is_a_change(folder, ada, edit, how, **keys):
    """It says 1 before the edit and 9 after it, and the two are never stored as one bot."""
    enter(folder, [ada, "five.py"], **keys)
    results = run(folder)
    edit()
    enter(folder, [ada, "five.py"], rounds=2, **keys)
    assert f"  ada: {how}" in refusal(folder).splitlines()
    assert played(results) == 2
    run(folder, allow_changed=True)
    assert versions(results) == [[1], [9]]


@pytest.mark.parametrize(
    ("entry", "file", "keys"),
    [
        ("ada.py", "weights.json", {}),
        pytest.param("ada/bot.py", "ada/book.pgn", {}, marks=pytest.mark.slow),
        pytest.param(
            "ada/bot.py",
            "ada/weights.json",
            {"sandbox": True},
            marks=[pytest.mark.slow, needs("bwrap")],
        ),
    ],
    ids=["beside it", "a book", "in the sandbox"],
)
def test_new_data_makes_another_bot(tmp_path, entry, file, keys):
    write(tmp_path, {entry: bot(reads(file.removeprefix("ada/"))), file: "1"})
    assert_is_a_change(
        tmp_path, entry, lambda: write(tmp_path, {file: "9"}), f"{file} differs", **keys
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer",
    [
        f"{reads('books/new.txt')} if os.path.exists(HERE / 'books/new.txt') else 1",
        "max(path.read_text() for path in HERE.glob('books/*.txt'))",
    ],
    ids=["asked for", "listed"],
)
def test_an_optional_file_that_appears_makes_another_bot(tmp_path, answer):
    write(tmp_path, {"ada.py": bot(answer), "books/old.txt": "1"})
    appear = {"books/new.txt": "9"}
    assert_is_a_change(tmp_path, "ada.py", lambda: write(tmp_path, appear), "books/new.txt is new")


@pytest.mark.slow
def test_a_database_that_is_opened_for_writing_but_only_read_counts(tmp_path):
    def store(number):
        with closing(sqlite3.connect(tmp_path / "book.db")) as book:
            book.executescript(f"DROP TABLE IF EXISTS b; CREATE TABLE b AS SELECT {number}")

    query = "sqlite3.connect(HERE / 'book.db').execute('SELECT * FROM b').fetchone()[0]"
    write(tmp_path, {"ada.py": bot(query, top="import sqlite3")})
    store(1)
    assert_is_a_change(tmp_path, "ada.py", lambda: store(9), "book.db differs")


@pytest.mark.slow
def test_a_link_that_is_pointed_elsewhere_makes_another_bot(tmp_path):
    write(tmp_path, {"ada.py": bot(reads("current/net")), "v1/net": "1", "v2/net": "9"})
    (tmp_path / "current").symlink_to("v1")
    assert_is_a_change(
        tmp_path, "ada.py", lambda: shell(tmp_path, "ln -sfn v2 current"), "current/net differs"
    )


@pytest.mark.slow
def test_a_helper_counts_by_its_source_though_python_reads_its_bytecode(tmp_path):
    write(tmp_path, {"wren.py": PYTHON_ENGINE, "plan.py": "number = 1"})
    subprocess.run([sys.executable, "-m", "py_compile", "plan.py"], cwd=tmp_path, check=True)
    assert list(tmp_path.glob("__pycache__/plan.*.pyc"))
    ada = {"name": "ada", "command": [sys.executable, "wren.py"]}
    edit = {"plan.py": "number = 4 + 5"}
    assert_is_a_change(tmp_path, ada, lambda: write(tmp_path, edit), "plan.py differs")


@pytest.mark.slow
@needs("node")
def test_a_file_that_node_requires_counts(tmp_path):
    write(tmp_path, {"wren.js": NODE_ENGINE, "plan.js": "exports.number = 1"})
    ada, edit = {"name": "ada", "command": ["node", "wren.js"]}, {"plan.js": "exports.number = 9"}
    assert_is_a_change(tmp_path, ada, lambda: write(tmp_path, edit), "plan.js differs")


@pytest.mark.slow
@needs("javac")
def test_a_jar_on_the_class_path_of_a_jar_counts(tmp_path):
    def build_plan(number):
        source = f"class Plan {{ static int number() {{ return {number}; }} }}"
        write(tmp_path, {"Plan.java": source})
        shell(tmp_path, "javac Plan.java && mkdir -p lib && jar cf lib/plan.jar Plan.class")

    build_plan(1)
    manifest = "Main-Class: Wren\nClass-Path: lib/plan.jar\n"
    write(tmp_path, {"Wren.java": JAVA_ENGINE, "manifest": manifest})
    shell(tmp_path, "javac Wren.java && jar cfm wren.jar manifest Wren.class")
    ada = {"name": "ada", "command": ["java", "-jar", "wren.jar"]}
    assert_is_a_change(tmp_path, ada, lambda: build_plan(9), "lib/plan.jar differs")


def test_a_file_that_is_only_mentioned_or_written_is_no_part_of_it(tmp_path):
    script = f'echo see notes.txt >&2\ndate >> started.csv\nexec "{sys.executable}" wren.py\n'
    files = {"go.sh": script, "wren.py": PYTHON_ENGINE, "plan.py": "number = 1", "notes.txt": "a"}
    bots = [{"name": "ada", "command": ["sh", "go.sh"]}, "five.py"]
    enter(tmp_path, bots, files)
    run(tmp_path)
    enter(tmp_path, bots, {"notes.txt": "b", "started.csv": ""}, rounds=2)
    results = run(tmp_path)
    assert (played(results), versions(results)) == (4, [[1]])


@pytest.mark.slow
@pytest.mark.parametrize(
    "save",
    [
        "cache.write_text(text)",
        "(new := HERE / str(os.getpid())).write_text(text); new.rename(cache)",
    ],
    ids=["in place", "by renaming"],
)
def test_a_cache_that_two_workers_read_and_write_is_no_part_of_it(tmp_path, save):
    ada = bot(1, f"cache = HERE / 'cache'; text = cache.read_text() + '.'; {save}")
    enter(tmp_path, ["ada.py", "five.py"], {"ada.py": ada, "cache": ""}, rounds=20)
    run(tmp_path, workers=2)
    enter(tmp_path, ["ada.py", "five.py"], rounds=30)
    results = run(tmp_path, workers=2)
    assert (played(results), versions(results)) == (60, [[1]])
    assert (tmp_path / "cache").read_text()


def test_a_bare_command_is_the_one_in_its_dir_and_not_a_namesake(tmp_path, monkeypatch):
    for folder, number in ("old", 1), ("new", 9), ("installed", 5):
        engine = PYTHON_ENGINE.replace("from plan import number", f"number = {number}")
        write(tmp_path / folder, {"wren": f"#!{sys.executable}\n{engine}"})
        (tmp_path / folder / "wren").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "installed"), prepend=os.pathsep)
    enter(tmp_path, [{"name": name, "dir": name, "command": ["wren"]} for name in ("old", "new")])
    results = run(tmp_path)
    assert (versions(results, "old"), versions(results, "new")) == ([[1]], [[9]])


def test_another_value_under_env_makes_another_bot(tmp_path):
    write(tmp_path, {"ada.py": bot("os.environ['LEVEL']")})
    ada = {"use": "ada.py", "env": {"LEVEL": "1"}}
    how = "its command, class, `env`, a secret or its built-in revision differs"
    assert_is_a_change(tmp_path, ada, lambda: ada["env"].update(LEVEL="9"), how)


def test_a_short_secret_cannot_be_found_or_guessed_from_the_results(tmp_path, monkeypatch):
    pin = "q7Zk"
    ada = bot(1, "assert len(os.environ['PIN']) == 4")
    bots = [{"use": "ada.py", "env": {"PIN": pin}}, "five.py"]
    enter(tmp_path, bots, {"ada.py": ada})
    mine = run(tmp_path)
    stored = b"".join(path.read_bytes() for path in mine.rglob("*") if path.is_file())
    assert pin.encode() not in stored
    for text in pin, f"PIN={pin}", json.dumps({"PIN": pin}), json.dumps([["PIN", pin]]):
        for method in "md5", "sha1", "sha256", "sha512", "blake2b":
            assert hashlib.new(method, text.encode()).hexdigest()[:8].encode() not in stored

    # Even the right guess gives another user nothing to compare, so they cannot resume either.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
    theirs = run(tmp_path, out="theirs")
    assert said(mine).keys().isdisjoint(said(theirs))
    assert said(mine, "five") == said(theirs, "five")
    enter(tmp_path, bots, rounds=2)
    assert "`env`" in refusal(tmp_path)
    assert played(mine) == 2


# Runs a command in which the system call `seccomp` fails, as it does in some containers.
WITHOUT_SECCOMP = """import ctypes, errno, os, struct, sys
number = {"x86_64": 317, "aarch64": 277}[os.uname().machine]
load_number, fail, allow = (0x20, 0, 0, 0), 0x50000 | errno.EPERM, 0x7FFF0000
steps = [load_number, (0x15, 0, 1, number), (6, 0, 0, fail), (6, 0, 0, allow)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, word(1), word(0), word(0), word(0)) == 0  # PR_SET_NO_NEW_PRIVS
assert prctl(22, word(2), program) == 0  # PR_SET_SECCOMP
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entry", "files", "counted"),
    [
        ("ada/bot.py", [], ["net", "notes"]),
        ("ada/ada.py", [], ["net", "notes"]),
        ("ada/ada.py", ["ada/net"], ["net"]),
    ],
    ids=["a folder", "a file", "with files"],
)
def test_where_the_kernel_refuses_what_is_declared_counts(tmp_path, entry, files, counted):
    def run_blind(rounds, status):
        ada = {"name": "ada", "use": entry} | ({"files": files} if files else {})
        enter(tmp_path, [ada, "random"], rounds=rounds)
        command = [sys.executable, "-c", WITHOUT_SECCOMP, *ARENA, "run", "cup.yaml", "--workers=1"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240)
        assert done.returncode == status, done.stderr
        return done.stderr

    write(tmp_path, {entry: bot(reads("net")), "ada/net": "1", "ada/notes": "a"})
    run_blind(1, status=0)
    write(tmp_path, {"ada/net": "9", "ada/notes": "b"})
    message = run_blind(2, status=2)
    assert [name for name in ("net", "notes") if f"ada/{name} differs" in message] == counted
    assert "does not let arena see what a bot reads" in message
    write(tmp_path, {"ada/net": "1"} | ({} if files else {"ada/notes": "a"}))
    run_blind(2, status=0)
    results = tmp_path / "results/cup"
    assert (len(records(results)), versions(results)) == (4, [[1]])
