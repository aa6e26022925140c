"""Following a run from outside it, by reading its folder."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from time import monotonic, thread_time

from arena.errors import ArenaError, InputError
from arena.formats import format_in
from arena.formats.base import ReactingFormat, Status, StoppableFormat
from arena.match.record import Record
from arena.report.report import Report, build_report
from arena.store import schedule
from arena.store.database import DATABASE
from arena.store.lock import is_claimed
from arena.store.reader import Bye, EmptyStore, Store, nearby_results, not_results
from arena.watch.mirror import LATEST, Mirror, Portion, mirror_of
from arena.watch.totals import Totals

FINDINGS_SHARE = 0.05  # of the time, for the figures that take all matches
PACE_SECONDS = 600  # the time left goes by the matches of so long
LISTED_FORFEITS = 3


class Phase(StrEnum):
    WAITING = "waiting"
    GOING = "going"
    STOPPED = "stopped"
    FINISHED = "finished"


@dataclass(frozen=True)
class LivePairing:
    first: str
    second: str
    first_points: float
    second_points: float
    left: int  # matches


@dataclass(frozen=True)
class Round:
    number: int
    of: int
    pairings: tuple[LivePairing, ...]
    byes: tuple[Bye, ...]  # and walkovers


@dataclass(frozen=True)
class Figures:
    """`report` has the standings of now. All else in it is of its own count of `played` matches."""

    report: Report
    played: int
    forfeits: int
    may_stop: bool  # before all that is planned
    status: tuple[str, ...]  # the format's own
    decided: float  # how near the format is to stopping early, from 0 to 1
    round: Round | None
    latest: tuple[Record, ...]  # the newest first
    latest_forfeits: tuple[Record, ...]

    @property
    def planned(self) -> int:
        return max(self.report.summary.planned, self.played)


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    phase: Phase
    figures: Figures | None = None
    seconds_left: float | None = None
    problem: str = ""  # why the folder cannot be read, or which may have been meant


class _Event:
    """What has been made of a store since its rows last did anything but grow."""

    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store
        self._totals = Totals((store.meta("settings") or {}).get("rating") or {})
        self._format = format_in(store)
        self._pairs_seen = self._byes_seen = 0
        self._latest: deque[Record] = deque(maxlen=LATEST)
        self._forfeits: deque[int] = deque(maxlen=LISTED_FORFEITS)
        self._report: Report | None = None
        self._report_due = 0.0

    def add(self, portion: Portion) -> None:
        for match in portion.matches:
            self._totals.add(match)
        self._latest.extendleft(portion.latest)
        self._forfeits.extendleft(match.id for match in portion.matches if match.forfeited)

    def figures(self, going: bool) -> Figures:
        report, store, totals = self._findings(going), self._store, self._totals
        status = self._status()
        bots = report.sources[0].bots
        table, ranked_by = totals.standings(bots, store.boards(), store.byes(), report.summary)
        overall = replace(report.overall, standings=table, ranked_by=ranked_by)
        return Figures(
            report=replace(report, overall=overall),
            played=totals.played,
            forfeits=totals.forfeits,
            may_stop=isinstance(self._format, StoppableFormat),
            status=status.phrases,
            decided=status.decided,
            round=self._round() if report.summary.by_round else None,
            latest=tuple(self._latest),
            latest_forfeits=tuple(map(store.record, self._forfeits)),
        )

    def _findings(self, going: bool) -> Report:
        """Verdicts, panels and warnings take all matches, so during a run they are rationed."""
        report = self._report
        behind = report and report.played != self._totals.played
        if not report or not going or (behind and monotonic() >= self._report_due):
            started = thread_time()
            report = self._report = build_report([self._store.folder], copy_of=self._folder)
            self._report_due = monotonic() + (thread_time() - started) / FINDINGS_SHARE
        return report

    def _status(self) -> Status:
        """What the format says, once it has been shown the new results."""
        format, store = self._format, self._store
        if not isinstance(format, ReactingFormat):
            return Status()
        byes = store.byes()
        for bye in byes[self._byes_seen :]:
            format.add(bye)
        self._byes_seen = len(byes)
        for result in schedule.results(store, after=self._pairs_seen):
            format.add(result)
            self._pairs_seen = result.id
        return format.status()

    def _round(self) -> Round | None:
        store = self._store
        last = next(schedule.pairs(store, after=store.scheduled() // 2 - 1), None)
        if not self._format or not last:
            return None
        number = last.round
        query = "SELECT id FROM pairs WHERE round < ? ORDER BY id DESC LIMIT 1"
        (before,) = store.db.execute(query, (number,)).fetchone() or (0,)
        settled = schedule.settled(store, after=before)
        pairings: dict[tuple[str, str], LivePairing] = {}
        for id_, pair in enumerate(schedule.pairs(store, after=before), before + 1):
            ids, bots = (2 * id_ - 1, 2 * id_), (pair.first, pair.second)
            result = schedule.result_of(id_, pair, *map(settled.get, ids))
            was = pairings.get(bots, LivePairing(*bots, 0, 0, 0))
            pairings[bots] = LivePairing(
                *bots,
                was.first_points + result.points,
                was.second_points + result.matches - result.points,
                was.left + sum(match not in settled for match in ids),
            )
        byes = (bye for bye in store.byes() if bye.round == number)
        return Round(number, self._format.rounds, tuple(pairings.values()), tuple(byes))


class Watcher:
    """Get it from `watching`. It writes nothing in the folder, and takes no lock on it."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._folder = mirror, mirror.folder
        self._event: _Event | None = None
        self._figures: Figures | None = None
        self._at_rest: object = None  # the files as they were last read, if no run had them
        self._counts: deque[tuple[float, int]] = deque()  # when there were how many matches
        self._shown: Snapshot | None = None
        self._failed = False

    def refresh(self) -> Snapshot:
        """Raises `InputError` if at the first look the folder holds what cannot be watched."""
        going = is_claimed(self._folder)  # first: a run that is over has stored all that it will
        try:
            self._shown = self._look(going)
            self._failed = False
        except (ArenaError, OSError) as error:
            if self._shown is None and not going and isinstance(error, InputError):
                raise
            # Files that a run is just moving or making fail once, which is not worth a word.
            shown = self._shown or Snapshot(self._folder, Phase.WAITING)
            if self._failed or not (self._shown or going):
                shown = replace(shown, problem=str(error))
                self._mirror.forget()
            self._shown = shown
            self._failed, self._at_rest = True, None
        return self._shown

    def _look(self, going: bool) -> Snapshot:
        folder = self._folder
        try:
            files = _file_states(folder)
            if going or files != self._at_rest:
                self._figures = self._read(going)
            self._at_rest = None if going else files
        except (FileNotFoundError, EmptyStore):
            self._mirror.forget()
            self._figures = self._at_rest = None
        if not (figures := self._figures):
            near = None if going else nearby_results(folder)
            hint = f"Did you mean {near}?" if near and near != folder else ""
            return Snapshot(folder, Phase.GOING if going else Phase.WAITING, problem=hint)
        # A run that began during the reading may already have stored something.
        if going or is_claimed(folder):
            return Snapshot(folder, Phase.GOING, figures, self._seconds_left(figures))
        self._counts.clear()
        done = figures.played >= figures.planned
        return Snapshot(folder, Phase.FINISHED if done else Phase.STOPPED, figures)

    def _read(self, going: bool) -> Figures:
        while True:
            portion = self._mirror.follow()
            if portion.anew or self._event is None:
                self._counts.clear()
                try:
                    self._event = _Event(self._folder, self._mirror.store)
                except ArenaError:
                    self._mirror.forget()
                    raise
            self._event.add(portion)
            if not portion.more:
                return self._event.figures(going)

    def _seconds_left(self, figures: Figures) -> float | None:
        counts, now = self._counts, monotonic()
        if not counts or counts[-1][1] != figures.played:
            counts.append((now, figures.played))
        while len(counts) > 10 and counts[1][0] < now - PACE_SECONDS:
            counts.popleft()
        if len(counts) < 3:  # the wait for the first matches includes the bots' start
            return None
        (since, before), left = counts[1], figures.planned - figures.played
        return left * (now - since) / (figures.played - before) if left else None


@contextmanager
def watching(folder: Path) -> Iterator[Watcher]:
    """`folder` need not exist yet."""
    if folder.name == DATABASE and not folder.is_dir():
        folder = folder.parent
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(not_results(folder))
    with mirror_of(folder) as mirror:
        yield Watcher(mirror)


def _file_states(folder: Path) -> list[tuple[int, int, int]]:
    log = folder / f"{DATABASE}-wal"
    states = [(folder / DATABASE).stat(), *([log.stat()] if log.exists() else [])]
    return [(state.st_ino, state.st_size, state.st_mtime_ns) for state in states]
