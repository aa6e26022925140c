"""One running bot, from the outside: talking to it, watching it and ending it."""

import os
import signal
import socket
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from time import monotonic, sleep

from arena.errors import ArenaError
from arena.games import Game
from arena.players.entrant import Entrant, Limits
from arena.players.failure import REPORT, BotFailure, End, read_report
from arena.players.makeup import Reading
from arena.players.parameters import Parameter
from arena.players.process import supervisor, tree
from arena.players.process.journal import Journal
from arena.players.process.pipes import Pipes
from arena.players.process.stopwatch import TICK, Stopwatch
from arena.players.program import bot_environment
from arena.players.secrets import Mask

MAX_PROCESSES = 256  # of a confined bot
_MAX_WAKINGS = 5  # in one match; a few may be the machine's, as when a job is resumed
_QUICK = 20  # milliseconds for which an answer is awaited before anything else is looked at
_BUBBLEWRAPS = 2  # its own processes, above the bot's: one outside the sandbox and one inside
_FASTEST_FILL = 20 << 30  # bytes a second; a thread gets new pages at a fraction of this rate
_MAX_DECLARATIONS = 10_000
_MAX_GAMES = 1000  # characters
_REPORTED = (1, 2)  # how the host of a Python bot exits after its report
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class ProcessDied(BotFailure):
    """The process ended without saying why."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(End.CRASH, message)
        self.status = status  # None if a signal killed it


class BotProcess:
    """Raises `BotFailure` for the bot's faults. Any other exception is arena's own."""

    def __init__(self, entrant: Entrant, limits: Limits) -> None:
        self.entrant, self.limits = entrant, limits
        self.is_engine, self.games = bool(entrant.program.command), entrant.program.games
        self.params: str | None = None  # those that it last accepted, as JSON
        self.board: Game | None = None  # that it was last set up for
        self.declarations: list[str] = []  # the `id` and `option` lines of its answer to `ugi`
        self.declared: tuple[Parameter, ...] = ()  # of an engine, those read
        self.wants_legal = False  # it has declared LegalMoves
        self.memory = 0  # the most bytes that it was seen to hold
        self.wakings = 0  # how often in this match it was found awake though frozen, if confined
        self.mask = Mask.of(entrant.program, entrant.params)  # for all that it says
        self._confined = limits.confines(entrant.program)
        self._processes = 0  # the most that it was seen to have, if it is confined
        self._report: BotFailure | None = None
        self._last_reading: Reading | None = None
        self._checked = monotonic()  # when `memory` was last taken in full
        argv, environment = entrant.program.argv(), bot_environment(entrant.program)
        if self._confined:
            from arena.players.process.sandbox import confine

            argv, environment = confine(argv, environment, entrant.program, limits)
        with ExitStack() as undo:
            self._temporary = ""  # the sandbox has a /tmp of its own
            if not self._confined:
                self._temporary = environment["TMPDIR"] = _temporary_folder(environment)
                undo.callback(supervisor.remove_folder, self._temporary)
            self._journal, journal = None, -1
            if not entrant.program.is_built_in:
                self._journal = Journal(entrant.program, self._temporary, self._confined)
                undo.callback(self._journal.close)
                if self._confined and os.stat(argv[0]).st_mode & stat.S_ISUID:  # noqa: PTH116
                    self._journal.go_blind()  # an observed bubblewrap would lose its privileges
                else:
                    journal = self._journal.fd
            self._control, far_end = socket.socketpair()
            undo.callback(self._control.close)
            with far_end:
                script = [sys.executable, "-I", "-S", supervisor.__file__]
                self._supervisor = subprocess.Popen(
                    [*script, str(far_end.fileno()), str(journal), self._temporary, *argv],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds={far_end.fileno(), journal} - {-1},
                    cwd=entrant.program.folder,
                    env=environment,
                    start_new_session=True,
                )
            undo.pop_all()
        ends = (
            self._supervisor.stdin,
            self._supervisor.stdout,
            self._supervisor.stderr,
            self._control,
        )
        self._ends = [end for end in ends if end is not None]
        self.pipes = Pipes(*(end.fileno() for end in self._ends))
        self.freezer = tree.Freezer(self._supervisor.pid)

    @property
    def initialized(self) -> bool:
        """Whether it has answered `ugi`."""
        return self.params is not None

    def runs(self, entrant: Entrant) -> bool:
        """Whatever the parameters. Two names never share a process, even with one program."""
        own = self.entrant
        return own is entrant or (own.name == entrant.name and own.program == entrant.program)

    def expect(
        self, word: bytes, watch: Stopwatch, allowed: float, meanwhile: Callable[[], None]
    ) -> bytes | None:
        """The next line that starts with `word`, or None once `allowed` seconds have passed.

        `meanwhile` is called every `TICK`, unless the answer comes at once.
        """
        pipes, late, due = self.pipes, False, _QUICK / 1000
        self.freezer.thaw()
        while True:
            if pipes.lines and (line := self._take_answer(word)):
                return line
            if pipes.ended:
                pipes.drain()
                if not pipes.lines:
                    raise self._cause_of_death(watch)
                continue
            if late:
                self._await_reported_exit(watch)
                return None
            elapsed = watch.read()
            late = elapsed >= allowed
            if elapsed >= due:
                due = elapsed + TICK
                meanwhile()
            if monotonic() - self._checked >= TICK:
                self.check()
            pipes.pump(min(allowed, due) - elapsed)

    def ask_quickly(self, command: bytes, now: float, allowed: float) -> bytes | None:
        """Send `command`. Returns the `bestmove` line if it comes at once; else `expect` it."""
        self.pipes.send(command)  # first, so that a stopped bot wakes only once
        if self.freezer.frozen:
            # Bubblewrap would wake at every stop. It only reaps and tells of the bot's end, so
            # it may sleep on until `expect`, if that leaves it time to tell.
            self.freezer.thaw(_BUBBLEWRAPS if self._confined and allowed > 2 * TICK else 0)
        return self.pipes.whole_line(b"bestmove ", _QUICK) if now - self._checked < TICK else None

    def check(self, briefly: bool = False) -> None:
        """Raise if it has passed its memory limit, or has stopped its supervisor."""
        self.check_memory(briefly)
        self.check_supervisor()

    def check_memory(self, briefly: bool = False) -> None:
        """`briefly` leaves out memory in files, which takes long to count and long to fill, and
        does not look at all if there has been no time to reach the limit since the last look."""
        if self.wakings > _MAX_WAKINGS:
            self._kill()
            raise BotFailure(End.CRASH, "kept waking itself during its rival's turn")
        if not briefly:
            self._checked = monotonic()
        elif self.memory + _FASTEST_FILL * (monotonic() - self._checked) < self.limits.memory:
            return
        pids = tree.descendants(self._supervisor.pid)
        self._processes = max(self._processes, len(pids)) if self._confined else 0
        if self._processes > MAX_PROCESSES:
            self._kill()
            raise BotFailure(End.MEMORY, f"started more than {MAX_PROCESSES} processes")
        held = tree.memory(pids, self.limits.memory, with_files=not briefly)
        self.memory = max(self.memory, held)
        if self.memory > self.limits.memory:
            self._kill()
            raise BotFailure(End.MEMORY, f"used more than {self.limits.memory >> 20} MB of memory")

    def check_supervisor(self) -> None:
        for _ in range(5):  # whatever stops or wakes every process does so one at a time
            if not tree.is_stopped(self._supervisor.pid):
                return
            sleep(TICK)
        raise ProcessDied("stopped the process that supervises it")

    def monitor(self) -> None:
        """Hold a bot that is not to move. Its fault is raised when it is next asked."""
        self.wakings += self._confined and self.freezer.has_woken()
        self.freezer.freeze()  # each time, since a timer can send SIGCONT
        self.pipes.pump(0)
        if len(self.pipes.lines) > 100:
            self.pipes.discard_lines()
        with suppress(BotFailure):
            self.check_memory()

    def ask_for_stack(self) -> None:
        """Have a late Python bot print where it is."""
        if self.is_engine:
            return
        self.pipes.drain()
        tree.send(tree.descendants(self._supervisor.pid), signal.SIGURG)
        if self.pipes.pump(0.1):
            sleep(0.01)  # the stack comes in many small writes

    def reading(self) -> Reading | None:
        """What it has done with files. A built-in bot goes by its revision, and has none."""
        return self._journal.reading() if self._journal else self._last_reading

    def close(self) -> None:
        """Kill the bot and all that it started. What it printed and read can still be taken."""
        if not self._ends:
            return
        self._kill()
        if tree.is_stopped(self._supervisor.pid):
            tree.send(tree.freeze(self._supervisor.pid), signal.SIGKILL)
            self._supervisor.send_signal(signal.SIGCONT)
        try:
            self._supervisor.wait(2)
        except subprocess.TimeoutExpired:
            tree.send([*tree.freeze(self._supervisor.pid), self._supervisor.pid], signal.SIGKILL)
            self._supervisor.wait()
        if self._temporary and (self._supervisor.returncode or not supervisor.HAS_PROC):
            tree.send(tree.strays(self._temporary), signal.SIGKILL)
            supervisor.remove_folder(self._temporary)
        self.pipes.drain()
        while self._ends:
            self._ends.pop().close()
        if journal := self._journal:
            self._journal = None
            with closing(journal):
                self._last_reading = journal.reading()

    def _kill(self) -> None:
        """The supervisor does it, once its socket closes."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)

    def _take_answer(self, word: bytes) -> bytes | None:
        """Deal with the lines up to the first that starts with `word`, and return that one."""
        lines, answer = self.pipes.lines, None
        for number, line in enumerate(lines):
            if word in line and line.split(None, 1)[0] == word:
                lines, answer, self.pipes.lines = lines[:number], line, lines[number + 1 :]
                break
        else:
            self.pipes.lines = []
        if word == b"ugiok":
            lines = [line for line in lines if not self._note_declaration(line)]
        if not self.is_engine:
            lines = [line for line in lines if not self._note_report(line)]
        self.pipes.output.add_lines(lines)
        if answer:
            self._report = None  # it plays on, so that was not its last word
        return answer

    def _note_declaration(self, line: bytes) -> bool:
        if not line.lstrip().startswith((b"id ", b"option ")):
            return False
        text = line.decode(errors="replace")
        if text.startswith("id games") and not self.is_engine:
            self.games = tuple(text[:_MAX_GAMES].split()[2:])
        elif len(self.declarations) < _MAX_DECLARATIONS:
            self.declarations.append(text)
        return True

    def _note_report(self, line: bytes) -> bool:
        if not line.startswith(REPORT) or (report := read_report(line)) is None:
            return False
        param = report.param if report.param in self.entrant.params else None
        self._report = BotFailure(report.end, self.mask(str(report)), param)
        return True

    def _await_reported_exit(self, watch: Stopwatch) -> None:
        """A large process that has failed in time may take a while to end."""
        if self._report:
            with suppress(subprocess.TimeoutExpired):
                self._supervisor.wait(0.5)
                raise self._cause_of_death(watch)

    def _cause_of_death(self, watch: Stopwatch) -> Exception:
        self.check_memory()  # in case that is why it was killed
        said = self._control.recv(32)
        if not said:
            if self._supervisor.wait() > 0:
                return ArenaError(f"could not launch {self.entrant.name}: its supervisor failed")
            watch.wait(1)  # if this is a shutdown, arena is next, and nothing is scored
            return ProcessDied("ended the process that supervises it")
        code = int(said)
        if self._confined and 128 < code < 128 + signal.NSIG:
            code = 128 - code  # how bubblewrap passes on a signal
        if self._report and code in _REPORTED:
            return self._report
        if code >= 0:
            return ProcessDied(f"exited with status {code}", code)
        if -code in _FROM_OUTSIDE:
            # A shutdown or `killall` may reach the bot first. If arena is next, nothing is scored.
            watch.wait(0.25)
        name = next((s.name for s in signal.Signals if s == -code), f"signal {-code}")
        return ProcessDied(f"was killed by {name}")


def _temporary_folder(environment: dict[str, str]) -> str:
    """A new one, where the bot would have put its temporary files."""
    given = environment.get("TMPDIR", "")
    usable = Path(given).is_absolute() and os.access(given, os.W_OK | os.X_OK)
    return tempfile.mkdtemp(prefix="arena-", dir=given if usable else None)
