"""Games as a designer would write them: in one file, with the default `State` and no tuning."""

from itertools import combinations

from arena import Color, HexGame, SquareGame, State

ROWS = [(1, 0), (0, 1), (1, 1), (1, -1)]
AROUND = [*ROWS, *((-x, -y) for x, y in ROWS)]


def name(x, y):
    return f"{chr(97 + x)}{y + 1}"


def place(cell):
    return ord(cell[0]) - 97, int(cell[1:]) - 1


class Stones(State):
    def __init__(self, game):
        super().__init__(game)
        self.stones, self.mover, self.won = {}, Color.BLACK, None

    @property
    def turn(self):
        return self.mover

    def legal_moves(self):
        return [] if self.won else [cell for cell in self.game.cells if cell not in self.stones]

    def winner(self):
        return self.won

    def color_at(self, cell):
        return self.stones.get(cell)

    def run(self, cell, dx, dy, color):
        """The stones of that colour in a row, from the next cell on."""
        (x, y), found = place(cell), []
        while self.stones.get(cell := name(x := x + dx, y := y + dy)) == color:
            found.append(cell)
        return found, cell


class FourState(Stones):
    def apply(self, move):
        self.stones[move] = mover = self.mover
        for dx, dy in ROWS:
            if len(self.run(move, dx, dy, mover)[0] + self.run(move, -dx, -dy, mover)[0]) >= 3:
                self.won = mover
        self.mover = mover.opponent


class Four(SquareGame):
    """Four in a row wins."""

    name, sizes, state_class = "four", (6,), FourState


class OthelloState(Stones):
    def __init__(self, game):
        super().__init__(game)
        self.stones = dict.fromkeys(["c4", "d3"], Color.BLACK)
        self.stones |= dict.fromkeys(["c3", "d4"], Color.WHITE)
        self.moves = self.placements()

    def flips(self, cell):
        runs = (self.run(cell, dx, dy, self.mover.opponent) for dx, dy in AROUND)
        return [each for found, end in runs if self.stones.get(end) == self.mover for each in found]

    def placements(self):
        return [cell for cell in self.game.cells if cell not in self.stones and self.flips(cell)]

    def legal_moves(self):
        return list(self.moves)

    def apply(self, move):
        self.stones |= dict.fromkeys([move, *self.flips(move)], self.mover)
        for _ in Color:  # whoever cannot place is passed over
            self.mover = self.mover.opponent
            self.moves = self.placements()
            if self.moves:
                return
        lead = 2 * list(self.stones.values()).count(Color.BLACK) - len(self.stones)
        self.won = Color.BLACK if lead > 0 else Color.WHITE if lead else None


class Othello(SquareGame):
    """Enclosed stones change colour, and most stones win."""

    name, sizes, state_class = "othello", (6,), OthelloState


class TrioState(State):
    def __init__(self, game):
        super().__init__(game)
        self.stones = {}
        self.loser = None

    @property
    def turn(self):
        return Color.WHITE if len(self.stones) % 2 else Color.BLACK

    def legal_moves(self):
        return [] if self.loser else [cell for cell in self.game.cells if cell not in self.stones]

    def apply(self, move):
        mover, neighbors = self.turn, self.game.neighbors
        friends = [cell for cell in neighbors(move) if self.stones.get(cell) == mover]
        if any(one in neighbors(other) for one, other in combinations(friends, 2)):
            self.loser = mover
        self.stones[move] = mover

    def winner(self):
        return self.loser.opponent if self.loser else None


class Trio(HexGame):
    """The manual's game: whoever makes a triangle of their own stones loses."""

    name, sizes, state_class = "trio", (4,), TrioState
