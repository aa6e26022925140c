"""A run on a page for a projector. Requests get what was last seen, and never read the store."""

from collections.abc import Callable
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path
from typing import Any

from flask import Flask

from arena.board.frames import frames_of
from arena.errors import ArenaError
from arena.games import Color
from arena.labels import short_names
from arena.match.record import Record
from arena.replay.public import Public
from arena.replay.replay import replay_of
from arena.replay.viewer import SpriteSheet, replay_json
from arena.report.page_figures import bracket_json, chart_json
from arena.report.public import PublicReport
from arena.report.report import Report
from arena.watch.content import NAME_WIDTH, content_of, result_of
from arena.watch.watcher import Snapshot
from arena.web.page import render
from arena.web.server import guarded_app
from arena.wording import one_line

HERE = Path(__file__).parent


def watch_app(seen: Callable[[], Snapshot]) -> Flask:
    app = guarded_app()

    @app.get("/")
    def page() -> str:
        scripts: list[str | Path] = ["viewer", "bracket", "report/table", "report/panels"]
        scripts.append(HERE / "watch.js")
        styles: list[str | Path] = ["viewer", "table", "charts", "bracket", HERE / "watch.css"]
        return render(HERE / "watch.html", styles=styles, scripts=scripts, data=_state_json(seen()))

    @app.get("/state.json")
    def state() -> dict[str, Any]:
        return _state_json(seen())

    @app.get("/match/<key>.json")
    def match(key: str) -> dict[str, Any]:
        """By then a quick run has later ones, which is no error."""
        snapshot = seen()
        figures = snapshot.figures
        keyed = {_key(record): record for record in figures.latest} if figures else {}
        if not figures or key not in keyed:
            return {}
        return _match_json(keyed[key], figures.report, _public(snapshot))

    return app


def _public(snapshot: Snapshot) -> Public:
    return PublicReport(snapshot.figures.report) if snapshot.figures else Public()


def _state_json(snapshot: Snapshot) -> dict[str, Any]:
    content, figures = content_of(_public(snapshot)(snapshot)), snapshot.figures
    return asdict(content) | {
        "phase": snapshot.phase,
        "charts": [chart_json(c) | {"title": one_line(c.title)} for c in content.charts],
        "bracket": bracket_json(content.bracket, narrow=True),
        "matches": [*map(_key, figures.latest)] if figures else [],
    }


def _key(record: Record) -> str:
    """Not the id alone, which a match that is played anew has again."""
    told = record.id, record.black, record.white, record.moves, record.seconds
    return blake2b(ascii(told).encode(), digest_size=8).hexdigest()


def _match_json(record: Record, report: Report, public: Public) -> dict[str, Any]:
    names = short_names(map(public, report.overall.standings["bot"]), NAME_WIDTH)
    words = {
        "id": record.id,
        "names": {color: one_line(names[public(record.bot(color))]) for color in Color},
        "result": one_line(result_of(public(record), names)),
    }
    try:
        replay = public(replay_of(record))
        sheet = SpriteSheet(replay.game)
        shown = replay_json(replay, frames_of(replay.game, replay.moves), sheet)
    except ArenaError as error:  # its game is not installed here, or has other rules now
        why = public(str(error))
        return words | {"text": one_line(f"{why}. Its moves: {' '.join(record.moves)}", 600)}
    return words | {"replay": shown, "sheet": sheet.as_json()}
