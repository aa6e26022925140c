"""A folder with a Makefile is a bot: built once, in a copy, and known by its source."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena import load_bot
from arena.errors import InputError
from arena.origin import SUBMISSION_MARK
from arena.players.entrant import Limits
from arena.players.lookup import find_bot, locate
from arena.players.process import build
from arena.players.process.build import MissingToolchain
from arena.players.process.sandbox import built, prepared
from tests.conftest import needs
from tests.processes import play, records, running, wait_until, write
from tests.toys import (
    C_ENGINE,
    JAVA_ENGINE,
    RUST_ENGINE,
    editor,
    enter,
    refusal,
    run,
    saves,
    shell,
    versions,
)

pytestmark = [needs("make"), needs("cc")]
slow, sandboxed = pytest.mark.slow, needs("bwrap")
MAKEFILE = "bot: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -o $@ $^\n"
HIGH = ["--game", "./high.py", "--time", "20s"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_LADDER", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


def plan(number):
    return f"int number(void) {{ return {number}; }}\n"


def ada(number=3, also="", stranger=False, **files):
    """`also` is one more line of the rule that makes ./bot."""
    makefile = MAKEFILE + (f"\t{also}\n" if also else "")
    files = {"Makefile": makefile, "main.c": C_ENGINE, "plan.c": plan(number)} | files
    write(Path("ada"), files | ({SUBMISSION_MARK: ""} if stranger else {}))


def cup(folder, **keys):
    enter(folder, ["./ada/", "./two.py"], **keys)


def problem():
    return built(find_bot("./ada/").program, Limits(), again=True).problem


def counting(folder):
    return f"echo >> {folder / 'builds'}"


def builds():
    return len(Path("builds").read_text()) if Path("builds").exists() else 0


def test_it_is_built_once_in_a_copy_and_a_look_builds_nothing(tmp_path, arena):
    ada(also=counting(tmp_path))
    cup(tmp_path)
    before = sorted(Path("ada").iterdir())
    arena("run", "cup.yaml", "--dry-run")
    assert builds() == 0
    assert play(tmp_path).notes == ["Building ./ada/ (1 of 1)"]
    assert not any("Building" in note for note in play(tmp_path).notes)
    assert versions(run(tmp_path, workers=2)) == [[3]]
    assert versions(run(tmp_path, fresh=True)) == [[3]]
    assert builds() == 1 and sorted(Path("ada").iterdir()) == before


def test_old_products_never_play_and_are_no_part_of_the_bot(tmp_path):
    ada(7)
    shell("ada", "make")
    ada(3)
    os.utime("ada/plan.c", (0, 0))
    cup(tmp_path)
    assert versions(run(tmp_path)) == [[3]]
    shell("ada", "make -B && rm main.o && echo notes > README")
    cup(tmp_path, rounds=2)
    results = run(tmp_path)
    assert len(records(results)) == 4 and versions(results) == [[3]]


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        ({"plan.c": plan(4)}, "ada/plan.c differs"),
        ({"more.c": "int more;\n"}, "ada/more.c is new"),
        ({"Makefile": f"CFLAGS = -O1\n{MAKEFILE}"}, "ada/Makefile differs"),
    ],
)
def test_a_resume_notices_an_edit(tmp_path, edit, told):
    ada()
    cup(tmp_path)
    run(tmp_path)
    ada(**edit)
    cup(tmp_path, rounds=2)
    assert told in refusal(tmp_path)
    assert len(versions(run(tmp_path, allow_changed=True))) == 2


def test_it_runs_beside_its_products_and_the_data_that_it_reads_counts(tmp_path):
    reads = "#include <stdio.h>\nint read_from(char *name) { int n = 0;"
    reads += ' fscanf(fopen(name, "r"), "%d", &n); return n; }\n'
    reads += 'int number(void) { return read_from("book") + read_from("made"); }\n'
    ada(also="echo 1 > made", book="2", **{"plan.c": reads})
    cup(tmp_path)
    assert versions(run(tmp_path)) == [[3]]
    Path("ada/book").write_text("5")
    cup(tmp_path, rounds=2)
    assert "ada/book differs" in refusal(tmp_path)


def test_an_edit_during_a_run_leaves_that_run_alone(tmp_path):
    ada()
    enter(tmp_path, ["./ada/", "./ed.py"], {"ed.py": editor({0: saves("ada/plan.c", plan(8))})})
    assert versions(run(tmp_path)) == [[3]] and Path("ada/plan.c").read_text() == plan(8)


def test_a_failed_build_shows_the_first_error(tmp_path):
    ada(**{"plan.c": "#warning harmless\nint number(void) { return nine; }\nint b = ten;\n"})
    cup(tmp_path)
    told = refusal(tmp_path)
    assert "ada does not build" in told and "\n    plan.c:2:" in told and "nine" in told
    assert not any(word in told for word in ("harmless", "ten;", ".cache"))


@slow
@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["check", "./ada/", *HIGH], 1),
        (["check", "cup.yaml"], 1),
        (["play", "swarm", "--against", "./ada/"], 1),
        (["ladder", "add", "./ada/", *HIGH], 2),
    ],
)
def test_every_command_shows_the_error(tmp_path, arena, command, status):
    ada("nine")
    cup(tmp_path)
    done = arena(*command, status=status)
    assert all(words in done.stdout + done.stderr for words in ("does not build", "plan.c:1:"))
    assert "ugiok" not in done.stdout


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"plan.c": "int other;\n"}, "number"),
        ({"Makefile": "bot:\n    cc main.c\n"}, "Makefile:2: *** missing separator"),
        ({"Makefile": "all:\n\ttrue\n", "bot": "#!/bin/sh\n"}, "made no executable ./bot"),
        ({"Makefile": "bot:\n\t./generate\n"}, "./generate"),
        ({"Makefile": f"bot:\n\tmkdir -p {('a' * 200 + '/') * 25}\n"}, "cannot be measured"),
    ],
)
def test_other_ways_to_fail(files, told):
    ada(**files)
    assert told in problem()


def test_a_failure_is_tried_again_by_the_next_command(tmp_path):
    ada(also=f"test -e {tmp_path / 'library'}")
    assert problem()
    Path("library").touch()
    assert not problem()


@pytest.mark.parametrize("line", ["no-such-cc main.c", "cd . && no-such-cc main.c"])
def test_a_missing_toolchain_is_named_and_nobody_is_skipped_for_it(tmp_path, line):
    ada(also=line)
    enter(tmp_path, ["./ada/", "./two.py", "./five.py"])
    told = (
        "ada/ needs no-such-cc, which is not installed. Install it, or list ada under `withdrawn`"
    )
    with pytest.raises(MissingToolchain, match=told):
        run(tmp_path, skip_broken=True)
    assert not Path("results/cup/matches.db").exists()
    enter(tmp_path, ["./ada/", "./two.py", "./five.py"], withdrawn=["ada"])
    assert {record.black for record in records(run(tmp_path))} == {"two", "five"}


@sandboxed
@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("no-such-cc main.c", "it needs no-such-cc, which is not installed"),
        ("@echo 'javac9: not found'; exit 127", "it needs javac9, which is not installed"),
        ("@echo 'sh: not found'; exit 127", "make exited with status 2"),
    ],
)
def test_a_stranger_that_names_a_missing_program_fails_alone(tmp_path, line, told):
    ada(Makefile=f"bot:\n\t{line}\n", stranger=True)
    assert problem().splitlines()[0] == f"does not build: {told}"
    enter(tmp_path, ["./ada/", "./two.py", "./five.py"])
    assert {record.black for record in records(run(tmp_path, skip_broken=True))} == {"two", "five"}


def test_make_itself_may_be_missing(monkeypatch):
    ada()
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(MissingToolchain, match="needs make, which is not installed"):
        problem()


@pytest.mark.parametrize(
    ("limit", "value", "line", "told"),
    [
        ("MAX_SECONDS", 0.3, "sleep 600", "took more than 0.3 s"),
        ("MAX_PRINTED", 1 << 20, "yes", "printed more than 1 MB"),
        ("MAX_WRITTEN", 1 << 20, "head -c 3000000 /dev/zero > big", "wrote more than 1 MB"),
        (
            "MAX_MEMORY",
            30 << 20,
            "head -c 90000000 /dev/zero | tail | sleep 600",
            "30 MB of memory",
        ),
    ],
)
def test_limits(monkeypatch, limit, value, line, told):
    monkeypatch.setattr(build, limit, value)
    ada(Makefile=f"bot:\n\t{line}\n")
    assert told in problem()


def test_the_time_of_a_build_is_on_no_clock(tmp_path):
    ada(also="sleep 4")
    cup(tmp_path, limits={"startup": "3s"})
    assert versions(run(tmp_path)) == [[3]]


def test_two_at_once_build_once(tmp_path):
    ada(also=f"{counting(tmp_path)}; sleep 0.3")
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(lambda _: problem(), range(3))) == [""] * 3
    assert builds() == 1


def test_a_build_that_was_killed_ends_and_is_begun_anew(tmp_path):
    ada(also=f"{counting(tmp_path)}; test -e {tmp_path / 'go'} || (echo > bot; sleep 600)")
    cup(tmp_path)
    with running(tmp_path, "run", "cup.yaml") as process:
        wait_until(builds)
        process.kill()
        wait_until(lambda: not process.family())
    Path("go").touch()
    assert versions(run(tmp_path)) == [[3]] and builds() == 2


def test_builds_that_were_long_unused_are_removed():
    places = []
    for number in (1, 2, 3):
        ada(Makefile=f"bot:\n\tcp main.c bot # {number}\n")
        assert not problem()
        places.append(find_bot("./ada/").program.recipe.place)
        if number == 2:
            os.utime(places[0], (0, 0))
    assert [place.exists() for place in places] == [False, True, True]


@sandboxed
def test_a_strangers_build_is_confined_and_so_is_its_product(tmp_path):
    write(tmp_path, {"private": "8"})
    private = tmp_path / "private"
    steps = [
        f"! cat {private}",
        "! cat link",
        f"! touch {tmp_path / 'ada/mark'}",
        "(touch ../own.json; true)",
        f"test $$(readlink /proc/self/ns/net) != '{Path('/proc/self/ns/net').readlink()}'",
        f"ln -s {private} out",
        "ln -s main.c in",
        f"{sys.executable} -c 'import os; [os.symlink(str(n + 1), str(n)) for n in range(1500)]'",
    ]
    sees = f'#include <stdio.h>\nint number(void) {{ return fopen("{private}", "r") ? 9 : 3; }}\n'
    ada(also=" && ".join(steps), stranger=True, **{"plan.c": sees})
    Path("ada/link").symlink_to(private)
    cup(tmp_path)
    assert versions(run(tmp_path)) == [[3]]
    recipe = find_bot("./ada/").program.recipe
    assert {path.name for path in recipe.place.iterdir()} == {"confined", "confined.json", "lock"}
    assert [path.name for path in recipe.copy(True).iterdir() if path.is_symlink()] == ["in"]


@sandboxed
def test_a_link_brings_no_file_into_the_sandbox(tmp_path):
    write(tmp_path, {"private": "8"})
    ada(also="! cat out && cat in")
    Path("ada/out").symlink_to(tmp_path / "private")
    Path("ada/in").symlink_to("plan.c")
    assert not built(find_bot("./ada/").program, Limits(sandbox=True)).problem


@sandboxed
def test_the_same_source_is_built_apart_for_a_stranger(tmp_path):
    write(tmp_path, {"private": ""})
    ada(also=f"(test -e {tmp_path / 'private'} && echo own || echo confined) > where")
    shutil.copytree("ada", "bob")
    Path("bob", SUBMISSION_MARK).touch()
    programs = [find_bot(spec).program for spec in ("./bob/", "./ada/")]
    prepared(Limits(), programs)
    copies = map(programs[1].recipe.copy, (False, True))
    assert [(copy / "where").read_text() for copy in copies] == ["own\n", "confined\n"]


def test_which_folders_are_built(tmp_path):
    ada()
    assert find_bot("./ada").name == find_bot("./ada/Makefile").name == "ada"
    with pytest.raises(InputError, match=r"write \./ada/"):
        find_bot("ada")
    with pytest.raises(InputError, match=r"\./ has no bot\.py or Makefile"):
        find_bot("./")
    assert "takes no `dir`" in locate("./ada/", tmp_path, dir="ada").program.problem
    with pytest.raises(InputError, match="engine"):
        load_bot("./ada/")
    Path("ada/bot.py").touch()
    assert find_bot("./ada/").program.source and find_bot("./ada/Makefile").program.recipe


@slow
@sandboxed
def test_duel_check_and_tune(tmp_path, arena):
    option = r"option name c type spin default 1 min 0 max 9\n"
    ada(**{"main.c": C_ENGINE.replace("ugiok", f"{option}ugiok")})
    cup(tmp_path)
    arena("duel", "./ada/", "./two.py", *HIGH, "--matches", 2, "--openings", "none", "--out", "d")
    assert versions(tmp_path / "d", "./ada/") == [[3]]
    checked = arena("check", "./ada/", *HIGH).stdout
    assert "ada passed" in checked and re.search("would play in a sandbox +ok", checked)
    arena("tune", "./ada/", "c=0..9", *HIGH, "--matches", 20, "--out", "t")
    assert {record.end for record in records(tmp_path / "t")} == {"rules"}


@slow
@pytest.mark.parametrize("stranger", [False, pytest.param(True, marks=sandboxed)])
def test_a_ladder_freezes_the_source(tmp_path, arena, stranger):
    ada(stranger=stranger)
    cup(tmp_path)
    add = ["ladder", "add", "./ada/", "--matches", 2]
    arena(*add, *HIGH)
    shell("ada", "make")
    assert "this is ada@1" in arena(*add).stderr
    ada(6, stranger=stranger)
    arena(*add)
    assert not list(Path("results/ladder/bots").glob("*/bot"))
    shutil.rmtree("ada")
    shutil.rmtree(".cache/arena")
    enter(tmp_path, ["ada@1", "ada@2"])
    results = run(tmp_path)
    assert [versions(results, name) for name in ("ada@1", "ada@2")] == [[[3]], [[6]]]


@slow
@sandboxed
@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {
                "Makefile": "bot:\n\trustc -o bot main.rs\n",
                "main.rs": RUST_ENGINE,
                "plan.rs": "pub const NUMBER: i32 = 3;",
            },
            marks=needs("rustc"),
        ),
        pytest.param(
            {
                "Makefile": "bot:\n\tjavac Wren.java\n\tcp start bot\n",
                "start": "#!/bin/sh\nexec java Wren\n",
                "Wren.java": JAVA_ENGINE,
                "Plan.java": "class Plan { static int number() { return 3; } }",
            },
            marks=needs("javac"),
        ),
    ],
    ids=["rust", "java"],
)
def test_other_toolchains_work_in_the_sandbox(tmp_path, files):
    write(Path("ada"), files | {SUBMISSION_MARK: ""})
    cup(tmp_path)
    assert versions(run(tmp_path)) == [[3]]
