"""The strongest built-in bot: its weights, and a front for arena/games/native/search."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from arena import Bot, Clock, Game, State
from arena.games import native

if TYPE_CHECKING:
    from arena.games.native._core import Search

MB = 1 << 20
REINSTALL = "install a C++17 compiler, then install arena again"


class Champion(Bot):
    """A native tree search, guided by small networks that were trained by self-play.

    It adds `iterations` lines to its tree a move if that is given, and then always plays the
    same; otherwise it follows the clock. The tree stays within `memory`, such as "1GB" or a number
    of MB: when that is full, it moves.
    """

    games = ("swarm", "cilchefor")

    def __init__(self, iterations: int | None = None, memory: str | float = "256MB") -> None:
        if not native.in_use():
            remedy = "unset ARENA_PURE_PYTHON" if native.is_built() else REINSTALL
            raise RuntimeError(f"champion needs arena's native module: {remedy}")
        if iterations is not None and not 1 <= iterations < 2**63:
            raise ValueError("iterations must be at least 1, and below 2**63")
        self.iterations = iterations
        self.memory = read_memory(memory)
        self._searches: dict[Game, Search] = {}
        _weights()  # off the clock

    def choose_move(self, state: State, clock: Clock) -> str:
        search = self._search(state)
        if self.iterations is not None:
            return search.choose_by_iterations(state, self.iterations)
        return search.choose_by_time(state, *seconds_to_spend(state, clock))

    def _search(self, state: State) -> "Search":
        from arena.games.native._core import search

        game = state.game
        if game.name not in self.games:
            raise ValueError(f"champion plays only {' and '.join(self.games)}, not {game.name}")
        if game not in self._searches:
            weights = _weights().get(f"{game.name}-{game.size}") or _weights()[game.name]
            self._searches = {game: search(state, weights, self.memory)}
        return self._searches[game]


def seconds_to_spend(state: State, clock: Clock) -> tuple[float, float]:
    """The time for an ordinary move, and the most for one that is in doubt."""
    left = clock.left()
    if left <= clock.budget:  # no bank: time that is not used is lost
        return (0.95 * left - 0.001,) * 2
    # A bank's budget suits 30 moves to go, and a long match has over 100.
    aim = clock.budget * min(30 / choices_to_come(state), 2)
    limit = min(3 * aim, left / 2)
    return min(aim, limit), limit


def choices_to_come(state: State) -> float:
    """Roughly how many more of the mover's moves will need thought."""
    if state.game.name == "swarm":  # some 3 moves a cell, and a third of them forced
        return max(3 * len(state.game.cells) - len(state.history), 0) / 3 + 8
    return state.position().count(".") / 2 + 4


def read_memory(amount: str | float) -> int:
    """Bytes."""
    found = re.fullmatch(r"(\d{1,7}(?:\.\d*)?)\s*(?:([kmg])i?b?)?", str(amount).strip().lower())
    size = int(float(found[1]) * MB * 1024 ** ("kmg".index(found[2] or "m") - 1)) if found else 0
    if size < MB:
        raise ValueError(f"memory must be 1MB or more, written like 256MB or 2GB, not {amount!r}")
    return size


@cache
def _weights() -> dict[str, bytes]:
    """By board, or by game if one network serves all its sizes. `make weights` trains them."""
    return {path.stem: path.read_bytes() for path in Path(__file__).parent.glob("*.weights")}
