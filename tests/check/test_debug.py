import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from tests.conftest import ARENA, needs
from tests.processes import UNRULY, play, records, unruly_entry, write_tournament


def test_replay_gives_a_command_that_brings_the_crash_back(arena, tmp_path):
    how = "if len(state.history) > 9: raise ValueError(self.rng.random())"
    write_tournament(tmp_path, bots=[unruly_entry("a", how, "always"), "random"])
    record = records(play(tmp_path, out="my results").folder)[1]
    error = "ValueError: " + record.detail.split("ValueError: ")[1].split()[0]
    replay = arena("replay", "my results", 2).stdout
    assert "Traceback" in replay
    assert error in replay
    command = next(line for line in replay.splitlines() if "arena debug" in line)
    words = shlex.split(command[command.index("arena debug") :])
    session = arena(*words[1:], input="p state.history\nc\nq\n").stdout
    assert repr(record.moves) in session
    assert error in session


@needs("gdb")
@pytest.mark.slow
def test_an_engine_runs_in_gdb_and_is_sent_its_match_again(arena, tmp_path):
    engine = {"name": "e", "command": [sys.executable, str(UNRULY / "engine.py"), "empty"]}
    write_tournament(tmp_path, bots=[engine, "random"])
    play(tmp_path)
    assert "bestmove" in arena("debug", "results/cup", 2, input="quit\n").stdout
    if shutil.which("bwrap"):
        assert "bestmove" in arena("debug", "results/cup", 2, "--sandbox", input="quit\n").stdout


def test_there_is_nothing_to_debug_without_a_forfeit(arena, tmp_path):
    write_tournament(tmp_path)
    play(tmp_path)
    assert "nobody forfeited" in arena("debug", "results/cup", 1, status=2).stderr


@needs("bwrap")
def test_a_bot_that_played_in_the_sandbox_is_debugged_in_it(arena, tmp_path):
    (tmp_path / "marks.txt").write_text("")
    write_tournament(tmp_path, bots=[unruly_entry("a", "1 / 0"), "random"], sandbox=True)
    play(tmp_path)
    look = "p 'sees', __import__('os').path.exists('marks.txt')\nq\n"
    assert "('sees', False)" in arena("debug", "results/cup", 1, input=look).stdout
    outside = arena("debug", "results/cup", 1, "--no-sandbox", input=look)
    assert "('sees', True)" in outside.stdout
    refused = arena("debug", "results/cup", 1, status=1, env={"PATH": "/nowhere"})
    assert "add --no-sandbox" in refused.stderr


@needs("bwrap")
@pytest.mark.slow
def test_ctrl_c_reaches_the_debugger_in_the_sandbox(tmp_path):
    how = "print('stuck', flush=True)\nwhile True:\n    time.sleep(0.01)"
    write_tournament(tmp_path, bots=[unruly_entry("a", how), "random"], time="300ms")
    play(tmp_path)
    with subprocess.Popen(
        [*ARENA, "debug", "results/cup", "1", "--sandbox"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as session:
        try:
            print("c", file=session.stdin, flush=True)
            next(line for line in session.stdout if line.endswith("stuck\n"))
            os.killpg(session.pid, signal.SIGINT)  # as a terminal does
            assert "42" in session.communicate("p 6 * 7\nq\n", timeout=20)[0]
        finally:
            session.kill()


COUNTING = """from arena import Bot
class Counting(Bot):
    turns = 0
    def choose_move(self, state, clock):
        self.turns += 1
        self.info(value=0.5, note="bestmove z9")
        return self.rng.choice(state.legal_moves())
"""


@pytest.mark.slow
def test_any_move_is_reached_with_the_memory_and_random_stream_of_then(arena, tmp_path):
    (tmp_path / "mine.py").write_text(COUNTING)
    write_tournament(tmp_path, bots=["random", "mine.py"])
    record = records(play(tmp_path, workers=1).folder)[0]
    debug = ["debug", "results/cup", 1, "--at", 12]
    said = arena(*debug, input="p self.turns, len(state.history)\nc\n")
    assert "(5, 11)" in said.stdout and f"returned {record.moves[11]!r}" in said.stdout
    assert f"move 12: mine played {record.moves[11]}" in said.stderr
    assert "Warning" not in said.stdout + said.stderr

    (tmp_path / "mine.py").write_text(COUNTING.replace("self.rng.choice", "max"))
    said = arena(*debug)
    assert "mine has changed since" in said.stderr and "not as they were" in said.stdout
    state = record.stored_game().new_state()
    for move in record.moves[:11]:
        state.push(move)
    said = arena(*debug, "--bot", "./mine.py")
    assert f"returned {max(state.legal_moves())!r}" in said.stdout and "Warning" not in said.stdout
    beyond = arena("debug", "results/cup", 1, "--at", len(record.moves) + 1, status=2)
    assert f"from 1 to {len(record.moves)}" in beyond.stderr
