from enum import StrEnum

from arena.errors import ArenaError


class End(StrEnum):
    """How a match ended. All but `RULES` are forfeits."""

    RULES = "rules"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    MEMORY = "memory"


class BotFailure(ArenaError):
    """The bot's own fault. The message follows the bot's name: "did not move within 1 s"."""

    def __init__(self, end: End, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.end = end
        self.param = param  # the parameter that it refused, if that is the cause
