import time
import uuid

import pytest

from arena import Color
from arena.players.lookup import find_bot
from arena.players.process.cache import ProcessCache
from arena.players.process.pipes import HEAD, TAIL
from tests.conftest import needs
from tests.processes import engine, marked, match, unruly

DAEMON = "subprocess.run('setsid sleep 600 & sleep 600 &', shell=True)\n"
IGNORE_SIGNALS = "for s in (1, 2, 15): signal.signal(s, signal.SIG_IGN)\n"


@pytest.fixture
def mark(monkeypatch):
    monkeypatch.setenv("ARENA_TEST_MARK", mark := uuid.uuid4().hex)
    return mark


@pytest.mark.parametrize(
    "how",
    [
        "while True: pass",
        "time.sleep(600)",
        IGNORE_SIGNALS + "while True: pass",
        DAEMON + "time.sleep(600)",
        "while True: print('bestmove a1' * 100)",
        "os.kill(os.getpid(), signal.SIGSTOP)",
    ],
)
@pytest.mark.slow
def test_a_late_bot_forfeits_and_all_its_processes_end(how, mark, tmp_path):
    stamp = tmp_path / "asked"
    record = match(unruly(f"open({str(stamp)!r}, 'w').close()\n{how}"), time="500ms")
    assert (record.end, record.winner, len(record.moves)) == ("timeout", Color.WHITE, 2)
    assert record.detail == "black did not move within 0.5 s"
    assert marked(mark) == []
    assert time.time() - stamp.stat().st_mtime < 0.5 + 0.1 + 1


def test_a_timeout_shows_where_the_bot_was():
    assert "in choose_move" in match(unruly("time.sleep(600)"), time="500ms").output["black"]


def test_hanging_in_init_is_a_timeout():
    record = match(unruly("time.sleep(600)", "init"), startup=2)
    assert (record.end, record.detail) == ("timeout", "black did not start within 2 s")


def test_a_bot_that_never_reads_cannot_block_the_referee():
    record = match(engine("deaf", filler="x" * 1_000_000), startup=2)
    assert (record.end, record.winner) == ("timeout", Color.WHITE)


def test_fixed_work_has_a_deadline_too():
    assert match(find_bot("mcts(iterations=1e9)"), time="200ms").end == "timeout"


def test_grace_decides_between_a_slow_and_a_late_reply():
    assert match(unruly("time.sleep(0.4)"), time="10ms", grace=5).end == "rules"
    assert match(unruly("time.sleep(2)"), time="10ms", grace=0.4).end == "timeout"


def test_an_overdrawn_bank_gets_no_new_grace():
    record = match(unruly("time.sleep(0.4)", "always"), time="100ms+0", grace=1)
    assert record.end == "timeout"
    assert 2 <= len(record.moves) <= 4


def test_the_clock_of_a_bank_follows_the_referees():
    bot = unruly("print(clock.budget, clock.left()); time.sleep(0.02)", "always")
    output = match(bot, time="30s+0").output["black"]
    budgets, lefts = zip(*(map(float, line.split()) for line in output.splitlines()), strict=True)
    assert budgets[0] == pytest.approx(1)
    assert 25 < lefts[0] <= 30
    assert budgets[-1] < budgets[0] - 0.02 * (len(budgets) - 2) / 30


def test_a_late_reply_never_reaches_the_next_match(tmp_path):
    once = str(tmp_path / "once")
    bot = unruly(f"if not os.path.exists({once!r}): os.mkdir({once!r}); time.sleep(1)")
    with ProcessCache() as cache:
        late = match(bot, time="300ms", cache=cache)
        time.sleep(1)
        assert (late.end, match(bot, cache=cache).moves) == ("timeout", match(unruly()).moves)


