"""The speed and size of the tournament runner, each figure beside its target.

`python benchmarks/runner.py [MEASURE...]` takes about five minutes for all of them. It needs two
idle cores. The exit status is 1 if a target is missed.
"""

import json
import os
import resource
import sqlite3
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import Any, NamedTuple

import psutil

from arena.config.reader import load_config
from arena.errors import InputError
from arena.formats.swiss_pairing import Standing, pair_round
from arena.store.reader import open_store
from arena.tournament.run import Options, run

HERE = Path(__file__).absolute().parent
ARENA = str(Path(sys.executable).with_name("arena"))
RANDOMS = [{"name": name, "use": "random"} for name in "ab"]
LIGHT_BOT = """
import time
from arena import Bot

with open("starts.log", "a") as log:
    log.write(".")

class Light(Bot):
    def choose_move(self, state, clock):
        time.sleep({think})
        return state.random_move(self.rng)
"""


class Figure(NamedTuple):
    label: str
    value: float
    unit: str
    relation: str  # to the target
    target: float
    detail: str = ""

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.relation == ">=" else self.value <= self.target


class Quiet:
    """An observer of a run."""

    note = warn = probing = progress = staticmethod(lambda *_: None)


def write_tournament(folder: Path, **keys: Any) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / "cup.yaml"
    path.write_text(json.dumps({"games": ["swarm"], "bots": RANDOMS, **keys}))
    return path


def totals(results: Path) -> tuple[int, int, float]:
    """The matches, the moves that bots chose, and the seconds that they took for them."""
    with closing(sqlite3.connect(results / "matches.db")) as db:
        *sums, forfeits = db.execute("""
            SELECT count(*), sum(length - opening), sum(black_seconds + white_seconds),
                   sum("end" != 'rules') FROM matches
        """).fetchone()
    assert not forfeits, f"{forfeits} matches were forfeited"
    return tuple(sums)


def cpu_seconds(*command: object) -> float:
    """Of the command and of every process that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def in_turns(turns: int, *measures: Callable[[], float]) -> list[tuple[float, ...]]:
    """A row for each turn. Every other turn goes backwards, so that drift favours none."""
    steps = [(-1) ** turn for turn in range(turns)]
    return [tuple([measure() for measure in measures[::step]][::step]) for step in steps]


def wall_seconds(path: Path, results: Path, workers: int) -> float:
    """Of a run from reading its file to storing its last match."""
    started = monotonic()
    run(load_config(path), results, Options(workers=workers), Quiet())
    return monotonic() - started


@contextmanager
def playing(path: Path, results: Path, matches: int) -> Iterator[psutil.Process]:
    """`arena run`, once it has stored so many matches."""
    command = [ARENA, "run", path, "--out", results, "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            stored = 0
            while stored < matches:
                assert process.poll() is None, f"{command} ended early"
                sleep(0.02)
                with suppress(InputError), open_store(results) as store:
                    stored = store.played()
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def overhead(folder: Path) -> Iterator[Figure]:
    """The whole of `arena run`, with its report, between two runs of the floor, five times."""

    def floor(matches: int = 2000, length: int = 120) -> float:
        seconds = cpu_seconds(sys.executable, HERE / "floor.py", matches, length)
        return seconds / (matches * length)

    path = write_tournament(folder, games=[{"name": "swarm", "size": 4}], rounds=1000)
    floors = [floor()]
    for count, label, target in [(1, "one worker", 2.0), (2, "two workers", 2.5)]:
        ratios = []
        for turn in range(5):
            results = folder / f"{count}-{turn}"
            seconds = cpu_seconds(ARENA, "run", path, "--out", results, "--workers", count)
            floors.append(floor())
            ratios.append(seconds / totals(results)[1] / mean(floors[-2:]))
        detail = f"{min(ratios):.2f} to {max(ratios):.2f}; floor {median(floors[-6:]) * 1e6:.1f} us"
        yield Figure(f"CPU a move, {label}", median(ratios), "x", "<=", target, detail)


def workers(folder: Path) -> Iterator[Figure]:
    """Rounds of three pairs, so that waiting for a round's end would cap the figure at 1.5."""
    bots = [{"name": name, "use": "mcts"} for name in "abc"]
    path = write_tournament(folder, bots=bots, time="20ms", rounds=8)
    one, two = (wall_seconds(path, folder / str(count), count) for count in (1, 2))
    detail = f"{totals(folder / '2')[0]} matches in {two:.1f} s against {one:.1f} s"
    yield Figure("Two workers against one", one / two, "x", ">=", 1.8, detail)


