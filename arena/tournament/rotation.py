"""Dealing out listed openings, so that all are played and no two bots get one twice too soon."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from arena.store.reader import Bye
from arena.store.schedule import Pair


class Rotation:
    """Each pair on a board takes the list's next opening that its two bots have not had.

    Only once they have had them all do they start over.
    """

    def __init__(self, openings: int, earlier: Iterable[Pair]) -> None:
        self._openings = openings
        self._next: defaultdict[str, int] = defaultdict(int)
        self._had: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
        for pair in earlier:
            self._note(pair, pair.nth % openings if pair.opening is None else pair.opening)

    def deal(self, entries: Iterable[Pair | Bye]) -> Iterator[Pair | Bye]:
        for entry in entries:
            if isinstance(entry, Pair):
                opening, had = self._next[entry.board], self._had[_meeting(entry)]
                while opening in had:
                    opening = (opening + 1) % self._openings
                self._note(entry, opening)
                entry = entry._replace(opening=opening)
            yield entry

    def _note(self, pair: Pair, opening: int) -> None:
        self._next[pair.board] = (opening + 1) % self._openings
        had = self._had[_meeting(pair)]
        had.add(opening)
        if len(had) == self._openings:
            had.clear()


def _meeting(pair: Pair) -> tuple[str, ...]:
    return pair.board, *sorted((pair.first, pair.second))
