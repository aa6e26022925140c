"""Tasks on their way to a worker process.

Jobs share their boards, sides and limits. Pickling those anew each time would take a tenth of a
quick match, so both ends remember them.
"""

import pickle
from functools import lru_cache
from typing import Any

from arena.match.job import Job
from arena.match.trial import Trial

_REMEMBERED = 4096
_shared = lru_cache(_REMEMBERED)(pickle.loads)


class Packer:
    def __init__(self) -> None:
        self._known: dict[int, tuple[object, bytes]] = {}  # holding a part keeps its id in use

    def pack(self, task: Job | Trial | None) -> bytes:
        if not isinstance(task, Job):
            return pickle.dumps(task)
        parts = map(self._part, (task.game, task.black, task.white, task.limits))
        return pickle.dumps((task.id, task.round, task.seed, task.opening, *parts))

    def _part(self, part: object) -> bytes:
        if id(part) not in self._known:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            self._known[id(part)] = part, pickle.dumps(part)
        return self._known[id(part)][1]


def unpack(order: bytes) -> Job | Trial | None:
    task: tuple[Any, ...] | Trial | None = pickle.loads(order)
    if not isinstance(task, tuple):
        return task
    id_, round_, seed, opening, *parts = task
    game, black, white, limits = map(_shared, parts)
    return Job(
        id=id_,
        round=round_,
        game=game,
        black=black,
        white=white,
        seed=seed,
        opening=opening,
        limits=limits,
    )
