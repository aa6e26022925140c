"""Bot tournaments for abstract games. The names in `__all__` are public; all else is private."""

from arena.games import Color, Game, HexGame, IllegalMoveError, State, load_game
from arena.players.bot import Bot
from arena.players.clock import Clock

__all__ = [
    "Bot",
    "Clock",
    "Color",
    "Game",
    "HexGame",
    "IllegalMoveError",
    "State",
    "load_game",
]
