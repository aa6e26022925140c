"""No stored match was played by other code than its fingerprint says, and no rating pools two."""

import csv
import shutil
import subprocess
import sys
from contextlib import closing
from io import StringIO

import pytest

from arena.errors import InputError
from arena.match.record import End
from arena.report.report import build_report
from tests.conftest import needs
from tests.processes import play, played, records, write
from tests.tournament.clusters import PRIVATE, Cluster
from tests.toys import (
    C_ENGINE,
    bot,
    editor,
    enter,
    late,
    reads,
    refusal,
    run,
    said,
    saves,
    versions,
)

AGAINST_AN_EDITOR = ["ada.py", "editor.py"]
RESULTS = "results/cup"


@pytest.mark.parametrize("undone", [False, True])
def test_a_bot_that_is_saved_during_a_run_stops_it(tmp_path, undone):
    old = bot(1, "if state.history: os._exit(1)")  # so that it is started again and again
    deeds = {1: saves("ada.py", bot(9))} | ({3: saves("ada.py", old)} if undone else {})
    enter(tmp_path, AGAINST_AN_EDITOR, {"ada.py": old, "editor.py": editor(deeds)}, rounds=3)
    assert "  ada: ada.py differs" in refusal(tmp_path).splitlines()
    assert versions(tmp_path / RESULTS) == [[1]]
    write(tmp_path, {"ada.py": old, "turns": "...."})
    results = run(tmp_path)
    assert (played(results), versions(results)) == (6, [[1]])


@pytest.mark.parametrize(
    "deeds",
    [
        {2: saves("net", "9"), 3: saves("net", "1")},
        {2: "(HERE / 'net').touch()"},
    ],
    ids=["edited and undone", "only touched"],
)
def test_a_match_in_which_a_file_was_disturbed_is_played_again(tmp_path, deeds):
    files = {"ada.py": bot(reads("net")), "net": "1", "editor.py": editor(deeds)}
    enter(tmp_path, AGAINST_AN_EDITOR, files, length=4, rounds=3)
    outcome = play(tmp_path, workers=1)
    assert (played(outcome.folder), versions(outcome.folder)) == (6, [[1]])
    assert any("played again: net was touched" in warning for warning in outcome.warnings)
    assert len((tmp_path / "turns").read_text()) > 2 * 6


def test_a_file_may_be_edited_until_the_bot_first_reads_it(tmp_path):
    rival = editor({2: saves("net", "9")}, answer="5 if turn < 4 else 2")
    files = {"ada.py": late(reads("net")), "net": "3", "editor.py": rival}
    enter(tmp_path, AGAINST_AN_EDITOR, files, rounds=4)
    results = run(tmp_path)
    assert (played(results), versions(results)) == (8, [[1, 9]])


@pytest.mark.slow
def test_an_edit_after_a_late_first_reading_stops_the_run(arena, tmp_path):
    rival = editor({8: saves("net", "9")}, answer="5 if turn < 4 else 2")
    files = {"ada.py": late(reads("net")), "net": "3", "editor.py": rival}
    enter(tmp_path, AGAINST_AN_EDITOR, files, rounds=10)
    stopped = arena("run", "cup.yaml", "--workers", 1, status=2)
    assert "ada: net differs" in stopped.stderr
    assert versions(tmp_path / RESULTS) == [[1, 3]]
    assert 8 <= played(tmp_path / RESULTS) < 20
    assert "ada: net differs" in refusal(tmp_path)


@pytest.mark.slow
def test_every_match_has_the_fingerprint_that_covers_a_late_file(tmp_path):
    def fingerprint(net, workers):
        files = {"ada.py": late(reads("net")), "net": net}
        enter(tmp_path, ["ada.py", "five.py", "two.py"], files, rounds=3)
        ((only, numbers),) = said(run(tmp_path, workers, fresh=True)).items()
        assert numbers == {1, int(net)}
        return only

    assert fingerprint("3", workers=1) == fingerprint("3", workers=2) != fingerprint("4", workers=1)


def test_one_bot_at_two_clocks_is_not_rated_as_one(tmp_path):
    folders = []
    for clock in "10s", "1000s":
        enter(tmp_path, [{"name": "ada", "use": "two.py", "time": clock}, "five.py"])
        folders.append(run(tmp_path, out=clock))
    with pytest.raises(InputError, match=r"'ada'.* its clock is 10s in one and \S+ in the other"):
        build_report(folders)


def test_folders_merge_unless_two_of_them_read_one_file_in_two_states(tmp_path):
    def against(rival, out, **files):
        enter(tmp_path, ["ada.py", f"{rival}.py"], files)
        return run(tmp_path, out=out)

    write(
        tmp_path,
        {"ada.py": bot("(HERE / f'after-{state.history[0]}').read_text() if state.history else 1")},
    )
    write(tmp_path, {"after-2": "3", "after-5": "4"})
    first, second = against("five", "first"), against("two", "second")
    third = against("two", "third", **{"after-2": "9"})
    assert len({*said(first), *said(second), *said(third)}) == 3
    for other in second, third:
        report = build_report([first, other])
        assert (len(report.matches), report.remarks) == (4, {})
    with pytest.raises(InputError, match=r"'ada' in \S+second is not .*third: after-2 differs"):
        build_report([first, second, third])


