"""The engine's side of UGI, for a Python bot under arena. engine.py serves other runners."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from arena.errors import InputError
from arena.games import Color, Game, State
from arena.games.registry import game_class, read_in_host, ugi_options
from arena.players.bot import Bot, Clock
from arena.players.failure import check_reply
from arena.players.host.bot_class import BotClass, parameters
from arena.players.notes import Note, take_note, write_note
from arena.players.parameters import Parameter, write_declaration
from arena.specs import convert, read_scalar, split_spec

MOVES_TO_GO = 30  # a bank is spent as if this many moves were always left
_START = "position startpos"
_NO_ANSWER = {"go": "\nbestmove none", "query": "\nresponse none"}  # the runner waits for one
_KINDS = ("bool", "int", "float", "str")
_MAX_DEFAULT = 200  # characters


class BadCommand(Exception):
    """The runner's mistake, not the bot's."""


def bank_clock(bank: float, increment: float) -> Clock:
    return Clock(min(bank / MOVES_TO_GO + 0.9 * increment, bank / 2), bank)


def declared_parameters(cls: type) -> list[Parameter]:
    named = (each for each in parameters(cls) if each.kind is not each.VAR_KEYWORD)
    return [Parameter(each.name, _kind(each), _plain(each.default)) for each in named]


def _kind(parameter: inspect.Parameter) -> str:
    declared = parameter.annotation
    text = declared.__name__ if isinstance(declared, type) else str(declared)
    name = text.removeprefix("typing.").removeprefix("Optional[").removesuffix("]")
    name = name.removesuffix(" | None").removeprefix("None | ")
    return name if name in _KINDS else ""


def _plain(default: Any) -> Any:
    if type(default).__module__ == "numpy" and getattr(default, "shape", None) == ():
        default = default.item()
    plain = isinstance(default, bool | int | float | str)
    return default if plain and len(str(default)) <= _MAX_DEFAULT else None


def read_option(text: str) -> tuple[str, str]:
    """The name, in lower case, and the value after `setoption`. The value may be empty."""
    name, _, value = f"{text.removeprefix('name ')} ".partition(" value ")
    return name.strip().lower(), value.strip()


def read_limits(limits: str) -> dict[str, int]:
    """The numbers after `go`. Some runners send a time that is overdrawn as less than 0."""
    return {
        key: max(0, int(value))
        for key, value in pairwise(limits.split())
        if value.removeprefix("-").isdecimal() and len(value) < 20
    }


@lru_cache(maxsize=1)  # on a fixed clock every match has the same
def _read_times(limits: str) -> dict[str, float]:
    return {key: number / 1000 for key, number in read_limits(limits).items()}


@dataclass(frozen=True, slots=True)
class _LastTurn:
    """What `answer_turn` needs to play another like it."""

    go: str  # the whole line
    seconds: float
    bot: Bot
    state: State


class UgiServer:
    """Answers one line at a time. The bot's exceptions pass through."""

    def __init__(self, bot_class: BotClass) -> None:
        self._class = bot_class
        self._options = {"game": (bot_class.games or ["swarm"])[0], "seed": "0"}
        self._bot: Bot | None = None
        self._state: State | None = None
        self._line = _START  # the position as it was sent, which `_state` holds unless it is None
        self._start: State | None = None
        self._start_setting: object = None
        self._turn: _LastTurn | None = None
        self._commands: dict[str, Callable[[str], str]] = {
            "ugi": self._identify,
            "params": self._set_params,
            "setoption": self._set_option,
            "uginewgame": self._new_game,
            "isready": lambda _: "readyok",
            "position": self._set_position,
            "go": self._go,
            "query": self._query,
        }

    def answer(self, line: str) -> str:
        """The reply, or an empty string. Unknown commands are ignored."""
        self._turn = None
        word, _, rest = line.strip().partition(" ")
        try:
            return self._commands[word](rest.lstrip()) if word in self._commands else ""
        except BadCommand as error:
            return f"info string {error}" + _NO_ANSWER.get(word, "")

    def answer_turn(self, text: str) -> str:
        """The fast path for the usual two lines: the last `position` with more moves, and the
        last `go movetime` again. Returns a whole line, or nothing if the text is for `answer`."""
        if (turn := self._turn) is None:
            return ""
        state = turn.state
        line, _, rest = text.partition("\n")
        nothing, *moves = line.removeprefix(self._line).split(" ")
        if rest != turn.go or nothing or not moves or line[0] == " ":
            return ""
        try:
            for move in moves:
                state.push(move)
        except InputError:
            self._turn = self._state = None
            return ""
        self._line = line
        if state.is_over():
            return ""
        move = turn.bot.choose_move(state.copy(), Clock(turn.seconds))
        check_reply(move)
        if note := take_note(turn.bot):
            return self._noted(move, note) + "\n"
        return "bestmove " + move + "\n"

    def bot(self) -> Bot:
        if self._bot is None:
            self._bot = self._class.build(int(self._options["seed"]))
            take_note(self._bot)  # what `__init__` says is of no move
        return self._bot

    def state(self) -> State:
        if self._state is None:
            start, _, moves = self._line.partition(" moves")
            fen = (
                None
                if start.strip() == _START
                else start.removeprefix("position ").removeprefix("fen ")
            )
            self._state = self._played(None, moves, fen)
        return self._state

    def clock(self, limits: str) -> Clock:
        given = _read_times(limits)
        if "movetime" in given:
            return Clock(given["movetime"])
        side = "p1" if self.state().turn is Color.BLACK else "p2"
        if f"{side}time" in given:
            return bank_clock(given[f"{side}time"], given.get(f"{side}inc", 0))
        return Clock(1.0)

    def _identify(self, _: str) -> str:
        games = self._class.games
        lines = [
            f"id name {self._class.cls.__name__}",
            *([] if games is None else [f"id games {' '.join(games)}"]),
            *self._declarations(),
        ]
        return "\n".join([*lines, "ugiok"])

    def _declarations(self) -> list[str]:
        return [write_declaration(declared_parameters(self._class.cls))]

    def _set_params(self, text: str) -> str:
        """arena's own addition to UGI: all of the bot's parameters, as one JSON object."""
        try:
            params = dict(json.loads(text))
        except (ValueError, TypeError):
            raise BadCommand("params takes a JSON object") from None
        self._class.set_params(params)
        return ""

    def _set_option(self, text: str) -> str:
        name, value = read_option(text)
        if name in ("seed", "size") and not (value.isdecimal() and len(value) < 100):
            raise BadCommand(f"{name} must be a whole number")
        self._options[name] = value
        self._state = None
        return ""

    def _new_game(self, _: str) -> str:
        self._bot, self._state, self._line = None, None, _START
        with suppress(BadCommand):  # `position` will say so
            self.state()  # finding and importing the game must not count against the first move
        self.bot()
        return ""

    def _set_position(self, text: str) -> str:
        known, state, line = self._line, self._state, f"position {text}"
        self._line, self._state = line, None
        # A match sends ever longer lines; replaying each whole would take quadratic time.
        if state is not None and " moves " in known and line.startswith(known + " "):
            self._state = self._played(state, line[len(known) :])
        self.state()
        return ""

    def _played(self, state: State | None, moves: str, fen: str | None = None) -> State:
        try:
            state = self._new_state(fen) if state is None else state
            for move in moves.split():
                state.push(move)
        except InputError as error:
            raise BadCommand(error) from None
        return state

    def _new_state(self, fen: str | None) -> State:
        """Setting up a board takes longer than a few quick moves, so the last start is kept."""
        setting = self._options | {"seed": ""}, fen
        if self._start is None or self._start_setting != setting:
            self._start, self._start_setting = self._game().new_state(fen), setting
        return self._start.copy()

    def _game(self) -> Game:
        if (given := self._options["game"]).startswith("["):
            return read_in_host(given)
        # Another runner sends a name or a path, and each option as text.
        name, options = split_spec(given)
        cls = game_class(name)
        for key in ugi_options(cls.default_options):
            default = cls.default_options[key]
            if (text := self._options.get(key.lower(), "default")) != "default":
                options[key] = (
                    read_scalar(text) if default is None else convert(text, type(default))
                )
        return cls(int(self._options.get("size", 0)) or None, **options)

    def _go(self, limits: str) -> str:
        return self._move(limits, self.clock(limits))

    def _move(self, limits: str, clock: Clock) -> str:
        state = self.state()
        if state.is_over():
            raise BadCommand("the game is over")
        if "movetime" in _read_times(limits) and " moves " in self._line:
            self._turn = _LastTurn(f"go {limits}\n", clock.budget, self.bot(), state)
        move = self.bot().choose_move(state.copy(), clock)
        check_reply(move)
        note = take_note(self.bot())
        return self._noted(move, note) if note else "bestmove " + move

    def _noted(self, move: str, note: Note) -> str:
        """On one line, which the runner reads as quickly as a bare move."""
        return "bestmove " + move + " " + write_note(note)

    def _query(self, question: str) -> str:
        state = self.state()
        results = {Color.BLACK: "p1win", Color.WHITE: "p2win", None: "draw"}
        answers = {
            "p1turn": state.turn is Color.BLACK,
            "gameover": state.is_over(),
            "result": results[state.winner()] if state.is_over() else "none",
        }
        if question not in answers:
            raise BadCommand(f"the queries are {', '.join(answers)}")
        return f"response {str(answers[question]).lower()}"
