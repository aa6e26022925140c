"""All that is kept of a match."""

from dataclasses import dataclass, field, fields
from typing import Any

from arena.games import Color, Game
from arena.games.registry import stored_game
from arena.players.failure import End as End
from arena.players.makeup import Makeup, Reading
from arena.players.notes import Note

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
    rules: str | None = None  # of a game in a file: the digest of the text that it was played by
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
    params: dict[str, dict[str, Any]] | None = None  # those that overrode the entrants' own
    # What the bots printed, for those that did. It is stored, but is no part of an export.
    output: dict[str, str] = field(default_factory=dict, compare=False)
    # One for each move, or none at all. They are read and exported only when asked for.
    notes: tuple[Note | None, ...] = field(default=(), compare=False)
    # What each bot's process had read, on its way to the runner. It is never stored with the match.
    readings: dict[str, Reading | Makeup] = field(default_factory=dict, compare=False)

    def bot(self, color: Color) -> str:
        return self.black if color is Color.BLACK else self.white

    def stored_game(self) -> Game:
        return stored_game(self.game, self.size, self.options, self.rules)

    def as_json(self, notes: bool = False) -> dict[str, Any]:
        """The exported form. What an imported record lacked is left out again."""
        values = {name: getattr(self, name) for name in _EXPORTED}
        if notes and self.notes:
            values["notes"] = [note and note.as_json() for note in self.notes]
        kept = {key: value for key, value in values.items() if value is not None or key == "winner"}
        return {"format": RECORD_FORMAT, **kept}


_EXPORTED = [field.name for field in fields(Record) if field.compare]
