"""The contest as it stands: its settings, each entrant's current version, and their ratings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from threading import Event, Lock
from time import time
from typing import Any

from arena.contest.log import cause_of
from arena.contest.pairing import is_provisional
from arena.contest.rater import RatingProcess
from arena.contest.registry import DAY, Registry, Upload
from arena.contest.settings import Contest
from arena.execution.pool import Observer
from arena.store.reader import open_store

REPLACED_RATED = 1_000  # versions; a fit takes the cube of their number
REST = 9  # times as long as a fit took, before the next: the cores are for the matches
HISTORY_STEPS = 20  # ratings kept while a version plays the matches that it is owed
_COUNTS = ("points", "matches", "wins", "draws", "losses", "forfeits")
_RATING = ("mu", "sigma", "low", "high")
_UNRATED: dict[str, Any] = dict.fromkeys(_RATING) | dict.fromkeys(_COUNTS, 0)

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class ContestState:
    """It never changes, so whatever is made from it can be kept."""

    contest: Contest
    playing: Mapping[str, Upload]  # by bot
    rows: list[Row]  # one for each of those, best first
    ratings: Mapping[str, Row]  # by version, the replaced ones too
    played: int

    @property
    def field(self) -> list[str]:
        return [row["version"] for row in self.rows]


class Scoreboard:
    """`keep_rating` needs a thread of its own. A new version shows without waiting for it."""

    def __init__(self, contest: Contest, registry: Registry, observer: Observer) -> None:
        self.contest, self._registry, self._observer = contest, registry, observer
        self._rated: tuple[int, dict[str, Row]] = 0, {}  # matches, and the ratings in rank order
        self._lock = Lock()
        self._key: object = None
        self._rater, self._closed = RatingProcess(registry.folder), Event()

    def close(self) -> None:
        self._closed.set()
        self._rater.close()

    def snapshot(self) -> ContestState:
        with self._lock:
            contest, (played, ratings) = self.contest, self._rated
            key = id(contest), id(ratings), self._registry.revision()
            if key != self._key:
                self._snapshot, self._key = self._take(contest, played, ratings), key
            return self._snapshot

    def _take(self, contest: Contest, played: int, ratings: dict[str, Row]) -> ContestState:
        current = self._registry.current()  # first, so that each of them is among the entrants
        invited, own = self._registry.entrants(), {bot.name for bot in contest.config.entrants}
        playing = {
            bot: upload
            for bot, upload in current.items()
            if (invited[bot] or bot in own) and not contest.has_withdrawn(bot)
        }
        # Ratings compare only within a group that matches link. The largest group may hold only
        # replaced versions, so the one with most of the current versions gives the scale.
        groups = Counter(ratings.get(u.version, _UNRATED).get("group") for u in playing.values())
        scale = max(filter(None, groups), key=lambda g: (groups[g], -g), default=1)
        ranked = (version for version, row in ratings.items() if row["group"] == scale)
        places = {version: place for place, version in enumerate(ranked)}
        rows: list[Row] = []
        ranks: dict[int, int] = {}  # among all versions, and among the current ones
        for upload in sorted(playing.values(), key=lambda u: places.get(u.version, len(places))):
            rated = ratings.get(upload.version, _UNRATED)
            is_ranked = upload.version in places
            rows.append(
                {
                    "rank": ranks.setdefault(rated["rank"], len(rows) + 1) if is_ranked else None,
                    "bot": upload.bot,
                    "version": upload.version,
                    "provisional": is_provisional(rated["matches"], contest.matches_per_version),
                    "organiser": not invited[upload.bot],
                    **{key: rated[key] if is_ranked else None for key in _RATING},
                    **{key: rated[key] for key in _COUNTS},
                }
            )
        return ContestState(contest, playing, rows, ratings, played)

    def keep_rating(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            self._rater.seconds, least = 0, 0.5
            try:
                self.rate()
            except Exception as error:
                if not self._closed.is_set():
                    self._observer.warn(f"the ratings are not up to date: {cause_of(error)}")
                least = 10
            pause = max(least, REST * self._rater.seconds)

    def rate(self) -> None:
        """Over the matches of the current versions and of those that were replaced last."""
        with open_store(self._registry.folder) as store:
            played = store.last_id()
        current, (before, known) = self.snapshot().field, self._rated
        if not played or (played == before and known.keys() >= set(current)):
            return
        passed = [upload.version for upload in self._registry.uploads("state = 'active'")]
        versions = list(dict.fromkeys([*current, *reversed(passed)]))
        rows = self._rater.standings(versions[: len(current) + REPLACED_RATED])
        self._rated = played, {row["bot"]: row for row in rows}
        self._remember(self.snapshot(), known)

    def _remember(self, now: ContestState, before: Mapping[str, Row]) -> None:
        at, owed, points = time(), now.contest.matches_per_version, []
        for row in now.rows:
            version, matches = row["version"], row["matches"]
            if row["rank"] and matches != before.get(version, _UNRATED)["matches"]:
                step = HISTORY_STEPS * matches // owed if matches <= owed else at // DAY
                rating = row["mu"], row["low"], row["high"]
                points.append((row["bot"], f"{version} {step}", at, version, *rating))
        with self._registry.transaction():
            self._registry.db.executemany("REPLACE INTO ratings VALUES (?,?,?,?,?,?,?)", points)

    def history(self, bot: str) -> list[tuple[float, str, float, float, float]]:
        """The time, the version, and its rating with both ends of the interval."""
        query = "SELECT at, version, mu, low, high FROM ratings WHERE bot = ? ORDER BY at"
        return self._registry.db.execute(query, (bot,)).fetchall()
