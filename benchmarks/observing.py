"""What it costs to observe the files that a bot reads, each figure beside its target.

`python benchmarks/observing.py [MEASURE...]` takes a few minutes, and 1 GB in the temporary folder.
It needs two idle cores. The exit status is 1 if a target is missed.
"""

import hashlib
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import mkdtemp
from time import process_time

from runner import Figure, cpu_seconds, main, totals, write_tournament

BOT = """
from arena import Bot

class Reader(Bot):
    def choose_move(self, state, clock):
        {reading}
        return state.random_move(self.rng)
"""
# Both releases have these names. The first start fills the caches, and is not counted.
STARTS = """
import sys, time
from arena import load_game
from arena.players.entrant import Limits
from arena.players.lookup import find_bot
from arena.players.process.probe import Probe, run_probe

probe, seconds = Probe(0, find_bot(sys.argv[1]), (load_game("swarm"),), Limits()), []
for _ in range(6):
    started = time.monotonic()
    assert not run_probe(probe).problem
    seconds.append(time.monotonic() - started)
print(sorted(seconds[1:])[2])
"""


def released_python() -> Path:
    """With arena 0.2.0, built from the history the first time, which takes a minute or two."""
    root = Path(__file__).absolute().parents[1]
    folder = root / "build/release-0.2.0"
    python = folder / ".venv/bin/python"
    if not python.with_name("arena").exists():
        venv.create(folder / ".venv", with_pip=True)
        archive = subprocess.check_output(["git", "-C", root, "archive", "17ca7d0"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", folder], check=True)
    return python


def in_turns(turns: int, *measures: Callable[[], float]) -> list[tuple[float, ...]]:
    """A row for each turn. Every other turn goes backwards, so that drift favours none."""
    steps = [(-1) ** turn for turn in range(turns)]
    return [tuple([measure() for measure in measures[::step]][::step]) for step in steps]


def against_release(measure: Callable[[Path], float], turns: int) -> tuple[float, ...]:
    """The medians of the ratio, of our figure and of 0.2.0's. `measure` is given a Python."""
    pythons = Path(sys.executable), released_python()
    rows = in_turns(turns, *(partial(measure, python) for python in pythons))
    return median(ours / theirs for ours, theirs in rows), *map(median, zip(*rows, strict=True))


def write_bot(folder: Path, reading: str = "pass") -> Path:
    (path := folder / "reader.py").write_text(BOT.format(reading=reading))
    return path


def cost_of_run(python: Path, bot: Path, matches: int, workers: int) -> tuple[float, int]:
    """The CPU time of `arena run` for the bot against itself, and the moves that were played."""
    bots = [{"name": name, "use": f"./{bot.name}"} for name in "ab"]
    games = [{"name": "swarm", "size": 4}]
    path = write_tournament(bot.parent, games=games, bots=bots, rounds=matches // 2)
    results = Path(mkdtemp(dir=bot.parent)) / "results"
    arena = python.with_name("arena")
    seconds = cpu_seconds(arena, "run", path, "--out", results, "--workers", workers)
    return seconds, totals(results)[1]


def start(folder: Path, turns: int = 15) -> Iterator[Figure]:
    """From launching a bot's process until it has said that it is ready, and is shut down."""
    bot = write_bot(folder)

    def seconds(python: Path) -> float:
        return float(subprocess.check_output([python, "-c", STARTS, bot], cwd=folder))

    ratio, ours, theirs = against_release(seconds, turns)
    detail = f"{ours * 1e3:.0f} ms against 0.2.0's {theirs * 1e3:.0f} ms"
    yield Figure("The start of a Python bot", ratio, "x", "<=", 1.3, detail)


def move(folder: Path, turns: int = 5, matches: int = 2000) -> Iterator[Figure]:
    """A long run less a short one, which leaves out start-up and most of the report."""
    bot = write_bot(folder)

    def seconds(python: Path) -> float:
        short, few = cost_of_run(python, bot, matches // 20, 1)
        long, many = cost_of_run(python, bot, matches, 1)
        return (long - short) / (many - few)

    ratio, ours, theirs = against_release(seconds, turns)
    detail = f"{ours * 1e6:.1f} us against 0.2.0's {theirs * 1e6:.1f} us"
    yield Figure("CPU a move, with file bots", ratio, "x", "<=", 1, detail)


def hashing(
    folder: Path, turns: int = 5, matches: int = 200, megabytes: int = 1024
) -> Iterator[Figure]:
    """Both bots open a network in every match. A large one should cost one pass in all."""
    block = Random(0).randbytes(1 << 20)
    (folder / "tiny.bin").write_bytes(block[:16])
    with (folder / "large.bin").open("wb") as file:
        file.writelines([block] * megabytes)

    def run_with(network: str) -> float:
        bot = write_bot(folder, f"if len(state.history) % 20 < 2: open({network!r}, 'rb').close()")
        return cost_of_run(Path(sys.executable), bot, matches, 2)[0]

    def one_pass() -> float:
        started = process_time()
        with (folder / "large.bin").open("rb") as file:
            hashlib.file_digest(file, "sha256")
        return process_time() - started

    rows = in_turns(turns, lambda: run_with("large.bin"), lambda: run_with("tiny.bin"), one_pass)
    ratio = median(large / (tiny + once) for large, tiny, once in rows)
    passes = median((large - tiny) / once for large, tiny, once in rows)
    detail = f"the large file costs {passes:.1f} passes of SHA-256 in {matches} matches"
    yield Figure(f"A network of {megabytes:,} MB", ratio, "x", "<=", 1.1, detail)


MEASURES = {each.__name__: each for each in (start, move, hashing)}

if __name__ == "__main__":
    main(MEASURES, sys.argv[1:] or list(MEASURES))
