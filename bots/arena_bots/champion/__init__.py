"""The strongest built-in bot: its weights, and a front for the search in native/."""

import os
import re
from dataclasses import dataclass
from functools import cache
from math import inf
from pathlib import Path
from random import Random

from arena import Bot, Clock, Game, IllegalMoveError, State

try:
    from arena_bots.champion._search import CilcheforSearch, SwarmSearch

    _SEARCHES: dict[str, type[SwarmSearch | CilcheforSearch]] = {
        "swarm": SwarmSearch,
        "cilchefor": CilcheforSearch,
    }
except ImportError:  # arena was installed without a compiler
    _SEARCHES = {}

MB = 1 << 20
NEARLY_AS_GOOD = 0.04  # in values from -1 to 1, so 2 points of the chance to win
REINSTALL = "install a C++17 compiler, then install arena again"


@dataclass(frozen=True, slots=True)
class Seconds:
    aim: float  # for an ordinary move
    limit: float  # for one that is in doubt


class Champion(Bot):
    """A native tree search, guided by small networks that were trained by self-play.

    It adds `iterations` lines to its tree a move if that is given, and otherwise follows the
    clock. The tree stays within `memory`, such as "1GB" or a number of MB: when that is full, it
    moves. It uses no random numbers unless it has a `temperature`: then it draws one of the moves
    that are nearly as good as the best, in proportion to visits ** (1 / temperature).
    """

    games = ("swarm", "cilchefor")

    def __init__(
        self, iterations: int | None = None, memory: str | float = "256MB", temperature: float = 0.0
    ) -> None:
        if not _SEARCHES or os.environ.get("ARENA_PURE_PYTHON", "") not in ("", "0"):
            remedy = "unset ARENA_PURE_PYTHON" if _SEARCHES else REINSTALL
            raise RuntimeError(f"champion needs arena's native module: {remedy}")
        if iterations is not None and not 1 <= iterations < 2**63:
            raise ValueError("iterations must be at least 1, and below 2**63")
        if not 0 <= temperature < inf:
            raise ValueError("temperature must be 0 or more, such as 1")
        self.iterations = iterations
        self.temperature = temperature
        self.memory = read_memory(memory)
        self._searches: dict[Game, SwarmSearch | CilcheforSearch] = {}
        _weights()  # off the clock

    def choose_move(self, state: State, clock: Clock) -> str:
        game = state.game
        if game.name not in self.games:
            raise ValueError(f"champion plays only {' and '.join(self.games)}, not {game.name}")
        if state.is_over():
            raise IllegalMoveError("the game is over")
        if game not in self._searches:
            weights = _weights().get(f"{game.name}-{game.size}") or _weights()[game.name]
            new = _SEARCHES[game.name](game.size, game.options["pie"], weights, self.memory)
            self._searches = {game: new}
        search = self._searches[game]
        if self.iterations is not None:
            move = search.choose_by_iterations(state.position(), self.iterations)
        else:
            seconds = seconds_to_spend(state, clock)
            move = search.choose_by_time(state.position(), seconds.aim, seconds.limit)
        value, line = search.value, search.line
        if self.temperature and (candidates := search.candidates()):
            index = draw_candidate(candidates, self.temperature, self.rng)
            if (drawn := search.candidate_move(index)) != move:
                move, line, (_, value) = drawn, drawn, candidates[index]
        self.info((1 + value) / 2, line, f"visits {search.visits:,}")
        return move


def draw_candidate(candidates: list[tuple[int, float]], temperature: float, rng: Random) -> int:
    """An index. The candidates are visits and values, and the most visited is the best."""
    most, best = max(candidates)
    weights = [
        (visits / most) ** (1 / temperature) if value >= best - NEARLY_AS_GOOD else 0.0
        for visits, value in candidates
    ]
    return rng.choices(range(len(candidates)), weights)[0]


def seconds_to_spend(state: State, clock: Clock) -> Seconds:
    left = clock.left()
    if left <= clock.budget:  # no bank: time that is not used is lost
        usable = 0.95 * left - 0.001
        return Seconds(usable, usable)
    # A bank's budget suits 30 moves to go, and a long match has over 100.
    aim = clock.budget * min(30 / choices_to_come(state), 2)
    limit = min(3 * aim, left / 2)
    return Seconds(min(aim, limit), limit)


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
