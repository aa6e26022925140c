"""The commands on a store of a million matches, and on one of a tenth of that.

Run it with `python benchmarks/store.py`. It needs 5 GB in the temporary folder. The exit status
is 1 if a target is missed.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import NamedTuple

from arena import Color, Game
from arena.match.job import Job
from arena.match.record import Record

GAMES = [{"name": "swarm", "size": 4}, {"name": "cilchefor", "size": 5}]
SKILLS = 800  # Elo from the weakest bot to the strongest
MB = 2**20


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak: int  # bytes


def wins_of_each_color(game: Game, count: int, rng: Random) -> dict[Color, list[Record]]:
    from watch import random_match

    found: dict[Color, list[Record]] = {color: [] for color in Color}
    while min(map(len, found.values())) < count:
        record = random_match(game, rng)
        found[record.winner].append(record)
    return found


def fill(folder: Path, matches: int, bots: int) -> None:
    """A round-robin that was stopped half way, after `matches` legal and distinct matches."""
    from arena.config.reader import load_config
    from arena.store.writer import write_store
    from arena.tournament.plan import Plan
    from arena.tournament.run import begin

    print(f"Filling a store with {matches:,} matches of {bots:,} bots", file=sys.stderr)
    folder.mkdir()
    rounds = ceil(2 * matches / (bots * (bots - 1) * len(GAMES)))
    field = [{"name": f"bot-{number}", "use": "random"} for number in range(bots)]
    file = {"games": GAMES, "bots": field, "rounds": rounds, "time": "100ms"}
    (folder / "cup.yaml").write_text(json.dumps(file))
    config, rng = load_config(folder / "cup.yaml"), Random(0)
    prints = dict.fromkeys(["black", "white"], config.entrants[0].fingerprint)
    elo = {bot["name"]: rng.uniform(0, SKILLS) for bot in field}
    stock = {game: wins_of_each_color(game, rounds, rng) for game in config.boards}

    def record(job: Job) -> Record:
        black, white = job.black.name, job.white.name
        black_wins = rng.random() < 1 / (1 + 10 ** ((elo[white] - elo[black]) / 400))
        wins = stock[job.game][Color.BLACK if black_wins else Color.WHITE]
        place = {"id": job.id, "pair": job.pair, "round": job.round}
        return replace(wins[job.round - 1], **place, black=black, white=white, fingerprint=prints)

    with write_store(folder) as store:
        schedule = begin(Plan.of(config), store, None, {})
        jobs = (job for job in chain.from_iterable(iter(schedule.take, [])) if job.id <= matches)
        jobs = islice(jobs, matches)
        while batch := list(islice(jobs, 10_000)):
            with store.transaction():
                store.add(map(record, batch))


def finish(process: subprocess.Popen, expected: int = 0) -> tuple[float, int]:
    """The CPU time and peak memory of a command."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected:
        sys.exit(f"{process.args} ended with {process.returncode}:\n{process.stderr.read()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def start(*args: object) -> subprocess.Popen:
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [*map(str, [sys.executable, "-P", "-m", "arena", *args])], text=True, **streams
    )


def command(*args: object) -> Cost:
    started = perf_counter()
    with start(*args) as process:
        cpu, peak = finish(process)
    return Cost(perf_counter() - started, cpu, peak)


def resume(folder: Path, matches: int) -> Cost:
    """From the start of `arena run` until it has stored a new match."""
    started = perf_counter()
    with start("run", folder / "cup.yaml", "--out", folder, "--workers", 2) as process:
        said = ""
        while "stored already" not in said:
            said += (line := process.stderr.readline())
            if not line:
                sys.exit(f"the run in {folder} did not resume:\n{said}")
        with closing(sqlite3.connect(folder / "matches.db")) as db:
            while db.execute("SELECT max(id) FROM matches").fetchone()[0] <= matches:
                if process.poll() is not None:
                    sys.exit(f"the run in {folder} stored nothing:\n{process.stderr.read()}")
                sleep(0.02)
        wall = perf_counter() - started
        process.terminate()
        return Cost(wall, *finish(process, expected=130))


def measure(folder: Path, matches: int, bots: int) -> dict[str, Cost]:
    # In a process of its own: a command's peak memory starts from that of its parent.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(fill, folder, matches, bots).result()
    return {
        "replay": command("replay", folder, matches - 2),
        "report": command("report", folder),
        "export": command("export", folder),
        "resume": resume(folder, matches),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--bots", type=int, default=50)
    given = parser.parse_args()
    tenth = given.matches // 20 * 2
    with TemporaryDirectory() as scratch:
        small = measure(Path(scratch, "small"), tenth, given.bots)
        large = measure(Path(scratch, "large"), 10 * tenth, given.bots)

    print(f"{'':8}{f'{tenth:,} matches':>28}{f'{10 * tenth:,} matches':>28}")
    print(f"{'':8}" + f"{'s':>12}{'CPU s':>8}{'MB':>8}" * 2)
    for name in large:
        costs = (small[name], large[name])
        print(f"{name:8}" + "".join(f"{c.wall:12.2f}{c.cpu:8.2f}{c.peak / MB:8.0f}" for c in costs))
    figures = [
        ("Resuming, to the first stored match (s)", large["resume"].wall, 10),
        ("Replay of one match (s)", large["replay"].wall, 1),
        ("The whole report (MB)", large["report"].peak / MB, 2000),
        ("Ten times the matches: export memory", large["export"].peak / small["export"].peak, 1.5),
        *((f"Ten times the matches: {k} time", large[k].wall / small[k].wall, 12) for k in large),
    ]
    print(f"\n{'':42}{'measured':>9}{'at most':>9}")
    for label, figure, target in figures:
        print(f"{label:42}{figure:9.2f}{target:9g}  {'met' if figure <= target else 'MISSED'}")
    sys.exit(any(figure > target for _, figure, target in figures))


if __name__ == "__main__":
    main()
