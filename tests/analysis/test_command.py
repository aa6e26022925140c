import json
import shlex
import shutil
import signal
from pathlib import Path

import pytest

from arena import load_game
from arena.analysis.run import telling_matches
from arena.match.move_text import read_moves
from arena.match.record import End
from arena.players.notes import Note
from arena.replay.analysis import latest_analysis
from arena.replay.replay import replay_of, stored_replay
from arena.store.reader import open_store
from tests.analysis.matches import played, record_of
from tests.processes import play, running, wait_until, write_tournament

GAME = load_game("swarm", 3)
SHORT = read_moves(GAME, "c3 a1 e1 c1 a3 e3")
JUDGE = ["--by", Path(__file__).with_name("judges.py")]
QUICK = ["--by", "mcts(iterations=30)"]


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The positions that JUDGE was asked since the last call."""
    monkeypatch.setenv("JUDGE_FOLDER", str(tmp_path))

    def take():
        path = tmp_path / "asked"
        path.touch()
        lines = path.read_text().splitlines()
        path.unlink()
        return lines

    return take


@pytest.fixture
def cup(arena, tmp_path):
    def imported(*records):
        lines = [json.dumps(record.as_json(notes=True)) + "\n" for record in records]
        (tmp_path / "all.jsonl").write_text("".join(lines))
        arena("import", "all.jsonl", "--out", "cup")
        return tmp_path / "cup"

    return imported


def test_a_stored_match_is_judged_once_and_its_commands_work(arena, tmp_path):
    write_tournament(tmp_path, bots=["random", "mcts(iterations=20)"], matches_per_pairing=2)
    folder = play(tmp_path, "my cup").folder
    database = (folder / "matches.db").read_bytes()
    first = arena("analyse", "my cup", "--bot", "random", "--limit", 1, *QUICK, "--format", "json")
    assert "Analysing 1 match, which will take about" in first.stderr
    data = json.loads(first.stdout)
    (match,) = data["matches"]
    replay = stored_replay(folder, match["id"])
    assert replay.names[replay.record.winner.opponent] == "random"
    assert [move["move"] for move in match["moves"]] == list(replay.moves)
    assert match["moves"][-1]["proven"] and not match["moves"][0]["proven"]
    assert any(move["value"] for move in match["moves"] if move["bot"] != "random")
    bot = next(bot for bot in data["bots"] if bot["bot"] == "random")
    marks = [move["mark"] for move in match["moves"] if move["bot"] == "random"]
    assert bot["blunders"] == marks.count("blunder") > 0
    assert bot["blunders"] == sum(phase["blunders"] for phase in bot["phases"].values())
    again = arena("analyze", "my cup", match["id"], *QUICK)
    assert "Analysing" not in again.stderr
    for command in bot["worst"][0]["commands"]:
        assert command in again.stdout
    arena(*shlex.split(command)[1:], input="continue\n")
    assert (folder / "matches.db").read_bytes() == database
    worst = bot["worst"][0]
    lines = arena("replay", "my cup", match["id"]).stdout.splitlines()
    (line,) = [line for line in lines if line.lstrip().startswith(f"{worst['number']}. ")]
    assert "Blunder" in line and f"Better was {worst['best']}." in line


@pytest.mark.slow
def test_a_crash_loses_nothing_and_nothing_stale_is_reused(arena, tmp_path, cup, asked):
    folder = cup(record_of(SHORT), record_of(read_moves(GAME, "a1"), id=2))
    (tmp_path / "crash").touch()
    failed = arena("analyse", "cup", *JUDGE, "--workers", 1, "--format", "json", status=1)
    assert "match 1 is not analysed: after 2 moves, the judge" in failed.stderr
    assert "no idea" in failed.stderr
    assert [match["id"] for match in json.loads(failed.stdout)["matches"]] == [2]
    assert latest_analysis(folder, stored_replay(folder, 1)) is None
    assert len(asked()) > 5
    (tmp_path / "crash").unlink()
    resumed = arena("analyse", "cup", 1, *JUDGE, "--workers", 1).stdout
    searches = len(asked())
    (stored,) = [p for p in (folder / "analysis").iterdir() if '"number":6' in p.read_text()]
    stored.write_text(stored.read_text()[:50])
    assert arena("analyse", "cup", 1, *JUDGE, "--workers", 3).stdout == resumed
    assert len(asked()) == searches + 4  # the positions after 6, 5, 4 and 3 moves
    arena("analyse", "cup", 1, *JUDGE, "--time", "1s")
    assert asked()
    assert latest_analysis(folder, stored_replay(folder, 1)).time == "1s"
    assert latest_analysis(folder, replay_of(record_of(SHORT.child("c5")))) is None


@pytest.mark.slow
def test_pasted_moves_and_a_judge_that_gives_no_value(arena):
    pasted = ["--game", "swarm(pie=true)", "--moves", "1. c3 swap 2. a1"]
    (match,) = json.loads(arena("analyse", *pasted, *QUICK, "--format", "json").stdout)["matches"]
    assert [move["bot"] for move in match["moves"]] == ["Black", "White", "Black"]
    refused = arena("analyse", *pasted, "--by", "random", status=2)
    assert "random cannot be the judge" in refused.stderr and not refused.stdout


def test_losses_come_first_and_forfeits_after_played_matches(cup):
    even, odd = read_moves(GAME, "c3 a1"), read_moves(GAME, "c3")  # White wins; Black wins
    folder = cup(
        record_of(odd, id=1),
        record_of(even, id=2, end=End.CRASH),
        record_of(even, id=3, seed=1),
        record_of(even, id=4, white="cy"),
        record_of(GAME.new_state(), id=5, end=End.CRASH),
        *(record_of(odd, id=n, seed=n, black="bob", white="cy") for n in (6, 7)),
    )
    with open_store(folder) as store:
        assert telling_matches(store, "ada", 9) == [4, 3, 2, 1]
        assert telling_matches(store, None, 1) == [1]


@pytest.mark.slow
def test_a_record_shows_where_its_bot_was_sure_and_wrong(arena, tmp_path):
    state = played(GAME, 1)
    record = record_of(state, black="<b>\u4e2d", notes=(Note(0.99),) * len(state.history))
    (tmp_path / "one.json").write_text(json.dumps(record.as_json(notes=True)))
    shown = arena("analyse", "one.json", *QUICK).stdout
    assert "It gave itself 99%, but it was lost, proven." in shown
    assert "arena replay one.json --at" in shown and "arena debug" not in shown


@pytest.mark.slow
def test_a_judge_that_hangs_is_interrupted_or_given_up(arena, tmp_path, cup, asked):
    folder = cup(record_of(SHORT))
    (tmp_path / "hang").touch()
    log = tmp_path / "asked"
    with running(tmp_path, "analyse", "cup", *JUDGE, "--workers", 1, "--time", "60s") as process:
        wait_until(lambda: log.exists() and "c3 a1" in log.read_text().splitlines())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        wait_until(lambda: not process.family())
    assert any((folder / "analysis").iterdir())
    assert "did not move within" in arena("analyse", "cup", *JUDGE, status=1).stderr


@pytest.mark.slow
def test_two_at_once_and_a_folder_that_cannot_be_written(arena, tmp_path, cup, asked):
    folder = cup(record_of(SHORT))
    with running(tmp_path, "analyse", "cup", *JUDGE) as other:
        shown = arena("analyse", "cup", *JUDGE).stdout
        assert other.communicate()[0] == shown
    assert len(list((folder / "analysis").iterdir())) == 1
    shutil.rmtree(folder / "analysis")
    (folder / "analysis").touch()  # unlike a mode, this stops root too
    unkept = arena("analyse", "cup", *JUDGE)
    assert unkept.stdout == shown and "the analysis is not kept" in unkept.stderr


@pytest.mark.slow
def test_bad_input(arena, cup):
    cup(record_of(SHORT))
    for arguments, cause in [
        (["cup", 9], "has no match 9"),
        (["cup", "x"], "id is a number"),
        (["cup", "--bot", "adda"], "ada"),
        (["cup", 1, "--bot", "cy"], "played in none"),
        (["cup", "--time", "5s+1s"], "not a bank"),
        (["cup", "--by", "mcts(depth=3)"], "depth"),
        (["--game", "swarm", "--moves", "c3 c3"], "occupied"),
        ([], "give RESULTS"),
    ]:
        assert cause in arena("analyse", *arguments, status=2).stderr
