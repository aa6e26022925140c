"""A Python bot's standard streams, which are kept apart from the protocol.

Text goes out at once, so that it survives a crash. That costs a system call for each piece, so a
bot that prints fast is given a buffer, as it would be by a file, until it has moved.
"""

import io
import os
import sys
from contextlib import suppress
from time import monotonic
from typing import Any, BinaryIO

BURST = 128  # so many pieces of text
BURST_SECONDS = 0.025  # within this time are fast


def claim_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol to private descriptors, so that nothing a bot prints or reads is in it."""
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return commands, replies


class PrintStreams:
    """It replaces `sys.stdout` and `sys.stderr`."""

    def __init__(self) -> None:
        self.writes = 0  # in this burst; if there are none, nothing waits to be flushed
        self._since = 0.0
        self._streams = [
            io.TextIOWrapper(
                io.BufferedWriter(io.FileIO(fd, "w", False)), "utf-8", "backslashreplace"
            )
            for fd in (1, 2)
        ]
        self._buffered = True
        self.flush()
        sys.stdout, sys.stderr = self._streams
        os.register_at_fork(before=self.flush)  # or the child would print it again

    def flush(self) -> None:
        """Write what waits, and what follows at once again."""
        self.writes = 0
        if self._buffered:
            self._buffered = False
            for stream in self._streams:
                # The bot may have closed it, and a signal may come in the midst of a write.
                with suppress(ValueError, OSError, RuntimeError):
                    stream.reconfigure(write_through=True)
                    self._watch(stream.buffer)
                self.writes = 0

    def _watch(self, buffer: Any) -> None:
        def write(data: bytes) -> int:
            written = io.BufferedWriter.write(buffer, data)
            buffer.flush()
            self._count()
            return written

        # On the object and not in a subclass, so that without it no Python code is in the way.
        vars(buffer)["write"] = write

    def _count(self) -> None:
        if not self.writes:
            self._since = monotonic()
        self.writes += 1
        if self.writes < BURST:
            return
        if monotonic() - self._since > BURST_SECONDS:
            self.writes = 0
            return
        self._buffered = True
        for stream in self._streams:
            with suppress(ValueError, OSError, RuntimeError):
                vars(stream.buffer).pop("write", None)
                stream.reconfigure(write_through=False)
