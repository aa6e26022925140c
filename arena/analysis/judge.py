"""The judge: any bot that gives a value with its move, in a few processes of its own."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import Self

from arena.analysis.searches import DEEPER
from arena.errors import ArenaError, InputError
from arena.games import Game, State
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure, End
from arena.players.process.cache import ProcessCache
from arena.players.process.client import UgiClient
from arena.players.process.probe import rehearsed
from arena.players.time_control import TimeControl
from arena.replay.analysis import Answer, chance_of
from arena.seeds import derive
from arena.wording import one_line

LIMITS = Limits(grace=10.0)  # nothing is rated, and a judge may count iterations and not seconds
_CLOSING_SECONDS = 1.0


class JudgeFailure(ArenaError):
    """It crashed, hung or cheated twice over the same position."""


@dataclass(frozen=True, slots=True)
class Judge:
    bot: Entrant
    seconds: float  # for the first search of a position
    seed: int = 0
    limits: Limits = LIMITS

    def ask(self, state: State, deep: bool, cache: ProcessCache) -> Answer:
        with suppress(BotFailure):  # its process is then gone, and a new one may do better
            return self._ask(state, deep, cache)
        try:
            return self._ask(state, deep, cache)
        except BotFailure as failure:
            where = f"after {len(state.history)} moves"
            raise JudgeFailure(one_line(f"{where}, the judge {self.bot.name} {failure}")) from None

    def identified(self, game: Game) -> "Judge":
        """With a fingerprint of all that it reads, by which its stored work is found."""
        if self.bot.program.is_built_in:
            return self
        return replace(self, bot=rehearsed(self.bot, [game], self.limits)[0])

    def check(self, game: Game) -> None:
        """Raises `InputError` if it cannot start on this board."""
        try:
            with UgiClient(self.bot, game, TimeControl(self.seconds), self.seed, self.limits):
                pass
        except BotFailure as failure:
            raise InputError(one_line(f"the judge {self.bot.name} {failure}")) from None

    def _ask(self, state: State, deep: bool, cache: ProcessCache) -> Answer:
        """Each search is a match of its own, so that none depends on those before it."""
        time = TimeControl(self.seconds * (DEEPER if deep else 1))
        seed = derive(self.seed, deep, *state.history)
        with UgiClient(
            replace(self.bot, time=time), state.game, time, seed, self.limits, cache
        ) as bot:
            try:
                said = bot.suggest(state)
            except BotFailure as failure:
                if failure.end is not End.RESIGN:
                    raise
                return Answer(None, None)
        value = said.note.value if said.note else None
        return Answer(said.move, None if value is None else chance_of(state.turn, value))


@dataclass(frozen=True, slots=True)
class _Question:
    judge: Judge
    state: State
    deep: bool
    answer: Future[Answer]


class JudgePool:
    """Threads that each wait on a judge's process. Unlike an executor's, they are not waited for
    after Ctrl-C; their processes end with this one."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._questions: SimpleQueue[_Question | None] = SimpleQueue()
        self._threads: list[Thread] = []

    def submit(self, judge: Judge, state: State, deep: bool) -> Future[Answer]:
        if len(self._threads) < self.size:
            self._threads.append(Thread(target=self._serve, daemon=True))
            self._threads[-1].start()
        question = _Question(judge, state, deep, Future())
        self._questions.put(question)
        return question.answer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Empty):
            while True:
                self._questions.get_nowait()
        for _thread in self._threads:
            self._questions.put(None)
        deadline = monotonic() + _CLOSING_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - monotonic(), 0))

    def _serve(self) -> None:
        with ProcessCache() as cache:
            while question := self._questions.get():
                if not question.answer.set_running_or_notify_cancel():
                    continue
                try:
                    answer = question.judge.ask(question.state, question.deep, cache)
                except Exception as error:
                    question.answer.set_exception(error)
                else:
                    question.answer.set_result(answer)
