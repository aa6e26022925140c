"""A bot loses only by its own doing, and nothing that it does stops the run."""

import json
import signal
import subprocess
import time
import uuid
from dataclasses import replace

import psutil
import pytest

from arena import Color, Game, State, load_game
from arena.execution.local import LocalPool
from arena.execution.pool import ATTEMPTS, STANDSTILLS, Feed, Lost
from arena.match.job import Job
from arena.players.entrant import Limits
from arena.players.failure import BotFailure, End, read_report, write_report
from arena.players.lookup import find_bot
from arena.players.process import supervisor
from arena.players.process.cache import ProcessCache
from arena.players.process.client import UgiClient
from arena.players.process.probe import Probe
from arena.players.process.stopwatch import HICCUP, Standstill, Stopwatch
from arena.players.time_control import TimeControl
from arena.store.importer import record_from_json
from tests.processes import engine, marked, match, unruly, wait_until

AMPLE = TimeControl(20)
EVERYWHERE = "for fd in range(1, 20):\n try: os.write(fd, {!r})\n except OSError: pass\n"
DAEMON = "subprocess.run('setsid sleep 600 &', shell=True)\n"
LITTER = """
import tempfile
folder = tempfile.mkdtemp(); open(folder + '/a', 'w').close(); os.chmod(folder, 0o500)
os.symlink(os.path.dirname(tempfile.gettempdir()), tempfile.gettempdir() + '/link')
"""


def job(black, time=AMPLE):
    white = replace(find_bot("random"), time=AMPLE)
    return Job(game=load_game("swarm"), black=replace(black, time=time), white=white)


def outcomes(pool, *tasks):
    batches = ([task] for task in tasks)
    return [each for some in pool.play(lambda: next(batches, [])) for each in some]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The bots' TMPDIR. At the end, none of their files or processes may be left."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("ARENA_TEST_MARK", mark := uuid.uuid4().hex)
    yield folder
    wait_until(lambda: not marked(mark) and not list(folder.iterdir()), 20)


def test_a_forged_line_changes_neither_this_match_nor_the_next():
    lines = [b"info failure {", b"info failure " + b"[" * 9000, b"id games chess", b"\xff\0"]
    lines += [b"ugiok", write_report(BotFailure(End.MEMORY, "says so"))]
    bot = unruly(EVERYWHERE.format(b"\n".join(lines)), "always")
    with ProcessCache() as cache:
        assert [match(bot, cache=cache).end for _ in range(2)] == ["rules", "rules"]


@pytest.mark.parametrize(
    "fields",
    [["rules", "", None], ["resign", "", None], ["timeout", "", None], ["crash", 1, None], {}, 7],
)
def test_a_report_says_no_more_than_an_exception_could(fields):
    assert read_report(b"info failure " + json.dumps(fields).encode()) is None


def test_a_forged_last_word_makes_a_record_that_imports():
    report = b"info failure " + json.dumps(["crash", "\ud800" * 2000, "no such"]).encode() + b"\n"
    record = match(unruly(EVERYWHERE.format(report) + "os._exit(1)"))
    assert (record.end, record.winner) == ("crash", Color.WHITE)
    exported = json.dumps(record.as_json(), ensure_ascii=False).encode()
    assert record_from_json(json.loads(exported)) == record


@pytest.mark.parametrize(
    ("name", "did"), [("SIGKILL", "ended"), ("SIGTERM", "ended"), ("SIGSTOP", "stopped")]
)
def test_a_bot_that_disables_its_supervisor_loses(name, did, scratch):
    """The bot's parent is the supervisor that this match has started."""
    record = match(unruly(f"{LITTER}{DAEMON}os.kill(os.getppid(), signal.{name}); time.sleep(600)"))
    assert (record.end, record.winner) == ("crash", Color.WHITE)
    assert record.detail == f"black {did} the process that supervises it"


def waiting_in_its_move(tmp_path, then=""):
    """A bot that makes the file `thinking`, and moves once that has gone."""
    file = str(tmp_path / "thinking")
    return unruly(
        f"{then}\nopen({file!r}, 'w').close()\nwhile os.path.exists({file!r}): time.sleep(0.01)"
    )


def disturbed(tmp_path, task, disturb):
    """The outcome of a match whose processes, the worker's first, are handed to `disturb`."""
    batches, found, earlier = iter([[task]]), [], set(psutil.Process().children(recursive=True))
    with LocalPool(1) as pool:
        for some in pool.play(lambda: next(batches, [])):
            found += some
            if (tmp_path / "thinking").exists():
                disturb([p for p in psutil.Process().children(recursive=True) if p not in earlier])
                (tmp_path / "thinking").unlink()
    [outcome] = found
    return outcome


def test_a_shutdown_that_reaches_the_worker_last_scores_nothing(tmp_path, scratch):
    def shut_down(processes):
        worker = processes[0]
        for each in worker.children():
            each.terminate()
        time.sleep(0.1)
        worker.terminate()

    task = job(waiting_in_its_move(tmp_path, LITTER))
    assert disturbed(tmp_path, task, shut_down) == Lost(1, "its worker process died")


def test_temporary_files_go_after_kill_9(tmp_path, scratch):
    def kill_the_worker(processes):
        assert list(scratch.glob("*/*/a"))
        processes[0].kill()

    disturbed(tmp_path, job(waiting_in_its_move(tmp_path, LITTER)), kill_the_worker)


