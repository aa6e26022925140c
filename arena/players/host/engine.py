"""`arena engine`: what other runners may ask of a Python bot, and arena itself never does."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, BinaryIO

from arena.errors import InputError
from arena.games.registry import ugi_options
from arena.games.state import perft
from arena.players.bot import Clock
from arena.players.failure import BotFailure
from arena.players.host.bot_class import BotClass
from arena.players.host.server import (
    BadCommand,
    UgiServer,
    declared_parameters,
    read_limits,
    read_option,
)
from arena.players.host.streams import PrintStreams
from arena.players.notes import Note, write_info
from arena.players.parameters import EMPTY, Parameter
from arena.players.time_control import MAX_SECONDS
from arena.specs import read_scalar, write_scalar

STOP_SECONDS = 0.5  # for a bot to notice that its clock has run out
_MAX_SPIN = 2**31 - 1
_MAX_PERFT = 64
_MATCH_OPTIONS = ("game", "size", "seed", "pie")
# The limits of `go`, each with the parameters that may stand for it.
_WORK = {"nodes": ("nodes", "iterations"), "depth": ("depth",)}
_TIMES = {"movetime", "p1time", "p2time"}


class StoppableClock(Clock):
    __slots__ = ()

    def expire(self) -> None:
        """As if all of the time had passed, which also ends a search that noted its budget."""
        self._started -= self._limit


@dataclass
class Go:
    """One `go`. The thread that reads commands may stop it, even before it has begun."""

    clock: StoppableClock | None = None
    stopped: bool = False
    done: Event = field(default_factory=Event)


@dataclass(frozen=True, slots=True)
class Command:
    line: str
    search: Go  # the latest


class Engine(UgiServer):
    def __init__(
        self, bot_class: BotClass, params: dict[str, Any], replies: BinaryIO, streams: PrintStreams
    ) -> None:
        bot_class.set_params(params)
        super().__init__(bot_class)
        self._replies, self._streams = replies, streams
        self._params = params
        self._work: dict[str, int] = {}  # the parameters that the last `go` set
        self._declared = {
            each.name.lower(): each
            for each in declared_parameters(bot_class.cls)
            if each.name.lower() not in _MATCH_OPTIONS
        }
        self._search = Go()
        self._held = ""  # the answer to `go infinite`, which waits for `stop`
        self._seeded = False
        self._draw_seed()

    def serve(self, commands: BinaryIO) -> None:
        """Until `quit` or the end of the input."""
        queue: SimpleQueue[Command] = SimpleQueue()
        Thread(target=self._read, args=[commands, queue], daemon=True).start()
        while True:
            command = queue.get()
            word, self._search = command.line.partition(" ")[0], command.search
            if word in ("stop", "go", "position", "uginewgame", "quit"):
                self._say(self._held)
                self._held = ""
            if word == "quit":
                return
            reply = self.answer(command.line)
            self._streams.flush()
            self._say(reply)
            self._search.done.set()

    def _read(self, commands: BinaryIO, queue: SimpleQueue[Command]) -> None:
        search = Go()
        with suppress(OSError):
            for data in commands:
                line = " ".join(data.decode(errors="replace").strip().split(None, 1))
                if line.partition(" ")[0] == "go":
                    search = Go()
                queue.put(Command(line, search))
                if line == "stop":
                    self._stop(search)
        queue.put(Command("quit", search))

    def _stop(self, search: Go) -> None:
        search.stopped = True
        if search.clock:
            search.clock.expire()
            if not search.done.wait(STOP_SECONDS):
                self._say("info string cannot stop: the bot is not looking at its clock")

    def _say(self, text: str) -> None:
        if text:
            self._replies.write(f"{text}\n".encode(errors="backslashreplace"))

    def _noted(self, move: str, note: Note) -> str:
        self._say("\n".join(write_info(note)))
        return "bestmove " + move

    def _declarations(self) -> list[str]:
        return [
            f"option name Game type string default {self._options['game']}",
            "option name Size type spin default 0 min 0 max 99",
            f"option name Seed type spin default 0 min 0 max {_MAX_SPIN}",
            "option name Pie type combo default default var default var true var false",
            *map(self._option_line, self._declared.values()),
        ]

    def _option_line(self, parameter: Parameter) -> str:
        value = self._params.get(parameter.name, parameter.default)
        text = " ".join(write_scalar(value).split()) or EMPTY
        start = f"option name {parameter.name} type"
        if isinstance(value, bool):
            return f"{start} check default {text}"
        if parameter.kind == "int" and isinstance(value, int) and abs(value) <= _MAX_SPIN:
            return f"{start} spin default {text} min {-_MAX_SPIN} max {_MAX_SPIN}"
        return f"{start} string default {text}"

    def _set_option(self, text: str) -> str:
        name, value = read_option(text)
        if (parameter := self._declared.get(name)) is None or self._game_has(name):
            super()._set_option(text)
            self._seeded |= name == "seed"
        elif not self._option_line(parameter).endswith(f" default {value}"):
            text = "" if value == EMPTY else value
            typed = text if parameter.kind == "str" else read_scalar(text)
            self._rebuild(self._params | {parameter.name: typed}, self._work)
        return ""

    def _game_has(self, option: str) -> bool:
        """A name that the game and the bot share is the game's."""
        try:
            return option in map(str.lower, ugi_options(self._game().options))
        except InputError:
            return False

    def _rebuild(self, params: dict[str, Any], work: dict[str, int]) -> None:
        if (params, work) != (self._params, self._work):
            try:
                self._class.set_params(params | work)
            except BotFailure as failure:
                raise BadCommand(f"the bot {failure}") from None
            self._params, self._work, self._bot = params, work, None

    def _draw_seed(self) -> None:
        """Not from `random`, which is seeded for the bot."""
        self._options["seed"] = str(int.from_bytes(os.urandom(4)) & _MAX_SPIN)

    def _new_game(self, text: str) -> str:
        if not self._seeded:
            self._draw_seed()
        return super()._new_game(text)

    def _go(self, limits: str) -> str:
        given, work, unmet = read_limits(limits), {}, []
        if "perft" in limits.split():
            if (depth := given.get("perft")) is None or depth > _MAX_PERFT:
                raise BadCommand(f"perft takes a depth from 0 to {_MAX_PERFT}")
            return f"nodes {perft(self.state(), depth)}"
        for limit in _WORK.keys() & given.keys():
            if name := next((each for each in _WORK[limit] if each in self._declared), None):
                work[self._declared[name].name] = max(1, given[limit])
            else:
                unmet.append(f"cannot limit its {limit}")
        infinite = "infinite" in limits.split()
        if infinite:
            unmet.append("cannot search without end")
        self._rebuild(self._params, work)
        self.bot()  # before its clock starts
        untimed = work and not _TIMES & given.keys()
        time = Clock(MAX_SECONDS) if untimed else self.clock(limits)
        clock = self._search.clock = StoppableClock(time.budget, max(time.budget, time.left()))
        for remark in sorted(unmet):
            instead = "" if untimed else f", and has {clock.budget:g} s instead"
            self._say(f"info string the bot {remark}{instead}")
        if self._search.stopped:
            clock.expire()
        reply = self._move(limits, clock)
        self._held = reply if infinite else ""
        return "" if infinite else reply
