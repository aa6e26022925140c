"""Bot processes that wait between matches, so that a bot is imported once and not each time."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock
from time import monotonic
from typing import Self

from arena.games import Game
from arena.players.entrant import Entrant, Limits
from arena.players.process.bot_process import BotProcess

QUIT_SECONDS = 0.2
MAX_WARM = 12
MAX_WARM_BYTES = 2 << 30


class ProcessCache:
    """The waiting processes are stopped, and those that have waited longest make room.

    A `lazy` cache stops them only in `freeze_all_but`, which spares bots that play again at once.
    `close_elsewhere` has other workers call `close_idle`, and says whether they closed any.
    """

    def __init__(
        self, lazy: bool = False, close_elsewhere: Callable[[], bool] | None = None
    ) -> None:
        self._lazy, self._close_elsewhere = lazy, close_elsewhere
        self._waiting: list[BotProcess] = []
        self._lock = Lock()

    def take(self, entrant: Entrant, limits: Limits, board: Game) -> BotProcess:
        """A waiting process of this entrant's that can be set up for the match, or a new one.

        An engine may ignore `setoption` once it has been ready, so it keeps its board and
        its parameters for life. A Python bot takes any.
        """
        with self._lock:
            own = [each for each in self._waiting if each.runs(entrant) and each.limits == limits]
            if entrant.program.command:
                for other in own:
                    if other.board != board and not other.freezer.frozen:
                        other.freezer.freeze()  # `freeze_all_but` has spared it
                own = [each for each in own if each.board == board]
            if own:
                params = json.dumps(entrant.params)
                process = next((each for each in own if each.params == params), own[0])
                self._waiting.remove(process)
                if not process.is_engine or process.params == params:
                    process.freezer.thaw()
                    return process
                shut_down([process])
        return BotProcess(entrant, limits)

    def put(self, process: BotProcess) -> None:
        if not self._lazy:
            process.freezer.freeze()
        with self._lock:
            self._waiting.append(process)
            # The last two stay whatever their size: they usually play the next match too.
            while len(self._waiting) > MAX_WARM or (
                len(self._waiting) > 2 and sum(p.memory for p in self._waiting) > MAX_WARM_BYTES
            ):
                shut_down([self._waiting.pop(0)])

    def freeze_all_but(self, *playing: Entrant) -> None:
        with self._lock:
            for process in self._waiting:
                if not process.freezer.frozen and not any(map(process.runs, playing)):
                    process.freezer.freeze()

    def close_idle(self) -> bool:
        """True if there were any. Another thread may call this."""
        with self._lock:
            waiting, self._waiting = self._waiting, []
            shut_down(waiting)
        return bool(waiting)

    def make_room(self) -> bool:
        """Free all that idle bots may hold, such as a port or a GPU. True if there were any."""
        here = self.close_idle()
        return (self._close_elsewhere is not None and self._close_elsewhere()) or here

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_idle()


def shut_down(processes: list[BotProcess]) -> None:
    """Engines are told to quit, and share a moment to do so."""
    with ExitStack() as cleanup:
        for process in processes:
            cleanup.callback(process.close)
        engines = [process for process in processes if process.is_engine]
        for engine in engines:
            engine.freezer.thaw()
            engine.pipes.send(b"quit\n")
        deadline = monotonic() + QUIT_SECONDS
        for engine in engines:
            while not engine.pipes.ended and (left := deadline - monotonic()) > 0:
                engine.pipes.pump(left)
