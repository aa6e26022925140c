"""The engine's side of UGI, for a Python bot."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any

from arena.errors import InputError
from arena.games import Color, Game, State
from arena.games.loading import game_class
from arena.players.bot import Bot
from arena.players.clock import Clock
from arena.players.faults import check_reply
from arena.players.loading import BotClass
from arena.specs import convert, read_scalar

MOVES_TO_GO = 30  # a bank is spent as if this many moves were always left
_START = "position startpos"


class BadCommand(Exception):
    """The runner's mistake, not the bot's."""


def bank_clock(bank: float, increment: float) -> Clock:
    return Clock(min(bank / MOVES_TO_GO + 0.9 * increment, bank / 2), bank)


def _read_times(limits: str) -> dict[str, float]:
    return {key: int(value) / 1000 for key, value in pairwise(limits.split()) if value.isdecimal()}


class Session:
    """Answers one line at a time. The bot's exceptions pass through."""

    def __init__(self, bot_class: BotClass) -> None:
        self._class = bot_class
        self._options = {"game": (bot_class.games or ["swarm"])[0], "seed": "0"}
        self._bot: Bot | None = None
        self._state: State | None = None
        self._line = _START  # the position as it was sent, which `_state` holds unless it is None
        self._start: tuple[object, State] | None = None
        self._turn: tuple[str, float, Bot, State] | None = None  # for `answer_turn`
        self._commands: dict[str, Callable[[str], str]] = {
            "ugi": self._identify,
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
            return f"info string {error}" + ("\nbestmove none" if word == "go" else "")

    def answer_turn(self, text: str) -> str:
        """A short cut for the usual two lines: the last `position` with more moves, and the last
        `go movetime` again. Returns a whole line, or nothing if the text is for `answer`."""
        if not self._turn:
            return ""
        go, seconds, bot, state = self._turn
        line, _, rest = text.partition("\n")
        nothing, *moves = line.removeprefix(self._line).split(" ")
        if rest != go or nothing or not moves or line[0] == " ":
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
        move = bot.choose_move(state.copy(), Clock(seconds))
        check_reply(move)
        return "bestmove " + move + "\n"

    def bot(self) -> Bot:
        if self._bot is None:
            self._bot = self._class.build(int(self._options["seed"]))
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
            f"option name Game type string default {self._options['game']}",
            "option name Size type spin default 0 min 0 max 99",
            f"option name Seed type spin default 0 min 0 max {2**31 - 1}",
            "option name Pie type combo default default var default var true var false",
        ]
        return "\n".join([*lines, "ugiok"])

    def _set_option(self, text: str) -> str:
        name, _, value = text.removeprefix("name ").partition(" value ")
        name, value = name.strip().lower(), value.strip()
        if name in ("seed", "size") and not value.isdecimal():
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
        if self._start is None or self._start[0] != setting:
            self._start = setting, self._game().new_state(fen)
        return self._start[1].copy()

    def _game(self) -> Game:
        cls = game_class(self._options["game"])
        options: dict[str, Any] = {}
        for key, default in cls.default_options.items():
            if (text := self._options.get(key.lower(), "default")) != "default":
                options[key] = (
                    read_scalar(text) if default is None else convert(text, type(default))
                )
        return cls(int(self._options.get("size", 0)) or None, **options)

    def _go(self, limits: str) -> str:
        clock, state = self.clock(limits), self.state()
        if state.is_over():
            raise BadCommand("the game is over")
        if "movetime" in _read_times(limits) and " moves " in self._line:
            self._turn = f"go {limits}\n", clock.budget, self.bot(), state
        move = self.bot().choose_move(state.copy(), clock)
        check_reply(move)
        return "bestmove " + move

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
