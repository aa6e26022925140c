"""The first bot against each of the others."""

from collections.abc import Iterator, Sequence

from arena.formats.base import BadSetting, Settings
from arena.formats.round_robin import RoundRobin
from arena.stats import BY_RATING


class Gauntlet(RoundRobin):
    name, title = "gauntlet", "Gauntlet"
    ranked_by = BY_RATING  # the first bot plays more, so points do not compare
    block = None

    def __init__(self, settings: Settings, earlier: Settings | None = None) -> None:
        super().__init__(settings, earlier)
        self.challenger = first = next(iter(self.field), None)
        if first in self.withdrawn:
            raise BadSetting("withdrawn", f"a gauntlet cannot go on without its first bot, {first}")

    @property
    def matches(self) -> int:
        return self.rounds * (len(self.bots) - 1) * self.settings.pairing_matches

    def pairings(self, bots: Sequence[str]) -> Iterator[tuple[str, str]]:
        return ((bots[0], rival) for rival in bots[1:])
