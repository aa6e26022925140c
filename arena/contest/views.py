"""What a contest's pages and JSON hold. Only a view that is given an entrant has their logs."""

import json
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from time import time
from typing import Any, NamedTuple

from arena.board.frames import Kind, Mark, frames_of
from arena.contest import limits
from arena.contest.limits import Refused
from arena.contest.matches import CHALLENGES, challenge_matches
from arena.contest.pairing import PROVISIONAL
from arena.contest.registry import Registry
from arena.contest.standings import ContestState, Scoreboard
from arena.contest.verdicts import for_entrant
from arena.errors import InputError
from arena.games import Color, Game, traits_of
from arena.games.source import source_of
from arena.match.record import End, Record
from arena.replay.public import public_detail
from arena.replay.replay import FORFEITS, replay_of
from arena.replay.viewer import SpriteSheet, replay_json
from arena.store.database import DATABASE, connect
from arena.store.reader import Store
from arena.submissions.archive import MAX_FILES
from arena.web.page import render
from arena.wording import counted

MATCHES = "matches"
LATEST = 20  # matches, uploads or challenges in a list
_PAGES = Path(__file__).with_name("pages")
_LINES = """SELECT m.id, b.name, w.name, winner, "end" FROM matches m
    JOIN bots b ON b.id = black JOIN bots w ON w.id = white"""


class MatchLine(NamedTuple):
    id: int
    black: str
    white: str
    winner: str | None
    end: str

    @property
    def how(self) -> str:
        return FORFEITS.get(End(self.end), "")

    def outcome_for(self, bot: str) -> str:
        winner = self.black if self.winner == "black" else self.white
        return "drew" if not self.winner else "won" if _bot(winner) == bot else "lost"

    def rival_of(self, bot: str) -> str:
        return self.white if _bot(self.black) == bot else self.black


