"""Bot processes that wait between matches, so that a bot is imported once and not each time."""

from contextlib import ExitStack
from time import monotonic
from typing import Self

from arena.players.entrant import Entrant, Limits
from arena.players.process import BotProcess

QUIT_SECONDS = 0.2
MAX_WARM = 12
MAX_WARM_BYTES = 2 << 30


class Bench:
    """The waiting processes are stopped, and those that have waited longest make room.

    A `lazy` bench stops them only in `rest`, which spares two bots that play again at once.
    """

    def __init__(self, lazy: bool = False) -> None:
        self._lazy = lazy
        self._waiting: list[BotProcess] = []

    def take(self, entrant: Entrant, limits: Limits) -> BotProcess:
        for process in self._waiting:
            if (process.entrant, process.limits) == (entrant, limits):  # quick if identical
                self._waiting.remove(process)
                process.thaw()
                return process
        return BotProcess(entrant, limits)

    def put(self, process: BotProcess) -> None:
        if not self._lazy:
            process.freeze()
        self._waiting.append(process)
        # The last two stay whatever their size: they usually play the next match too.
        while len(self._waiting) > MAX_WARM or (
            len(self._waiting) > 2 and sum(p.memory for p in self._waiting) > MAX_WARM_BYTES
        ):
            dismiss([self._waiting.pop(0)])

    def rest(self, *playing: Entrant) -> None:
        """Stop all but the bots that are about to play."""
        for process in self._waiting:
            if not process.frozen and process.entrant not in playing:
                process.freeze()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        leaving, self._waiting = self._waiting, []
        dismiss(leaving)


def dismiss(processes: list[BotProcess]) -> None:
    """Engines are told to quit, and share a moment to do so."""
    with ExitStack() as cleanup:
        for process in processes:
            cleanup.callback(process.close)
        engines = [process for process in processes if process.entrant.command]
        for engine in engines:
            engine.thaw()
            engine.pipes.send(b"quit\n")
        deadline = monotonic() + QUIT_SECONDS
        for engine in engines:
            while not engine.pipes.ended and (left := deadline - monotonic()) > 0:
                engine.pipes.pump(left)
