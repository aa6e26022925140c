"""A bot's standard streams. Nothing here blocks past its timeout or grows without bound."""

import os
import select
from collections import deque
from math import ceil

MAX_OUTPUT = 8192  # bytes kept for a bot and match
MAX_LINE = 16384
_CHUNK = 65536
_SHORT = 256  # Python allocates so few bytes quickly


class Pipes:
    def __init__(self, stdin: int, stdout: int, stderr: int, lifeline: int) -> None:
        self.lines: deque[bytes] = deque()
        self.ended = False  # the lifeline has something to say
        self._stdin, self._stdout, self._stderr = stdin, stdout, stderr
        self._unsent = b""
        self._partial = b""
        self._output = bytearray()
        self._dropped = 0
        self._events = select.poll()
        self._only_stdout = [(stdout, select.POLLIN)]
        for fd in (stdout, stderr, lifeline):
            self._events.register(fd, select.POLLIN)
        os.set_blocking(stdin, False)

    def send(self, data: bytes = b"") -> None:
        """Write what fits now. `pump` writes the rest."""
        waiting = bool(self._unsent)
        self._unsent += data
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""  # the lifeline or the deadline will tell why
        if self._unsent:
            self._events.register(self._stdin, select.POLLOUT)
        elif waiting:
            self._events.unregister(self._stdin)

    def exchange(self, data: bytes, start: bytes, milliseconds: int) -> bytes | None:
        """`send`, with a short cut for the usual answer: one whole line that begins with `start`.

        Whatever else happens is left for `pump` and `lines`, and None is returned.
        """
        if self._unsent or self._partial or self.lines:
            self.send(data)
            return None
        try:
            sent = os.write(self._stdin, data)
        except (BlockingIOError, BrokenPipeError):
            sent = 0
        if sent < len(data):
            self.send(data[sent:])
        elif self._events.poll(milliseconds) == self._only_stdout:
            data = os.read(self._stdout, _SHORT)
            line, end, rest = data.partition(b"\n")
            if end and not rest and line.startswith(start):
                return line
            self._split(data)
        return None

    def pump(self, timeout: float) -> bool:
        """Wait for anything to happen and deal with it. True if the bot wrote something."""
        wrote = False
        for fd, _ in self._events.poll(max(0, ceil(timeout * 1000))):
            if fd == self._stdin:
                self.send()
            elif fd != self._stdout and fd != self._stderr:
                self.ended = True
            elif data := os.read(fd, _CHUNK):
                wrote = True
                if fd == self._stdout:
                    self._split(data)
                else:
                    self.keep(data)
            else:
                self._events.unregister(fd)
        return wrote

    def drain(self) -> None:
        """Read what has been written already, but do not chase a bot that goes on writing."""
        for _ in range(32):
            if not self.pump(0):
                break

    def discard_lines(self) -> None:
        """Lines that nobody asked for are output, never an answer to the next question."""
        self.drain()
        while self.lines:
            self.keep(self.lines.popleft() + b"\n")

    def keep(self, data: bytes) -> None:
        self._output += data
        if (excess := len(self._output) - MAX_OUTPUT) > 0:
            del self._output[:excess]
            self._dropped += excess

    def take_output(self) -> str:
        """The tail of what the bot has printed since the last call."""
        cut = f"[{self._dropped:,} earlier bytes left out]\n" if self._dropped else ""
        text = cut + self._output.decode(errors="replace")
        self._output, self._dropped = bytearray(), 0
        return text

    def _split(self, data: bytes) -> None:
        *whole, rest = (self._partial + data).split(b"\n")
        self.lines += whole
        self._partial = rest[:MAX_LINE]
