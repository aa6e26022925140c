"""The process that a Python bot runs in: `python -m arena.players.host RECIPE`."""

import faulthandler
import io
import json
import os
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

from arena.players.failure import BotFailure
from arena.players.faults import explain, own_traceback
from arena.players.loading import BotClass
from arena.players.session import Session


def claim_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol to private descriptors, so that nothing a bot prints or reads is in it."""
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    # Unbuffered, so that what a bot prints comes before its move without a flush at every turn.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(fd, "w", False), "utf-8", "backslashreplace", write_through=True)
        for fd in (1, 2)
    )
    return commands, replies


def converse(session: Session, commands: int, replies: int) -> None:
    """Until `quit` or the end of the input."""
    partial = b""
    while data := os.read(commands, 4096) or (partial and b"\n"):
        if not partial and (quick := session.answer_turn(data.decode("utf-8", "replace"))):
            os.write(replies, quick.encode())
            continue
        *lines, partial = (partial + data).split(b"\n")
        for line in lines:
            if line.strip() == b"quit":
                return
            if reply := session.answer(line.decode(errors="replace")):
                os.write(replies, f"{reply}\n".encode())


def serve(recipe: str) -> int:
    commands, replies = claim_pipes()
    faulthandler.enable(2)
    # Sent when the bot is late, to show where it was. Other processes ignore this signal.
    faulthandler.register(signal.SIGURG, 2)
    session = None
    try:
        session = Session(BotClass(**json.loads(recipe)))
        converse(session, commands.fileno(), replies.fileno())
    except BaseException as error:
        failure = explain(error)
        report = {"end": failure.end, "message": str(failure), "param": failure.param}
        with suppress(OSError):
            said = f"The bot {error}\n" if isinstance(error, BotFailure) else own_traceback(error)
            os.write(2, said.encode(errors="backslashreplace"))
        with suppress(OSError):
            replies.write(f"info failure {json.dumps(report)}\n".encode())
        return 1 if session else 2
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os._exit(serve(sys.argv[1]))  # without waiting for threads that the bot left running
