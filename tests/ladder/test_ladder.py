import json
import os
import shutil
import subprocess
import sys

import pytest

from arena import load_game
from arena.config.reader import load_config
from arena.errors import InputError
from arena.ladder import operations
from arena.ladder.candidate import Candidate
from arena.ladder.folder import LadderState, Terms, save
from arena.players.lookup import entry_of, find_bot, from_entry
from arena.players.time_control import TimeControl
from arena.report.report import build_report
from arena.tournament.plan import Plan
from arena.tournament.preflight import CannotStart
from arena.tournament.run import Options, run
from tests.conftest import needs
from tests.processes import UNRULY, Outcome, played, records, running, timeless, wait_until

BOT = """
import os
from pathlib import Path
from arena import Bot
from helper import pick

class Mine(Bot):
    def __init__(self, depth: int = 1, book: str = ""):
        assert not os.environ.get("BROKEN")
        self.index = int((Path(__file__).parent / f"index-{1}.txt").read_text())
        self.book = book and Path(book).read_text()
        open("trace.txt", "a").write(".")

    def choose_move(self, state, clock):
        return pick(state.legal_moves(), self.index)
"""


@pytest.fixture
def ladder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_LADDER", raising=False)
    (tmp_path / "my_bot.py").write_text(BOT)
    (tmp_path / "helper.py").write_text("def pick(moves, n): return moves[n % len(moves)]\n")
    (tmp_path / "index-1.txt").write_text("0")
    (tmp_path / "trace.txt").write_text("")
    return tmp_path / "results" / "ladder"


def add(ladder, spec, matches=0, name=None):
    """Up to the point where the matches would start."""
    state = LadderState.read(ladder) or LadderState(
        ladder, Terms(load_game("swarm"), TimeControl(20), 0)
    )
    candidate = Candidate.of(spec, name, state.terms.board)
    planned = operations.add(state, candidate, "", matches, Outcome(ladder))
    if planned:
        save(planned.config())
    return planned


def play(state, workers=1, observer=None):
    run(state.config(), state.folder, Options(workers=workers), observer or Outcome(state.folder))


def test_a_version_is_frozen_with_its_helpers_data_and_parameters(ladder, tmp_path):
    (tmp_path / "book.txt").write_text("c3")
    add(ladder, "./my_bot.py(book=book.txt)")
    assert add(ladder, "./my_bot.py(book=book.txt)") is None
    frozen = {path.name for path in (ladder / "bots/my_bot@1").glob("[!.]*")}
    assert frozen >= {"my_bot.py", "helper.py", "index-1.txt", "book.txt"}
    first = find_bot("my_bot@1")
    assert "trace.txt" not in first.makeup.files

    (tmp_path / "index-1.txt").write_text("1")
    assert add(ladder, "./my_bot.py(book=book.txt)").budget.newcomer == "my_bot@2"
    assert find_bot("my_bot@1") == first != find_bot("my_bot@2")
    other = find_bot("my_bot@1(depth=2)")
    assert other.params == {"book": "book.txt", "depth": 2}
    assert other.fingerprint != first.fingerprint
    assert from_entry(entry_of(other), tmp_path).fingerprint == other.fingerprint
    with pytest.raises(InputError, match="has no my_bot@3; did you mean"):
        find_bot("my_bot@3")


def test_a_bot_that_cannot_start_takes_no_number_and_a_killed_freeze_leaves_nothing(ladder):
    with pytest.raises(InputError, match=r"nothing was added: my_bot.*deep"):
        add(ladder, "./my_bot.py(deep=1)")
    with pytest.raises(InputError, match="cannot name a version"):
        add(ladder, "./my_bot.py", name="../up")
    (ladder / "bots/.draft").mkdir(parents=True)
    (ladder / "bots/.draft/half.py").touch()
    add(ladder, "./my_bot.py")
    assert [path.name for path in (ladder / "bots").iterdir()] == ["my_bot@1"]
    assert not (ladder / "bots/my_bot@1/half.py").exists()

    # Killed after the copy and before the store.
    Candidate.of("random", None, load_game("swarm")).freeze(ladder, "", [], [])
    assert add(ladder, "random", 6).budget.newcomer == "random@1"
    assert LadderState.read(ladder).left == 6


