from arena import Bot, Clock, State


class RandomBot(Bot):
    """Plays a random legal move."""

    def choose_move(self, state: State, clock: Clock) -> str:
        return state.random_move(self.rng)
