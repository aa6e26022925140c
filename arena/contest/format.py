"""What lets the other commands read a contest's matches. The server itself pairs the bots."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from arena.formats.base import BadSetting, FixedFormat
from arena.store.schedule import Extent, Pair


class ContestFormat(FixedFormat[None]):
    name, title = "contest", "Contest"

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> None:
        if stored["bots"]:
            raise BadSetting("format", "a contest is no tournament: see `arena contest --help`")

    @property
    def matches(self) -> int:
        return 0

    def parts(self, extent: Extent, scheduled: Iterable[Pair]) -> Iterator[Iterable[Pair]]:
        return iter(())