def test_what_cannot_be_frozen_is_watched(ladder, tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    library, book = shutil.move("helper.py", "lib"), tmp_path / "book.txt"
    monkeypatch.syspath_prepend(tmp_path / "lib")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"), prepend=os.pathsep)
    book.write_text("c3")
    add(ladder, f"./my_bot.py(book={book})")
    for path in (book, tmp_path / library, ladder / "bots/my_bot@1/my_bot.py"):
        was = path.read_text()
        path.write_text(was + "#")
        with pytest.raises(InputError, match=f"(?s){path.name} changed after.*retire my_bot@1"):
            add(ladder, "greedy")
        path.write_text(was)
    assert find_bot("my_bot@1").name == "my_bot@1"


def test_a_version_that_no_longer_starts_forfeits_nothing(ladder, monkeypatch):
    add(ladder, "./my_bot.py")
    state = add(ladder, "random", 4)
    monkeypatch.setenv("BROKEN", "1")
    with pytest.raises(CannotStart, match="my_bot@1"):
        play(state)
    assert played(ladder) == 0


@pytest.mark.slow
def test_the_records_are_the_same_with_any_workers_interrupted_moved_or_not(ladder, tmp_path):
    for spec in ("random", "./my_bot.py", "mcts(iterations=3)"):
        add(ladder, spec)
    add(ladder, "greedy", 80)
    copy = shutil.copytree(ladder, tmp_path / "copy")
    play(LadderState.read(ladder))

    def progress(progress):
        if progress.played >= 6 and not observer.notes:
            observer.note("stopped")
            raise KeyboardInterrupt

    observer = Outcome(copy)
    observer.progress = progress
    with pytest.raises(KeyboardInterrupt):
        play(LadderState.read(copy), 2, observer)
    expected, moved = timeless(ladder), copy.rename(tmp_path / "moved")
    shutil.rmtree(ladder)
    (tmp_path / "my_bot.py").unlink()
    play(add(moved, "greedy", 80) or LadderState.read(moved), 2)
    assert timeless(moved) == expected and len(expected) == 80
    assert all("greedy@1" in (record.black, record.white) for record in records(moved))

    shutil.rmtree(moved / "bots/my_bot@1")
    save(operations.retire(LadderState.read(moved), ["my_bot@1"], undo=False).config())
    play(operations.play(LadderState.read(moved), None, 10, Outcome(moved)))
    later = {bot for record in records(moved)[80:] for bot in (record.black, record.white)}
    assert played(moved) == 90 and "my_bot@1" not in later
    rows = build_report([moved]).summary.fields["ladder"]["versions"]
    assert [row["retired"] for row in rows] == [False, True, False, False]
    assert sum(row["matches"] for row in rows) == 180 and rows[0]["elo"] == 0


def test_retiring_a_newcomer_ends_its_matches_and_can_be_undone(ladder):
    add(ladder, "random")
    play(add(ladder, "greedy", 2))
    add(ladder, "./my_bot.py", 200)
    for names, undo, left in ((["my_bot@1"], False, 0), (["my_bot@1"], True, 32)):
        save(operations.retire(LadderState.read(ladder), names, undo).config())
        assert LadderState.read(ladder).left == left
    state = LadderState.read(ladder)
    save(operations.retire(state, state.names, undo=False).config())
    assert "Every version is retired" in build_report([ladder]).summary.verdict[0]


@needs("git")
def test_it_keeps_the_commit_and_marks_later_edits(ladder, tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ("init -q", "add .", "commit -qm first", "rev-parse --short HEAD"):
        commit = subprocess.check_output([*git, *words.split()], text=True).strip()
    add(ladder, "./my_bot.py")
    (tmp_path / "helper.py").write_text("def pick(moves, n): return moves[-1]\n")
    add(ladder, "./my_bot.py")
    assert [facts["commit"] for facts in LadderState.read(ladder).facts.values()] == [
        commit,
        commit + "+",
    ]


def test_a_tournament_file_cannot_ask_for_it():
    config = load_config({"format": "ladder", "games": ["swarm"], "bots": ["random", "greedy"]})
    with pytest.raises(InputError, match="arena ladder add"):
        Plan.of(config)


@pytest.mark.slow
def test_the_commands(arena, ladder, tmp_path):
    assert "no ladder" in arena("ladder", "show", status=2).stderr
    arena("ladder", "add", "./missing.py", status=2)
    assert not ladder.exists()
    first = arena("ladder", "add", "./my_bot.py", "--time", "20s", "--note", "<b>first")
    assert "nobody to play" in first.stdout
    for option, value in (("--time", "1s"), ("--size", 4), ("--game", "cilchefor"), ("--seed", 1)):
        assert f"has {option}" in arena("ladder", "add", "greedy", option, value, status=2).stderr

    again = ["ladder", "add", "mcts(iterations=60)", "--matches", 40, "--workers", 1]
    with running(tmp_path, *again) as process:
        wait_until(lambda: played(ladder) > 0)
        process.kill()
    report = json.loads(arena(*again, "--format", "json").stdout)
    assert report["played"] == 40
    assert report["ladder"]["verdict"]["best"]["result"] == "better"
    page = (ladder / "report.html").read_text()
    assert r"\u003cb\u003efirst" in page and "<b>first" not in page
    assert (ladder / "plots/ladder.png").exists()

    shutil.copy(UNRULY / "engine.py", tmp_path)
    engine = f"cmd:{sys.executable} engine.py plain"
    arena("ladder", "add", engine, "--matches", 4, "--cluster", "local", "--workers", 1)
    (tmp_path / "engine.py").unlink()
    env = {"ARENA_LADDER": str(ladder.rename(tmp_path / "moved"))}
    assert "engine@1" in arena("ladder", "show", env=env).stdout
    arena("duel", "my_bot@1", "engine@1", "--matches", 2, "--time", "20s", env=env)
    assert [record.end.value for record in records(tmp_path / "results/duel-1")] == ["rules"] * 2
    debugged = arena("debug", "moved", 1, "--at", 3, "--bot", "my_bot@1", input="q\n", env=env)
    assert "moved/bots/my_bot@1/my_bot.py" in debugged.stdout


def test_a_suggested_command_reaches_a_ladder_that_is_elsewhere(ladder, tmp_path):
    add(other := tmp_path / "my ladder", "random")
    assert build_report([other]).summary.verdict[-1].endswith(f"greedy --out '{other}'")
    add(ladder, "random")
    assert build_report([ladder]).summary.verdict[-1].endswith("add greedy")


def test_a_file_that_a_version_only_writes_is_no_part_of_it(ladder, tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/debug.txt").write_text("old")
    (tmp_path / "m/bot.py").write_text(
        "from arena_bots.greedy import Greedy\nopen('debug.txt', 'a').write('.')\n"
        "class Mine(Greedy): pass\n"
    )
    add(ladder, "./m")
    play(add(ladder, "random", matches=2))
    assert not build_report([ladder]).warnings
    operations.require_playable(LadderState.read(ladder).config())
    assert add(ladder, "./m") is None
    with pytest.raises(InputError, match="takes no `dir`"):
        load_config({"games": "swarm", "bots": ["random", {"use": "m@1", "dir": "m"}]})
