"""The process that a Python bot runs in: `python -m arena.players.host CLASS [PARAMS]`."""

import faulthandler
import json
import os
import signal
import sys
from contextlib import suppress
from types import FrameType

from arena.games.faults import frames_of, stack_of
from arena.players.failure import BotFailure, explain, own_traceback, print_position, write_report
from arena.players.host.bot_class import BotClass
from arena.players.host.server import UgiServer
from arena.players.host.streams import PrintStreams, claim_pipes


def answer_commands(server: UgiServer, commands: int, replies: int, streams: PrintStreams) -> None:
    """Until `quit` or the end of the input."""
    partial = b""
    while data := os.read(commands, 4096) or (partial and b"\n"):
        if not partial and (quick := server.answer_turn(data.decode("utf-8", "replace"))):
            if streams.writes:
                streams.flush()
            os.write(replies, quick.encode())
            continue
        *lines, partial = (partial + data).split(b"\n")
        for line in lines:
            if line.strip() == b"quit":
                return
            if reply := server.answer(line.decode(errors="replace")):
                streams.flush()
                os.write(replies, f"{reply}\n".encode())


def serve(location: str, params: str | None = None) -> int:
    """arena sends the parameters with each match. Another runner's bot is given them here."""
    commands, replies = claim_pipes()
    streams = PrintStreams()
    faulthandler.enable(2)

    def when_late(_: int, frame: FrameType | None) -> None:
        streams.flush()
        print_position(stack_of(frame))

    # Sent when the bot is late, to show where it was. Other processes ignore this signal.
    signal.signal(signal.SIGURG, when_late)
    faulthandler.register(signal.SIGURG, 2, chain=True)
    loaded = False
    try:
        bot_class = BotClass(**json.loads(location))
        if params is None:
            server, loaded = UgiServer(bot_class), True
            answer_commands(server, commands.fileno(), replies.fileno(), streams)
        else:
            from arena.players.host.engine import Engine

            engine, loaded = Engine(bot_class, json.loads(params), replies, streams), True
            engine.serve(commands)
    except BaseException as error:
        streams.flush()
        with suppress(OSError):
            said = f"The bot {error}\n" if isinstance(error, BotFailure) else own_traceback(error)
            os.write(2, said.encode(errors="backslashreplace"))
        print_position(frames_of(error))
        with suppress(OSError):
            replies.write(write_report(explain(error)))
        return 1 if loaded else 2
    streams.flush()
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os._exit(serve(*sys.argv[1:]))  # without waiting for threads that the bot left running
