"""The result of best play, in a game that is small enough to search to the end."""

from random import Random

from arena.games import SWAP, Color, Game, State

MAX_POSITIONS = 50_000
MAX_LINES = 10**7  # of a game that is worth trying, since most lines are cut off
MAX_DEPTH = 200
SAMPLES = 10
_BLACK_POINTS = {Color.BLACK: 1.0, Color.WHITE: 0.0, None: 0.5}


class _TooLarge(Exception):
    pass


def solve(game: Game) -> float | None:
    """Black's points, or None if the game is too large. The work is counted, not timed."""
    rng = Random(0)
    if any(_lines(game, rng) > MAX_LINES for _ in range(SAMPLES)):
        return None
    try:
        return _Solver().search(game.new_state())
    except _TooLarge:
        return None


def solve_first_moves(game: Game, swap: bool) -> dict[str, list[float]]:
    """Black's points after each, without the swap and then with it. Empty if that is too much."""
    search, solved = _Solver().search, {}
    try:
        for move in game.new_state().legal_moves():
            state = game.new_state().child(move)
            kept = search(state, barred=SWAP if swap else None)
            solved[move] = [kept, search(state.child(SWAP)) if swap else kept]
    except _TooLarge:
        return {}
    return solved


class _Solver:
    positions = 0

    def search(
        self, state: State, low: float = 0.0, high: float = 1.0, barred: str | None = None
    ) -> float:
        self.positions += 1
        if self.positions > MAX_POSITIONS or len(state.history) > MAX_DEPTH:
            raise _TooLarge
        if state.is_over():
            return _BLACK_POINTS[state.winner()]
        black = state.turn is Color.BLACK
        for move in (move for move in state.legal_moves() if move != barred):
            points = self.search(state.child(move), low, high)
            low, high = (max(low, points), high) if black else (low, min(high, points))
            if low >= high:
                break
        return low if black else high


def _lines(game: Game, rng: Random) -> int:
    """Knuth's estimate from one random match, which stops once it is past `MAX_LINES`."""
    state, lines = game.new_state(), 1
    while not state.is_over() and lines <= MAX_LINES and len(state.history) <= MAX_DEPTH:
        moves = state.legal_moves()
        lines *= len(moves)
        state.push(rng.choice(moves))
    return lines
