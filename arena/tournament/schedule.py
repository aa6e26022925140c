"""Between a format and the store: the format's pairs become jobs, and records its results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from arena.config.openings import choose_opening
from arena.formats.base import (
    AdaptiveFormat,
    FixedFormat,
    Format,
    ReactingFormat,
    RoundByRound,
    Status,
    StoppableFormat,
)
from arena.match.job import Job
from arena.match.record import End, Record
from arena.players.makeup import Makeup
from arena.players.process.cache import MAX_WARM
from arena.players.time_control import TimeControl
from arena.seeds import derive
from arena.store import schedule as stored
from arena.store.reader import Bye
from arena.store.schedule import Pair, Result, Unplayed
from arena.store.writer import WritableStore
from arena.tournament.ledger import Ledger
from arena.tournament.plan import Plan

MAX_GROUP = 32  # pairs


class Schedule:
    """The format sees results in order of id, whatever order the matches finish in.

    It is asked for pairs at the same points of that order in every run, so the records are the
    same with any number of workers, interrupted or not. Create this inside a transaction.
    """

    def __init__(self, plan: Plan, format: Format[Any], store: WritableStore) -> None:
        self.format = format
        self.played, self.forfeits = store.played(), stored.forfeits(store)
        self.first_forfeits: dict[str, Record] = {}  # by bot, among those that this run has stored
        self.oversubscribed: dict[str, int] | None = None  # to be stored once it has mattered
        self._plan, self._store = plan, store
        self._boards = {str(board): board for board in plan.config.boards}
        self.ledger = Ledger(plan.entrants, plan.limits, store)
        # An entrant is sent with every match, and no worker needs its makeup.
        self._entrants = {each.name: replace(each, makeup=Makeup("", "")) for each in plan.entrants}
        for board in plan.config.boards:
            store.add_board(board)
        self._numbers = {name: store.bot_id(name) for name in format.field}
        self.may_stop = isinstance(format, StoppableFormat)
        # Counts of pairs: in the store, made into jobs, and with results that the format has seen.
        self._scheduled, self._listed, self._seen = store.scheduled() // 2, 0, 0
        self._batches: Iterator[list[Job]] = iter(())
        self._unsaved: list[Record] = []
        self._held: dict[int, Record] = {}  # until it is known that the format has not stopped
        self._rotation = None
        self._parts: Iterator[Iterable[Pair]] = iter(())  # of a fixed schedule, still to be stored
        if isinstance(listed := plan.config.openings, list):
            self._rotation = Rotation(len(listed), stored.pairs(store))
        self._cancel()
        if isinstance(format, FixedFormat):
            self._parts = format.parts(stored.extent(store, format.withdrawn), stored.pairs(store))
            while self._store_part() and self.finished:
                pass
        if isinstance(format, ReactingFormat):
            for bye in store.byes():
                format.add(bye)
            self._fill_batch()
            for result in stored.results(store):
                self._show(format, result)
            self._settled = stored.settled(store, after=self._seen)
        self._planned = format.planned(stored.extent(store, format.withdrawn))

    @property
    def total(self) -> int:
        """A format may come to pair more matches than it planned, to break a tie."""
        return max(self._planned, 2 * self._scheduled - self._cancelled)

    @property
    def stopped(self) -> bool:
        return isinstance(self.format, StoppableFormat) and self.format.finished

    @property
    def finished(self) -> bool:
        settled = self.played + len(self._unsaved) + self._cancelled
        return self.stopped or settled >= 2 * self._scheduled

    def status(self) -> Status:
        return self.format.status() if isinstance(self.format, ReactingFormat) else Status()

    def take(self) -> list[Job]:
        """The next jobs that one worker had best play; none if there are none for now."""
        jobs = next(self._batches, [])
        while not jobs and (self._listed < self._scheduled or self._store_part()):
            self._batches = self._unplayed(range(self._listed + 1, self._scheduled + 1))
            self._listed = self._scheduled
            jobs = next(self._batches, [])
        return jobs

    def add(self, record: Record) -> None:
        if self.may_stop:
            self._held[record.id] = record
        else:
            self._unsaved.append(record)
        if not isinstance(self.format, ReactingFormat):
            return
        self._settled[record.id] = stored.played(self._store, record)
        while not self.stopped:
            one, two = 2 * self._seen + 1, 2 * self._seen + 2
            if one not in self._settled or two not in self._settled:
                break
            self._unsaved += [self._held.pop(match) for match in (one, two) if match in self._held]
            [pair] = stored.pairs(self._store, after=self._seen, limit=1)
            matches = self._settled.pop(one), self._settled.pop(two)
            self._show(self.format, stored.result_of(self._seen + 1, pair, *matches))

    def save(self) -> None:
        self._store.check_in_place()  # also while no match ends
        records, self._unsaved = self._unsaved, []
        if records:
            with self._store.transaction():
                self.ledger.save(self.played)
                self._store.add(map(self.ledger.labelled, records))
                if self.oversubscribed and any(map(_clock_mattered, records)):
                    self._store.set_meta("oversubscribed", self.oversubscribed)
                    self.oversubscribed = None
            self.played += len(records)
            for record in records:
                if record.end.is_forfeit and record.winner:
                    self.forfeits += 1
                    self.first_forfeits.setdefault(record.bot(record.winner.opponent), record)

    def _show(self, format: ReactingFormat[Any], result: Result) -> None:
        format.add(result)
        self._seen = result.id
        self._fill_batch()

    def _fill_batch(self) -> None:
        format = self.format
        while isinstance(format, AdaptiveFormat) and self._scheduled - self._seen < format.batch:
            before, pending = self._scheduled, [*stored.pairs(self._store, after=self._seen)]
            self.save()  # first, so that an interrupt while the format is choosing loses nothing
            for bye in self._append(format.next_pairs(pending)):
                format.add(bye)
            if self._scheduled == before:
                break

    def _store_part(self) -> bool:
        """Store more of a fixed schedule. False if there is no more."""
        if (part := next(self._parts, None)) is not None:
            self.save()
            self._append(part)
            self._cancel()
        return part is not None

    def _append(self, entries: Iterable[Pair | Bye]) -> list[Bye]:
        store = self._store
        with store.transaction():
            byes = stored.add(store, self._rotation.deal(entries) if self._rotation else entries)
        self._scheduled = store.scheduled() // 2
        return byes

    def _cancel(self) -> None:
        walkovers = isinstance(self.format, RoundByRound)
        with self._store.transaction():
            stored.cancel(self._store, self.format.withdrawn, walkovers)
        self._cancelled = self._store.cancelled()

    def _unplayed(self, ids: range) -> Iterator[list[Job]]:
        """A pair's jobs at a time or, if not all bots can stay warm, a bot's against a block.

        Such a group goes to one worker, which then starts the bot once for all of it.
        """
        if len(self._entrants) <= MAX_WARM:
            yield from map(self._jobs, stored.unplayed(self._store, ids))
            return
        block = self.format.block if isinstance(self.format, FixedFormat) else None

        def group(entry: Unplayed) -> tuple[int, ...]:
            pair = entry.pair
            earlier, later = sorted((self._numbers[pair.first], self._numbers[pair.second]))
            return pair.round, earlier // (block or 1), later

        for _, entries in groupby(stored.unplayed(self._store, ids, block), group):
            while pairs := list(islice(entries, MAX_GROUP)):
                yield [job for jobs in map(self._jobs, pairs) for job in jobs]

    def _jobs(self, unplayed: Unplayed) -> list[Job]:
        config, pair = self._plan.config, unplayed.pair
        game = self._boards[pair.board]
        theirs = derive(config.seed, pair.board, *sorted((pair.first, pair.second)))
        if (own := self.format.opening(pair, game)) is not None:
            opening = own
        elif pair.opening is None:
            opening = choose_opening(config.openings, game, theirs, pair.nth)
        else:
            seed = derive(config.seed, pair.board)
            opening = choose_opening(config.openings, game, seed, pair.opening)
        jobs = []
        for match in unplayed.matches:
            names = (pair.first, pair.second) if match % 2 else (pair.second, pair.first)
            black, white = (self._entrants[name] for name in names)
            given = pair.params or {}
            by_color = {"black": black.name, "white": white.name}
            params = {color: given[name] for color, name in by_color.items() if name in given}
            job = Job(
                id=match,
                round=pair.round,
                game=game,
                black=black,
                white=white,
                params=params or None,
                seed=derive(theirs, pair.nth, black.name),
                opening=opening,
                limits=self._plan.limits,
            )
            jobs.append(job)
        return jobs


def _clock_mattered(record: Record) -> bool:
    """Whether a bot was late, or used so much of its time that it may have gone by the clock."""
    controls = [TimeControl.parse(time) for time in (record.time or {}).values()]
    least = min(c.seconds if c.increment is None else c.seconds / 30 for c in controls)
    return record.end is End.TIMEOUT or max(filter(None, record.seconds), default=0) > least / 4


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
        """Pairs in a row to which the format gave one opening still share one."""
        asked, opening = None, 0
        for entry in entries:
            if isinstance(entry, Pair):
                if entry.opening is None or entry.opening != asked:
                    opening, had = self._next[entry.board], self._had[_meeting(entry)]
                    while opening in had:
                        opening = (opening + 1) % self._openings
                asked = entry.opening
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
