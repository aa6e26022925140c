"""The lines that arena sends over UGI. docs/engines.md describes the protocol."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games import Game
from arena.players.timing import Timer
from arena.specs import write_scalar


def match_options(game: Game, seed: int) -> dict[str, Any]:
    options = {key.capitalize(): value for key, value in game.options.items()}
    return {"Game": game.name, "Size": game.size, "Seed": seed, **options}


def new_game(options: Mapping[str, Any]) -> str:
    lines = [
        f"setoption name {key} value {write_scalar(value)}\n" for key, value in options.items()
    ]
    return "".join(lines) + "uginewgame\nisready\n"


def position(moves: Sequence[str]) -> str:
    return f"position startpos moves {' '.join(moves)}\n" if moves else "position startpos\n"


def go(mover: Timer, black: Timer, white: Timer) -> str:
    if mover.control.increment is None:
        return f"go movetime {_ms(mover.left)}\n"
    return (
        f"go p1time {_ms(black.left)} p2time {_ms(white.left)} "
        f"p1inc {_ms(black.control.increment or 0)} p2inc {_ms(white.control.increment or 0)}\n"
    )


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))
