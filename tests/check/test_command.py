import re
import shlex
import signal
import sys

import pytest

from arena import load_game
from tests.processes import UNRULY, running, wait_until, write_tournament

# A long clock, so that a busy machine fails no check.
SWARM = ["--game", "swarm", "--size", "3", "--time", "5s"]
CILCHEFOR = ["--game", "cilchefor", "--size", "5", "--time", "5s"]
TEMPLATE = """
import os, random, time
from arena import Bot

OWN = random.Random(1)

class Mine(Bot):
    {attribute}
    def choose_move(self, state, clock):
        moves = state.legal_moves()
        {line}
        return self.rng.choice(moves)
"""


def write_bot(folder, line="", attribute="", name="mine"):
    (folder / f"{name}.py").write_text(TEMPLATE.format(line=line, attribute=attribute))
    return f"{name}.py"


def outcomes(done):
    return re.findall(r"^\d\. .*?  (ok|FAILED|not tested)", done.stdout, re.MULTILINE)


def flat(done):
    return " ".join(done.stdout.split())


def engine(manner):
    return "cmd:" + shlex.join([sys.executable, str(UNRULY / "engine.py"), manner])


def test_a_working_bot_passes_everything_on_every_board(arena):
    done = arena("check", "random")
    assert outcomes(done) == ["ok"] * 8
    assert done.stdout.endswith("random passed on cilchefor (5, 6, 7, 8, 9) and swarm (3, 4).\n")


def test_only_the_games_that_it_claims_are_tried(arena, tmp_path):
    bot = write_bot(tmp_path, "assert state.game.name == 'swarm'", "games = ['swarm']")
    done = arena("check", bot)
    assert outcomes(done) == ["ok", "ok", "ok", "not tested", "ok", "ok", "ok", "ok"]
    assert "mine passed on swarm (3, 4)." in done.stdout
    assert "plays swarm, not cilchefor" in arena("check", bot, *CILCHEFOR, status=1).stdout


@pytest.mark.parametrize(
    ("line", "board", "number", "words"),
    [
        ("return 0", SWARM, 2, "return the move itself"),
        ("return 'a1'", SWARM, 2, "is occupied"),
        ("if state.history[-1:] == ('swap',): 1 / 0", SWARM, 3, "Under the pie rule"),
        ("if 'swap' in moves: state.color_at('swap')", CILCHEFOR, 3, "Under the pie rule"),
        ("if moves == ['pass']: return None", CILCHEFOR, 4, "the only legal move is 'pass'"),
        ("if state.color_at(moves[0]): return 'pass'", SWARM, 5, "takes something from"),
        ("return random.Random().choice(moves)", SWARM, 7, "from self.rng"),
        ("return OWN.choice(moves)", SWARM, 7, "from one match to the next"),
    ],
    ids=["index", "illegal", "swapped", "swap", "pass", "capture", "unseeded", "carried over"],
)
@pytest.mark.slow
def test_a_fault_fails_its_check_and_says_what_to_change(
    arena, tmp_path, line, board, number, words
):
    done = arena("check", write_bot(tmp_path, line), *board, status=1)
    assert outcomes(done)[0] == "ok"
    assert outcomes(done)[number - 1] == "FAILED"
    assert words in flat(done)
    assert ("repeats under a seed" in done.stdout) == (number == 7)


def test_a_crash_shows_its_traceback_and_a_position_to_paste(arena, tmp_path):
    line = "if len(state.history) == 6: print('\\x1b[2J', state.position()); 1 / 0"
    shown = arena("check", write_bot(tmp_path, line), *SWARM, status=1).stdout
    assert "ZeroDivisionError" in shown and 'mine.py", line 11' in shown
    state = eval(re.search(r"The position: (.*)", shown)[1], {"load_game": load_game})
    assert f"| \\x1b[2J {state.position()}\n" in shown


def test_a_slow_bot_fails_only_the_clock(arena, tmp_path):
    bot = write_bot(tmp_path, "if not state.history: time.sleep(0.2)")
    done = arena("check", bot, "--size", "3", "--time", "10ms", status=1)
    assert "did not move within 0.01 s. Look at the clock often" in flat(done)
    assert done.stdout.endswith("mine failed check 6.\n")


