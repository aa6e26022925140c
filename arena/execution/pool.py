"""The one interface to where matches are played, and the queue that feeds it."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from arena.errors import ArenaError
from arena.match.job import Job
from arena.match.record import Record
from arena.players.process.probe import Probe

ATTEMPTS = 3
STANDSTILLS = 20  # that one match may meet before they count among its attempts
MAX_GIVEN_UP = 10  # with so many, the trouble is not with single matches
HEARTBEAT = 0.1

T = TypeVar("T", Job, Probe)


@dataclass(frozen=True, slots=True)
class Lost:
    """A task that failed through no fault of a bot's."""

    id: int
    reason: str
    standstill: bool = False  # the machine stood still, which says nothing of the next attempt
    final: bool = False  # a game's file is at fault, so nothing more is to be played by it


class NoWorkerFits(ArenaError):
    """Every worker of a cluster was refused, before any match."""


class Observer(Protocol):
    """Whoever waits for a run."""

    def note(self, message: str) -> None: ...
    def warn(self, message: str) -> None: ...


class Pool(Protocol):
    def play(self, take: Callable[[], Sequence[Job]]) -> Iterator[list[Record | Lost]]:
        """Call `take` whenever there is room, and yield one outcome for each job.

        It gives one pair, or several that share a bot and are best played by one worker.
        Yield at least every `HEARTBEAT` seconds, an empty list if need be. `take` returns
        nothing when it has nothing now; end once that is so and no job is under way.
        """


class Feed(Generic[T]):
    """Hands out tasks, and those that were lost again, `ATTEMPTS` times in all."""

    def __init__(self, next_batch: Callable[[], Sequence[T]]) -> None:
        self.given_up: list[Lost] = []
        self._next_batch: Callable[[], Sequence[T]] = next_batch
        self._out: dict[int, T] = {}
        self._again: deque[T] = deque()
        self._losses: Counter[int] = Counter()
        self._standstills: Counter[int] = Counter()

    def take(self) -> Sequence[T]:
        batch: list[T] = []
        # What is left of a pair stays together.
        while self._again and (not batch or self._again[0].id == batch[0].id + batch[0].id % 2):
            batch.append(self._again.popleft())
        if not batch:
            batch += self._next_batch()
        self._out.update((task.id, task) for task in batch)
        return batch

    def done(self, task_id: int) -> None:
        del self._out[task_id]

    def lose(self, lost: Lost) -> bool:
        """True if the task will be tried again."""
        task = self._out.pop(lost.id)
        if lost.final:
            raise ArenaError(
                f"{lost.reason}\nNo bot has lost because of this, and the finished matches are "
                "kept. Run `arena check` on the game's file for details."
            )
        if lost.standstill and self._standstills[lost.id] < STANDSTILLS:
            self._standstills[lost.id] += 1
        else:
            self._losses[lost.id] += 1
        if self._losses[lost.id] < ATTEMPTS:
            self._again.append(task)
            return True
        self.given_up.append(lost)
        if len(self.given_up) >= MAX_GIVEN_UP:
            raise ArenaError(f"stopped, because arena itself keeps failing: {lost.reason}")
        return False
