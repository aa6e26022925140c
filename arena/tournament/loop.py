"""The run loop: jobs out to a pool, records into the store. It alone writes the store."""

from dataclasses import dataclass
from time import monotonic
from typing import Protocol

from arena.errors import ArenaError
from arena.match.job import Job
from arena.match.record import End, Record
from arena.stats.sprt import Sprt
from arena.store import schedule as stored
from arena.store.writer import WritableStore
from arena.tournament.config import Config
from arena.tournament.pool import ATTEMPTS, HEARTBEAT, Feed, Lost, Pool
from arena.tournament.schedule import Schedule
from arena.tournament.sequential import SequentialTest


@dataclass(frozen=True)
class Progress:
    played: int
    total: int
    forfeits: int
    sprt: Sprt | None


class Observer(Protocol):
    def note(self, message: str) -> None: ...
    def warn(self, message: str) -> None: ...
    def progress(self, progress: Progress) -> None: ...


class Loop:
    def __init__(self, config: Config, store: WritableStore, observer: Observer) -> None:
        self._store, self._observer = store, observer
        self._test = SequentialTest(Sprt(**config.sprt), store) if config.sprt else None
        self._total = config.matches
        self._played, self._forfeits = store.played(), stored.forfeits(store)
        self._unsaved: list[Record] = []
        self._saved_at = monotonic()

    @property
    def finished(self) -> bool:
        return self._played >= self._total or bool(self._test and self._test.decided)

    def play(self, schedule: Schedule, pool: Pool) -> None:
        self._save()
        while not self.finished:
            feed = Feed(schedule.unplayed())
            try:
                self._drain(feed, pool)
            finally:
                self._save()
            if feed.given_up and not self.finished:
                ids = ", ".join(str(lost.id) for lost in feed.given_up)
                raise ArenaError(
                    f"match {ids} failed {ATTEMPTS} times through no fault of the bots, and is "
                    f"not scored: {feed.given_up[-1].reason}. Run the same command to try again"
                )
            if not schedule.pair_next_round():
                break

    def _drain(self, feed: Feed[Job], pool: Pool) -> None:
        for outcomes in pool.play(feed.take):
            for outcome in outcomes:
                if not isinstance(outcome, Lost):
                    feed.done(outcome.id)
                    self._unsaved += self._test.admit(outcome) if self._test else [outcome]
                elif feed.lose(outcome):
                    self._observer.warn(f"match {outcome.id} is played again: {outcome.reason}")
            if self._test and (self._test.decided or feed.given_up):
                return
            # A commit for each of many quick matches would cost more than they do.
            if monotonic() - self._saved_at >= HEARTBEAT:
                self._save()

    def _save(self) -> None:
        records, self._unsaved = self._unsaved, []
        if records:
            with self._store.transaction():
                self._store.add(records)
            self._played += len(records)
            self._forfeits += sum(record.end is not End.RULES for record in records)
        self._saved_at = monotonic()
        sprt = self._test.sprt if self._test else None
        self._observer.progress(Progress(self._played, self._total, self._forfeits, sprt))
