"""A tournament with everything looked up and checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.games import Game
from arena.match.job import Side
from arena.players.entrant import Limits
from arena.tournament.openings import Openings
from arena.tournament.yaml_file import Document

MAX_BOTS = 1_000
MAX_MATCHES = 10_000_000
SPRT_MATCHES = 20_000  # where a test that has not decided stops, unless `rounds` says otherwise


@dataclass(frozen=True, kw_only=True)
class Config:
    name: str
    seed: int
    format: str
    given_rounds: int | None
    matches_per_pairing: int
    openings: Openings
    boards: tuple[Game, ...]
    sides: tuple[Side, ...]
    limits: Limits
    rating: dict[str, float]
    sprt: dict[str, float] | None
    base: Path  # what its paths are relative to
    path: Path | None  # of its file
    document: Document
    entries: dict[str, int] = field(default_factory=dict)  # each bot's index under `bots`

    @property
    def names(self) -> list[str]:
        return [side.entrant.name for side in self.sides]

    @property
    def pairings_per_round(self) -> int:
        bots = len(self.sides)
        counts = {"round-robin": bots * (bots - 1) // 2, "swiss": bots // 2, "gauntlet": bots - 1}
        return counts[self.format]

    @property
    def pairing_matches(self) -> int:
        """On all boards together; also the points that a bye is worth."""
        return self.matches_per_pairing * len(self.boards)

    @property
    def rounds(self) -> int:
        if self.given_rounds:
            return self.given_rounds
        if self.sprt:
            return max(1, SPRT_MATCHES // self.pairing_matches)
        return (len(self.sides) - 1).bit_length() if self.format == "swiss" else 1

    @property
    def matches(self) -> int:
        return self.rounds * self.pairings_per_round * self.pairing_matches

    def settings(self) -> dict[str, Any]:
        """What the store keeps of it, as docs/results.md lists."""
        limits = self.limits
        return {
            "name": self.name,
            "format": self.format,
            "seed": self.seed,
            "rounds": self.rounds,
            "matches_per_pairing": self.matches_per_pairing,
            "openings": self.openings,
            "boards": [str(board) for board in self.boards],
            "bots": {
                side.entrant.name: {
                    "use": side.entrant.use,
                    "params": side.entrant.params,
                    "time": str(side.time),
                    "fingerprint": side.entrant.fingerprint,
                }
                for side in self.sides
            },
            "limits": {"startup": limits.startup, "grace": limits.grace, "memory": limits.memory},
            "sandbox": limits.sandbox,
            "rating": self.rating,
            "sprt": self.sprt,
        }
