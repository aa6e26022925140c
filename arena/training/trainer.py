"""A training from its start or its last checkpoint, on all cores, and the folder that it fills."""

import json
import mmap
import os
import signal
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from io import BytesIO
from math import hypot
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from time import monotonic
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from arena.atomic import write_atomically
from arena.errors import ArenaError, InputError
from arena.games import Game
from arena.games.faults import rules_blamed
from arena.players.program import FOLDER_BOT
from arena.seeds import derive
from arena.stats.fairness import elo_of, score_of
from arena.training import bot
from arena.training.bot import Tables
from arena.training.patterns import new_tables, symmetries_of
from arena.training.self_play import Pupil, play_pair

WORK = ".training"  # hidden, so that it is not handed in or copied with the bot
CHECKPOINT = "checkpoint.npz"
FORMAT = 1
STAGE = 15.0  # seconds between checkpoints, at most
GROWTH = 2  # of the time learnt, from one point of the curve to the next
FIRST_POINT = 60.0  # seconds, at most
# The share of the whole time for each point. Their errors add up, so early ones need as much.
MEASURING = 0.016
MOST_PAIRS = 500  # of one process, for one point


@dataclass(frozen=True)
class CurvePoint:
    seconds: float
    matches: int
    elo: float  # over the untrained bot, summed over the steps so far
    margin: float  # half of its 95% interval


@dataclass
class Learnt:
    board: str
    seconds: float = 0
    matches: int = 0
    curve: list[CurvePoint] = field(default_factory=lambda: [CurvePoint(0, 0, 0, 0)])


class Trainer:
    """Making one changes nothing. Raises `InputError` if the game or the folder will not do."""

    def __init__(self, game: Game, folder: Path) -> None:
        self.game, self.folder = game, folder
        self.learnt = Learnt(str(game))
        if (path := folder / WORK / CHECKPOINT).exists():
            tables, errors, previous = self._resume(path)
        elif taken := [n for n in (FOLDER_BOT, bot.WEIGHTS.name) if os.path.lexists(folder / n)]:
            raise InputError(f"{folder / taken[0]} exists already; give --out another folder")
        else:
            tables = new_tables(game)
            errors = previous = np.zeros_like(tables.weights)
        self.tables, self._previous = replace(tables, weights=_shared(tables.weights)), previous
        self._errors = _shared(errors)

    def _resume(self, path: Path) -> tuple[Tables, NDArray[np.float32], NDArray[np.float32]]:
        try:
            with np.load(path) as file:
                saved = dict(file)
            was = json.loads(str(saved["learnt"]))
        except (BadZipFile, EOFError, KeyError, ValueError):
            raise InputError(f"{path} is damaged; give --out another folder") from None
        if saved["format"] > FORMAT:
            raise InputError(f"{path} was written by a later arena; upgrade arena to go on")
        tables = Tables.read(saved)
        if problem := tables.mismatch(self.game, range(len(tables.samples))):
            raise InputError(f"{self.folder} {problem}; give --out another folder")
        self.learnt = Learnt(**was | {"curve": [CurvePoint(**point) for point in was["curve"]]})
        return tables, saved["errors"], saved["previous"]

    def train(self, seconds: float, workers: int) -> Iterator[Learnt]:
        """Until it has learnt for so long in all. It yields after each checkpoint."""
        pupil = Pupil(self.game, self.tables, self._errors, symmetries_of(self.game))
        learnt = self.learnt
        while learnt.seconds < seconds:
            started = monotonic()
            due = max(GROWTH * learnt.curve[-1].seconds, min(seconds / GROWTH**4, FIRST_POINT))
            due = seconds if due * GROWTH**0.5 > seconds else due
            length = min(max(due - learnt.seconds, 0), STAGE)
            learnt.matches += len(self._in_parallel(pupil.practise, workers, length))
            if learnt.seconds + length >= due - 0.001:
                learnt.curve.append(self._measure(due, workers, min(MEASURING * seconds, STAGE)))
            learnt.seconds += max(monotonic() - started, length + 0.001)
            self._save()
            yield learnt
        self._write_bot()  # also if a kill came just after the last checkpoint

    def _measure(self, seconds: float, workers: int, allowed: float) -> CurvePoint:
        """Against itself at the last point. Neither side searches, so many matches fit in."""
        last, earlier = self.learnt.curve[-1], replace(self.tables, weights=self._previous)

        def pair(rng: Random) -> float:
            return play_pair(self.game, self.tables, earlier, rng)

        points = self._in_parallel(pair, workers, allowed, MOST_PAIRS)
        self._previous = self.tables.weights.copy()
        gain = elo_of(score_of(sum(points), 2 * len(points)), 2 * len(points))
        margin = hypot(last.margin, min(gain.high - gain.value, gain.value - gain.low))
        return CurvePoint(seconds, self.learnt.matches, last.elo + gain.value, margin)

    def _in_parallel(
        self, task: Callable[[Random], Any], workers: int, seconds: float, most: int = 2**62
    ) -> list[Any]:
        """The results of doing a task again and again in each process, and at least once."""
        context, parent, until = get_context("fork"), os.getpid(), monotonic() + seconds

        def work(pipe: "Connection[Any, Any]", rng: Random) -> None:
            for number in (signal.SIGINT, signal.SIGTERM):  # the parent ends its own
                signal.signal(number, signal.SIG_IGN)
            results: list[Any] = []
            try:
                with rules_blamed([self.game]):
                    while not results or (monotonic() < until and len(results) < most):
                        if os.getppid() != parent:
                            return
                        results.append(task(rng))
                pipe.send(results)
            except ArenaError as error:
                pipe.send(str(error))

        processes, pipes = [], []
        try:
            for number in range(workers):
                ours, theirs = context.Pipe(duplex=False)
                rng = Random(derive(self.learnt.matches, number, most))
                process = context.Process(target=work, args=(theirs, rng))
                process.start()
                theirs.close()
                processes.append(process)
                pipes.append(ours)
            answers = [pipe.recv() for pipe in pipes]
        except EOFError:
            raise ArenaError("a process died in training; the same command goes on") from None
        finally:
            for process in processes:
                process.kill()
                process.join()
        if fault := next((answer for answer in answers if isinstance(answer, str)), None):
            raise ArenaError(fault)
        return [result for answer in answers for result in answer]

    def _save(self) -> None:
        (self.folder / WORK).mkdir(parents=True, exist_ok=True)
        state = {"format": FORMAT, "learnt": json.dumps(asdict(self.learnt)), **vars(self.tables)}
        np.savez(packed := BytesIO(), errors=self._errors, previous=self._previous, **state)
        write_atomically(self.folder / WORK / CHECKPOINT, packed.getvalue())
        self._write_bot()

    def _write_bot(self) -> None:
        arrays = vars(self.tables).copy()
        arrays["weights"] = self.tables.weights.astype(np.float16)
        np.savez_compressed(packed := BytesIO(), **arrays)
        write_atomically(self.folder / bot.WEIGHTS.name, packed.getvalue())
        if not (self.folder / FOLDER_BOT).exists():  # the user may have edited it
            code = Path(bot.__file__).read_text("utf-8")
            code = code.replace("games = None", f"games = {(self.game.name,)!r}")
            write_atomically(self.folder / FOLDER_BOT, code.encode())


def _shared(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """A copy that forked processes write to as well."""
    shared = np.frombuffer(mmap.mmap(-1, values.nbytes), np.float32)
    shared[:] = values
    return shared
