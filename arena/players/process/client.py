"""One bot in one match: the runner's side of UGI, with the clock."""

import json
import re
from dataclasses import dataclass
from time import monotonic
from typing import Self

from arena.errors import quoted
from arena.games import Color, Game, IllegalMoveError, State
from arena.players import ugi
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure, End
from arena.players.makeup import Reading
from arena.players.notes import MAX_PRINTED, MAX_TEXT, Note, read_note
from arena.players.parameters import check_options, read_declarations
from arena.players.process.bot_process import MAX_PROCESSES, BotProcess, ProcessDied
from arena.players.process.cache import ProcessCache, shut_down
from arena.players.process.stopwatch import TICK, Stopwatch
from arena.players.secrets import Mask
from arena.players.time_control import TimeControl, Timer

_LONG_ENOUGH_TO_GROW = 0.005  # seconds; after a quicker answer the memory check can wait
_WORTH_A_FREEZE = 0.002  # after a quicker answer, stopping the rival would cost more than it saves
_PERFT_OR_MOVE = re.compile(rb"\s*(?:nodes\s+(\d{1,30})\b|bestmove\b)")
RESIGN = "resign"
IN_SANDBOX = " (it ran in the sandbox)"  # ends the message of a confined bot that cannot start


@dataclass(frozen=True, slots=True)
class TimedMove:
    move: str
    seconds: float
    note: Note | None = None


