"""What a contest takes from one entrant, and how it refuses the rest."""

from collections import defaultdict, deque
from threading import Lock
from time import monotonic

from arena.errors import InputError

MAX_UPLOAD = 20 << 20  # bytes, as it is sent
MAX_UNPACKED = 20 << 20  # which is the most that a cluster is sent of one bot
POSTS_PER_MINUTE = 30  # refused ones too, since reading a ZIP takes time
CHALLENGES_PER_DAY = 10
CHALLENGE_MATCHES = 4
TOO_LARGE = f"the upload is larger than the limit of {MAX_UPLOAD >> 20} MB"


class Refused(InputError):
    """A request that changed nothing, with its HTTP status."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Throttle:
    def __init__(self) -> None:
        self._times: defaultdict[str, deque[float]] = defaultdict(deque)
        self._lock = Lock()

    def admit(self, bot: str) -> None:
        with self._lock:
            times, now = self._times[bot], monotonic()
            while times and times[0] < now - 60:
                times.popleft()
            if len(times) >= POSTS_PER_MINUTE:
                limit = f"{POSTS_PER_MINUTE} requests a minute"
                raise Refused(429, f"you have reached the limit of {limit}; wait a little")
            times.append(now)
