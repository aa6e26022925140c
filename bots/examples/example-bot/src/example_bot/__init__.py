from itertools import cycle, islice

from arena import Bot, Clock, State


class ExampleBot(Bot):
    """Plays the move after which it wins the most random games."""

    # It plays any game. To name the ones that it knows: games = ["swarm"]

    def __init__(self, playouts: int = 1000) -> None:
        # A new bot is built for each match. Arguments come from `params` in a tournament file.
        self.playouts = playouts

    def choose_move(self, state: State, clock: Clock) -> str:
        # Moves are strings such as "c3". The list is never empty here. Try print(state).
        moves = state.legal_moves()
        # self.rng is seeded for the match, so that the match can be repeated.
        self.rng.shuffle(moves)
        lead = dict.fromkeys(moves, 0)
        for move in islice(cycle(moves), self.playouts):
            # A late move loses the match, so look at the clock often.
            if clock.elapsed() >= clock.budget:
                break
            # child() is a copy with the move played, and playout() finishes it at random.
            winner = state.child(move).playout(self.rng)
            if winner is not None:
                lead[move] += 1 if winner == state.turn else -1
        return max(moves, key=lambda move: lead[move])