class UgiClient:
    """Use it in a `with`, or call `start` and `close`. The bot's faults raise `BotFailure`,
    and so does its resignation."""

    def __init__(
        self,
        entrant: Entrant,
        game: Game,
        time: TimeControl,
        seed: int,
        limits: Limits | None = None,
        cache: ProcessCache | None = None,
    ) -> None:
        self.entrant, self.game, self.seed = entrant, game, seed
        self.limits = limits or Limits()
        self.timer = Timer(time)
        self.opponent: UgiClient | None = None
        self.output = ""  # known once it is closed
        self.reading: Reading | None = None  # likewise
        self.notes: dict[int, Note] = {}  # of the moves that it has played, by number from 1
        self.last_seconds = 0.0  # that its latest move took
        self.standstill = 0.0  # seconds for which the machine stood still; they were not charged
        self._cache, self._confined = cache, self.limits.confines(entrant.program)
        self._process: BotProcess | None = None
        self._fixed_go = self._go(Color.BLACK) if time.increment is None else ""

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close(failed=True)
            raise
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(failed=error is not None)

    @property
    def process(self) -> BotProcess:
        assert self._process is not None, "the bot has not been started"
        return self._process

    def start(self) -> None:
        """Start the bot if need be, and get it ready for the match."""
        if self.entrant.program.problem:
            raise BotFailure(End.CRASH, f"cannot start: {self.entrant.program.problem}")
        try:
            self._start_or_make_room()
        except BotFailure as failure:
            if self._confined:
                failure.args = (f"{failure}{IN_SANDBOX}",)
            raise
        if not self._plays_the_game():
            plays = " and ".join(self.process.games or ()) or "no game"
            raise BotFailure(End.CRASH, f"plays {plays}, not {self.game.name}")
        self.process.pipes.output.begin_move()

    def retire(self) -> None:
        """Close it without keeping its process for another match."""
        process, self._process = self.process, None
        shut_down([process])
        self.reading = process.reading()

    def close(self, failed: bool = False) -> None:
        """A bot that failed is killed, so nothing that it still says can reach another match."""
        if self._process is None:
            return
        process, self._process = self._process, None
        if failed or not self._cache:
            process.close()
        self.reading = process.reading()
        if self.reading and self.reading.stale:  # it may hold any mixture of old and new
            process.close()
        elif not failed and self._cache:
            process.pipes.drain()
            self._cache.put(process)
        self.output = process.mask(process.pipes.output.take())

    def suggest(self, state: State) -> TimedMove:
        """The bot's legal move, and its note. The state is unchanged."""
        move = self.play(state.copy())
        return TimedMove(move, self.last_seconds, self.notes.pop(len(state.history) + 1, None))

    def play(self, state: State, position: str = "") -> str:
        """Push the bot's move, and return it. Give the state's UGI line if it is at hand."""
        process, timer = self.process, self.timer
        position = position or ugi.position(state.history).rstrip()
        go = self._fixed_go or self._go(state.turn)
        if process.is_engine:
            go = ugi.legal(state) + go if process.wants_legal else go
            process.pipes.drain()
            process.pipes.discard_lines()
            process.pipes.output.begin_move()
        command = f"{position}\n{go}".encode()
        if self.last_seconds > _WORTH_A_FREEZE:
            self._freeze_opponent()  # else that waits until this move turns out to be slow
        allowed = timer.left + self.limits.grace
        started = monotonic()
        line = process.ask_quickly(command, started, allowed)
        seconds = monotonic() - started
        if line is None or seconds > _LONG_ENOUGH_TO_GROW:
            watch = Stopwatch(started)
            try:
                line = line or process.expect(b"bestmove", watch, allowed, self._monitor_opponent)
            finally:
                seconds = watch.read()
                self.standstill += watch.standstill
            process.pipes.pump(0)  # what it printed just before it answered
        self.last_seconds = seconds
        if line is None or seconds > allowed:
            if line is None:
                process.ask_for_stack()
            raise BotFailure(End.TIMEOUT, timer.overrun())
        if not self._fixed_go:
            timer.spend(seconds)
        if self._confined:
            process.freezer.freeze()
        if seconds > _LONG_ENOUGH_TO_GROW or len(process.freezer.pids) > MAX_PROCESSES:
            process.check()
        words = line.split(None, 2)
        move = words[1].decode("utf-8", "replace") if len(words) > 1 else ""
        try:
            state.push(move)
        except Exception as error:
            # A plugin's rules may trip over what is no move at all.
            if not isinstance(error, IllegalMoveError) and move in state.legal_moves():
                raise
            move = self._meant(move, state, error)
            state.push(move)
        if len(words) > 2 or process.pipes.output.has_note:
            self._keep_note(len(state.history), words[2:])
        return move

    def perft(self, state: State, depth: int, seconds: float) -> int | None:
        """An engine's answer to `go perft`. None if it gives a move instead, or nothing in time."""
        process, pipes, watch = self.process, self.process.pipes, Stopwatch(monotonic())
        legal = ugi.legal(state) if process.wants_legal else ""
        process.freezer.thaw()
        pipes.drain()
        pipes.discard_lines()
        pipes.send(f"{ugi.position(state.history)}{legal}go perft {depth}\n".encode())
        while not pipes.ended and watch.read() < seconds:
            pipes.pump(TICK)
            if any(_PERFT_OR_MOVE.match(line) for line in pipes.lines):
                break
            pipes.discard_lines()
            process.check(briefly=True)
        count = _PERFT_OR_MOVE.match(process.expect(b"nodes", watch, 0, lambda: None) or b"")
        return int(count[1]) if count else None

    def _keep_note(self, number: int, after_move: list[bytes]) -> None:
        given = read_note(after_move[0]) if after_move and not self.process.is_engine else None
        if (note := self.process.pipes.output.take_note(given)) != Note():
            mask = self.process.mask
            said = {"text": mask(note.text)[:MAX_TEXT], "printed": mask(note.printed)[:MAX_PRINTED]}
            self.notes[number] = Note(note.value, tuple(map(mask, note.line)), **said)

    def _meant(self, word: str, state: State, error: Exception) -> str:
        """The legal move that an engine has spelt in another letter case. Else the bot loses."""
        lower = word.lower()
        if self.process.is_engine:
            if isinstance(error, IllegalMoveError) and state.is_legal(lower):
                return lower
            if move := next((each for each in state.legal_moves() if each.lower() == lower), ""):
                return move
        if lower == RESIGN:
            raise BotFailure(End.RESIGN, "resigned") from None
        rule = error if isinstance(error, IllegalMoveError) else "that is not a legal move"
        raise BotFailure(End.ILLEGAL, self.process.mask(f"played {quoted(word)}: {rule}")) from None

    def _start_or_make_room(self) -> None:
        try:
            self._start_warm_or_new()
        except BotFailure as failure:
            self.process.close()
            # An idle bot may hold what this one needs.
            if failure.param is not None or not (self._cache and self._cache.make_room()):
                raise
            self._restart()

    def _start_warm_or_new(self) -> None:
        if self._cache:
            self._process = self._cache.take(self.entrant, self.limits, self.game)
        else:
            self._process = BotProcess(self.entrant, self.limits)
        was_warm = self.process.initialized
        try:
            self._prepare()
        except ProcessDied:
            if not was_warm:
                raise
            # It may have ended after its last match, which is no reason to lose this one.
            self._restart()

    def _restart(self) -> None:
        self.process.close()
        self._process = BotProcess(self.entrant, self.limits)
        self._prepare()

    def _plays_the_game(self) -> bool:
        return self.process.games is None or self.game.name in self.process.games

    def _prepare(self) -> None:
        process, watch = self.process, Stopwatch(monotonic())
        params, process.wakings = json.dumps(self.entrant.params), 0
        if params != process.params:
            process.entrant, process.declarations = self.entrant, []
            process.mask = Mask.of(self.entrant.program, self.entrant.params)
            self._start_step(ugi.handshake(self.entrant), b"ugiok", watch)
            if process.is_engine:
                process.declared = read_declarations(process.declarations)
                process.wants_legal = ugi.wants_legal(process.declared)
                try:
                    check_options(self.entrant.params, process.declared)
                except BotFailure as bad:
                    raise BotFailure(bad.end, process.mask(str(bad)), bad.param) from None
            process.params = params
        if not self._plays_the_game():
            return
        if process.board is self.game and not process.is_engine:
            setup = ugi.same_game_again(self.seed)
        else:
            setup = ugi.match_setup(self.entrant, self.game, self.seed, process.declared)
        if process.is_engine and process.board is None:  # it may allocate at its first `isready`
            self._start_step(f"{setup}isready\n", b"readyok", watch)
            setup = ""
        self._start_step(setup + ugi.NEW_GAME, b"readyok", watch)
        process.board = self.game
        if watch.read() > _LONG_ENOUGH_TO_GROW:
            process.check_memory()
        process.check_supervisor()
        if self._confined:
            process.freezer.freeze()

    def _start_step(self, command: str, answer: bytes, watch: Stopwatch) -> None:
        self.process.pipes.send(command.encode())
        if self.process.expect(answer, watch, self.limits.startup, self._monitor_opponent) is None:
            self.process.ask_for_stack()
            missing = f" (it sent no {answer.decode()})" if self.process.is_engine else ""
            raise BotFailure(
                End.TIMEOUT, f"did not start within {self.limits.startup:g} s{missing}"
            )

    def _go(self, turn: Color) -> str:
        mine, theirs = self.timer, (self.opponent or self).timer
        timers = (mine, theirs) if turn is Color.BLACK else (theirs, mine)
        return ugi.go(mine, *timers)

    def _freeze_opponent(self) -> None:
        if self.opponent and self.opponent._process and not self.opponent._process.freezer.frozen:
            self.opponent._process.freezer.freeze()

    def _monitor_opponent(self) -> None:
        if self.opponent and self.opponent._process:
            self.opponent._process.monitor()
