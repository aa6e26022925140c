"""A tournament as it was written, with everything looked up. It is made once and never changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from arena.config.openings import Openings
from arena.config.yaml_file import Places
from arena.games import Game
from arena.games.digests import rules_digests
from arena.players.entrant import Entrant, Limits
from arena.players.lookup import entry_of

MAX_BOTS = 1_000
MAX_MATCHES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Config:
    name: str
    seed: int
    format: str  # as it was spelt
    format_options: Mapping[str, Any]  # the keys that only a format reads
    rounds: int | None  # None leaves it to the format
    matches_per_pairing: int
    openings: Openings
    boards: tuple[Game, ...]
    entrants: tuple[Entrant, ...]
    withdrawn: tuple[str, ...]  # names, which may no longer be among the entrants
    limits: Limits
    rating: dict[str, float]
    base: Path  # what its paths are relative to
    path: Path | None  # of its file
    places: Places
    entries: Mapping[str, int]  # each bot's index under `bots`
    # Of a knock-out, until `report.seeding` has put the entrants in the order that they give.
    seeding: Path | None = None
    top: int | None = None
    changed_rules: tuple[str, ...] = ()  # games whose code changed after a match was played
    # Every bot has, so one is probed only after a forfeit, and stops the run if it cannot start.
    has_started_before: bool = False

    @cached_property
    def rules(self) -> dict[str, dict[str, str]]:
        """The digests of the games that are not built in."""
        return rules_digests(self.boards)

    def place_of(self, bot: str, param: str | None = None) -> str:
        """The file and line of a bot's entry, or of one of its parameters."""
        return self.places.where("bots", self.entries[bot], *(("params", param) if param else ()))

    def settings(self, entrants: Sequence[Entrant]) -> dict[str, Any]:
        """As plain data, with these of its bots. docs/results.md lists the keys."""
        limits = self.limits
        return {
            "name": self.name,
            "format": self.format,
            "seed": self.seed,
            "rounds": self.rounds,
            "matches_per_pairing": self.matches_per_pairing,
            "openings": self.openings,
            "boards": [str(board) for board in self.boards],
            "bots": {entrant.name: entry_of(entrant) for entrant in entrants},
            "withdrawn": list(self.withdrawn),
            "limits": {"startup": limits.startup, "grace": limits.grace, "memory": limits.memory},
            "sandbox": "auto" if limits.sandbox is None else limits.sandbox,
            "rating": self.rating,
            **({"rules": self.rules} if self.rules else {}),
            **({"changed_rules": list(self.changed_rules)} if self.changed_rules else {}),
            **self.format_options,
        }
