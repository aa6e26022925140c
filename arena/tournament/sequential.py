"""Feeding an SPRT in schedule order, whatever order the matches finish in."""

from arena.games import Color
from arena.match.record import Record
from arena.stats.sprt import Sprt
from arena.store import schedule as stored
from arena.store.reader import Store

_BLACK_POINTS = {Color.BLACK: 1.0, Color.WHITE: 0.0, None: 0.5}


class SequentialTest:
    """Holds a record back until every match before it is in.

    So the store has whole pairs, in order, and none past the deciding one: quick matches are
    not favoured, and the number of workers changes nothing.
    """

    def __init__(self, sprt: Sprt, store: Store) -> None:
        self.sprt = sprt
        self._held: dict[int, Record] = {}
        for pair_score in stored.pair_scores(store):
            sprt.add(pair_score)

    @property
    def decided(self) -> bool:
        return self.sprt.verdict is not None

    def admit(self, record: Record) -> list[Record]:
        """The records that may be stored now."""
        self._held[record.id] = record
        admitted = []
        while not self.decided:
            ids = (2 * self.sprt.pairs + 1, 2 * self.sprt.pairs + 2)
            if not all(match in self._held for match in ids):
                break
            first, second = (self._held.pop(match) for match in ids)
            self.sprt.add(_BLACK_POINTS[first.winner] + 1 - _BLACK_POINTS[second.winner])
            admitted += [first, second]
        return admitted