def test_a_bot_that_hangs_is_not_waited_for_again(arena, tmp_path):
    done = arena("check", write_bot(tmp_path, "time.sleep(600)"), "--game", "swarm", status=1)
    assert outcomes(done) == ["ok", "FAILED"]
    assert "had not moved 2.2s after that" in flat(done)
    assert "line 11 in choose_move" in done.stdout and "server.py" not in done.stdout


def test_searching_by_the_clock_is_not_held_against_a_bot(arena, tmp_path):
    line = "if not state.history: time.sleep(min(clock.budget, 0.2))\n"
    line += "        return random.Random().choice(moves)"
    done = arena("check", write_bot(tmp_path, line), *SWARM)
    assert "not tested (it searches until its time is up" in flat(done)


def test_a_bot_that_needs_its_real_time_gets_it(arena, tmp_path):
    done = arena("check", write_bot(tmp_path, "assert clock.budget > 0.1"), *SWARM)
    assert "at 5s; given only 20ms, it raised AssertionError" in flat(done)


@pytest.mark.parametrize(
    ("line", "attribute", "words"),
    [
        ("(", "", "It has a syntax error in mine.py"),
        ("", "games = ['swram']", "did you mean 'swarm'?"),
        ("assert len(state.game.cells) < 40", "", "say so in its class: games = ['swarm']"),
    ],
)
@pytest.mark.slow
def test_what_it_cannot_play(arena, tmp_path, line, attribute, words):
    assert flat(arena("check", write_bot(tmp_path, line, attribute), status=1)).count(words) == 1


def test_a_boards_label_fixes_the_size(arena):
    done = arena("check", "random", "--game", "swarm-4", "--time", "5s", "--no-sandbox")
    assert done.stdout.endswith("random passed on swarm (4).\n")


def test_a_resignation_is_no_fault(arena, tmp_path):
    bot = write_bot(tmp_path, "if len(state.history) > 3: return 'resign'")
    assert "mine passed" in arena("check", bot, *SWARM).stdout


@pytest.mark.slow
def test_engines(arena):
    assert "engine passed on swarm (3)" in arena("check", engine("chatty"), *SWARM).stdout
    done = arena("check", engine("empty"), *SWARM, status=1)
    assert "'bestmove' and a legal move. The position: position startpos" in flat(done)
    assert "Answer 'ugi' with 'ugiok'" in arena("check", "cmd:true", status=1).stdout


@pytest.mark.slow
def test_a_whole_field(arena, tmp_path):
    write_bot(tmp_path, name="ann")
    write_bot(tmp_path, "return 3", name="bo")
    write_bot(tmp_path, attribute="games = ['cilchefor']", name="cy")
    write_bot(tmp_path, "assert 'swap' not in moves and state.game.size == 3", name="di")
    done = arena("check", write_tournament(tmp_path, bots=["*.py", "./gone.py"]), status=1)
    assert re.fullmatch(
        r"ann: ok bo: 2\. .*a number.* cy: 1\. .*not swarm.* di: ok gone: 1\. .*no file.* "
        r"2 of 5 bots passed\.",
        flat(done),
    )
    assert arena("check", write_tournament(tmp_path)).stdout.endswith("2 of 2 bots passed.\n")


def test_an_interrupt_leaves_no_bot_running(tmp_path):
    bot = write_bot(tmp_path, "open('thinking', 'w'); time.sleep(600)")
    file = write_tournament(tmp_path, bots=[bot, "random"], time="500s")
    with running(tmp_path, "check", file) as process:
        wait_until((tmp_path / "thinking").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        wait_until(lambda: not process.family())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mtcs", "did you mean 'mcts'"),
        ("gone.py", "there is no file"),
        ("gone.yaml", "cannot read gone.yaml"),
        ("cup.yaml --size 3", "sets its own"),
        ("random --size 99", "no game has size 99"),
        ("random --game swarm --size 5", "its sizes are 3, 4"),
        ("random --time soon", "is not a time"),
    ],
)
def test_bad_input(arena, arguments, message):
    assert message in arena("check", *arguments.split(), status=2).stderr
