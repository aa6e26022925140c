"""Playing the rated pairs and the challenges, and storing each whole or not at all."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, cycle
from time import monotonic

from arena.config.openings import choose_opening
from arena.contest.limits import CHALLENGE_MATCHES
from arena.contest.pairing import RETRY_SECONDS, FairQueue, Meeting
from arena.contest.registry import Registry, Upload
from arena.contest.standings import ContestState, Scoreboard
from arena.contest.uploads import entrant_of
from arena.errors import ArenaError
from arena.execution.pool import Lost, Observer, Pool
from arena.games import Game
from arena.match.job import Job
from arena.match.record import Record
from arena.players.entrant import Entrant
from arena.seeds import derive
from arena.store.writer import WritableStore

CHALLENGES = "challenges"  # a results folder of their own, so that no report rates them
RATED_TURNS = 2  # for each turn of a challenge, while both are waiting


def challenge_matches(challenge: int) -> range:
    return range((challenge - 1) * CHALLENGE_MATCHES + 1, challenge * CHALLENGE_MATCHES + 1)


class BotChanged(ArenaError):
    """One of the organiser's own, which must be entered anew."""


@dataclass
class _Bout:
    """A rated pair, or all the matches of a challenge."""

    meeting: Meeting
    jobs: list[Job]
    challenge: int | None
    outcomes: dict[int, Record | Lost] = field(default_factory=dict)


