"""One running bot, from the outside: talking to it, watching it and ending it."""

import json
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, sleep

from arena.errors import ArenaError
from arena.players import keeper, tree
from arena.players.entrant import Entrant, Limits, bot_environment
from arena.players.failure import BotFailure, End
from arena.players.pipes import Pipes

TICK = 0.05  # seconds between looks at a bot's memory
_QUICK = 20  # milliseconds for which a move is awaited before any such look
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Died(BotFailure):
    """The process ended without saying why."""


class BotProcess:
    """Raises `BotFailure` for the bot's faults. Any other exception is arena's own."""

    def __init__(self, entrant: Entrant, limits: Limits) -> None:
        self.entrant, self.limits = entrant, limits
        self.games = entrant.games
        self.greeted = False
        self.memory = 0  # the most bytes that it was seen to hold
        self._frozen: set[int] = set()
        self._checked = monotonic()
        argv, environment = entrant.argv(), bot_environment()
        if limits.sandbox:
            from arena.players.sandbox import confine

            argv, environment = confine(argv, environment, entrant, limits)
        self._lifeline, far_end = socket.socketpair()
        with far_end:
            try:
                self._keeper = subprocess.Popen(
                    [sys.executable, "-I", "-S", keeper.__file__, str(far_end.fileno()), *argv],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=[far_end.fileno()],
                    cwd=entrant.folder,
                    env=environment,
                    start_new_session=True,
                )
            except OSError:
                self._lifeline.close()
                raise
        ends = (self._keeper.stdin, self._keeper.stdout, self._keeper.stderr, self._lifeline)
        self._ends = [end for end in ends if end is not None]
        self.pipes = Pipes(*(end.fileno() for end in self._ends))

    def expect(
        self, word: bytes, deadline: float, meanwhile: Callable[[], None] | None = None
    ) -> bytes | None:
        """The next line that starts with `word`, or None at the deadline."""
        pipes = self.pipes
        late = False
        while True:
            while pipes.lines:
                line = pipes.lines.popleft()
                if line.split(None, 1)[:1] == [word]:
                    return line
                self._note(line)
            if pipes.ended:
                pipes.drain()
                if not pipes.lines:
                    raise self._death()
                continue
            if late:
                return None
            now = monotonic()
            late = now >= deadline
            if now - self._checked >= TICK:
                self.check_memory()
                if meanwhile:
                    meanwhile()
            pipes.pump(min(deadline - now, TICK))

    def ask_quickly(self, command: bytes, now: float) -> bytes | None:
        """Send `command`. Returns the `bestmove` line if it comes at once; else `expect` it."""
        if now - self._checked < TICK:
            return self.pipes.exchange(command, b"bestmove ", _QUICK)
        self.pipes.send(command)
        return None

    def check_memory(self) -> None:
        self._checked = monotonic()
        self.memory = max(self.memory, tree.memory(self._keeper.pid, self.limits.memory))
        if self.memory > self.limits.memory:
            self._let_go()
            raise BotFailure(End.MEMORY, f"used more than {self.limits.memory >> 20} MB of memory")

    def police(self) -> None:
        """Look in on a bot that is not to move. Its fault is raised when it is next asked."""
        if self._frozen:
            self.freeze()  # a timer can send SIGCONT
        self.pipes.pump(0)
        if len(self.pipes.lines) > 100:
            self.pipes.discard_lines()
        with suppress(BotFailure):
            self.check_memory()

    @property
    def frozen(self) -> bool:
        return bool(self._frozen)

    def freeze(self) -> None:
        self._frozen |= tree.freeze(self._keeper.pid)

    def thaw(self) -> None:
        if self._frozen:
            tree.send(self._frozen, signal.SIGCONT)
            self._frozen = set()

    def ask_for_stack(self) -> None:
        """Have a late Python bot print where it is."""
        if self.entrant.command:
            return
        self.pipes.drain()
        tree.send(tree.descendants(self._keeper.pid), signal.SIGURG)
        if self.pipes.pump(0.1):
            sleep(0.01)  # the stack comes in many small writes

    def close(self) -> None:
        """Kill the bot and all that it started. What it printed can still be taken."""
        if not self._ends:
            return
        self._let_go()
        try:
            self._keeper.wait(2)
        except subprocess.TimeoutExpired:
            tree.send([*tree.freeze(self._keeper.pid), self._keeper.pid], signal.SIGKILL)
            self._keeper.wait()
        self.pipes.drain()
        while self._ends:
            self._ends.pop().close()

    def _let_go(self) -> None:
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)

    def _note(self, line: bytes) -> None:
        if not self.entrant.command and line.startswith(b"info failure {"):
            report = json.loads(line.removeprefix(b"info failure "))
            raise BotFailure(End(report["end"]), report["message"], report["param"])
        if line.startswith(b"id games") and not self.entrant.command:
            self.games = tuple(line.decode(errors="replace").split()[2:])
        elif line.strip() and not line.startswith((b"id ", b"option ")):
            self.pipes.keep(line + b"\n")

    def _death(self) -> Exception:
        self.check_memory()  # in case that is why it was killed
        said = self._lifeline.recv(32)
        if not said:
            return ArenaError(f"the process that watches {self.entrant.name} was killed")
        code = int(said)
        if self.limits.sandbox and 128 < code < 128 + signal.NSIG:
            code = 128 - code  # how bubblewrap passes on a signal
        if code >= 0:
            return Died(End.CRASH, f"exited with status {code}")
        if -code in _FROM_OUTSIDE:
            # A shutdown or `killall` may reach the bot first. If arena is next, nothing is scored.
            sleep(0.25)
        name = next((s.name for s in signal.Signals if s == -code), f"signal {-code}")
        return Died(End.CRASH, f"was killed by {name}")
