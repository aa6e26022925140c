"""What a contest takes from one entrant, and how it refuses the rest."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import monotonic, thread_time

from arena.errors import InputError

MAX_UPLOAD = 20 << 20  # bytes, as it is sent
MAX_UNPACKED = 20 << 20  # which is the most that a cluster is sent of one bot
POSTS_PER_MINUTE = 30  # refused ones too, since reading a ZIP takes time
POSTS_AT_ONCE = 2  # so that a double click works, and most threads are left for the others
SECONDS_PER_MINUTE = 10  # of CPU time, for reading one entrant's uploads
CHALLENGES_PER_DAY = 10
CHALLENGE_MATCHES = 4
TOO_LARGE = f"the upload is larger than the limit of {MAX_UPLOAD >> 20} MB"


class Refused(InputError):
    """A request that changed nothing, with its HTTP status."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Throttle:
    """An entrant's share of the server's threads and time."""

    def __init__(self) -> None:
        self._done: defaultdict[str, deque[tuple[float, float]]] = defaultdict(deque)  # end, cost
        self._under_way = Counter[str]()
        self._lock = Lock()

    @contextmanager
    def admitted(self, bot: str) -> Iterator[None]:
        with self._lock:
            if limit := self._limit_reached(bot):
                raise Refused(429, f"you have reached the limit of {limit}; wait a little")
            self._under_way[bot] += 1
        started = thread_time()
        try:
            yield
        finally:
            with self._lock:
                self._under_way[bot] -= 1
                self._done[bot].append((monotonic(), thread_time() - started))

    def _limit_reached(self, bot: str) -> str:
        done, under_way = self._done[bot], self._under_way[bot]
        while done and done[0][0] < monotonic() - 60:
            done.popleft()
        if under_way >= POSTS_AT_ONCE:
            return f"{POSTS_AT_ONCE} requests at once"
        if len(done) + under_way >= POSTS_PER_MINUTE:
            return f"{POSTS_PER_MINUTE} requests a minute"
        if sum(cost for _, cost in done) >= SECONDS_PER_MINUTE:
            return f"{SECONDS_PER_MINUTE} seconds a minute for reading your uploads"
        return ""
