"""The ladder's statistics on simulated fields, and its speed at 200 versions.

    python benchmarks/ladder.py [pairing] [verdicts] [equals] [cycles] [scale] [--fields N]

The simulations drive the real format as a run does, with dice in place of matches.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from itertools import combinations
from pathlib import Path
from time import perf_counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
from scipy.special import expit

from arena import Color, load_game
from arena.cli.progress import Display
from arena.formats import FORMATS
from arena.formats.summary import Summary
from arena.ladder.candidate import Candidate
from arena.ladder.findings import with_findings
from arena.ladder.folder import LadderState, Terms
from arena.ladder.format import Budget, Ladder
from arena.match.record import Record
from arena.players.time_control import TimeControl
from arena.stats.fairness import ELO
from arena.stats.ratings.paired import Meetings, rate
from arena.store import schedule
from arena.store.schedule import Pair, Result
from arena.store.writer import write_store
from arena.tournament.run import Options, run

BOARD = "swarm-3"


class Simulation:
    """A ladder whose row leads its column by `leads` Elo.

    In a share `decided` of the pairs the opening wins both matches, and the others make up for it.
    """

    def __init__(self, leads: np.ndarray, seed: int, decided: float = 0) -> None:
        self.shares, self.decided = expit(leads / ELO), decided
        self.rng, self.seed = np.random.default_rng(seed), seed
        self.names: list[str] = []
        self.results: list[Result] = []
        self.budget = Budget()
        self.choosing = 0.0  # seconds

    def format(self) -> Ladder:
        facts = {"added": "", "note": "", "commit": None, "yardstick": False}
        own = {"versions": dict.fromkeys(self.names, facts), "budget": asdict(self.budget)}
        bots = {name: {"params": {}, "time": "50ms"} for name in self.names}
        return Ladder(
            Ladder.read({"seed": self.seed, "boards": [BOARD], "bots": bots, "ladder": own})
        )

    def add(self, matches: int) -> None:
        self.names.append(f"bot@{len(self.names) + 1}")
        self.play(matches if len(self.names) > 1 else 0, self.names[-1])

    def play(self, matches: int, newcomer: str | None = None) -> None:
        self.budget = Budget(self.budget.number + 1, len(self.results), matches // 2, newcomer)
        ladder, known = self.format(), len(self.results)
        seen = max(known - ladder.batch + 1, 0)
        for result in self.results[:seen]:
            ladder.add(result)
        while seen < self.budget.end:
            while len(self.results) - seen < ladder.batch:
                began = perf_counter()
                pairs = list(ladder.next_pairs([result.pair for result in self.results[seen:]]))
                self.choosing += perf_counter() - began
                if not pairs:
                    break
                for pair in pairs:
                    self.roll(pair)
            ladder.add(self.results[seen])
            seen += 1

    def all_play_all(self, pairs: int) -> None:
        for first, second in combinations(self.names, 2):
            for nth in range(pairs):
                self.roll(Pair(1, BOARD, first, second, nth))

    def roll(self, pair: Pair) -> None:
        share = self.shares[_place(pair.first), _place(pair.second)]
        decided = min(self.decided, 2 * share, 2 - 2 * share)
        rest = min(max((share - decided / 2) / (1 - decided), 0), 1)
        points = 1 if self.rng.random() < decided else self.rng.binomial(2, rest)
        self.results.append(Result(len(self.results) + 1, pair, float(points)))

    def meetings(self) -> Meetings:
        rows = [(_place(r.pair.first), _place(r.pair.second), r.points, 2) for r in self.results]
        return Meetings.of(len(self.names), *map(np.array, zip(*rows, strict=True)))

    def findings(self) -> dict:
        """The `ladder` of the report's JSON."""
        rows = []
        for result in self.results:
            first, second = result.pair.first, result.pair.second
            rows.append((first, second, "black" if result.points else "white"))
            rows.append((second, first, "white" if result.points == 2 else "black"))
        matches = pd.DataFrame(rows, columns=["black", "white", "winner"])
        matches = matches.astype(dict.fromkeys(["black", "white"], pd.CategoricalDtype(self.names)))
        matches = matches.assign(id=matches.index + 1, end="rules", repeat=False)
        summary = Summary(format="ladder", title="Ladder", scheduled=0, planned=0)
        return with_findings(summary, self.format(), matches, "").fields["ladder"]


