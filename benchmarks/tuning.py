"""How well `arena tune` tunes, and what it costs, each figure beside its target.

`python benchmarks/tuning.py [MEASURE...]` takes about four minutes for all of them. The exit
status is 1 if a target is missed.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles
from typing import Any

from runner import ARENA, Figure, cpu_seconds, main
from simulated_tuning import CRASH, Knob, Outcome, peak, simulate

from arena.tuning.spsa import Range

SEEDS = range(200, 240)  # the optimiser's constants were chosen on others
IDLE = Knob(lambda _: 0)
PLATEAU = Knob(lambda x: max(-150, -1600 * (x - 0.85) ** 2), start=0.1)
QUICK_BOT = """
from arena import Bot

class Quick(Bot):
    def __init__(self, a=0.5, b=0.5, c=3):
        self.skip = a + b + c

    def choose_move(self, state, clock):
        return state.random_move(self.rng)
"""


@dataclass(frozen=True)
class Case:
    label: str
    knobs: Callable[[Random], list[Knob]]
    target: float  # Elo left, on average
    matches: int = 4000
    options: dict[str, Any] = field(default_factory=dict)

    def outcomes(self) -> list[Outcome]:
        return [
            simulate(self.knobs(Random(f"bot {seed}")), self.matches, seed, **self.options)
            for seed in SEEDS
        ]


def peaks(rng: Random, count: int, **shape: float) -> list[Knob]:
    return [peak(rng.uniform(0.2, 0.8), **shape) for _ in range(count)]


def cliff(rng: Random) -> list[Knob]:
    at = rng.uniform(0.3, 0.8)
    return [Knob(lambda x: CRASH if x > at else 200 * (x - at), 0.2), *peaks(rng, 2)]


def depth_and_switch(rng: Random) -> list[Knob]:
    depth = Knob(lambda d: CRASH if d > 4 else 60 * (d - 4), 2, Range("", "int", 1, 6))
    switch = Knob(lambda on: 0 if on else -30, False, Range("", "bool", False, True))
    return [depth, switch, *peaks(rng, 1)]


CASES = [
    Case("6 parameters", lambda rng: peaks(rng, 6), 5),
    Case("1 parameter, 1,000 matches", lambda rng: peaks(rng, 1), 5, matches=1000),
    Case("6, far from their peaks", lambda rng: [peak(0.8, start=0.05)] * 6, 5),
    Case("3, 4 times steeper above", lambda rng: peaks(rng, 3, above=400), 5),
    Case("3, best at an edge", lambda rng: [peak(0), peak(1), Knob(lambda x: 100 * (x - 1))], 5),
    Case("4, and 2 that do nothing", lambda rng: [*peaks(rng, 4), IDLE, IDLE], 5),
    Case("3, already at their peaks", lambda rng: [peak(0.5)] * 3, 5),
    Case("3, one starting on a plateau", lambda rng: [PLATEAU, *peaks(rng, 2)], 15),
    Case("3, one crashing past its best", cliff, 10),
    Case("a depth, a switch and a float", depth_and_switch, 5),
    Case("3, deterministic", lambda rng: peaks(rng, 3), 5, options={"deterministic": True}),
    Case("3, against a rival", lambda rng: peaks(rng, 3), 5, options={"rival": -50}),
]


def simulated(_: Path) -> Iterator[Figure]:
    runs, claims = [], []
    for case in CASES:
        outcomes = case.outcomes()
        left = [outcome.left for outcome in outcomes]
        start = mean(outcome.at_start for outcome in outcomes)
        detail = f"from {start:.0f}; 9 runs in 10 under {quantiles(left, n=10)[-1]:.1f}"
        yield Figure(case.label, mean(left), "", "<=", case.target, detail)
        runs += outcomes
        for seed, outcome in zip(SEEDS, outcomes, strict=True):
            for knob, found in zip(
                case.knobs(Random(f"bot {seed}")), outcome.findings, strict=True
            ):
                elos = [knob.elo(found.range.value(position)) for position in found.range.grid]
                claims.append((max(elos) - min(elos), found))

    def share(label: str, facts: list[bool], relation: str, target: float) -> Figure:
        return Figure(label, 100 * mean(facts), "%", relation, target, f"of {len(facts):,}")

    yield share("the check covers the truth", [run.covered for run in runs], ">=", 93)
    idle = [found for worth, found in claims if not worth]
    yield share("idle, but said to matter", [bool(found.mattered) for found in idle], "<=", 5)
    yield share("idle, and no effect seen", [found.mattered is False for found in idle], ">=", 80)
    large = [bool(found.mattered) for worth, found in claims if worth >= 150]
    yield share("worth 150 Elo, and said to matter", large, ">=", 90)
    yield share("`at least` is true", [f.effect.at_least <= w for w, f in claims], ">=", 97)
    bounded = [worth <= f.effect.at_most for worth, f in claims if f.mattered is False or not worth]
    yield share("`at most` is true", bounded, ">=", 90)


def mcts(folder: Path) -> Iterator[Figure]:
    """From a bad start, with the gain confirmed by a duel with other seeds and openings."""

    def arena(*words: str) -> Any:
        command = [ARENA, *words, "--time", "20s", "--format", "json"]
        return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)

    start = "mcts(iterations=100, exploration=0.02)"
    tuned = arena("tune", start, "exploration=0.01..3:log", "--matches", "600")
    duel = arena("duel", tuned["spec"], start, "--matches", "200", "--seed", "1")["duel"]
    for label, found in ((tuned["spec"], tuned["check"]), ("an independent duel", duel)):
        detail = f"{found['elo']:+.0f} +/- {found['margin']:.0f} Elo: {label}"
        yield Figure("gain, less its margin", found["elo"] - found["margin"], "", ">=", 0, detail)


def cost(folder: Path) -> Iterator[Figure]:
    """A bot that takes no time to think is the worst case."""
    (bot := folder / "quick.py").write_text(QUICK_BOT)
    commands = [("tune", bot, "a=0..1", "b=0.1..1:log", "c=1..6"), ("duel", bot, f"{bot}(c=4)")]
    ratios = []
    for turn in range(3):
        tune, duel = (
            cpu_seconds(ARENA, *words, "--matches", 2000, "--out", folder / f"{words[0]}{turn}")
            for words in commands
        )
        ratios.append(tune / duel)
    detail = f"CPU time, 2,000 matches: {', '.join(f'{ratio:.2f}' for ratio in ratios)}"
    yield Figure("tuning, over a duel", median(ratios), "x", "<=", 1.3, detail)


if __name__ == "__main__":
    measures = {each.__name__: each for each in (simulated, mcts, cost)}
    main(measures, sys.argv[1:] or list(measures))
