"""The run loop: jobs out to a pool, records into the store. It alone writes the store."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from time import monotonic
from typing import Protocol

from arena.errors import ArenaError
from arena.execution.pool import ATTEMPTS, HEARTBEAT, Feed, Lost, Observer, Pool
from arena.match.record import Record
from arena.players.failure import MAX_MESSAGE
from arena.tournament.schedule import Schedule
from arena.wording import one_line


@dataclass(frozen=True)
class Progress:
    played: int
    total: int
    forfeits: int
    may_stop: bool = False  # before the total
    status: tuple[str, ...] = ()  # the format's own


class RunObserver(Observer, Protocol):
    def probing(self, done: int, total: int) -> None:
        """So many of the bots have been started once, before the first match."""

    def progress(self, progress: Progress) -> None: ...


def play(
    schedule: Schedule,
    pool: Pool,
    observer: RunObserver,
    check: Callable[[Record], None] | None = None,
) -> None:
    """Until the format is finished or has no more pairs, or a bot has changed.

    `check` may refuse a record.
    """
    ledger, feed = schedule.ledger, Feed(schedule.take)
    explained = 0

    def save() -> float:
        nonlocal explained
        schedule.save()
        for bot, record in islice(schedule.first_forfeits.items(), explained, None):
            cause = record.detail.partition(" ")[2]  # it follows the loser's colour
            observer.note(one_line(f"{bot} forfeits match {record.id}: it {cause}", MAX_MESSAGE))
            explained += 1
        counts = schedule.played, schedule.total, schedule.forfeits
        observer.progress(Progress(*counts, schedule.may_stop, schedule.status().phrases))
        return monotonic()

    saved_at = save()
    try:
        for outcomes in pool.play(lambda: () if ledger.in_doubt else feed.take()):
            for outcome in ledger.sift(outcomes):
                if not isinstance(outcome, Lost):
                    feed.done(outcome.id)
                    if check:
                        check(outcome)
                    schedule.add(outcome)
                elif feed.lose(outcome):
                    observer.warn(f"match {outcome.id} is played again: {outcome.reason}")
            if schedule.stopped or (feed.given_up and schedule.may_stop):
                break
            # A commit for each of many quick matches would cost more than they do.
            if monotonic() - saved_at >= HEARTBEAT:
                saved_at = save()
    finally:
        save()
    if feed.given_up and not schedule.finished:
        ids = ", ".join(str(lost.id) for lost in feed.given_up)
        raise ArenaError(
            f"match {ids} failed {ATTEMPTS} times through no fault of the bots, and is "
            f"not scored: {feed.given_up[-1].reason}. Run the same command to try again"
        )
