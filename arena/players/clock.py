from time import perf_counter


class Clock:
    """A bot's time for one move, running from its creation.

    `budget` is the seconds to aim for. `limit` is the most that the move may take: the same,
    unless the match is played on a time bank.
    """

    __slots__ = ("_limit", "_started", "budget")

    def __init__(self, budget: float, limit: float | None = None) -> None:
        self.budget = budget
        self._limit = budget if limit is None else limit
        self._started = perf_counter()

    def elapsed(self) -> float:
        """The seconds used on this move."""
        return perf_counter() - self._started

    def left(self) -> float:
        """The seconds until the limit, not counting the referee's grace; 0 once it has passed."""
        return max(0.0, self._limit - self.elapsed())

    def __repr__(self) -> str:
        return f"<Clock budget={self.budget:g} left={self.left():.3g}>"
