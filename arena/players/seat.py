"""One bot in one match: the runner's side of UGI, with the clock."""

from time import monotonic
from typing import Self

from arena.errors import quoted
from arena.games import Color, Game, IllegalMoveError, State
from arena.players import ugi
from arena.players.bench import Bench
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure, End
from arena.players.process import BotProcess, Died
from arena.players.timing import TimeControl, Timer

_LONG_ENOUGH_TO_GROW = 0.005  # seconds; after a quicker answer the memory check can wait


class Seat:
    """Use it in a `with`, or call `sit` and `leave`. The bot's faults raise `BotFailure`."""

    def __init__(
        self,
        entrant: Entrant,
        game: Game,
        time: TimeControl,
        seed: int,
        limits: Limits | None = None,
        bench: Bench | None = None,
    ) -> None:
        self.entrant, self.game, self.seed = entrant, game, seed
        self.limits = limits or Limits()
        self.timer = Timer(time)
        self.rival: Seat | None = None
        self.output = ""  # known once it has left
        self._bench = bench
        self._process: BotProcess | None = None
        self._fixed_go = self._go(Color.BLACK) if time.increment is None else ""

    def __enter__(self) -> Self:
        try:
            self.sit()
        except BaseException:
            self.leave(sound=False)
            raise
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.leave(sound=error is None)

    @property
    def process(self) -> BotProcess:
        assert self._process is not None, "the bot has not sat down"
        return self._process

    def sit(self) -> None:
        """Start the bot if need be, and get it ready for the match."""
        if self.entrant.problem:
            raise BotFailure(End.CRASH, f"cannot start: {self.entrant.problem}")
        start = self._bench.take if self._bench else BotProcess
        self._process = start(self.entrant, self.limits)
        was_warm = self.process.greeted
        try:
            self._prepare()
        except Died:
            if not was_warm:
                raise
            # It may have ended after its last match, which is no reason to lose this one.
            self.process.close()
            self._process = BotProcess(self.entrant, self.limits)
            self._prepare()

    def leave(self, sound: bool = True) -> None:
        """A bot that failed is killed, so nothing that it still says can reach another match."""
        if self._process is None:
            return
        process, self._process = self._process, None
        if sound and self._bench:
            process.pipes.drain()
            self._bench.put(process)
        else:
            process.close()
        self.output = process.pipes.take_output()

    def choose(self, state: State) -> tuple[str, float]:
        """The bot's legal move and the seconds that it took. The state is unchanged."""
        return self.play(state.copy())

    def play(self, state: State, position: str = "") -> tuple[str, float]:
        """Like `choose`, but the move is pushed. Give the state's UGI line if it is at hand."""
        process, timer, sandbox = self.process, self.timer, self.limits.sandbox
        position = position or ugi.position(state.history).rstrip()
        command = f"{position}\n{self._fixed_go or self._go(state.turn)}".encode()
        if self.entrant.command:
            process.pipes.discard_lines()
        if sandbox:
            process.thaw()
        allowed = timer.left + self.limits.grace
        started = monotonic()
        line = process.ask_quickly(command, started) or process.expect(
            b"bestmove", started + allowed, self._police_rival
        )
        seconds = monotonic() - started
        if line is None or seconds > allowed:
            if line is None:
                process.ask_for_stack()
            raise BotFailure(End.TIMEOUT, timer.overrun())
        if not self._fixed_go:
            timer.spend(seconds)
        if sandbox:
            process.freeze()
        if seconds > _LONG_ENOUGH_TO_GROW:
            process.check_memory()
        words = line.split()
        move = words[1].decode("utf-8", "replace") if len(words) > 1 else ""
        try:
            state.push(move)
        except IllegalMoveError as error:
            raise BotFailure(End.ILLEGAL, f"played {quoted(move)}: {error}") from None
        return move, seconds

    def _prepare(self) -> None:
        process, started = self.process, monotonic()
        deadline = started + self.limits.startup
        if not process.greeted:
            self._start_step("ugi\n", b"ugiok", deadline)
            process.greeted = True
        if process.games is not None and self.game.name not in process.games:
            plays = " and ".join(process.games) or "no game"
            raise BotFailure(End.CRASH, f"plays {plays}, not {self.game.name}")
        options = ugi.match_options(self.game, self.seed)
        params = self.entrant.params if self.entrant.command else {}
        self._start_step(ugi.new_game(options | params), b"readyok", deadline)
        if monotonic() - started > _LONG_ENOUGH_TO_GROW:
            process.check_memory()
        if self.limits.sandbox:
            process.freeze()

    def _start_step(self, command: str, answer: bytes, deadline: float) -> None:
        self.process.pipes.send(command.encode())
        if self.process.expect(answer, deadline, self._police_rival) is None:
            self.process.ask_for_stack()
            missing = f" (it sent no {answer.decode()})" if self.entrant.command else ""
            raise BotFailure(
                End.TIMEOUT, f"did not start within {self.limits.startup:g} s{missing}"
            )

    def _go(self, turn: Color) -> str:
        mine, theirs = self.timer, (self.rival or self).timer
        timers = (mine, theirs) if turn is Color.BLACK else (theirs, mine)
        return ugi.go(mine, *timers)

    def _police_rival(self) -> None:
        if self.rival and self.rival._process:
            self.rival._process.police()
