import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from arena.report import receipts
from arena.report.export import write_report
from arena.report.receipts import current_files, inputs_of, keep_receipt
from arena.report.report import build_report
from arena.store.writer import write_store
from tests.leagues import league, match, score

FILES = {"report.html": b"the page", "show.html": None}


def is_current(folder, **options):
    return bool(current_files(folder, inputs_of(build_report([folder], **options))))


@pytest.fixture
def cup(tmp_path):
    folder = league(tmp_path / "cup", [match("a", "b"), match("b", "a", size=4)])
    (folder / "report.html").write_bytes(FILES["report.html"])
    keep_receipt(folder, inputs_of(build_report([folder])), FILES)
    assert is_current(folder)
    return folder


def test_an_unchanged_report_says_the_same_and_draws_nothing(arena, tmp_path):
    folder = league(tmp_path / "cup", score("new", "old", 6, moves=("a1",)))
    first = arena("report", "cup")
    made = {path: path.stat().st_ctime_ns for path in folder.rglob("*.*") if ".db" not in path.name}
    again = arena("report", "cup", env={"PYTHONPROFILEIMPORTTIME": "1"})
    lines = again.stderr.splitlines()
    said = [line for line in lines if not line.startswith("import time:")]
    assert (again.stdout, said) == (first.stdout, first.stderr.splitlines())
    assert "Warning: many matches repeat" in first.stderr
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert imported & {"pandas", "matplotlib", "scipy", "jinja2", "pydantic"} == {"pandas"}
    assert len(made) == 5 and made == {path: path.stat().st_ctime_ns for path in made}


def test_a_file_that_was_edited_is_made_again(tmp_path):
    report = build_report([league(tmp_path, [match("a", "b")])])
    write_report(report, tmp_path)
    for name in ("report.html", "ratings.csv", "plots/rating-history.png"):
        right = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(right[::-1])
        assert write_report(report, tmp_path) == ["report.html"]
        assert (tmp_path / name).read_bytes() == right


@pytest.mark.parametrize(
    "change",
    [
        "rm report.html",
        "rm report.html; mkfifo report.html",
        "mv report.html ../page; ln -s ../page report.html",
        "echo old > show.html",
        "mkdir analysis; echo {} > analysis/found.json",
    ],
)
def test_a_change_to_the_folder_is_noticed(cup, change):
    subprocess.run(change, shell=True, cwd=cup, check=True)
    assert not is_current(cup)


@pytest.mark.parametrize("options", [{"method": "elo"}, {"size": 3}], ids=str)
def test_other_options_are_noticed(cup, options):
    assert not is_current(cup, **options)


def test_a_change_that_is_only_in_a_running_writers_log_is_noticed(cup):
    with write_store(cup) as store:
        store.set_meta("remark", 1)
        keep_receipt(cup, inputs_of(build_report([cup])), FILES)
        store.set_meta("remark", 2)
        assert not is_current(cup)


def test_a_change_while_the_report_is_made_is_noticed(cup):
    report = build_report([cup])
    with closing(sqlite3.connect(cup / "matches.db")) as db, db:
        db.execute("UPDATE matches SET black_slowest = 7")
    keep_receipt(cup, inputs_of(report), FILES)
    assert not is_current(cup)


def test_a_folder_cannot_vouch_for_itself(cup, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
    assert not is_current(cup)


def test_an_upgraded_package_is_noticed(cup, tmp_path, monkeypatch):
    (tmp_path / "site/matplotlib-99.dist-info").mkdir(parents=True)
    (tmp_path / "site/matplotlib-99.dist-info/METADATA").write_text("Name: matplotlib")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert not is_current(cup)


def test_an_edit_to_arena_is_noticed(cup, tmp_path, monkeypatch):
    web = shutil.copytree(receipts.PACKAGE / "web", tmp_path / "arena/web")
    monkeypatch.setattr(receipts, "PACKAGE", tmp_path / "arena")
    keep_receipt(cup, inputs_of(build_report([cup])), FILES)
    assert is_current(cup)
    (web / "css/report.css").write_text("body { color: red }")
    assert not is_current(cup)
