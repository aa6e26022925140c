"""The lines that arena sends over UGI. docs/engines.md describes the protocol."""

import json
from collections.abc import Sequence
from typing import Any

from arena.games import Game, State
from arena.games.registry import ugi_name, ugi_options, write_for_host
from arena.players.entrant import Entrant
from arena.players.parameters import Parameter, option_lines
from arena.players.time_control import Timer


def match_options(game: Game, seed: int) -> dict[str, Any]:
    declared = game.options.keys() <= game.default_options.keys()
    own = ugi_options(game.default_options) if declared else ()
    options = {key.capitalize(): value for key, value in game.options.items() if key in own}
    return {"Game": ugi_name(game), "Size": game.size, "Seed": seed, **options}


def handshake(entrant: Entrant) -> str:
    """A Python bot is first given its parameters, so this is repeated when they change."""
    return "ugi\n" if entrant.program.command else f"params {json.dumps(entrant.params)}\nugi\n"


NEW_GAME = "uginewgame\nisready\n"


def match_setup(entrant: Entrant, game: Game, seed: int, declared: Sequence[Parameter] = ()) -> str:
    """The options, which `NEW_GAME` follows. An engine has `declared` its own."""
    if entrant.program.command:
        return option_lines(match_options(game, seed) | entrant.params, declared)
    return option_lines({"Game": write_for_host(game), "Seed": seed}, ())


def same_game_again(seed: int) -> str:
    """For a Python bot, which keeps the board of its last match."""
    return f"setoption name Seed value {seed}\n"


def position(moves: Sequence[str]) -> str:
    return f"position startpos moves {' '.join(moves)}\n" if moves else "position startpos\n"


def wants_legal(declared: Sequence[Parameter]) -> bool:
    """Whether an engine is to be sent `legal` before each `go`."""
    return any(each.name.lower() == "legalmoves" and each.kind == "bool" for each in declared)


def legal(state: State) -> str:
    return " ".join(["legal", *state.legal_moves()]) + "\n"


def go(mover: Timer, black: Timer, white: Timer) -> str:
    if mover.control.increment is None:
        return f"go movetime {_ms(mover.left)}\n"
    return (
        f"go p1time {_ms(black.left)} p2time {_ms(white.left)} "
        f"p1inc {_ms(black.control.increment or 0)} p2inc {_ms(white.control.increment or 0)}\n"
    )


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))
