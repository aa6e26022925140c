"""Uploads with a Makefile."""

import os
import shutil
from io import BytesIO
from zipfile import ZipFile

import pytest

from arena.contest.client import _packed
from tests.conftest import needs
from tests.contest.contests import Event, eventually
from tests.processes import write
from tests.submissions.downloads import tree
from tests.toys import C_ENGINE, HIGH

contest = pytest.mark.contest
SETTINGS = {"games": "[./high.py]", "openings": "none"}


def made(answer="3", compiler="cc"):
    source = f"{C_ENGINE}int number() {{ return {answer}; }}\n"
    return {"Makefile": f"bot:\n\t{compiler} -o bot main.c\n", "main.c": source}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write(tmp_path, {"high.py": HIGH.format(length=2)})
    return tmp_path


def test_submit_leaves_out_what_is_known_to_be_a_product(tmp_path):
    write(tmp_path / "wren", made() | {"bot": "", "target/CACHEDIR.TAG": "", "target/a/b.o": ""})
    with ZipFile(BytesIO(_packed(tmp_path / "wren")[1])) as sent:
        assert sent.namelist() == ["wren/Makefile", "wren/main.c"]


@contest
@needs("bwrap")
def test_an_upload_is_built_checked_played_and_collected(folder):
    with Event(folder, "ada", **SETTINGS) as event:
        failed = event.upload("ada", made("nine"))
        assert failed["state"] == "failed" and "\n    main.c:11:" in failed["problem"]
        assert str(folder) not in failed["problem"]
        assert event.upload("ada", made())["version"] == "ada@1"
        assert event.rested()["ada"]["matches"] >= 4
        assert event.ask("/matches/1.json").json["end"] == "rules"
    assert event.command("collect", "class").stderr.endswith("class/*/\n")
    assert set(tree(folder / "class/ada")) == {"Makefile", "main.c"}


@contest
@needs("bwrap")
def test_an_upload_waits_for_its_toolchain_and_holds_up_nothing(folder, arena, monkeypatch):
    (tools := folder.with_name(f"{folder.name}-tools") / "bin").mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tools}")
    write(folder / "wren", made(compiler="luajit9"))
    lack = "needs luajit9, which is not installed"
    with Event(folder, "ada", "ben", **SETTINGS) as event:
        for name in ("ada", "ben"):
            assert lack in arena("submit", "wren", "--to", event.link(name), status=2).stderr
        assert lack in event.ask("/me", "ada").text and eventually(lambda: lack in event.log)
        status = event.command("status").stdout
        assert "Being checked: 0\nWaiting for you: 2\n" in status
        assert f"ben: Building it on the server {lack}" in status
        assert event.upload("ada", made())["version"] == "ada@1"
        assert "Waiting for you: 1\n  ben" in event.command("status").stdout
        collected = event.command("collect", "class")
        assert "ada@1" in collected.stdout and "upload of ben is left out" in collected.stderr
        assert "upload of ada" not in collected.stderr
        arena("submit", "wren", "--to", event.link("ada"), status=2)
        assert "ada@1" in event.command("collect", "again").stdout
        roster = (folder / "again/roster.csv").read_text()
        assert "an upload after ada@1 could not be checked" in roster
        # The sandbox shows the interpreters on the PATH, and this name passes for one.
        write(tools.parent, {"bin/luajit9": f'#!/bin/sh\nexec {shutil.which("cc")} "$@"\n'})
        assert event.upload("ben", made(compiler="luajit9"))["version"] == "ben@1"
