"""What a refresh of `arena watch` costs with 100,000 stored matches, against 1,000.

Run it with `python benchmarks/watch.py`. It measures CPU time. The exit status is 1 if the larger
store's refresh costs over twice the smaller's.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations, cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory
from time import process_time

from arena import Color, Game, load_game
from arena.games.state import plain_score
from arena.match.record import End, Record
from arena.report.report import build_report
from arena.store.writer import write_store
from arena.watch.text import fitted
from arena.watch.watcher import Phase, watching

SIZES = (1_000, 100_000)
BOTS = [f"bot-{number}" for number in range(20)]
REFRESHES, NEW = 15, 20


def random_match(game: Game, rng: Random) -> Record:
    state = game.new_state()
    while not state.is_over():
        state.push(state.random_move(rng))
    return Record(
        **dict.fromkeys(["id", "pair", "round", "opening"], 0),
        **dict.fromkeys(["black", "white", "detail"], ""),
        game=game.name,
        size=game.size,
        options=game.options,
        seed=rng.getrandbits(30),
        time={"black": "100ms", "white": "100ms"},
        fingerprint=None,
        moves=state.history,
        seconds=tuple(round(rng.uniform(0.05, 0.1), 4) for _ in state.history),
        winner=state.winner(),
        end=End.RULES,
        score={color.value: plain_score(state.score(color)) for color in Color},
    )


def matches(rng: Random) -> Iterator[Record]:
    """Distinct, with random winners."""
    template = random_match(load_game("swarm"), rng)
    pairings = list(combinations(BOTS, 2))
    for pair, bots in enumerate(cycle(pairings), 1):
        for id_, (black, white) in ((2 * pair - 1, bots), (2 * pair, bots[::-1])):
            yield replace(
                template,
                id=id_,
                pair=pair,
                round=1 + (pair - 1) // len(pairings),
                black=black,
                white=white,
                moves=(str(id_), *template.moves[1:]),
                winner=rng.choice(list(Color)),
            )


def write(folder: Path, size: int) -> None:
    """The run: it stores `size` matches, and some more, out of order, for each line of input."""
    rng = Random(0)
    source = matches(rng)
    with write_store(folder) as store:
        with store.transaction():
            store.set_meta("settings", {"name": "cup", "format": "round-robin"})
            store.add(islice(source, size))
        later = rng.sample(list(islice(source, REFRESHES * NEW)), REFRESHES * NEW)
        print(flush=True)
        for number, _ in enumerate(sys.stdin):
            with store.transaction():
                store.add(later[number * NEW : (number + 1) * NEW])
            print(flush=True)


def main() -> int:
    costs: dict[int, list[float]] = {size: [] for size in SIZES}
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        runs = {}
        for size in SIZES:
            folder = Path(scratch, str(size))
            command = [sys.executable, __file__, folder, str(size)]
            run = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0))
            run.stdout.readline()
            watcher = stack.enter_context(watching(folder))
            started = process_time()
            build_report([folder], "trueskill")
            reported = process_time()
            watcher.refresh()
            print(
                f"{size:>7,} matches: the first look takes {process_time() - reported:.2f} s, "
                f"and a report's figures {reported - started:.2f} s"
            )
            runs[size] = run, watcher
        for number in range(1, REFRESHES + 1):
            for size, (run, watcher) in runs.items():
                run.stdin.write(b"\n")
                run.stdout.readline()
                started = process_time()
                fitted(snapshot := watcher.refresh(), 100, 40)
                costs[size].append(process_time() - started)
                assert snapshot.phase is Phase.GOING
                assert snapshot.figures.played == size + number * NEW
    small, large = (median(costs[size]) for size in SIZES)
    print(f"A refresh with {NEW} new matches: {1000 * small:.1f} ms and {1000 * large:.1f} ms")
    print(f"Ratio: {large / small:.2f} for {SIZES[1] // SIZES[0]} times the matches")
    return int(large > 2 * small)


if __name__ == "__main__":
    sys.exit(write(Path(sys.argv[1]), int(sys.argv[2])) if sys.argv[1:] else main())
