"""Rule sets: `Game`, `State`, the hexagonal grid, Swarm and Cilchefor."""

from arena.games.color import Color
from arena.games.game import Game, HexGame
from arena.games.loading import load_game
from arena.games.state import IllegalMoveError, State

__all__ = ["Color", "Game", "HexGame", "IllegalMoveError", "State", "load_game"]
