"""A position and the moves that led to it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import repeat
from operator import index
from random import Random
from typing import TYPE_CHECKING, Any, Self

from arena.errors import InputError, quoted
from arena.games.color import Color
from arena.games.deep_copy import Template, deep_copy, is_only_attributes
from arena.games.game import START, Game
from arena.games.square import grid_for

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_MOVES = 10_000  # in one match; a plugin game may have a cycle
MAX_MOVE_LENGTH = 4096  # characters
_KEPT = 32  # earlier positions, for `pop`
_HISTORY = frozenset({"_arena_moves", "_arena_movers", "_arena_origin", "_arena_earlier"})
_STONES = {None: ".", Color.BLACK: "x", Color.WHITE: "o"}
# The history of the last state that was asked for a child, and what its children share.
_last_parent: tuple[object, tuple[Template | None, list[str]] | None] = None, None


class IllegalMoveError(InputError):
    """A move that the rules forbid. The message says which rule."""


def playout_count(n: int) -> int:
    """`n` as a plain int, if it is a number of playouts."""
    if not 0 <= (n := index(n)) < 1 << 63:
        raise InputError(f"the number of playouts must be from 0 to 2**63 - 1, not {quoted(n)}")
    return n


def plain_score(score: Any) -> Any:
    """A state's score as JSON holds it."""
    if isinstance(score, tuple | list):
        return [plain_score(part) for part in score]
    return score.tolist() if hasattr(score, "tolist") else score  # NumPy's numbers and arrays


class _Recent(tuple["State", ...]):
    """Positions that only save time, so a pickle or a `deepcopy` leaves them out."""

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ()


