"""What a run is to play: a config, the bots that take part, and the format over them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from arena.config.config import MAX_MATCHES, Config
from arena.errors import InputError
from arena.formats import format_of
from arena.formats.base import BadSetting, Format
from arena.players.entrant import Entrant, Limits
from arena.players.process.build import MissingToolchain
from arena.players.process.sandbox import prepared


@dataclass(frozen=True)
class Plan:
    config: Config
    entrants: tuple[Entrant, ...]  # without the withdrawn and the skipped
    limits: Limits
    earlier: Mapping[str, Any] | None = None  # the settings of the run that it goes on from
    changed: Mapping[str, list[str]] = field(default_factory=dict)  # since then: bots, and how

    @classmethod
    def of(cls, config: Config) -> Self:
        """Raises `InputError` if the config's format cannot be played."""
        entrants = tuple(e for e in config.entrants if e.name not in config.withdrawn)
        if len(entrants) < 2:
            raise config.places.error(("withdrawn",), "fewer than two bots are left to play")
        return cls(config, entrants, config.limits).checked()

    def checked(self) -> Self:
        config = self.config
        try:
            format = self.format()
        except BadSetting as error:
            raise config.places.error((error.key,), error) from None
        if format.matches > MAX_MATCHES:
            key = "rounds" if format.rounds > config.matches_per_pairing else "matches_per_pairing"
            cause = f"{format.matches:,} matches are more than the limit of {MAX_MATCHES:,}"
            raise config.places.error((key,), cause)
        return self

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    def format(self) -> Format[Any]:
        """A new one, which has seen no results."""
        return format_of(self._configured(), self.earlier)

    def settings(self) -> dict[str, Any]:
        """What the store keeps: the config's settings, with what the format made of them."""
        return self._configured() | self.format().resolved()

    def _configured(self) -> dict[str, Any]:
        config, earlier = self.config, self.earlier or {}
        playing = {entrant.name: entrant for entrant in self.entrants}
        entered = [e for e in config.entrants if e.name in playing or e.name in config.withdrawn]
        settings = config.settings([playing.get(entrant.name, entrant) for entrant in entered])
        # A withdrawn bot stays as it played, whatever has become of its files.
        was = earlier.get("bots", {})
        settings["bots"] |= {name: was[name] for name in config.withdrawn if name in was}
        return settings

    def without(self, bots: set[str]) -> Self:
        """Raises `InputError` unless it can be played without these bots."""
        format = self.format()
        if bots and len(format.bots) - len(bots) < 2:
            raise InputError("there is nothing to play: fewer than two bots can start")
        if (first := format.field[0]) in bots and format.share(first) == 1:
            raise InputError(f"the {format.name} cannot be run without its first bot, {first}")
        return replace(self, entrants=tuple(e for e in self.entrants if e.name not in bots))

    def sandboxed(self, folder: Path | None, note: Callable[[str], None]) -> Self:
        """With its bots built, of which `note` is told."""
        programs = [entrant.program for entrant in self.entrants]
        private = [self.config.base, *([folder] if folder else [])]
        try:
            return replace(self, limits=prepared(self.limits, programs, *private, note=note))
        except MissingToolchain as error:
            if self.config.path and len(programs) > 2:
                name = self.names[programs.index(error.program)]
                error.remedy += f", or list {name} under `withdrawn` to go on without that bot"
            raise
