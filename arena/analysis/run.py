"""Analysing several matches: choosing them, reusing what is stored, and judging the rest."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from heapq import nsmallest
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from unicodedata import normalize

from arena.analysis.judge import Judge, JudgeFailure, JudgePool
from arena.analysis.searches import Judging, Search, time_spent
from arena.analysis.summary import Analysed, id_of
from arena.cli.progress import Meter
from arena.errors import InputError
from arena.games import Color, Game
from arena.match.record import End
from arena.players.time_control import write_seconds
from arena.replay.analysis import (
    Analysis,
    Answer,
    Work,
    make_latest,
    read_work,
    work_file,
    write_work,
)
from arena.replay.replay import Replay
from arena.store.reader import Store
from arena.store.selection import Listed, Selection, list_matches
from arena.wording import counted, duration

SAVE_EVERY = 2.0  # seconds
MOST_FAILURES = 2  # matches in a row, after which the judge is given up
_MOST_SILENT = 8  # first moves without a value, after which the judge is taken to give none
_SOLVER_SECONDS = 1.5  # for a match, roughly
_TIME_FACTOR = 3  # of the whole to the first searches; good play needs less, to confirm marks


def telling_matches(store: Store, bot: str | None, limit: int) -> list[int]:
    """Ids: `bot`'s losses, then its draws and wins. Within each, those that were played out or
    resigned come before forfeits, and the greatest upsets first."""
    points: Counter[str] = Counter()
    played: Counter[str] = Counter()
    for match in list_matches(store, Selection()):
        played.update((match.black, match.white))
        if match.winner:
            points[match.black if match.winner == Color.BLACK else match.white] += 2
        else:
            points.update((match.black, match.white))

    def order(match: Listed) -> tuple[int, bool, float]:
        winner, loser = match.black, match.white
        if match.winner == Color.WHITE:
            winner, loser = loser, winner
        lost = bot is None or normalize("NFC", loser) == normalize("NFC", bot)
        result = 1 if match.winner is None else 0 if lost else 2
        surprise = points[loser] / played[loser] - points[winner] / played[winner]
        return result, End(match.end).is_forfeit, -surprise

    # A match that ended before a bot had moved has nothing to judge.
    empty = {row[0] for row in store.db.execute("SELECT id FROM matches WHERE length <= opening")}
    matches = (each for each in list_matches(store, Selection(bot=bot)) if each.id not in empty)
    return [match.id for match in nsmallest(limit, matches, key=order)]


@dataclass(eq=False)
class _Task:
    replay: Replay
    judge: Judge
    path: Path | None
    work: Work
    pending: dict[Future[Answer], Search] = field(default_factory=dict)
    saved: float = field(default_factory=monotonic)
    choices: int = 0  # its positions that have several moves


def analyse(
    replays: Sequence[Replay],
    judge_for: Callable[[Game], Judge],
    results: Path | None,
    workers: int,
    meter: Meter,
) -> list[Analysed]:
    """In the order given, without those over which the judge failed. `results` keeps the work."""
    judges = {
        game: judge_for(game).identified(game)
        for game in dict.fromkeys(each.game for each in replays)
    }
    tasks = [_task(replay, judges[replay.game], results) for replay in replays]
    if todo := [task for task in tasks if task.work.analysis is None]:
        for game in dict.fromkeys(task.replay.game for task in todo):
            judges[game].check(game)
        reused = f" ({len(tasks) - len(todo):,} more done already)" if todo != tasks else ""
        work, about = counted(len(todo), "match"), duration(_estimate(todo, workers), rough=True)
        meter.begin(f"Analysing {work}{reused}, which will take about {about}", len(todo))
        with JudgePool(workers) as pool:
            _Run(todo, pool, meter).finish()
    return [Analysed(task.replay, task.work.analysis) for task in tasks if task.work.analysis]


def _task(replay: Replay, judge: Judge, results: Path | None) -> _Task:
    if results is None:
        return _Task(replay, judge, None, Work())
    path = work_file(results, replay, judge.bot.fingerprint, str(judge.seconds), judge.seed)
    make_latest(path)
    return _Task(replay, judge, path, read_work(path))


def _estimate(tasks: Sequence[_Task], workers: int) -> float:
    seconds = 0.0
    for task in tasks:
        state = task.replay.game.new_state()
        for move in task.replay.moves:
            task.choices += len(state.legal_moves()) > 1
            state.push(move)
        seconds += _TIME_FACTOR * task.choices * task.judge.seconds * (1 - _share_done(task))
    return seconds / workers + _SOLVER_SECONDS * len(tasks)


class _Run:
    def __init__(self, tasks: Sequence[_Task], pool: JudgePool, meter: Meter) -> None:
        self._waiting, self._pool, self._meter = deque(tasks), pool, meter
        self._open: dict[_Task, Judging] = {}
        self._answered: SimpleQueue[tuple[_Task, Future[Answer]]] = SimpleQueue()
        self._closed = self._failures = 0
        self._can_save = True
        self._valued = {task.judge.bot.name for task in tasks if _has_value(task)}

    def finish(self) -> None:
        try:
            while (self._waiting or self._open) and self._failures < MOST_FAILURES:
                pending = sum(len(task.pending) for task in self._open)
                if self._waiting and pending < 2 * self._pool.size and self._answered.empty():
                    task = self._waiting.popleft()
                    self._open[task] = Judging(task.replay, task.work.answers)
                    self._advance(task)
                else:
                    self._take(*self._answered.get())
                self._show_progress()
        finally:
            for task in self._open:
                self._save(task)

    def _show_progress(self) -> None:
        total = self._closed + len(self._open) + len(self._waiting)
        done = self._closed + sum(map(_share_done, self._open))
        status = [self._meter.time_left(done, total - done)] if done > 0.2 else []
        self._meter.show(done, f"{int(done):,} of {counted(total, 'match')}", status)

    def _advance(self, task: _Task) -> None:
        judging = self._open[task]
        for search in judging.wanted():
            future = self._pool.submit(task.judge, judging.state_of(search), search.deep)
            task.pending[future] = search
            future.add_done_callback(lambda done: self._answered.put((task, done)))
        if not task.pending:
            if task.work.answers:
                self._require_values(task)
            time = write_seconds(task.judge.seconds)
            task.work.analysis = Analysis(task.judge.bot.name, time, judging.verdicts())
            self._failures = 0
            self._close(task)

    def _take(self, task: _Task, future: Future[Answer]) -> None:
        if task not in self._open:
            return
        try:
            answer = task.work.answers[str(task.pending.pop(future))] = future.result()
        except JudgeFailure as failure:
            self._meter.warn(f"match {id_of(task.replay)} is not analysed: {failure}")
            self._failures += 1
            self._close(task)
            return
        if answer.black is not None:
            self._valued.add(task.judge.bot.name)
        elif sum(each.best is not None for each in task.work.answers.values()) >= _MOST_SILENT:
            self._require_values(task)
        if not task.pending:
            self._advance(task)
        elif monotonic() - task.saved > SAVE_EVERY:
            self._save(task)

    def _require_values(self, task: _Task) -> None:
        if (name := task.judge.bot.name) not in self._valued:
            task.work.answers.clear()
            raise InputError(
                f"{name} cannot be the judge: it gives no value with its moves. A Python bot "
                "gives one with self.info(value=...), and an engine with `info score`"
            )

    def _close(self, task: _Task) -> None:
        for future in task.pending:
            future.cancel()
        self._save(task)
        del self._open[task]
        self._closed += 1

    def _save(self, task: _Task) -> None:
        task.saved = monotonic()
        if task.path and self._can_save and (task.work.answers or task.work.analysis):
            try:
                write_work(task.path, task.work)
            except OSError as error:
                self._can_save = False
                self._meter.warn(
                    f"the analysis is not kept: cannot write {task.path.parent} ({error.strerror})"
                )


def _has_value(task: _Task) -> bool:
    return any(answer.black is not None for answer in task.work.answers.values())


def _share_done(task: _Task) -> float:
    return min(time_spent(task.work.answers) / (_TIME_FACTOR * task.choices + 1), 0.95)