@pytest.mark.slow
@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree], ids=["moved", "copied"])
def test_a_project_in_a_new_place_resumes_with_its_own_files(tmp_path, transfer):
    old, new = tmp_path / "old", tmp_path / "new"
    enter(old, ["ada.py", "five.py"], {"ada.py": bot(reads("net")), "net": "1"})
    run(old)
    transfer(old, new)
    if old.exists():
        write(old, {"ada.py": bot(8), "net": "7"})
    enter(new, ["ada.py", "five.py"], rounds=2)
    results = run(new)
    assert (played(results), versions(results)) == (4, [[1]])
    write(new, {"net": "9"})
    assert "  ada: net differs" in refusal(new).splitlines()


@pytest.mark.slow
def test_debug_takes_the_bot_of_a_copied_or_moved_project(arena, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    enter(old, ["ada.py", "five.py"], {"ada.py": bot("1 / 0")})
    run(old)
    shutil.copytree(old, new)
    copied = arena("debug", new / RESULTS, 1).stdout
    shutil.rmtree(old)
    for shown in copied, arena("debug", new / RESULTS, 1).stdout:
        assert f"{new / 'ada.py'}(" in shown
        assert str(old) not in shown


@pytest.mark.slow
@pytest.mark.parametrize("file", ["ada.py", "net"])
def test_the_marks_tell_of_a_resubmission_that_no_run_has_seen(arena, tmp_path, file):
    def reasons():
        marks = arena("report", RESULTS, "--format", "csv", "--roster", "roster.csv").stdout
        return {row["bot"]: row["reason"] for row in csv.DictReader(StringIO(marks))}

    files = {"ada.py": bot(reads("net")), "net": "1", "roster.csv": "id,bot\n1,ada\n2,five\n"}
    enter(tmp_path, ["ada.py", "five.py"], files)
    run(tmp_path)
    assert reasons() == {"ada": "", "five": ""}
    write(tmp_path, {file: {"ada.py": bot(9), "net": "9"}[file]})
    assert reasons() == {"ada": "changed; its new code has not played", "five": ""}


@pytest.fixture
def far_cluster(tmp_path, monkeypatch):
    """The address of a cluster whose only worker finds the folder `project` empty."""
    (tmp_path / "project").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "far-cache"))
    with closing(Cluster(tmp_path / "dask")) as cluster:
        monkeypatch.setenv("PYTHONPATH", str(cluster.folder))
        cluster.start_scheduler()
        hidden = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", tmp_path / "project"]
        worker = [sys.executable, "-P", "-m", "dask", "worker", cluster.address, *PRIVATE]
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", cluster.folder]
        command = [*hidden, *worker, *options]
        cluster.started.append(subprocess.Popen(command, cwd=cluster.folder, process_group=0))
        yield cluster.address
        assert cluster.strays.read_text() == ""


@pytest.mark.cluster
@needs("bwrap")
@needs("cc")
def test_a_worker_builds_from_the_source(far_cluster, arena, tmp_path):
    project = tmp_path / "project"
    makefile = f"bot:\n\tcc -o bot *.c\n\techo $$XDG_CACHE_HOME >> {tmp_path / 'builds'}\n"
    files = {"Makefile": makefile, "main.c": C_ENGINE, "plan.c": "int number() { return 3; }"}
    enter(project, ["./ada/", "two.py"], {f"ada/{name}": text for name, text in files.items()})
    command = "run", "project/cup.yaml", "--out", project / RESULTS, "--cluster", far_cluster
    arena(*command, env={"XDG_CACHE_HOME": str(project / "cache")})
    assert versions(project / RESULTS) == [[3]]
    builders = (tmp_path / "builds").read_text().splitlines()
    assert builders == [str(project / "cache"), str(tmp_path / "far-cache")]


@pytest.mark.cluster
@needs("bwrap")
@pytest.mark.parametrize(
    ("answer", "file", "text"),
    [(reads("net"), "net", "3"), ("__import__('plan').number", "plan.py", "number = 3")],
    ids=["a file", "a module"],
)
def test_a_late_file_that_a_worker_lacks_is_named_and_costs_no_match(
    far_cluster, arena, tmp_path, answer, file, text
):
    project = tmp_path / "project"
    command = "run", "project/cup.yaml", "--out", project / RESULTS, "--cluster", far_cluster
    enter(project, ["ada.py", "two.py"], {"ada.py": late(answer), file: text})
    assert f"ada: {file} is missing on a worker" in arena(*command, status=2).stderr
    assert all(record.black == "ada" for record in records(project / RESULTS))
    enter(project, [{"use": "ada.py", "files": [file]}, "two.py"])
    arena(*command)
    assert [record.end for record in records(project / RESULTS)] == [End.RULES] * 2
    assert versions(project / RESULTS) == [[1, 3]]