class _KeptSheet(SpriteSheet):
    """Drawing is half the cost of a replay, and every match on a board has much the same marks."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._empty, self._sprite = _drawings(game)

    def number_of(self, mark: Mark) -> int:
        if mark not in self._numbers:
            self._numbers[mark] = len(self.sprites)
            self.sprites.append(self._sprite(mark))
        return self._numbers[mark]

    def as_json(self) -> dict[str, Any]:
        return self._empty | {"sprites": self.sprites}


@cache
def _drawings(game: Game) -> tuple[dict[str, Any], Callable[[Mark], tuple[Kind, str]]]:
    @lru_cache(10_000)
    def sprite(mark: Mark) -> tuple[Kind, str]:
        sheet = SpriteSheet(game)
        return sheet.sprites[sheet.number_of(mark)]

    return SpriteSheet(game).as_json(), sprite


class Views:
    def __init__(self, scoreboard: Scoreboard, registry: Registry) -> None:
        self._scoreboard, self._registry = scoreboard, registry
        self._stores = threading.local()

    def standings(self, now: ContestState) -> str:
        ends = [row[end] for row in now.rows if row["rank"] for end in ("low", "high")]
        latest = self._lines(MATCHES, "m.id <= ?", now.played)
        scale = min(ends, default=0), max(ends, default=1)
        return self._page("standings", now=now, latest=latest, scale=scale)

    def standings_json(self, now: ContestState) -> str:
        about = {"name": now.contest.config.name, "format": "contest", "method": "trueskill"}
        return json.dumps({"version": 1, **about, "played": now.played, "standings": now.rows})

    def rules(self, now: ContestState) -> str:
        games = {board.name: board for board in now.contest.config.boards}
        rules = {name: traits_of(name).guide.rules(game) for name, game in games.items()}
        files = [name for name, game in games.items() if source_of(game)]
        return self._page("rules", rules=rules, files=files, most_files=MAX_FILES)

    def entrant(self, bot: str, form_key: str = "") -> str:
        """With the key for its forms, it is the entrant's own page. Else it is public."""
        now, registry = self._scoreboard.snapshot(), self._registry
        if not form_key and bot not in now.playing:
            raise Refused(404, "nobody of that name is playing")
        uploads = registry.uploads("bot = ?", bot)
        versions = json.dumps([upload.version for upload in uploads if upload.version])
        own = "(SELECT id FROM bots WHERE name IN (SELECT value FROM json_each(?1)))"
        values: dict[str, Any] = {
            "bot": bot,
            "now": now,
            "row": next((row for row in now.rows if row["bot"] == bot), None),
            "latest": self._lines(MATCHES, f"black IN {own} OR white IN {own}", versions),
            "data": {"history": _thinned(self._scoreboard.history(bot))},
        }
        if not form_key:
            return self._page("entrant", **values)
        return self._page(
            "own",
            **values,
            key=form_key,
            uploads=uploads[::-1][:LATEST],
            uploads_left=now.contest.uploads_per_day - self._used("uploads", bot),
            challenges=self._challenges(bot),
            challenges_left=limits.CHALLENGES_PER_DAY - self._used(CHALLENGES, bot),
        )

    def record(self, kind: str, match: int, bot: str | None) -> dict[str, Any]:
        record = self._record(kind, match)
        # Equal fingerprints would tell everyone whose code is the same.
        data = replace(record, fingerprint=None).as_json()
        del data["detail"]
        log = self._log(record, bot)
        return data if log is None else data | {"log": log}

    def replay(self, kind: str, match: int, bot: str | None) -> str:
        record = self._record(kind, match)
        detail = public_detail(record.detail, record.end)
        replay = replay_of(replace(record, detail=detail, output={}, notes=()))
        sheet = _KeptSheet(replay.game)
        shown = replay_json(replay, frames_of(replay.game, replay.moves), sheet)
        return self._page(
            "match",
            root="../",
            scripts=["score-chart", "viewer", "analysis", "replay"],
            data={"replay": shown, "sheet": sheet.as_json(), "start": 0},
            replay=replay,
            is_rated=kind == MATCHES,
            log=self._log(record, bot),
        )

    def refusal(self, cause: str, path: str) -> str:
        return self._page("refusal", root="../" * (path.count("/") - 1), cause=cause)

    def _page(self, name: str, root: str = "", data: Any = None, **values: Any) -> str:
        contest = self._scoreboard.contest
        scripts = values.pop("scripts", [_PAGES / "contest.js"])
        return render(
            _PAGES / f"{name}.html",
            styles=["table", *(["viewer"] if name == "match" else []), _PAGES / "contest.css"],
            scripts=scripts,
            data=data or {},
            contest=contest,
            is_open=contest.is_open(time()),
            root=root or "./",
            limits=limits,
            provisional=min(PROVISIONAL, contest.matches_per_version),
            counted=counted,
            **values,
        )

    def _used(self, table: str, bot: str) -> int:
        return len(self._registry.in_last_day(table, bot, time()))

    def _challenges(self, bot: str) -> list[tuple[str, str, list[MatchLine]]]:
        """The two versions of each, and its matches once they are all played."""
        query = "SELECT id, own, rival FROM challenges WHERE bot = ? ORDER BY id DESC LIMIT ?"
        shown = LATEST // limits.CHALLENGE_MATCHES
        if not (asked := self._registry.db.execute(query, (bot, shown)).fetchall()):
            return []
        ids = json.dumps([match for number, *_ in asked for match in challenge_matches(number)])
        lines = self._lines(CHALLENGES, "m.id IN (SELECT value FROM json_each(?))", ids)[::-1]
        version = {key: self._registry.upload(key).version for _, *keys in asked for key in keys}
        return [
            (version[own], version[rival], [m for m in lines if m.id in challenge_matches(number)])
            for number, own, rival in asked
        ]

    def _store(self, kind: str) -> Store:
        """Each thread keeps its own open. A match is stored whole, so no snapshot is needed."""
        stores: dict[str, Store] = vars(self._stores)
        if kind not in stores:
            folder = self._registry.folder / ("" if kind == MATCHES else kind)
            stores[kind] = Store(folder, connect(folder / DATABASE, "ro"))
        return stores[kind]

    def _lines(self, kind: str, condition: str, value: object) -> list[MatchLine]:
        latest = f"SELECT id FROM matches m WHERE {condition} ORDER BY id DESC LIMIT {LATEST}"
        query = f"{_LINES} WHERE m.id IN ({latest}) ORDER BY m.id DESC"
        return [MatchLine(*row) for row in self._store(kind).db.execute(query, [value])]

    def _record(self, kind: str, match: int) -> Record:
        try:
            return self._store(kind).record(match, notes=False)
        except InputError:
            raise Refused(404, "there is no such match") from None

    def _log(self, record: Record, bot: str | None) -> str | None:
        """What that entrant's bot printed, and why it lost by forfeit. None if it did not play."""
        for color in (color for color in Color if _bot(record.bot(color)) == bot):
            cause = record.detail if record.end.is_forfeit and record.winner != color else ""
            text = "\n".join(filter(None, [record.output.get(color, "").rstrip(), cause]))
            number = record.bot(color).rpartition("@")[2]
            upload = self._registry.uploads("bot = ? AND number = ?", bot, int(number))[0]
            return for_entrant(text, self._registry, upload)
        return None


def _bot(version: str) -> str:
    return version.rpartition("@")[0]


def _thinned(history: list[tuple[float, str, float, float, float]], most: int = 400) -> list[Any]:
    """Evenly, but with the last rating of each version."""
    stride = len(history) // most + 1
    runs = ([*points] for _, points in groupby(history, lambda point: point[1]))
    return [point for points in runs for point in points[::-stride][::-1]]