def _place(name: str) -> int:
    return int(name.partition("@")[2]) - 1


def field(elo: np.ndarray, seed: int, decided: float = 0) -> Simulation:
    return Simulation(elo[:, None] - elo, seed, decided)


def pairing(fields: int) -> None:
    """20 bots over 1,500 Elo, added in a random order or, roughly, weakest first."""

    def everyone(ladder: Simulation) -> None:
        for _ in range(20):
            ladder.add(0)
        ladder.all_play_all(10)

    def laddered(each: int) -> Callable[[Simulation], None]:
        def play(ladder: Simulation) -> None:
            for _ in range(20):
                ladder.add(each)
            ladder.play(2280 - 19 * each)

        return play

    print("Pairing | Matches | Error of neighbours' gaps | Covered | Error against first | Covered")
    for title, play, rising, decided in (
        ("all play all", everyone, False, 0),
        ("ladder play", laddered(0), False, 0),
        ("ladder add, 60 each, then play", laddered(60), False, 0),
        ("ladder add, 120 each, improving", laddered(120), True, 0),
        ("ladder play, openings decide half", laddered(0), False, 0.5),
    ):
        errors, margins = [], []
        for seed in range(fields):
            rng = np.random.default_rng([seed, 1])
            elo = rng.uniform(0, 1500, 20)
            if rising:
                elo = elo[np.argsort(elo + rng.normal(0, 100, 20))]
            play(ladder := field(elo, seed, decided))
            ratings, order = rate(ladder.meetings()), np.argsort(elo)
            asked = [*zip(order[1:], order, strict=False), *((bot, 0) for bot in range(1, 20))]
            gaps = [ratings.gap(a, b) for a, b in asked]
            errors.append([g.elo - elo[a] + elo[b] for g, (a, b) in zip(gaps, asked, strict=True)])
            margins.append([gap.margin for gap in gaps])
        error, covered = np.array(errors), np.abs(errors) <= np.array(margins)
        figures = [
            f"{np.sqrt(np.mean(error[:, part] ** 2)):.1f} | {covered[:, part].mean():.1%}"
            for part in (slice(19), slice(19, None))
        ]
        print(title, f"{2 * len(ladder.results):,}", *figures, sep=" | ", flush=True)


def verdicts(fields: int) -> None:
    """The fourth version, 200 matches each, against a third that it leads by so much."""
    print("True gain | Better | Worse | Unclear | Of the advised, told rightly after the advice")
    for gain in (0, 40, 100):
        results, told = [], []
        for seed in range(5 * fields):
            ladder = field(np.array([0, 80, 160, 160 + gain]), seed)
            for _ in range(4):
                ladder.add(200)
            found = ladder.findings()["verdict"]["before"]
            results.append(found["result"])
            if gain and found["more_matches"] and seed < 2 * fields:
                ladder.play(found["more_matches"], "bot@4")
                told.append(ladder.findings()["verdict"]["before"]["result"] == "better")
        shares = (f"{results.count(r) / len(results):.1%}" for r in ("better", "worse", "unclear"))
        print(gain, *shares, f"{sum(told)} of {len(told)}", sep=" | ", flush=True)


def equals(fields: int) -> None:
    """Versions 16 to 25 of a bot that never changes, 200 matches each."""
    results = []
    for seed in range(2 * fields):
        ladder = field(np.zeros(25), seed)
        for number in range(1, 26):
            ladder.add(200)
            if number > 15:
                results.append(ladder.findings()["verdict"]["best"]["result"])
    counts = (f"{result} in {results.count(result)}" for result in ("better", "worse"))
    print(f"Against the best of many equals, of {len(results)}:", ", ".join(counts), flush=True)


