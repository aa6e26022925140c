"""How a bot forfeits, and a Python bot's errors in words that its author can act on."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from types import FrameType

from arena.errors import ArenaError, quoted
from arena.games import faults
from arena.games.state import MAX_MOVE_LENGTH

MAX_MESSAGE = 1000
REPORT = b"info failure "  # begins the last line of a Python bot that has failed
_OFTEN_FORGOTTEN = ("arena", "collections", "functools", "itertools", "math", "random", "sys")
_PICKLED = re.compile(r"(?:Can't get attribute|module '__main__' has no attribute) '([\w.]+)'")
_ARENA = str(Path(__file__).parents[1]) + "/"
_MOVES_ROOM = 4000  # characters; the end of a bot's output that is kept has room for these
_POSITION = re.compile(r"^It was looking at the position after moves ([0-9]{1,6}) on:(.*)$", re.M)


class End(StrEnum):
    """How a match ended."""

    RULES = "rules"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    MEMORY = "memory"
    RESIGN = "resign"

    @property
    def is_forfeit(self) -> bool:
        return self not in (End.RULES, End.RESIGN)


class BotFailure(ArenaError):
    """The bot has lost by its own doing: a fault or, with `End.RESIGN`, its choice.

    The message follows the bot's name: "did not move within 1 s".
    """

    def __init__(self, end: End, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.end = end
        self.param = param  # the parameter that it refused, if that is the cause


def write_report(failure: BotFailure) -> bytes:
    """On a line of its own, whatever the bot has left unfinished."""
    fields = [failure.end, str(failure)[:MAX_MESSAGE], failure.param]
    return b"\n" + REPORT + json.dumps(fields).encode() + b"\n"


def read_report(line: bytes) -> BotFailure | None:
    """The bot can write such a line itself, so it may say only what an exception could."""
    try:
        fields = json.loads(line.removeprefix(REPORT))
    except (ValueError, RecursionError):
        return None
    match fields:
        case [End.CRASH | End.ILLEGAL | End.MEMORY as end, str(message), str() | None as param]:
            text = message[:MAX_MESSAGE].encode(errors="backslashreplace").decode()
            return BotFailure(End(end), text, param)
    return None


def check_reply(move: object) -> None:
    """Refuse what cannot be sent as one word. Whether it is legal is for the referee to say."""
    if isinstance(move, str):
        if 0 < len(move) <= MAX_MOVE_LENGTH and move.isprintable() and " " not in move:
            return
        advice = "which is not a move"
    elif move is None:
        advice = "so choose_move can reach its end without returning a move"
    elif hasattr(move, "__index__"):
        advice = "a number; return the move itself, as in state.legal_moves()[index]"
    else:
        advice = "but a move is one string from state.legal_moves()"
    raise BotFailure(End.ILLEGAL, f"returned {quoted(move)}, {advice}")


def explain(error: BaseException) -> BotFailure:
    if isinstance(error, BotFailure):
        return error
    if isinstance(error, MemoryError):
        return BotFailure(End.MEMORY, "ran out of memory (MemoryError)")
    if isinstance(error, SyntaxError) and error.filename:
        place = f"{Path(error.filename).name}, line {error.lineno}"
        return BotFailure(End.CRASH, f"has a syntax error in {place}: {error.msg}")
    return BotFailure(End.CRASH, _cause(error) + _place(error))


def own_traceback(error: BaseException) -> str:
    """The traceback from where the bot's code begins."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((_ARENA, "<frozen")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _cause(error: BaseException) -> str:
    text = " ".join(str(error)[:500].split())
    if isinstance(error, SystemExit):
        return f"called sys.exit({text})"
    if isinstance(error, ModuleNotFoundError) and error.name:
        return (
            f"imports {error.name}, which is missing: install it, or keep it beside a bot.py "
            "in a folder of the bot's own"
        )
    if isinstance(error, ImportError) and "relative import" in text:  # Python gives no other sign
        return "uses a relative import; for a helper beside it, write just: import helper"
    if isinstance(error, AttributeError) and (pickled := _PICKLED.match(text)):
        return (
            f"loads a pickle that needs {pickled[1]}, a class of the script that saved it; define "
            "or import that class in the bot's file, above the line that loads the pickle"
        )
    if isinstance(error, NameError) and error.name in ("Bot", "Clock", "Color", "State"):
        return f"uses {error.name} without importing it; write: from arena import {error.name}"
    if isinstance(error, NameError) and error.name in _OFTEN_FORGOTTEN:
        return f"uses {error.name} without importing it; write: import {error.name}"
    return f"raised {type(error).__name__}" + (f": {text}" if text else "")


def _place(error: BaseException) -> str:
    import sysconfig
    import traceback

    libraries = (_ARENA, sysconfig.get_path("stdlib"), "<")
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(libraries)]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""


def print_position(frames: Sequence[FrameType]) -> None:
    """A failing bot says which position it was looking at.

    The referee looks there for a fault in the rules. It believes only what it finds for itself.
    """
    with suppress(Exception):  # the bot may have done anything to its states
        state = faults.state_in(frames)
        if state and not faults.is_built_in(state.game):
            moves = state.history
            kept = len(" ".join(["", *moves])[-_MOVES_ROOM:].split(" ")) - 1
            first = len(moves) - kept
            line = f"\nIt was looking at the position after moves {first + 1} on:"
            os.write(2, " ".join([line, *moves[first:]]).encode() + b"\n")


def read_position(output: str, played: Sequence[str]) -> list[str]:
    """The moves that `print_position` wrote.

    Of a long line, the start is taken to be that of the match.
    """
    found = _POSITION.findall(output)
    return [*played[: int(found[-1][0]) - 1], *found[-1][1].split()] if found else []
