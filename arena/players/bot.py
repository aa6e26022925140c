from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import ClassVar

from arena.games import State
from arena.players.clock import Clock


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

    @abstractmethod
    def choose_move(self, state: State, clock: Clock) -> str:
        """Return a legal move. The state is the bot's own copy, to change as it likes."""
