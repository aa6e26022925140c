"""A game between a person and a bot, for the terminal and the browser alike."""

from pathlib import Path
from secrets import randbits
from typing import Self

from arena.errors import ArenaError, InputError
from arena.games import Color, Game, native
from arena.games.loading import BUILT_IN
from arena.players.entrant import Entrant, Limits
from arena.players.failure import BotFailure
from arena.players.finding import find_bot
from arena.players.seat import Seat
from arena.players.timing import TimeControl
from arena.views.board.frames import advance, first_frame
from arena.views.plain import one_line
from arena.views.replay.files import write_replay
from arena.views.replay.model import Replay

PERSON = "Human"
LIMITS = Limits(grace=5.0)  # nothing is rated here, so a busy machine should not stop the game


def strongest_bot(game: Game) -> str:
    """It gives the hints, and is the rival unless another is named."""
    return "champion" if native.in_use() and game.name in BUILT_IN else "mcts"


class Session:
    """Use it in a `with`: leaving stops the bot and writes the game to `out`."""

    def __init__(
        self,
        game: Game,
        color: Color,
        rival: Entrant,
        time: TimeControl,
        out: Path | None = None,
    ) -> None:
        self.game, self.rival, self.time = game, rival, time
        self._out, self._games = out, 1
        self._seat: Seat | None = None
        self._begin(color)

    def __enter__(self) -> Self:
        self._seated()  # a bot that cannot start is reported before the first move
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss()
        self.save()

    @property
    def out(self) -> Path | None:
        """Each further game gets a numbered file, so that none replaces another."""
        if self._out is None or self._games == 1:
            return self._out
        return self._out.with_stem(f"{self._out.stem}-{self._games}")

    @property
    def persons_turn(self) -> bool:
        return self.frames[-1].turn == self.color

    @property
    def bots_turn(self) -> bool:
        return self.frames[-1].turn == self.color.opponent

    @property
    def can_undo(self) -> bool:
        return any(frame.mover == self.color for frame in self.frames)

    def replay(self) -> Replay:
        person = PERSON if self.rival.name != PERSON else "Person"
        names = {self.color: person, self.color.opponent: self.rival.name}
        return Replay(self.game, tuple(self.frames), names, tuple(self.seconds))

    def moves_by_cell(self) -> dict[str, list[str]]:
        """The person's legal moves. Those that are on no cell, like swap, are under ""."""
        found: dict[str, list[str]] = {}
        for move in self.state.legal_moves() if self.persons_turn else ():
            cell = move.partition("x")[0] if self.game.name == "cilchefor" else move
            found.setdefault(cell if cell in self.game.cells else "", []).append(move)
        return found

    def play(self, typed: str) -> None:
        """The person's move. An `InputError` says what is wrong with it."""
        self._need_persons_turn()
        self._push(self.state.parse_move(typed), None)

    def reply(self) -> None:
        """The bot's move, if it is its turn. After an `ArenaError` it may be asked again."""
        if self.bots_turn:
            seat, self._seat = self._seated(), None  # one that fails is not asked again
            move, seconds = self._ask(seat)
            self._seat = seat
            self._push(move, round(seconds, 4))

    def hint(self) -> str:
        self._need_persons_turn()
        seat = self._new_seat(find_bot(strongest_bot(self.game)))
        move, _ = self._ask(seat)
        seat.leave()
        return move

    def undo(self) -> None:
        """Go back to before the person's last move."""
        if not self.can_undo:
            raise InputError("you have no move to take back")
        mover = None
        while mover != self.color:
            self.state.pop()
            self.seconds.pop()
            mover = self.frames.pop().mover

    def restart(self, color: Color) -> None:
        self.save()
        self._games += self.can_undo
        self._dismiss()
        self._begin(color)

    def save(self) -> None:
        if self.out and self.can_undo:
            write_replay(self.replay(), self.out)

    def _begin(self, color: Color) -> None:
        self.color = color
        self.state = self.game.new_state()
        self.frames = [first_frame(self.state)]
        self.seconds: list[float | None] = []

    def _push(self, move: str, seconds: float | None) -> None:
        self.frames.append(advance(self.state, self.frames[-1], move))
        self.seconds.append(seconds)

    def _need_persons_turn(self) -> None:
        if not self.persons_turn:
            raise InputError("it is not your turn" if self.bots_turn else "the game is over")

    def _seated(self) -> Seat:
        self._seat = self._seat or self._new_seat(self.rival)
        return self._seat

    def _new_seat(self, entrant: Entrant) -> Seat:
        seat = Seat(entrant, self.game, self.time, randbits(31), LIMITS)
        try:
            return seat.__enter__()
        except BotFailure as failure:
            raise InputError(_explained(seat, failure)) from None

    def _ask(self, seat: Seat) -> tuple[str, float]:
        try:
            return seat.choose(self.state)
        except BaseException as error:
            seat.leave(sound=False)
            if isinstance(error, BotFailure):
                raise ArenaError(_explained(seat, error)) from None
            raise

    def _dismiss(self) -> None:
        seat, self._seat = self._seat, None
        if seat:
            seat.leave()


def _explained(seat: Seat, failure: BotFailure) -> str:
    return one_line(f"{seat.entrant.name} {failure}")
