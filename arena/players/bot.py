"""What a bot's author works with: the class to extend, and its clock."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from time import perf_counter
from typing import ClassVar

from arena.games import State
from arena.players.notes import add_note


class Clock:
    """A bot's time for one move, running from its creation.

    `budget` is the seconds to aim for. `limit` is the most that the move may take: the same,
    unless the match is played on a time bank.
    """

    __slots__ = ("_limit", "_started", "budget")

    def __init__(self, budget: float, limit: float | None = None) -> None:
        self.budget = budget
        self._limit = budget if limit is None else limit
        self._started = perf_counter()

    def elapsed(self) -> float:
        """The seconds used on this move."""
        return perf_counter() - self._started

    def left(self) -> float:
        """The seconds until the limit, not counting the referee's grace; 0 once it has passed."""
        return max(0.0, self._limit - self.elapsed())

    def __repr__(self) -> str:
        return f"<Clock budget={self.budget:g} left={self.left():.3g}>"


class Bot(ABC):
    """A player. Subclass it and write `choose_move`.

    A bot is built afresh for each match, with its `params` as keyword arguments. It need not
    call `super().__init__()`.
    """

    games: ClassVar[Sequence[str] | None] = None
    """The names of the games that it can play; None for any."""

    @cached_property
    def rng(self) -> Random:
        """In a match, seeded for that match and colour, and usable in `__init__`."""
        return Random()

    def info(
        self, value: float | None = None, line: Iterable[str] | None = None, note: str | None = None
    ) -> None:
        """Say what you think of the move that you are choosing. The replay shows it.

        `value` is your chance of winning, from 0 to 1, where exactly 0 or 1 claims a forced
        result. `line` is the moves that you expect, your own first. Call it as often as you like:
        the latest of each is kept, cut to 200 characters. Outside a match it has no effect.
        """
        add_note(self, value, line, note)

    @abstractmethod
    def choose_move(self, state: State, clock: Clock) -> str:
        """Return a legal move, or "resign". The state is the bot's own, to change as it likes."""
