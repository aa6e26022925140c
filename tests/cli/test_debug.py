import shlex
import sys

from tests.conftest import needs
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
def test_an_engine_runs_in_gdb_and_is_sent_its_match_again(arena, tmp_path):
    engine = {"name": "e", "command": [sys.executable, str(UNRULY / "engine.py"), "empty"]}
    write_tournament(tmp_path, bots=[engine, "random"])
    play(tmp_path)
    assert "bestmove" in arena("debug", "results/cup", 2, input="quit\n").stdout


def test_there_is_nothing_to_debug_without_a_forfeit(arena, tmp_path):
    write_tournament(tmp_path)
    play(tmp_path)
    assert "nobody forfeited" in arena("debug", "results/cup", 1, status=2).stderr
