"""Results folders that the release left half played."""

import json
import re
import shutil
from collections import Counter
from itertools import combinations, product
from operator import itemgetter

import pytest

from arena import load_results
from tests.compatibility.release import (
    FIXTURES,
    assert_keeps,
    assert_same_standings,
    csv_rows,
    released,
)

NAMES = ["round-robin", "gauntlet", "swiss-odd", "swiss-rematch", "sprt"]
ANCHORS = "standings cross ratings rounds matches balance time forfeits settings"
each_folder = pytest.mark.parametrize("name", NAMES)


def ranked(table):
    """Rows for bots that have no standing are an addition."""
    return [row for row in csv_rows(table) if row["points"] != ""]


def copy_of(name, tmp_path):
    return shutil.copytree(FIXTURES / name / "results", tmp_path / "results" / name)


def records(data):
    return [json.loads(line) for line in data.splitlines()]


def as_played(record):
    """Only a built-in bot keeps the fingerprint that this release gave it."""
    built_in = ("random", "greedy", "alphabeta", "mcts", "champion")
    kept = [
        text for side, text in record["fingerprint"].items() if record[side].startswith(built_in)
    ]
    return record | {
        "seconds": [each is not None for each in record["seconds"]],
        "fingerprint": kept,
    }


def assert_same_report(data, then):
    now = json.loads(data)
    # What they said of groups is now a note under the table.
    assert {w for w in then.pop("warnings") if "never met" not in w} <= set(now["warnings"])
    ranked_by = then.pop("ranked_by")
    boards = [(now["boards"][label], old) for label, old in then["boards"].items()]
    for new, old in [(now, then), *boards]:
        if assert_same_standings(new["standings"], old.pop("standings"), "points" in ranked_by):
            assert new["ranked_by"] == ranked_by
            continue
        assert new["ranked_by"][0] == "mu"
        for section, key in product((new, old), ("colors", "forfeits", "time")):
            section.get(key, []).sort(key=itemgetter("bot"))
    assert_keeps(now, then)


@each_folder
@pytest.mark.parametrize("form", ["jsonl", "csv", "pgn"])
def test_exports_are_the_same_bytes(printed, tmp_path, name, form):
    exported = printed("export", copy_of(name, tmp_path), "--format", form)
    exported = re.sub(rb"\[(White|Black)TimeControl .*\n", b"", exported)  # an addition to PGN
    assert exported == (FIXTURES / name / f"export.{form}").read_bytes()


@each_folder
def test_exported_records_are_imported_as_they_were(printed, tmp_path, name):
    file = FIXTURES / name / "export.jsonl"
    printed("import", file, "--out", tmp_path / "copy")
    assert printed("export", tmp_path / "copy") == file.read_bytes()


@each_folder
def test_a_folder_opens_whole_and_reading_does_not_alter_it(printed, tmp_path, name):
    folder, kept = copy_of(name, tmp_path), FIXTURES / name
    played = records((kept / "export.jsonl").read_bytes())
    assert list(load_results(folder).matches["moves"].map(list)) == [r["moves"] for r in played]

    steady = next(r for r in played if "steady" in r["black"] and len(r["moves"]) > 5)
    assert b"steady as she goes" in printed("replay", folder, steady["id"])

    report, then = ["report", folder], released(name, "report.json")
    if name not in ("gauntlet", "sprt"):  # a filter that keeps every match, to spare the plots
        report += ["--game", "swarm"]
        del then["name"]
    assert_same_report(printed(*report, "--format", "json"), then)
    written = folder / "ratings.csv"  # by an unfiltered report
    table = written.read_bytes() if "name" in then else printed(*report, "--format", "csv")
    old = csv_rows((kept / "report.csv").read_bytes())
    assert_same_standings(ranked(table), old, by_points=name != "gauntlet")

    for file in (kept / "results").iterdir():
        assert (folder / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("method", ["online", "elo"])
def test_the_other_methods_rate_as_they_did(printed, tmp_path, method):
    options = ["--format", "json", "--method", method, "--game", "swarm"]
    report = printed("report", copy_of("gauntlet", tmp_path), *options)
    assert_same_report(report, released("gauntlet", f"report-{method}.json"))


@pytest.mark.parametrize("frame", ["matches", "standings"])
def test_the_frames_keep_their_columns(tmp_path, frame):
    results = load_results(copy_of("gauntlet", tmp_path))
    assert results.folder == tmp_path / "results" / "gauntlet"
    rows = json.loads(getattr(results, frame).to_json(orient="records"))
    assert_keeps(rows, released("gauntlet", f"{frame}.json"))


@each_folder
def test_a_run_resumes_to_the_records_of_the_release(printed, tmp_path, monkeypatch, name):
    monkeypatch.delenv("ARENA_PURE_PYTHON", raising=False)  # the champion needs the native rules
    monkeypatch.chdir(shutil.copytree(FIXTURES / "tournaments", tmp_path, dirs_exist_ok=True))
    folder, kept = copy_of(name, tmp_path), FIXTURES / name
    printed("run", f"{name}.yaml", "--allow-changed")  # it kept no digests of its bots' files

    now = records(printed("export", folder))
    before, after = (records((kept / f"{x}.jsonl").read_bytes()) for x in ("export", "resumed"))
    assert 0 < len(before) < len(after)
    assert [record for record in before if record not in now] == []
    assert len(now) == len(after)
    if name.startswith("swiss"):  # the rounds that were not paired yet follow today's rules
        meetings = {(r["round"], frozenset([r["black"], r["white"]])) for r in now}
        assert len(meetings) == len({bots for _, bots in meetings})
        paired = max(row["round"] for row in released(name, "report.json")["rounds"])
        now, after = ([r for r in each if r["round"] <= paired] for each in (now, after))
    else:
        ratings = (folder / "ratings.csv").read_bytes()
        old = csv_rows((kept / "resumed.csv").read_bytes())
        assert_same_standings(ranked(ratings), old, by_points=name != "gauntlet")
    assert list(map(as_played, now)) == list(map(as_played, after))

    anchors = re.findall(r'\bid="([^"]+)"', (folder / "report.html").read_text())
    assert set(ANCHORS.split()) <= set(anchors)
    plots = {"ratings.png", "ratings-by-board.png", "rating-history.png"}
    assert plots <= {file.name for file in (folder / "plots").iterdir()}


def test_the_swiss_fixture_has_an_avoidable_rematch_ahead_of_it():
    """Else the test above could not tell that an old run goes on by today's pairing rules."""
    played = records((FIXTURES / "swiss-rematch" / "resumed.jsonl").read_bytes())
    met = {(r["round"], frozenset([r["black"], r["white"]])) for r in played}
    assert max(Counter(pair for _, pair in met).values()) == 2

    paired = max(row["round"] for row in released("swiss-rematch", "report.json")["rounds"])
    assert paired == 2
    bots = {record["black"] for record in played}
    new = set(map(frozenset, combinations(bots, 2))) - {pair for n, pair in met if n <= paired}
    rounds = [set(pairs) for pairs in combinations(new, 3) if set().union(*pairs) == bots]
    assert any(third.isdisjoint(fourth) for third, fourth in combinations(rounds, 2))
