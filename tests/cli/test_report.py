import json
import subprocess

import pytest

from arena.cli.report import publish
from arena.match.record import End
from tests.conftest import ARENA
from tests.leagues import everyone_meets, league, match, score
from tests.samples import random_record, save_results


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*.*")}


def test_report_prints_and_rewrites_the_files(arena, tmp_path):
    folder = league(tmp_path / "cup", everyone_meets(["Zoë 李", "$\\frac$", "🐝"]))
    done = arena("report", "cup", "--format", "csv")
    assert done.stdout == (folder / "ratings.csv").read_text(encoding="utf-8")
    assert "plots/rating-history.png" in files(folder)
    assert "Warning" not in done.stderr


@pytest.mark.slow
def test_a_filtered_or_merged_report_writes_only_to_out(arena, tmp_path):
    first = league(tmp_path / "x", [match("a", "b"), match("b", "c", size=4)])
    second = league(tmp_path / "y", [match("c", "d")])
    filtered = json.loads(arena("report", "x", "--size", 4, "--format", "json").stdout)
    assert [row["bot"] for row in filtered["standings"]] == ["b", "c"]
    assert "Merged, 4 bots, 3 matches" in arena("report", "x", "y", "--out", "both").stdout
    assert files(first) == files(second) == {"matches.db"}
    assert "ratings.csv" in files(tmp_path / "both")


def test_publish_is_the_short_report(tmp_path, capsys):
    publish(league(tmp_path, score("new", "old", 6, moves=("a1",))))
    out, err = capsys.readouterr()
    assert "new against old: 6 to 0" in out and "As Black" not in out
    assert "Warning: many matches repeat" in err and "Warning" not in out
    assert "ratings.csv" in files(tmp_path)


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], [1, 2, 3]),
        (["--bot", "c"], [2, 3]),
        (["--winner", "a"], [1]),
        (["--loser", "c"], [2]),
        (["--end", "crash", "--game", "swarm"], [2]),
        (["--bot", "a", "--size", 4], [3]),
        (["--winner", "c"], []),
    ],
)
def test_matches(arena, tmp_path, options, ids):
    matches = [
        match("a", "b"),
        match("c", "b", "white", end=End.CRASH),
        match("a", "c", None, size=4),
    ]
    league(tmp_path / "cup", matches)
    lines = arena("matches", "cup", *options).stdout.splitlines()
    assert [int(line.split()[0]) for line in lines[1:]] == ids
    if 2 in ids:
        assert lines[1 + ids.index(2)].split() == ["2", "1", "swarm-3", "c", "b", "b", "crash", "1"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["matches", "cup", "--bot", "gredy"], "did you mean 'greedy'"),
        (["matches", "cup", "--game", "go"], "no board of game 'go'; they have swarm-3"),
        (["export", "nowhere"], "nowhere is not a results folder"),
        (["report", "."], "did you mean cup"),
        (["import", "none.jsonl", "--out", "new"], "cannot read none.jsonl"),
    ],
)
def test_bad_input(arena, tmp_path, args, message):
    league(tmp_path / "cup", [match("greedy", "b")])
    assert message in arena(*args, status=2).stderr


def test_export_import_export_gives_the_same_records(arena, tmp_path):
    save_results(tmp_path / "cup", [random_record(n, "=cmd()", 'Zoë"b,c') for n in (1, 2, 5)])
    records = arena("export", "cup").stdout
    assert "Imported 3 matches" in arena("import", "-", "--out", "copy", input=records).stdout
    assert arena("export", "copy").stdout == records


@pytest.mark.parametrize("command", ["export", "matches", "report"])
@pytest.mark.slow
def test_a_reader_may_stop_early(tmp_path, command):
    league(tmp_path, score("a", "b", 2000, 2000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*ARENA, command, tmp_path], **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0
    assert (tmp_path / "ratings.csv").exists() == (command == "report")
