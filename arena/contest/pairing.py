"""Who plays next. Entrants take turns, and the ladder's matchmaker finds each an opponent."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING

from arena.seeds import derive
from arena.store.reader import Store

if TYPE_CHECKING:
    from arena.ladder.matchmaker import Matchmaker

PROVISIONAL = 20  # matches, below which a version is new
NEW_TURNS = 3  # for each turn that goes to whoever has waited longest, new or not
RETRY_SECONDS = 3  # after a pair that could not be scored
_FEWEST_CHOICES = 8  # from one fit of the matchmaker

Meeting = tuple[str, str]  # of two versions


def is_provisional(matches: int, owed: int) -> bool:
    return matches < min(PROVISIONAL, owed)


class FairQueue:
    """A turn goes to an entrant and not to a version, so uploading often wins nobody more turns.

    A version that has had its matches still plays as an opponent, so nobody lacks one.
    """

    def __init__(self, store: Store, under_way: Callable[[], Collection[Meeting]]) -> None:
        self._store, self._under_way = store, under_way
        query = "SELECT name, 2 * count(*) FROM matches JOIN bots b ON b.id = black GROUP BY black"
        self.played = Counter(dict(store.db.execute(query).fetchall()))  # each pair is whole
        self._turns, self._last_turn = count(), dict[str, int]()
        self._field: Sequence[str] = ()
        self._choices_left = 0
        self._unscored, self._retry_at = Counter[str](), dict[str, float]()

    def postpone(self, meeting: Meeting) -> None:
        """It was not scored. Either may be the cause, so the first waits, and meets another."""
        self._unscored[meeting[0]] += 1
        self._retry_at[meeting[0]] = monotonic() + RETRY_SECONDS

    def next_meeting(self, field: Sequence[str], owed: int) -> Meeting | None:
        """Among the current versions, best first. None if none is waiting for a match."""
        begun = Counter(version for pair in self._under_way() for version in pair)
        matches = {version: self.played[version] + 2 * begun[version] for version in field}
        now = monotonic()
        waiting = [v for v in field if matches[v] < owed and self._retry_at.get(v, 0) <= now]
        if len(field) < 2 or not waiting:
            return None
        turn = next(self._turns)
        if turn % (NEW_TURNS + 1) < NEW_TURNS:
            waiting = [v for v in waiting if is_provisional(matches[v], owed)] or waiting
        version = min(waiting, key=lambda each: self._last_turn.get(_entrant(each), -1))
        self._last_turn[_entrant(version)] = turn
        unscored = self._unscored[version]
        # To meet the leader first also links all ratings to each other.
        if self._retry_at.pop(version, 0.0) > 0 or not matches[version]:
            others = [other for other in field if other != version]
            return version, others[unscored % len(others)]
        return version, self._opponent(version, field, derive(version, matches[version]))

    def _opponent(self, version: str, field: Sequence[str], lot: int) -> str:
        if self._choices_left <= 0 or set(field) != set(self._field):
            self._field, self._matchmaker = field, self._fitted(field)
            self._choices_left = max(_FEWEST_CHOICES, len(field) // 4)
        self._choices_left -= 1
        matchmaker = self._matchmaker
        matchmaker.aim_at(self._field.index(version), [])
        # Neighbours alone would settle the order, but leave the scale loose.
        choice = matchmaker.check(2, lot // 2) if lot % 2 else matchmaker.most_telling(2)
        return self._field[choice.second]

    def _fitted(self, field: Sequence[str]) -> "Matchmaker":
        import numpy as np  # only now, when the server has said how many threads it may use

        from arena.ladder.matchmaker import Matchmaker

        places = {version: place for place, version in enumerate(field)}
        ids = {key: places[name] for key, name in self._store.bots().items() if name in places}
        points, pending = np.zeros((2, len(field), len(field)))
        # The + keeps SQLite to one index.
        query = """SELECT black, white, count(*), sum(ifnull(winner = 'black', 0.5)) FROM matches
            WHERE black IN (SELECT value FROM json_each(?1))
            AND +white IN (SELECT value FROM json_each(?1)) GROUP BY black, white"""
        for black, white, matches, won in self._store.db.execute(query, [json.dumps([*ids])]):
            points[ids[black], ids[white]] += won
            points[ids[white], ids[black]] += matches - won
        for first, second in self._under_way():
            if first in places and second in places:
                pending[places[first], places[second]] += 2
        parents, active = [None] * len(field), range(len(field))
        return Matchmaker(points + points.T, points, pending + pending.T, parents, active)


def _entrant(version: str) -> str:
    return version.rpartition("@")[0]
