"""Bot tournaments for abstract games. The names in `__all__` are public; all else is private."""

from arena.api import run_tournament
from arena.games import Color, Game, HexGame, IllegalMoveError, State, load_game
from arena.players.bot import Bot
from arena.players.clock import Clock
from arena.results import load_results

__all__ = [
    "Bot",
    "Clock",
    "Color",
    "Game",
    "HexGame",
    "IllegalMoveError",
    "State",
    "load_game",
    "load_results",
    "run_tournament",
]