class Matches:
    """One thread uses it, and alone writes the two stores."""

    def __init__(
        self,
        scoreboard: Scoreboard,
        registry: Registry,
        stores: tuple[WritableStore, WritableStore],
        observer: Observer,
    ) -> None:
        self._scoreboard, self._registry, self._observer = scoreboard, registry, observer
        self._rated, self._unrated = stores
        self._ids = count(1)
        self._bouts: dict[int, _Bout] = {}  # by the ids of their jobs
        self._entrants: dict[str, Entrant] = {}  # by version
        self._queue = FairQueue(self._rated, self._rated_under_way)
        self._lanes = cycle([self._next_challenge, *[self._next_rated] * RATED_TURNS])
        self.abandon()

    def abandon(self) -> None:
        """Forget what is under way. It is still owed, so it comes up again."""
        self._bouts.clear()
        self._challenges: deque[tuple[int, float]] = deque()  # each with when it is due
        self._last_challenge = 0

    def next_jobs(self) -> list[Job]:
        """Those of one bout, or none if there is nothing to play."""
        now = self._scoreboard.snapshot()
        for _ in range(RATED_TURNS + 1):
            if bout := next(self._lanes)(now):
                self._bouts |= {job.id: bout for job in bout.jobs}
                return bout.jobs
        return []

    def play(self, pool: Pool, take: Callable[[], Sequence[Job]]) -> Iterator[None]:
        """Yields several times a second, until `take` has nothing and no match is under way."""
        for outcomes in pool.play(take):
            for outcome in outcomes:
                bout = self._bouts[outcome.id]
                bout.outcomes[outcome.id] = outcome
                if len(bout.outcomes) == len(bout.jobs):
                    self._finish(bout)
            yield

    def _rated_under_way(self) -> list[Meeting]:
        bouts = (bout for key, bout in self._bouts.items() if key == bout.jobs[0].id)
        return [bout.meeting for bout in bouts if bout.challenge is None]

    def _next_rated(self, now: ContestState) -> _Bout | None:
        if not (meeting := self._queue.next_meeting(now.field, now.contest.matches_per_version)):
            return None
        by_version = {upload.version: upload for upload in now.playing.values()}
        under_way = [set(other) for other in self._rated_under_way()]
        boards, pairs = now.contest.config.boards, self._queue.played[meeting[0]] // 2
        board = boards[(pairs + sum(meeting[0] in other for other in under_way)) % len(boards)]
        query = """SELECT count(*) FROM matches WHERE black = (SELECT id FROM bots WHERE name = ?)
            AND +white = (SELECT id FROM bots WHERE name = ?)"""
        nth = self._rated.db.execute(query, meeting).fetchone()[0] + under_way.count({*meeting})
        sides = [by_version[version] for version in meeting]
        return _Bout(meeting, self._pair(now, sides, board, nth, "rated"), None)

    def _next_challenge(self, now: ContestState) -> _Bout | None:
        db, played = self._registry.db, "SELECT 1 FROM matches WHERE id = ?"
        for (new,) in db.execute("SELECT id FROM challenges WHERE id > ?", [self._last_challenge]):
            self._last_challenge = new
            if not self._unrated.db.execute(played, challenge_matches(new)[:1]).fetchone():
                self._challenges.append((new, 0))
        if not self._challenges or self._challenges[0][1] > monotonic():
            return None
        number, _ = self._challenges.popleft()
        uploads = db.execute("SELECT own, rival FROM challenges WHERE id = ?", [number]).fetchone()
        sides, boards = [*map(self._registry.upload, uploads)], now.contest.config.boards
        if not self._registry.entrants()[sides[1].bot]:  # its earlier versions are not kept
            if sides[1].bot not in now.playing:
                return None
            sides[1] = now.playing[sides[1].bot]
        pairs = [(id_ - 1) // 2 for id_ in challenge_matches(number)[::2]]
        jobs = [self._pair(now, sides, boards[n % len(boards)], n, CHALLENGES) for n in pairs]
        return _Bout((sides[0].version, sides[1].version), [j for p in jobs for j in p], number)

    def _pair(
        self, now: ContestState, sides: list[Upload], board: Game, nth: int, kind: str
    ) -> list[Job]:
        config, bots = now.contest.config, [self._entrant(now, upload) for upload in sides]
        seed = derive(config.seed, kind, str(board), *sorted(bot.name for bot in bots))
        opening = choose_opening(config.openings, board, seed, nth)
        return [
            Job(
                id=next(self._ids),
                game=board,
                black=black,
                white=white,
                seed=derive(seed, nth, black.name),
                opening=opening,
                limits=now.contest.limits,
            )
            for black, white in (bots, bots[::-1])
        ]

    def _entrant(self, now: ContestState, upload: Upload) -> Entrant:
        if upload.version not in self._entrants:
            own = (bot for bot in now.contest.config.entrants if bot.name == upload.bot)
            found = next(own, None) or entrant_of(now.contest, self._registry, upload)
            self._entrants[upload.version] = replace(found, name=upload.version)
        return self._entrants[upload.version]

    def _postpone(self, bout: _Bout) -> None:
        """It may well fail again, and must not keep the others from playing."""
        if bout.challenge:
            self._challenges.append((bout.challenge, monotonic() + RETRY_SECONDS))
        else:
            self._queue.postpone(bout.meeting)

    def _finish(self, bout: _Bout) -> None:
        records = []
        for job in bout.jobs:
            del self._bouts[job.id]
        for job in bout.jobs:
            if isinstance(outcome := bout.outcomes[job.id], Lost):
                self._observer.warn(f"{' v '.join(bout.meeting)} is not scored: {outcome.reason}")
                return self._postpone(bout)
            records.append(outcome)
        for bot in (bout.jobs[0].black, bout.jobs[0].white):
            if not bot.program.stranger and bot.makeup.changes(bot.program):
                self._postpone(bout)
                raise BotChanged(f"{bot.name} has changed, so its matches under way are not scored")
        store = self._rated if bout.challenge is None else self._unrated
        with store.transaction():
            first = challenge_matches(bout.challenge)[0] if bout.challenge else store.last_id() + 1
            store.add(replace(r, id=n, pair=(n + 1) // 2) for n, r in enumerate(records, first))
        if bout.challenge is None:
            self._queue.played.update(dict.fromkeys(bout.meeting, len(records)))
