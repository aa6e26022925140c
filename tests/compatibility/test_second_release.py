"""What 0.2.0 stored, opened and played on in another place than where it was made."""

import json
import shutil
from pathlib import Path

import pytest

from arena import load_results
from tests.compatibility.release import assert_keeps, assert_same_standings, csv_rows
from tests.compatibility.second_release import ANALYSE, FIXTURES, PLAY, play

VERSIONS = ["steady@1", "greedy@1", "engine@1", "ada@1", "steady@2"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("ARENA_PURE_PYTHON", raising=False)  # the champion needs the native rules
    monkeypatch.delenv("ARENA_LADDER", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / ".data"))  # no test inherits trust
    monkeypatch.chdir(shutil.copytree(FIXTURES / "project", tmp_path, dirs_exist_ok=True))


def copy_of(name):
    return shutil.copytree(FIXTURES / name / "results", Path("results", name))


def released(name, file):
    data = (FIXTURES / name / file).read_bytes()
    return records(data) if file.endswith(".jsonl") else json.loads(data)


def records(data):
    return [json.loads(line) for line in data.splitlines()]


def without(mapping, *keys):
    return {key: value for key, value in mapping.items() if key not in keys}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_same_report(printed, now, then):
    keys = ["format", "played", "scheduled", "matches", "distinct"]
    keys += ["start", "best", "spec", "check", "parameters", "finished", "ladder"]
    assert_keeps(now, {key: then[key] for key in keys if key in then})
    if then["format"] == "ladder":  # its own Elo rates it now, and `--method` gives the old figures
        options = ["--format", "json", "--method", then["method"]]
        now = json.loads(printed("report", "results/ladder", *options))
    assert_same_standings(now["standings"], then["standings"], "points" in then["ranked_by"])


@pytest.mark.parametrize("name", [*PLAY, "analysed"])
def test_a_folder_opens_whole(printed, name):
    folder, stored = copy_of(name), released(name, "export.jsonl")
    assert_keeps(records(printed("export", folder)), stored)
    assert list(load_results(folder).matches["moves"].map(list)) == [r["moves"] for r in stored]
    assert stored[0]["black"].encode() in printed("replay", folder, stored[0]["id"])


@pytest.mark.parametrize(
    "name", ["cup", *(pytest.param(n, marks=pytest.mark.slow) for n in [*PLAY, "analysed"][1:])]
)
def test_the_report_is_as_the_release_gave_it(printed, name):
    report = json.loads(printed("report", copy_of(name), "--format", "json"))
    assert_same_report(printed, report, released(name, "report.json"))


@pytest.mark.parametrize("name", PLAY)
def test_a_half_played_folder_goes_on_as_under_the_release(printed, name):
    folder = copy_of(name)
    if name == "cup":  # `run` prints no JSON
        printed(*play(name))
        report = printed("report", folder, "--format", "json")
    else:
        report = printed(*play(name), "--format", "json")

    now = {record["id"]: record for record in records(printed("export", folder))}
    before, after = released(name, "export.jsonl"), released(name, "resumed.jsonl")
    assert 0 < len(before) < len(after)
    assert_keeps([now[record["id"]] for record in before], before)
    assert_keeps(list(now.values()), [without(r, "seconds", "fingerprint") for r in after])
    assert_same_report(printed, json.loads(report), released(name, "resumed.json"))


def test_every_bot_of_the_cup_has_matches_behind_it_and_ahead_of_it():
    """Else the test above would not show that it is rated as one bot."""
    before, after = released("cup", "export.jsonl"), released("cup", "resumed.jsonl")
    ahead = [record for record in after if record not in before]
    for matches in (before, ahead):
        assert len({record["black"] for record in matches}) == 7
    assert {record["end"] for record in after} == {"rules", "resign"}


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("cup", "habits.py"),
        ("cup", "ada/stride.txt"),
        pytest.param("cup", "tables/steps.txt", marks=pytest.mark.slow),
        pytest.param("cup", "engine.sh", marks=pytest.mark.slow),
        pytest.param("ladder", "results/ladder/bots/steady@1/habits.py", marks=pytest.mark.slow),
        pytest.param("ladder", "results/ladder/bots/ada@1/stride.txt", marks=pytest.mark.slow),
        pytest.param("tuning", "habits.py", marks=pytest.mark.slow),
        pytest.param("balance", "habits.py", marks=pytest.mark.slow),
    ],
)
def test_an_edited_file_is_refused(arena, printed, name, file):
    folder, path = copy_of(name), Path(file)
    path.write_text("2\n" if path.suffix == ".txt" else path.read_text() + "EDITED=1\n")
    assert path.name in arena(*play(name), status=2).stderr
    assert_keeps(records(printed("export", folder)), released(name, "export.jsonl"))