def test_a_standstill_is_played_again(tmp_path):
    def stand_still(processes):
        for each in reversed(processes):
            each.send_signal(signal.SIGSTOP)
        time.sleep(3)
        for each in processes:
            each.send_signal(signal.SIGCONT)

    lost = disturbed(tmp_path, job(waiting_in_its_move(tmp_path), TimeControl(2)), stand_still)
    assert isinstance(lost, Lost) and lost.standstill


def test_so_is_a_suspend_that_the_monotonic_clock_does_not_count(monkeypatch):
    monkeypatch.setattr("arena.match.referee.time_suspended", iter([5.0, 65.0]).__next__)
    with pytest.raises(Standstill, match="stood still for 60 s"):
        match(find_bot("random"))


def test_a_short_gap_is_not_charged():
    watch = Stopwatch(time.monotonic())
    time.sleep(2 * HICCUP)
    assert watch.read() < HICCUP


def test_standstills_do_not_use_up_the_attempts_but_are_bounded():
    feed, tries = Feed(lambda: [job(find_bot("random"))]), 1
    while feed.lose(Lost(feed.take()[0].id, "", standstill=True)):
        tries += 1
    assert tries == STANDSTILLS + ATTEMPTS


def test_a_bot_that_prints_fast_gets_a_buffer_and_loses_nothing():
    how = """
def writes(): return int(open('/proc/self/io').read().split('syscw:')[1].split()[0])
before = writes(); print('first')
for n in range(20_000): print('node', n)
print('last', writes() - before)"""
    output = match(unruly(how)).output["black"]
    assert output.startswith("first\nnode 0\n") and "bytes left out]" in output
    assert "node 19999\nlast " in output
    assert int(output.split()[-1]) < 8000  # of 80,000 pieces


@pytest.mark.parametrize("ending", ["time.sleep(600)", "1 / 0"])
def test_the_buffer_is_emptied_when_it_fails(ending):
    bot = unruly(f"for n in range(999): print(n)\n{ending}")
    assert "\n998\n" in match(bot, time="1s").output["black"]


def test_a_bot_cannot_think_on_its_rivals_time():
    ponder = "import threading; threading.Thread(target=exec, args=['while 1: pass', {}]).start()"
    how = f"print(time.process_time())\nif not state.history: {ponder}\n"
    how += "if len(state.history) == 4: move = 'resign'"
    record = match(unruly(how, "always"), unruly("time.sleep(1.5)"))
    _, before, after = map(float, record.output["black"].split())
    assert after - before < 0.3


def holder(name, tmp_path):
    """A bot that needs a lock for as long as its process lives."""
    how = f"import fcntl; sys.f = open({str(tmp_path / 'gpu')!r}, 'w'); fcntl.lockf(sys.f, 6)"
    return replace(unruly(f"if not hasattr(sys, 'f'): {how}", "init"), name=name)


def test_idle_bots_are_closed_before_one_is_blamed_for_not_starting(tmp_path):
    a, b = (holder(name, tmp_path) for name in "ab")
    with ProcessCache() as cache:
        assert [match(bot, cache=cache).end for bot in (a, b)] == ["rules", "rules"]
        both = match(a, b, cache=cache)
    assert (both.end, both.winner) == ("crash", Color.BLACK)


def test_so_are_those_of_other_workers(tmp_path):
    a, b = (Probe(0, holder(name, tmp_path), (load_game("swarm"),), Limits()) for name in "ab")
    with LocalPool(2) as pool:
        assert outcomes(pool, a)[0].problem == ""
        # The first worker, which keeps a warm, takes the match; b goes to a second.
        found = {each.id: each for each in outcomes(pool, job(find_bot("random")), b)}
    assert (found[0].problem, found[1].end) == ("", "rules")


@pytest.mark.parametrize("bot", [unruly("move = 'resign'"), engine("resigns")])
def test_a_resignation_is_a_loss_and_no_forfeit(bot):
    record = match(bot)
    assert (record.end, record.winner, record.detail) == ("resign", Color.WHITE, "black resigned")
    assert len(record.moves) == len(record.seconds) == 2


class Picky(State):
    turn = Color.BLACK

    def legal_moves(self):
        return [] if self.history else ["resign", "1"]

    def is_legal(self, move):
        return move == "resign" or int(move) == 1

    def apply(self, move):
        pass

    def winner(self):
        return Color.BLACK if self.history else None


class PickyGame(Game):
    name, state_class = "picky", Picky


def test_a_games_own_resign_is_a_move_and_its_rules_cannot_be_tripped():
    def answer(move):
        bot = unruly(f"move = {move!r}", "always")
        with UgiClient(bot, load_game("swarm"), AMPLE, 0) as client:
            return client.play(PickyGame().new_state())

    assert answer("resign") == "resign"
    with pytest.raises(BotFailure) as raised:
        answer("x")
    assert raised.value.end == "illegal"


def test_without_proc_a_tree_is_found_by_ps():
    with subprocess.Popen(["sh", "-c", "cat; :"], stdin=subprocess.PIPE) as shell:
        wait_until(psutil.Process(shell.pid).children)
        [cat] = psutil.Process(shell.pid).children()
        assert supervisor.listed_descendants(shell.pid) == [cat.pid]
