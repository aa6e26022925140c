"""All that is needed to play one match, anywhere."""

from dataclasses import dataclass

from arena.games import Color, Game
from arena.players.entrant import Entrant, Limits
from arena.players.timing import TimeControl


@dataclass(frozen=True, slots=True)
class Side:
    entrant: Entrant
    time: TimeControl


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    id: int = 1
    round: int = 1
    game: Game
    black: Side
    white: Side
    seed: int = 0
    opening: tuple[str, ...] = ()
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)

    @property
    def pair(self) -> int:
        return (self.id + 1) // 2

    def side(self, color: Color) -> Side:
        return self.black if color is Color.BLACK else self.white


def bot_seed(match_seed: int, color: Color) -> int:
    """The seed for one colour. It fits an engine's signed 32-bit int."""
    return (2 * match_seed + (color is Color.WHITE)) % 2**31
