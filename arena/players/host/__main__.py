"""The process that a Python bot runs in: `python -m arena.players.host CLASS [PARAMS]`."""

import faulthandler
import json
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import BinaryIO

from arena.games.faults import frames_of, stack_of
from arena.players.failure import BotFailure, explain, own_traceback, print_position, write_report
from arena.players.host.bot_class import BotClass
from arena.players.host.printing import Printing
from arena.players.host.server import UgiServer


def claim_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol to private descriptors, so that nothing a bot prints or reads is in it."""
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return commands, replies


def answer_commands(server: UgiServer, commands: int, replies: int, printing: Printing) -> None:
    """Until `quit` or the end of the input."""
    partial = b""
    while data := os.read(commands, 4096) or (partial and b"\n"):
        if not partial and (quick := server.answer_turn(data.decode("utf-8", "replace"))):
            if printing.writes:
                printing.flush()
            os.write(replies, quick.encode())
            continue
        *lines, partial = (partial + data).split(b"\n")
        for line in lines:
            if line.strip() == b"quit":
                return
            if reply := server.answer(line.decode(errors="replace")):
                printing.flush()
                os.write(replies, f"{reply}\n".encode())


def serve(location: str, params: str | None = None) -> int:
    """arena sends the parameters with each match. Another runner's bot is given them here."""
    commands, replies = claim_pipes()
    printing = Printing()
    faulthandler.enable(2)

    def when_late(_: int, frame: FrameType | None) -> None:
        printing.flush()
        print_position(stack_of(frame))

    # Sent when the bot is late, to show where it was. Other processes ignore this signal.
    signal.signal(signal.SIGURG, when_late)
    faulthandler.register(signal.SIGURG, 2, chain=True)
    loaded = False
    try:
        bot_class = BotClass(**json.loads(location))
        if params is None:
            server, loaded = UgiServer(bot_class), True
            answer_commands(server, commands.fileno(), replies.fileno(), printing)
        else:
            from arena.players.host.engine import Engine

            engine, loaded = Engine(bot_class, json.loads(params), replies, printing), True
            engine.serve(commands)
    except BaseException as error:
        printing.flush()
        with suppress(OSError):
            said = f"The bot {error}\n" if isinstance(error, BotFailure) else own_traceback(error)
            os.write(2, said.encode(errors="backslashreplace"))
        print_position(frames_of(error))
        with suppress(OSError):
            replies.write(write_report(explain(error)))
        return 1 if loaded else 2
    printing.flush()
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os._exit(serve(*sys.argv[1:]))  # without waiting for threads that the bot left running