def cycles(fields: int) -> None:
    """Ten versions, 200 matches each. The last may beat its parent and lose to its grandparent."""
    print("Field | Ladders with a cycle reported")
    for title, step, edge in (
        ("all equal", 0, 0),
        ("each 50 Elo better", 50, 0),
        ("the last scores 70% and 30%", 50, 147),
        ("the last scores 80% and 20%", 50, 241),
    ):
        reported = 0
        for seed in range(2 * fields):
            elo = step * np.arange(10.0)
            leads = elo[:, None] - elo
            if edge:
                leads[9, 8], leads[8, 9], leads[9, 7], leads[7, 9] = edge, -edge, -edge, edge
            ladder = Simulation(leads, seed)
            for _ in range(10):
                ladder.add(200)
            reported += bool(ladder.findings()["cycles"])
        print(title, f"{reported} of {2 * fields}", sep=" | ", flush=True)


def scale(_: int) -> None:
    """200 real versions with 100,000 simulated matches behind them, and then real commands."""
    ladder = field(np.cumsum(np.random.default_rng(0).normal(10, 30, 200)), 0)
    ladder.names = [f"bot@{number}" for number in range(1, 201)]
    ladder.play(100_000)
    print(f"Choosing 100,000 matches: {ladder.choosing:.1f} s")
    print(f"Cycles reported, of none: {len(ladder.findings()['cycles'])}")

    with tempfile.TemporaryDirectory() as scratch:
        folder, board = Path(scratch, "ladder"), load_game("swarm", 3)
        source = Path(scratch, "my_bot.py")
        source.write_text("from arena_bots.mcts import MCTS\nclass Mine(MCTS): pass\n")
        first = Candidate.of(f"{source}(iterations=50)", "bot", board).freeze(folder, "", [], [])
        for number in range(2, 201):
            copy = shutil.copytree(first.folder, first.folder.with_name(f"bot@{number}"))
            replace(first, folder=copy, order=number).write()
        state = LadderState(folder, Terms(board, TimeControl.parse("1s"), 0))
        run(state.with_budget(2).config(), folder, Options(workers=1), Display("sample"))
        with write_store(folder) as store, store.transaction():
            sample = store.record(1)
            schedule.add(store, (result.pair for result in ladder.results[1:]))
            store.add(r for result in ladder.results[1:] for r in _records(sample, result))

        began = perf_counter()
        command = [sys.executable, "-m", "arena", "ladder", "show", "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"arena ladder show: {perf_counter() - began:.2f} s")

        began, TimedLadder.choosing = perf_counter(), 0
        FORMATS["ladder"] = f"{__name__}:TimedLadder"
        config = LadderState.read(folder).with_budget(200).config()
        run(config, folder, Options(), Display("ladder"))
        took = perf_counter() - began
        print(f"200 more matches: {took:.1f} s, {TimedLadder.choosing / took:.1%} of it choosing")


class TimedLadder(Ladder):
    choosing = 0.0

    def next_pairs(self, pending):
        began = perf_counter()
        pairs = list(super().next_pairs(pending))
        TimedLadder.choosing += perf_counter() - began
        return pairs


def _records(sample: Record, result: Result) -> Iterator[Record]:
    first, second = result.pair.first, result.pair.second
    for number, black, white, black_won in (
        (2 * result.id - 1, first, second, result.points > 0),
        (2 * result.id, second, first, result.points < 2),
    ):
        winner, moves = Color.BLACK if black_won else Color.WHITE, (str(number), *sample.moves[1:])
        yield replace(
            sample, id=number, pair=result.id, black=black, white=white, winner=winner, moves=moves
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pairing, verdicts, equals, cycles, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--fields", type=int, default=100, help="simulated fields a row")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.fields)
