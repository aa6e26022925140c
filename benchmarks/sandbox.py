"""What it costs to confine a bot and to observe the files that it reads.

`python benchmarks/sandbox.py [MEASURE...]` takes a few minutes, and 1 GB in the temporary folder.
It needs two idle cores. The exit status is 1 if a target is missed.
"""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import mkdtemp
from time import monotonic, process_time

from runner import ARENA, Figure, cpu_seconds, in_turns, main, totals, write_tournament

from arena.config.reader import load_config
from arena.match.job import Job
from arena.match.referee import play_match
from arena.players.entrant import Limits
from arena.players.process.cache import ProcessCache

BOT = """
from arena import Bot

class Reader(Bot):
    def choose_move(self, state, clock):
        {reading}
        return state.random_move(self.rng)
"""


def write_bot(folder: Path, reading: str = "pass") -> Path:
    (path := folder / "reader.py").write_text(BOT.format(reading=reading))
    return path


def cost_of_run(bot: Path, matches: int) -> float:
    """The CPU time of `arena run` for the bot against itself."""
    bots = [{"name": name, "use": f"./{bot.name}"} for name in "ab"]
    games = [{"name": "swarm", "size": 4}]
    path = write_tournament(bot.parent, games=games, bots=bots, rounds=matches // 2)
    results = Path(mkdtemp(dir=bot.parent)) / "results"
    seconds = cpu_seconds(ARENA, "run", path, "--out", results, "--workers", 2)
    totals(results)
    return seconds


def round_robin(folder: Path, turns: int = 3) -> Iterator[Figure]:
    """The whole of `arena run` for 40 small Python bots, with two workers."""
    for number in range(40):
        (folder / f"b{number}.py").write_text(BOT.format(reading="pass"))
    path = write_tournament(folder, bots=["./*.py"])

    def seconds(flag: str) -> float:
        results, started = Path(mkdtemp(dir=folder)) / "results", monotonic()
        cpu_seconds(ARENA, "run", path, "--out", results, "--workers", 2, flag)
        totals(results)
        return monotonic() - started

    rows = in_turns(turns, partial(seconds, "--sandbox"), partial(seconds, "--no-sandbox"))
    yield inside_against_outside("40 bots in the sandbox", rows, "s", 1.4)


def move(folder: Path, turns: int = 15, matches: int = 100) -> Iterator[Figure]:
    """The wall time of whole matches on Swarm 4 between two bots that are already running."""
    bots = [{"name": name, "use": f"./{write_bot(folder).name}"} for name in "ab"]
    config = load_config(write_tournament(folder, games=["swarm-4"], bots=bots))
    (board,), (black, white) = config.boards, config.entrants

    def microseconds(limits: Limits, cache: ProcessCache) -> float:
        job, started = Job(game=board, black=black, white=white, seed=0, limits=limits), monotonic()
        records = [play_match(replace(job, seed=seed), cache) for seed in range(matches)]
        assert all(record.end == "rules" for record in records)
        return 1e6 * (monotonic() - started) / sum(len(record.moves) for record in records)

    with ProcessCache(lazy=True) as inside, ProcessCache(lazy=True) as outside:
        confined = partial(microseconds, replace(config.limits, sandbox=True), inside)
        rows = in_turns(1 + turns, confined, partial(microseconds, config.limits, outside))
    yield inside_against_outside("A move in the sandbox", rows[1:], "us", 1.3)


def inside_against_outside(
    label: str, rows: list[tuple[float, ...]], unit: str, target: float
) -> Figure:
    inside, outside = map(median, zip(*rows, strict=True))
    detail = f"{inside:.1f} {unit} against {outside:.1f} {unit}"
    return Figure(label, median(a / b for a, b in rows), "x", "<=", target, detail)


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
        return cost_of_run(bot, matches)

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


MEASURES = {"round-robin": round_robin, "move": move, "hashing": hashing}

if __name__ == "__main__":
    main(MEASURES, sys.argv[1:] or list(MEASURES))
