"""How long a user waits for a small run and its report, against importing the libraries alone.

`python benchmarks/waiting.py` takes about half a minute, and needs two idle cores. The three
commands take turns, and each figure is a ratio of median wall times. The exit status is 1 if a
target is missed.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import monotonic

from runner import ARENA, Figure, main, write_tournament

TURNS = 9


def seconds_for(*command: object) -> float:
    started = monotonic()
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return monotonic() - started


def waiting(folder: Path) -> Iterator[Figure]:
    path = write_tournament(folder, rounds=1)
    turns = [
        (
            seconds_for(sys.executable, "-c", "import pandas, matplotlib.figure"),
            seconds_for(ARENA, "run", path, "--out", folder / str(turn)),
            seconds_for(ARENA, "report", folder / str(turn)),
        )
        for turn in range(TURNS)
    ]
    imports, run, report = map(median, zip(*turns, strict=True))
    for label, seconds, target in [
        ("A run of two matches", run, 1.6),
        ("An unchanged report", report, 0.8),
    ]:
        detail = f"{seconds:.2f} s against {imports:.2f} s"
        yield Figure(label, seconds / imports, "x", "<=", target, detail)


if __name__ == "__main__":
    main({"waiting": waiting}, ["waiting"])
