"""A match between a person and a bot, for the terminal and the browser alike."""

from dataclasses import replace
from secrets import randbits
from typing import Protocol, Self

from arena.errors import ArenaError, InputError
from arena.games import Color, Game, State, traits_of
from arena.games.faults import is_built_in, rules_blamed
from arena.games.source import digest_of
from arena.games.state import plain_score
from arena.match.forfeit_review import examine_failure
from arena.match.record import End, Record
from arena.players.built_in import strongest_bot
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure
from arena.players.lookup import find_bot
from arena.players.process.client import TimedMove, UgiClient
from arena.players.process.sandbox import prepared
from arena.players.time_control import TimeControl
from arena.replay.replay import Replay
from arena.wording import one_line

PERSON = "Human"
LIMITS = Limits(grace=5.0)  # nothing is rated here, so a busy machine should not stop the game


class Keeper(Protocol):
    """Where matches are kept, one after another."""

    @property
    def is_open(self) -> bool:
        """Whether there has been an `update` since the last `finish`."""

    def update(self, replay: Replay) -> None: ...

    def finish(self) -> None: ...


class HumanMatch:
    """Use it in a `with`: leaving stops the bot. `keeper` is told of every move."""

    state: State

    def __init__(
        self,
        game: Game,
        color: Color,
        rival: Entrant,
        time: TimeControl,
        keeper: Keeper,
        sandbox: bool | None = None,
    ) -> None:
        self.game, self.rival, self.time = game, rival, time
        self.guide = traits_of(game.name).guide
        self.revision = 0  # it rises with every change, so that a page can tell that it is behind
        self._keeper = keeper
        self._limits = prepared(replace(LIMITS, sandbox=sandbox), [rival.program])
        self._client: UgiClient | None = None
        self._begin(color)

    def __enter__(self) -> Self:
        self._client = self._start(self.rival)  # so that a failure is known before the first move
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    @property
    def is_over(self) -> bool:
        return self.resigned or self.state.is_over()

    @property
    def persons_turn(self) -> bool:
        return not self.is_over and self.state.turn == self.color

    @property
    def bots_turn(self) -> bool:
        return not self.is_over and self.state.turn != self.color

    @property
    def can_undo(self) -> bool:
        return None in self._seconds

    def replay(self) -> Replay:
        person = PERSON if self.rival.name != PERSON else "Person"
        names = {self.color: person, self.color.opponent: self.rival.name}
        record = self._resignation(names) if self.resigned else None
        return Replay(self.state.copy(), names, tuple(self._seconds), record)

    def outlook(self) -> list[str]:
        """What the person should know of this turn, or why the game has ended."""
        if self.resigned:
            return ["The game is over: the bot has resigned, so you win."]
        if self.is_over:
            return self.guide.ending(self.state)
        return self.guide.before_move(self.state) if self.persons_turn else []

    def news(self) -> list[str]:
        """What the person's last move did, and the moves since."""
        state = self.state.copy()
        lines: list[str] = []
        for seconds in reversed(self._seconds):
            lines[:0] = self.guide.after_move(state)
            if seconds is None:
                break
            state.pop()
        return lines

    def moves_by_cell(self) -> dict[str, list[str]]:
        """The person's legal moves. Those that are on no cell, like swap, are under ""."""
        found: dict[str, list[str]] = {}
        for move in self.state.legal_moves() if self.persons_turn else ():
            cell = traits_of(self.game.name).cell_of(move)
            found.setdefault(cell if cell in self.game.cells else "", []).append(move)
        return found

    def play(self, typed: str) -> None:
        """The person's move. An `InputError` says what is wrong with it."""
        self._need_persons_turn()
        with rules_blamed():
            self.state = _tried(self.state, self.state.parse_move(typed))
        self._seconds.append(None)
        self._changed()

    def reply(self) -> None:
        """The bot's move, if it is its turn. After an `ArenaError` it may be asked again."""
        if not self.bots_turn:
            return
        # A process that fails is not asked again.
        client, self._client = self._client or self._start(self.rival), None
        if answer := self._ask(client):
            self._client = client
            self.state = _tried(self.state, answer.move)
            self._seconds.append(round(answer.seconds, 4))
        else:
            self.resigned = True
        self._changed()

    def hint(self) -> str:
        self._need_persons_turn()
        client = self._start(find_bot(strongest_bot(self.game)))
        answer = self._ask(client)
        client.close()
        if answer is None:
            raise ArenaError(f"{client.entrant.name} would resign")
        return answer.move

    def undo(self) -> None:
        """Go back to before the person's last move. A finished game stays kept as it ended."""
        if not self.can_undo:
            raise InputError("you have no move to take back")
        self.resigned = False
        self.state.pop()
        while self._seconds.pop() is not None:
            self.state.pop()
        self._changed(keep=self._keeper.is_open)

    def restart(self, color: Color) -> None:
        self._keeper.finish()
        self._stop()
        self._begin(color)

    def _begin(self, color: Color) -> None:
        self.color = color
        self.state = self.game.new_state()
        self.resigned = False  # the bot has
        self._seconds: list[float | None] = []  # None for each of the person's moves
        self._changed()

    def _changed(self, keep: bool = True) -> None:
        self.revision += 1
        if keep and self.can_undo:  # a match in which the person has not moved is not worth keeping
            self._keeper.update(self.replay())
            if self.is_over:
                self._keeper.finish()

    def _resignation(self, names: dict[Color, str]) -> Record:
        return Record(
            id=1,
            pair=None,
            round=1,
            game=self.game.name,
            size=self.game.size,
            options=self.game.options,
            rules=digest_of(self.game),
            black=names[Color.BLACK],
            white=names[Color.WHITE],
            seed=0,
            opening=0,
            time=None,
            fingerprint=None,
            moves=self.state.history,
            seconds=tuple(self._seconds),
            winner=self.color,
            end=End.RESIGN,
            score={color.value: plain_score(self.state.score(color)) for color in Color},
            detail="",
        )

    def _need_persons_turn(self) -> None:
        if not self.persons_turn:
            raise InputError("it is not your turn" if self.bots_turn else "the game is over")

    def _start(self, entrant: Entrant) -> UgiClient:
        try:
            return UgiClient(entrant, self.game, self.time, randbits(31), self._limits).__enter__()
        except BotFailure as failure:
            raise InputError(one_line(f"{entrant.name} {failure}")) from failure

    def _ask(self, client: UgiClient) -> TimedMove | None:
        """None if it resigns."""
        try:
            with rules_blamed():
                return client.suggest(self.state)
        except BaseException as error:
            client.close()
            if not isinstance(error, BotFailure):
                raise
            if error.end is End.RESIGN:
                return None
            if error.end is End.CRASH and not is_built_in(self.game):
                examine_failure(self.game, self.state.history, client.output)
            raise ArenaError(one_line(f"{client.entrant.name} {error}")) from error

    def _stop(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()


def _tried(state: State, move: str) -> State:
    """The next position, once its rules have answered all that showing and keeping it will ask.
    So a `RulesFault` leaves the match as it was before the move."""
    with rules_blamed():
        after = state.child(move)
        if not after.is_over():
            after.turn  # noqa: B018
        str(after)
        for color in Color:
            after.score(color)
        for cell in after.game.cells:
            after.color_at(cell)
            after.height_at(cell)
    return after
