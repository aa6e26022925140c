"""Games whose answer is known."""

from arena import Color, Game, SquareGame, State


class Quick(State):
    def copy(self):
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin


class RaceState(Quick):
    """Take one stone or two, with either hand. The last wins, so a multiple of 3 is lost."""

    def __init__(self, game):
        super().__init__(game)
        self.left, self.mover = game.size, Color.BLACK

    @property
    def turn(self):
        return self.mover

    def legal_moves(self):
        moves = [f"{take}{hand}" for take in (1, 2) if take <= self.left for hand in "lr"]
        return moves + (["swap"] if self.game.options["pie"] and len(self.history) == 1 else [])

    def apply(self, move):
        self.left -= 0 if move == "swap" else int(move[0])
        self.mover = self.mover.opponent

    def winner(self):
        return None if self.left else self.mover.opponent


class Race(Game):
    sizes = (6, 7)  # White wins, Black wins
    default_options = {"pie": False}  # noqa: RUF012
    state_class = RaceState


class LongRace(Race):
    sizes = (30,)  # too long to solve


class ClaimState(Quick):
    """Black takes a cell, White two, and Black the last. A whole bottom row wins."""

    cells = ()

    @property
    def turn(self):
        return Color.WHITE if len(self.cells) in (1, 2) else Color.BLACK

    def legal_moves(self):
        return [] if self.winner() else [c for c in self.game.cells if c not in self.cells]

    def apply(self, move):
        self.cells += (move,)

    def winner(self):
        held = {Color.BLACK: self.cells[::3], Color.WHITE: self.cells[1:3]}
        return next((color for color in Color if {*held[color]} == {"a1", "b1"}), None)


class Claim(SquareGame):
    """After a first move at the bottom it is a forced draw; after one at the top White wins."""

    sizes = (2,)
    state_class = ClaimState


class LinesState(Quick):
    """Noughts and crosses: a forced draw."""

    cells, won = (), None

    @property
    def turn(self):
        return Color.WHITE if len(self.cells) % 2 else Color.BLACK

    def legal_moves(self):
        return [] if self.won else [c for c in self.game.cells if c not in self.cells]

    def apply(self, move):
        mover = self.turn
        self.cells += (move,)
        own = set(self.cells[::-2])
        self.won = mover if any(line <= own for line in LINES) else None

    def winner(self):
        return self.won


LINES = [{"a1", "b2", "c3"}, {"a3", "b2", "c1"}]
LINES += [{x + y for x in "abc"} for y in "123"] + [{x + y for y in "123"} for x in "abc"]


class Lines(SquareGame):
    sizes = (3,)
    state_class = LinesState


class SlideState(Quick):
    """Black places a token, which then goes left or down. Whoever cannot move it loses."""

    at = None

    @property
    def turn(self):
        return Color.WHITE if len(self.history) % 2 else Color.BLACK

    def legal_moves(self):
        if self.at is None:
            return list(self.game.cells)
        return [way for way, room in zip(("left", "down"), self.at, strict=True) if room]

    def apply(self, move):
        if self.at is None:
            self.at = ("abcd".index(move[0]), int(move[1]) - 1)
        else:
            self.at = (self.at[0] - (move == "left"), self.at[1] - (move == "down"))

    def winner(self):
        return self.turn.opponent if self.at == (0, 0) else None


class Slide(SquareGame):
    sizes = (4,)
    state_class = SlideState
