from arena import Bot, Clock, Color, State


def lead(state: State, color: Color) -> tuple[float, ...]:
    """How far `color` is ahead by the game's own score. A finished game outweighs any lead."""
    winner = state.winner()
    result = 0 if winner is None else 1 if winner is color else -1
    mine, theirs = state.score(color), state.score(color.opponent)
    if isinstance(mine, tuple):
        return result, *(a - b for a, b in zip((*mine, 0), (*theirs, 0), strict=False))
    return result, mine - theirs


class Greedy(Bot):
    """Plays the move that leaves it furthest ahead on score, looking no deeper."""

    def choose_move(self, state: State, clock: Clock) -> str:
        moves = state.legal_moves()
        self.rng.shuffle(moves)  # to break ties
        return max(moves, key=lambda move: lead(state.child(move), state.turn))