def test_the_ladder_shows_its_versions(printed):
    copy_of("ladder")
    ladder = json.loads(printed("ladder", "show", "--format", "json"))["ladder"]
    assert [row["version"] for row in ladder["versions"]] == VERSIONS
    assert_keeps(ladder, released("ladder", "report.json")["ladder"])


def test_the_ladder_takes_a_new_version(printed):
    folder, helper = copy_of("ladder"), Path("habits.py")
    helper.write_text(helper.read_text().replace("// 2", "// 4"))
    options = ["--matches", "2", "--workers", "1", "--format", "json"]
    versions = json.loads(printed("ladder", "add", "./steady.py", *options))["ladder"]["versions"]
    assert [row["version"] for row in versions] == [*VERSIONS, "steady@3"]
    assert versions[-1]["matches"] == 2
    assert not any(row["forfeits"] for row in versions)

    now = {record["id"]: record for record in records(printed("export", folder))}
    before = released("ladder", "export.jsonl")
    assert_keeps([now[record["id"]] for record in before], before)


def test_an_analysis_is_shown_without_judging_again(printed):
    folder = copy_of("analysed")
    stored = contents(folder / "analysis")
    assert b"blunder" in printed("replay", folder, 1).lower()

    analysis = json.loads(printed(*ANALYSE, "--format", "json"))
    then = released("analysed", "analysis.json")
    then["matches"][0]["result"] = "greedy (white) wins on largest group, 9 to 6"  # a message
    assert_keeps(analysis, then)
    assert contents(folder / "analysis") == stored


def test_a_stored_analysis_is_read_and_not_made_anew(printed):
    """The judge would give the same verdicts again, so the copy names another judge."""
    [file] = (copy_of("analysed") / "analysis").iterdir()
    file.write_text(file.read_text().replace("mcts(iterations=20)", "another"))
    [match] = json.loads(printed(*ANALYSE, "--format", "json"))["matches"]
    assert match["judge"] == "another"


@pytest.fixture
def unpacked():
    return shutil.copytree(FIXTURES / "class" / "class", Path("class"))


def unpack(printed, day, *options):
    printed("unpack", FIXTURES / "class" / f"{day}.zip", "--out", "class", *options)


def test_the_same_download_changes_nothing(printed, unpacked):
    before = without(contents(unpacked), ".unpacked.json")
    unpack(printed, "monday")
    assert without(contents(unpacked), ".unpacked.json") == before


def test_a_later_download_adds_and_replaces(printed, unpacked):
    ada, ben = contents(unpacked / "ada"), contents(unpacked / "ben")
    unpack(printed, "thursday")
    assert without(contents(unpacked / "ada"), ".submission") == ada | {"stride.txt": b"5\n"}
    assert contents(unpacked / ".replaced" / "ada-1") == ada
    assert contents(unpacked / "ben") == ben
    assert (unpacked / "flo" / "bot.py").is_file()
    roster = (FIXTURES / "class" / "thursday.csv").read_bytes()
    assert_keeps(csv_rows((unpacked / "roster.csv").read_bytes()), csv_rows(roster))

    unpack(printed, "monday")  # its version of Ada has been replaced already
    assert (unpacked / "ada" / "stride.txt").read_text() == "5\n"


def test_an_edited_folder_is_held_back_until_it_is_asked_for(printed, unpacked):
    stride = unpacked / "ada" / "stride.txt"
    stride.write_text("9\n")
    unpack(printed, "thursday")
    assert stride.read_text() == "9\n"
    unpack(printed, "thursday", "--replace", "ada")
    assert stride.read_text() == "5\n"
