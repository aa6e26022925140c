"""A bot's standard streams, and what is kept of them: a log of the match and a note of each move.

Nothing here blocks past its timeout or grows without bound.
"""

import os
import select
from dataclasses import replace
from math import ceil

from arena.players.notes import InfoLines, Note

HEAD = 2048  # bytes kept from the start of a long log
TAIL = 6144  # and from its end
MOVE_HEAD, MOVE_TAIL = 256, 768  # the same, of what is printed during one move
MOVES_PRINTED = 32 * 1024  # characters, for all the moves of one bot in one match
NO_ROOM = "[left out: it has printed too much in this match]\n"
MAX_LINE = 16384
_CHUNK = 65536
_SHORT = 256  # Python allocates so few bytes quickly


class Log:
    """The start, where a bot says how it is set up, and the end, where it says what failed."""

    def __init__(self, head: int = HEAD, tail: int = TAIL) -> None:
        self._head, self._tail = head, tail
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        if (excess := len(self._kept) - self._head - self._tail) > 0:
            del self._kept[self._head : self._head + excess]
            self._dropped += excess

    def take(self) -> str:
        """All since the last call."""
        if self._dropped:
            gap = f"\n[{self._dropped:,} bytes left out]\n"
            self._kept[self._head : self._head] = gap.encode()
        text = self._kept.decode(errors="replace")
        self._kept, self._dropped = bytearray(), 0
        return text


class Output:
    """An engine's `info` lines are many, so they are kept apart and crowd out nothing else."""

    def __init__(self) -> None:
        self.has_note = False  # whether `take_note` would find anything
        self._info, self._printed = Log(), Log()
        self._printed_in_move = Log(MOVE_HEAD, MOVE_TAIL)
        self._room = MOVES_PRINTED
        self._info_in_move = InfoLines()

    def add_printed(self, data: bytes) -> None:
        self._printed.add(data)
        self._printed_in_move.add(data)
        self.has_note = True

    def add_lines(self, lines: list[bytes]) -> None:
        """Lines of standard output that answer nothing."""
        info = [line for line in lines if line.startswith(b"info ")]
        if info:
            self._info.add(b"\n".join(info) + b"\n")
            self._info_in_move.add(info)
            self.has_note = True
        if len(info) < len(lines):
            others = (line for line in lines if line.strip() and not line.startswith(b"info "))
            self.add_printed(b"".join(line + b"\n" for line in others))

    def begin_move(self) -> None:
        """What has come so far belongs to no move."""
        if self.has_note:
            self.has_note = False
            self._printed_in_move.take()
            self._info_in_move.clear()

    def take_note(self, given: Note | None) -> Note:
        """The move's `info` lines, unless its note is given, with what was printed meanwhile."""
        note = given or self._info_in_move.note()
        if printed := self._printed_in_move.take():
            self._room -= len(printed)
            note = replace(note, printed=printed if self._room >= 0 else NO_ROOM)
        self.begin_move()
        return note

    def take(self) -> str:
        """The log of the match, which is over."""
        self._room = MOVES_PRINTED
        return self._info.take() + self._printed.take()


class Pipes:
    def __init__(self, stdin: int, stdout: int, stderr: int, control: int) -> None:
        self.lines: list[bytes] = []  # of standard output, not yet dealt with
        self.output = Output()
        self.ended = False  # the supervisor has something to say on `control`
        self._stdin, self._stdout, self._stderr = stdin, stdout, stderr
        self._unsent = b""
        self._partial = b""
        self._trickling = False  # standard error has just come in a small piece
        self._events = select.poll()
        self._only_stdout = [(stdout, select.POLLIN)]
        for fd in (stdout, stderr, control):
            self._events.register(fd, select.POLLIN)
        self._answers = select.poll()
        self._answers.register(stdout, select.POLLIN)
        os.set_blocking(stdin, False)

    def send(self, data: bytes = b"") -> None:
        """Write what fits now. `pump` writes the rest."""
        waiting = self._unsent
        self._unsent += data
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""  # the supervisor or the deadline will tell why
        if self._unsent:
            self._events.register(self._stdin, select.POLLOUT)
        elif waiting:
            self._events.unregister(self._stdin)

    def whole_line(self, start: bytes, milliseconds: int) -> bytes | None:
        """The fast path for the usual answer: one line that begins with `start`, and no more.

        Whatever else happens is left for `pump` and `lines`, and None is returned.
        """
        if self._unsent or self._partial or self.lines:
            return None
        if self._events.poll(milliseconds) == self._only_stdout:
            data = os.read(self._stdout, _SHORT)
            line, end, rest = data.partition(b"\n")
            if end and not rest and line.startswith(start):
                return line
            self._split(data)
        return None

    def pump(self, timeout: float) -> bool:
        """Wait for anything to happen and deal with it. True if the bot wrote something."""
        wrote = False
        if self._trickling and timeout > 0.001:
            # Waking a reader costs the writer more than the writing, so let some pile up.
            self._answers.poll(1)
            timeout -= 0.001
        self._trickling = False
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
                    self.output.add_printed(data)
                    self._trickling = len(data) < _CHUNK // 4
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
        if self.lines:
            self.output.add_lines(self.lines)
            self.lines = []

    def _split(self, data: bytes) -> None:
        *whole, rest = (self._partial + data).split(b"\n")
        self.lines += whole
        self._partial = rest[:MAX_LINE]
