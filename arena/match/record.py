"""All that is kept of a match."""

from dataclasses import dataclass, field
from typing import Any

from arena.games import Color, Game, load_game
from arena.players.failure import End as End

RECORD_FORMAT = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """docs/results.md describes the fields. Those that are dicts have the keys black and white."""

    id: int
    pair: int | None
    round: int
    game: str
    size: int
    options: dict[str, Any]
    black: str
    white: str
    seed: int
    opening: int
    time: dict[str, str] | None
    fingerprint: dict[str, str] | None
    moves: tuple[str, ...]
    seconds: tuple[float | None, ...]
    winner: Color | None
    end: End
    score: dict[str, Any]
    detail: str
    # What the bots printed, for those that did. It is stored, but is no part of an export.
    output: dict[str, str] = field(default_factory=dict, compare=False)

    def bot(self, color: Color) -> str:
        return self.black if color is Color.BLACK else self.white

    def load_game(self) -> Game:
        return load_game(self.game, self.size, **self.options)

    def as_json(self) -> dict[str, Any]:
        """The exported form. What an imported record lacked is left out again."""
        names = [name for name in self.__dataclass_fields__ if name != "output"]
        values = {name: getattr(self, name) for name in names}
        kept = {key: value for key, value in values.items() if value is not None or key == "winner"}
        return {"format": RECORD_FORMAT, **kept}


def plain_score(score: Any) -> Any:
    """A state's score as JSON holds it."""
    if isinstance(score, tuple | list):
        return [plain_score(part) for part in score]
    return score.tolist() if hasattr(score, "tolist") else score  # NumPy's numbers and arrays
