"""What `arena check` finds."""

from dataclasses import dataclass

from arena.games import Game


@dataclass
class Fault(Exception):
    message: str  # follows the bot's name
    advice: str
    game: Game | None = None  # None if no game is to blame
    position: str = ""  # how to set up the position in which the bot was to move
    output: str = ""  # what it printed
    is_final: bool = False  # more checks in this game would only fail in the same way, slowly


@dataclass(frozen=True, slots=True)
class Finding:
    """The outcome of one check on all the boards."""

    number: int
    title: str
    boards: tuple[Game, ...]  # those on which it passed
    faults: tuple[Fault, ...] = ()  # the first in each game
    remark: str = ""