@pytest.mark.parametrize(
    ("how", "end", "detail", "output"),
    [
        ("1 / 0", "crash", "raised ZeroDivisionError: division by zero", "in choose_move"),
        ("sys.exit(0)", "crash", "called sys.exit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "crash", "raised KeyboardInterrupt", "in choose_move"),
        ("print('bye'); os._exit(0)", "crash", "exited with status 0", "bye"),
        (DAEMON + "os._exit(3)", "crash", "exited with status 3", ""),
        ("ctypes.string_at(0)", "crash", "was killed by SIGSEGV", "in choose_move"),
        ("os.killpg(0, signal.SIGKILL)", "crash", "was killed by SIGKILL", ""),
        ("input()", "crash", "raised EOFError", ""),
        ("b'x' * (300 << 20)", "memory", "used more than 200 MB", ""),
        ("kept = b'x' * (300 << 20); time.sleep(600)", "memory", "used more than 200 MB", ""),
        (
            "for _ in range(3):\n if not os.fork(): x = b'x' * (90 << 20); break\ntime.sleep(600)",
            "memory",
            "used more than 200 MB",
            "",
        ),
        ("bytearray(1 << 60)", "memory", "MemoryError", ""),
        ("move = None", "illegal", "returned None", ""),
        ("move = 3", "illegal", "return the move itself", ""),
        ("move = 'a' * 10**7", "illegal", "returned 'aaaa", ""),
        ("move = 'a1\\nbestmove a2'", "illegal", "which is not a move", ""),
        ("move = state.history[0]", "illegal", "is occupied", ""),
    ],
)
def test_a_fault_costs_the_match_with_the_right_end(how, end, detail, output, mark):
    record = match(unruly(how), memory=200 << 20)
    assert (record.end, record.winner, len(record.moves)) == (end, Color.WHITE, 2)
    assert detail in record.detail
    assert len(record.detail) < 200
    assert output in record.output.get("black", "")
    assert marked(mark) == []


def test_memory_taken_by_a_thread_is_charged_to_its_owner():
    hog = "import threading; threading.Timer(0.1, lambda: b'x' * (300 << 20)).start()"
    bot = unruly(f"if len(state.history) == 2: {hog}\ntime.sleep(0.3)", "always")
    record = match(bot, unruly("time.sleep(0.3)"), memory=200 << 20)
    assert (record.end, record.winner) == ("memory", Color.WHITE)


FILL = "for _ in range({}): os.write(fd, bytes(1 << 20))\n"


@pytest.mark.parametrize(
    ("how", "sandbox", "end"),
    [
        ("fd = os.memfd_create('x')\n" + FILL.format(150), False, "memory"),
        (
            "fd = os.open('/dev/shm', os.O_TMPFILE | os.O_RDWR)\n"
            + FILL.format(55)
            + "b = b'x' * (55 << 20)",
            False,
            "memory",
        ),
        (  # mapped, and open twice, it still counts once
            "fd = os.memfd_create('x')\n"
            + FILL.format(55)
            + "self.m = mmap.mmap(fd, 0); self.m.find(b'x')",
            False,
            "rules",
        ),
        pytest.param(
            "fd = os.memfd_create('x')\n" + FILL.format(150), True, "memory", marks=needs("bwrap")
        ),
        pytest.param(
            "for n in range(150): open(f'/dev/shm/{n}', 'wb').write(bytes(1 << 20))",
            True,
            "memory",
            marks=needs("bwrap"),
        ),
    ],
)
@pytest.mark.slow
def test_shared_memory_counts(how, sandbox, end):
    bot = unruly(how + "\ntime.sleep(0.2)")
    assert match(bot, memory=100 << 20, sandbox=sandbox).end == end


@pytest.mark.parametrize(
    "how",
    [
        "print('bestmove z9'); os.write(1, b'bestmove z9\\nreadyok\\n')",
        "sys.stderr.write('x' * 5_000_000)",
        "os.write(1, b'\\xff\\xfe\\x00'); print('\\udc80')",
        "sys.stdout.close(); os.close(2)",
        "state.push(move); state.push(state.legal_moves()[0])",
        "while state.history: state.pop()",
        "random.seed(0)",
        DAEMON,
        "import multiprocessing as m; p = m.Process(target=print); p.start(); p.join()",
        "import numpy; numpy.ones(9) @ numpy.ones(9)",
        "self.space = mmap.mmap(-1, 64 << 30, flags=mmap.MAP_PRIVATE, prot=0)",
        "breakpoint()",
    ],
)
@pytest.mark.slow
def test_what_is_harmless_changes_nothing(how, mark):
    record = match(unruly(how), memory=200 << 20)
    assert (record.end, record.moves) == ("rules", match(unruly()).moves)
    assert len(record.output.get("black", "")) < HEAD + TAIL + 100
    assert marked(mark) == []


def test_a_slow_and_noisy_import_is_charged_to_startup_alone(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nfrom arena_bots.random_bot import RandomBot\n"
        "print('ugiok\\nloading'); time.sleep(1.5)\nclass Slow(RandomBot): pass"
    )
    record = match(find_bot(str(tmp_path / "slow.py")), time="1s")
    assert (record.end, record.output) == ("rules", {"black": "ugiok\nloading\n"})


def test_a_warm_process_keeps_its_module_but_no_instance_or_output():
    how = "sys.n = getattr(sys, 'n', 0) + 1; print(sys.n, hasattr(self, 'seen')); self.seen = 1"
    with ProcessCache() as cache:
        outputs = [match(unruly(how), cache=cache).output["black"] for _ in range(2)]
    assert outputs == ["1 False\n", "2 False\n"]


def test_global_generators_and_set_order_repeat_whether_warm_or_cold():
    how = "import numpy as n; print(random.random(), n.random.rand(), set(state.legal_moves()))"
    with ProcessCache() as cache:
        outputs = [match(unruly(how), cache=b).output["black"] for b in (cache, cache, None)]
    assert outputs[0] == outputs[1] == outputs[2]