class State(ABC):
    """A match in progress. Moves and cells are plain strings.

    A new game supplies `turn`, `legal_moves`, `winner` and `apply`. All else has a default
    built on those, which the game may replace with something faster or better informed.
    """

    game: Game
    # The prefix keeps these clear of the private names in a new game.
    _arena_moves: tuple[str, ...] = ()
    _arena_movers: tuple[Color, ...] = ()
    # For `pop`, the first position and some of the latest. Copies share them, so they never change.
    _arena_origin: State | None = None
    _arena_earlier: tuple[State, ...] = ()

    def __init__(self, game: Game) -> None:
        self.game = game

    @property
    @abstractmethod
    def turn(self) -> Color:
        """The colour to move."""

    @abstractmethod
    def legal_moves(self) -> list[str]:
        """A new list, in a fixed order, that is empty exactly when the game is over."""

    @abstractmethod
    def winner(self) -> Color | None:
        """None while the game goes on, and after a draw."""

    def apply(self, move: str) -> None:
        """Change the position by a legal move. A new game writes this; players call `push`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method apply(self, move)")

    @property
    def history(self) -> tuple[str, ...]:
        """The moves pushed so far."""
        return self._arena_moves

    def is_over(self) -> bool:
        return self.winner() is not None or not self.legal_moves()

    def is_legal(self, move: str) -> bool:
        return self.winner() is None and move in self.legal_moves()

    def push(self, move: str) -> None:
        """Play a move, or raise `IllegalMoveError` and leave the state as it was."""
        self._arena_check(move)
        self._arena_remember()
        self._arena_advance(move)

    def pop(self) -> str:
        """Take back the last move and return it."""
        if self._arena_origin is None or not self._arena_moves:
            raise IndexError("there is no move to take back")
        moves, known = self._arena_moves, self._arena_earlier
        earlier = (known[-1] if known else self._arena_origin).copy()
        missing = moves[len(known[-1]._arena_moves) if known else 0 : -1]
        earlier._arena_origin, earlier._arena_earlier = self._arena_origin, _Recent(known[:-1])
        for number, move in enumerate(missing):
            if len(missing) - number <= _KEPT:
                earlier._arena_remember()
            earlier._arena_advance(move)
        self.__dict__ = earlier.__dict__
        if isinstance(parts := object.__getstate__(earlier), tuple):  # it has __slots__ too
            for name, value in parts[1].items():
                setattr(self, name, value)
        return moves[-1]

    def copy(self) -> Self:
        """An independent state with the same history."""
        return deep_copy(self, _HISTORY)

    def child(self, move: str) -> Self:
        """A copy with `move` played."""
        if self._arena_origin is None or type(self).push is not State.push:
            (state := self.copy()).push(move)
            return state
        template, moves = self._arena_as_parent()
        if template and move in moves and (attributes := template.copied(self)):
            state = object.__new__(type(self))
            state.__dict__ = attributes
        else:
            (state := self.copy())._arena_check(move)
        state._arena_advance(move)  # with no second copy for `pop`, which few children meet
        return state

    def parse_move(self, text: str) -> str:
        """The legal move that a person means by `text`, in any letter case and spacing."""
        typed = "".join(text.split())
        if self.is_legal(typed):
            return typed
        move = next((m for m in self.legal_moves() if m.lower() == typed.lower()), typed.lower())
        self.child(move)
        return move

    def color_at(self, cell: str) -> Color | None:
        """Who holds a cell. The default is whoever last played the cell's name as a move."""
        return self._arena_owners().get(cell)

    def height_at(self, cell: str) -> int:
        """The number of pieces on a cell."""
        return 0 if self.color_at(cell) is None else 1

    def cells_of(self, color: Color) -> tuple[str, ...]:
        """The cells that a colour holds, in board order."""
        color = Color(color)
        return tuple(cell for cell in self.game.cells if self.color_at(cell) == color)

    def groups(self, color: Color) -> list[tuple[str, ...]]:
        """A colour's connected groups, largest first. All else is in board order."""
        color, game = Color(color), self.game
        left = {cell: at for at, cell in enumerate(game.cells) if self.color_at(cell) == color}
        places, found = dict(left), []
        for first in places:
            if left.pop(first, None) is None:
                continue
            group = [first]
            for cell in group:
                group += [near for near in game.neighbors(cell) if left.pop(near, None) is not None]
            found.append(tuple(sorted(group, key=places.__getitem__)))
        return sorted(found, key=len, reverse=True)

    def score(self, color: Color) -> Any:
        """A value to compare with the opponent's: greater is better. The default is 1 for a win."""
        return float(self.winner() == color)

    def random_move(self, rng: Random) -> str:
        """A legal move, found cheaply. Raises `IllegalMoveError` if the game is over."""
        if self.is_over():
            raise IllegalMoveError("the game is over")
        return rng.choice(self.legal_moves())

    def playout(self, rng: Random) -> Color | None:
        """The winner of a random finish. The state is unchanged."""
        state = self.copy()
        while state.winner() is None and (moves := state.legal_moves()):
            state._arena_advance(rng.choice(moves))
        return state.winner()

    def playouts(self, n: int, rng: Random) -> Counter[Color | None]:
        """How many of `n` random finishes each colour wins; None counts the draws."""
        return Counter(self.playout(rng) for _ in range(playout_count(n)))

    def position(self) -> str:
        """The position as text that `Game.new_state` reads. The default lists the moves."""
        return " ".join([START, *self._arena_moves])

    def key(self) -> int:
        """A 64-bit hash of the position, the same in every process."""
        from hashlib import blake2b

        return int.from_bytes(blake2b(self.position().encode(), digest_size=8).digest())

    def to_array(self) -> NDArray[np.float32]:
        """Planes of 0 and 1, shaped (planes, cells). The default is the mover's and the rival's."""
        import numpy as np

        is_default = type(self).color_at is State.color_at
        owners = map(self._arena_owners().get if is_default else self.color_at, self.game.cells)
        turn = self.turn
        code_of: Callable[..., int] = {turn: 1, turn.opponent: 2}.get
        codes = bytes(map(code_of, owners, repeat(0)))
        planes: NDArray[np.float32] = _planes_by_code().take(np.frombuffer(codes, np.uint8), 1)
        return planes

    def __str__(self) -> str:
        return diagram(self)

    def __repr__(self) -> str:
        return f"<State {self.game} {self.position()!r}>"

    def _repr_svg_(self) -> str | None:
        """The picture that notebooks show."""
        from pkgutil import resolve_name

        # By name, like a plugin: the drawing code builds on the rules, which work without it.
        picture: str | None = resolve_name("arena.board.svg:state_svg")(self)
        return picture

    def _arena_owners(self) -> dict[str, Color]:
        return dict(zip(self._arena_moves, self._arena_movers, strict=True))

    def _arena_as_parent(self) -> tuple[Template | None, list[str]]:
        """What siblings share. It is made for the second, since many a child is an only one."""
        global _last_parent
        history, shared = _last_parent
        if history is not self._arena_moves:
            _last_parent, shared = (self._arena_moves, None), None
        elif shared is None:
            kind: Any = type(self)
            shared = None, []
            if kind.is_legal is State.is_legal and _has_plain_copy(kind):
                moves = self.legal_moves() if self.winner() is None else []
                shared = Template(self, _HISTORY), moves
            _last_parent = history, shared
        return shared or (None, [])

    def _arena_check(self, move: str) -> None:
        if self.is_legal(move):
            return
        if self.is_over():
            raise IllegalMoveError("the game is over")
        moves = self.legal_moves()
        listed = " ".join(moves[:12]) + (" ..." if len(moves) > 12 else "")
        raise IllegalMoveError(f"{quoted(move)} is not among the legal moves: {listed}")

    def _arena_remember(self) -> None:
        """A game's own way of copying may be slow, or may itself push, so it is used only once."""
        if self._arena_origin is None:
            self._arena_origin = self.copy()
        kind: Any = type(self)
        if kind.pop is State.pop and _has_plain_copy(kind):
            now = self.copy()
            now._arena_earlier = ()
            self._arena_earlier = _Recent((*self._arena_earlier[1 - _KEPT :], now))

    def _arena_advance(self, move: str) -> None:
        mover = self.turn
        self.apply(move)
        self._arena_moves += (move,)
        self._arena_movers += (mover,)


def _has_plain_copy(kind: Any) -> bool:
    return kind.copy is State.copy and is_only_attributes(kind)


def perft(state: State, depth: int) -> int:
    """The number of ways to play exactly `depth` more moves."""
    if depth == 0:
        return 1
    moves = state.legal_moves()
    return len(moves) if depth == 1 else sum(perft(state.child(m), depth - 1) for m in moves)


@cache
def _planes_by_code() -> NDArray[np.float32]:
    import numpy as np

    return np.eye(3, dtype=np.float32)[1:]


def status(state: State) -> str:
    if not state.is_over():
        return f"{state.turn} to move"
    winner = state.winner()
    return f"{winner} wins" if winner else "a draw"


def diagram(state: State) -> str:
    """The board with its coordinates if it has one, and a line on whose turn it is."""
    game = state.game
    if (grid := grid_for(game)) is None:
        return f"{state.position()}\n{status(state)}"
    rows = state.position().partition(" ")[0].split("/")[::-1]
    symbols = list("".join(rows))
    if [len(row) for row in rows] != [len(row) for row in grid.rows]:
        # This game's position text does not spell out the board.
        symbols = [_STONES[state.color_at(cell)] for cell in game.cells]
    return f"{grid.diagram(symbols)}\n{status(state)}"