def restarts(folder: Path, think: float = 0) -> Iterator[Figure]:
    """All of the workers' time that is not a bot's thinking is charged to restarts.

    At 10 ms a move this takes over half an hour, so by default the bots answer at once and
    their 10 ms are added afterwards.
    """
    for number in range(100):
        (folder / f"b{number}.py").write_text(LIGHT_BOT.format(think=think))
    spent = 2 * wall_seconds(write_tournament(folder, bots=["./*.py"]), folder / "out", 2)
    matches, moves, thought = totals(folder / "out")
    lost = spent - thought if think else spent
    share = lost / (lost + (thought if think else 0.01 * moves))
    detail = f"{(folder / 'starts.log').stat().st_size:,} starts in {matches:,} matches"
    yield Figure("Restarts of 100 bots at 10 ms", 100 * share, "%", "<=", 10, detail)


def start(folder: Path) -> Iterator[Figure]:
    helps, demos = [], []
    for attempt in range(5):
        started = monotonic()
        subprocess.run([ARENA, "--help"], stdout=subprocess.DEVNULL, check=True)
        helps.append(monotonic() - started)
        started = monotonic()
        with playing(HERE.parent / "tournaments/demo.yaml", folder / str(attempt), 1):
            until_stored = monotonic() - started
        with open_store(folder / str(attempt)) as store:
            later_moves = min(sum(filter(None, each.seconds[1:])) for each in store.records())
        demos.append(until_stored - later_moves)
    yield Figure("arena --help", 1000 * median(helps), "ms", "<=", 200)
    yield Figure("The demo's first move", median(demos), "s", "<=", 2)


def long_start(folder: Path) -> Iterator[Figure]:
    path = write_tournament(folder, rounds=5_000_000)
    started = monotonic()
    with playing(path, folder / "out", 1):
        seconds = monotonic() - started
    yield Figure("The first match of 10,000,000", seconds, "s", "<=", 5)


def memory(folder: Path) -> Iterator[Figure]:
    """The runner's peak, from its start until 3,000 matches are stored."""
    peaks = []
    for matches in (10_000, 1_000_000):
        path = write_tournament(folder, rounds=matches // 2)
        with playing(path, folder / str(matches), 3000) as runner:
            status = Path(f"/proc/{runner.pid}/status").read_text()
            peaks.append(int(status.partition("VmHWM:")[2].split()[0]) / 1024)
    small, large = peaks
    detail = f"{large:.0f} MB against {small:.0f} MB"
    yield Figure("Memory, 1,000,000 against 10,000", large / small, "x", "<=", 1.5, detail)


def swiss(_: Path) -> Iterator[Figure]:
    """The slowest of ten rounds, in which the stronger bot usually wins."""
    rng, slowest = Random(0), 0.0
    for size in (1000, 999):
        points, byes, met = Counter(), Counter(), [Counter() for _ in range(size)]
        for _round in range(10):
            ranked = sorted(range(size), key=lambda bot: (-points[bot], rng.random()))
            started = monotonic()
            pairings, bye = pair_round([Standing(b, points[b], byes[b], met[b]) for b in ranked])
            slowest = max(slowest, monotonic() - started)
            byes[bye] += 1
            points[bye] += 2
            for pairing in pairings:
                for one, other in (pairing, pairing[::-1]):
                    met[one][other] += 1
                    points[one if rng.gauss(one - other, 300) > 0 else other] += 1
    yield Figure("Pairing a Swiss round of 1,000", slowest, "s", "<=", 5)


MEASURES = {each.__name__: each for each in (overhead, workers, restarts, start, memory, swiss)}
MEASURES["long-start"] = long_start
ON_REQUEST = {"restarts-timed": lambda folder: restarts(folder, think=0.01)}


def main(known: dict[str, Callable[[Path], Iterator[Figure]]], names: list[str]) -> None:
    if unknown := set(names) - known.keys():
        sys.exit(f"no measure is called {min(unknown)}; choose from {', '.join(known)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed arena has its bytecode
    print(f"{'':33} {'measured':>11} {'target':>10}")
    missed = False
    for name in names:
        with TemporaryDirectory() as folder:
            for figure in known[name](Path(folder)):
                label, value, unit, relation, target, detail = figure
                verdict = "met" if figure.met else "MISSED"
                missed |= not figure.met
                numbers = f"{value:8.2f} {unit:2} {relation} {target:4.3g} {unit:2}"
                print(f"{label:33} {numbers}  {verdict:6} {detail}".rstrip(), flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main(MEASURES | ON_REQUEST, sys.argv[1:] or list(MEASURES))
