"""Playing in the browser: a small server that answers only its own page, on this machine."""

import json
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, request

from arena.errors import ArenaError
from arena.games.square import grid_for
from arena.play.human_match import HumanMatch
from arena.players.failure import BotFailure
from arena.results.replays import FORFEITS
from arena.views.board.drawing import centre, outline
from arena.views.board.frames import Frame, Kind, advance, frames_of
from arena.views.play.archive import Archive
from arena.views.public import Public, public_cause
from arena.views.replay.viewer import SpriteSheet, replay_json
from arena.views.web import render
from arena.views.web.serving import guarded_app
from arena.wording import printable

STALE = "The game had moved on in another tab, so nothing was done. This is how it stands."
# By route. Each takes the move that the page sent, and may give a hint.
Actions = Mapping[str, Callable[[str], str | None]]


def play_app(
    match: HumanMatch, archive: Archive, actions: Actions, lock: Lock, tell: Callable[[str], None]
) -> Flask:
    """It holds `lock` while it uses the match. `tell` gets the whole of a bot's failure."""
    app = guarded_app()
    frames: list[Frame] = []
    public = Public.of_match(match.replay())

    def page_json() -> dict[str, Any]:
        frames[:] = frames_of(match.game, match.state.history, known=frames)
        where = f"Kept in {archive.latest}" if archive.latest else "Every game is kept in a file."
        return _page_json(match, frames, public) | {
            "kept": printable(public(archive.problem or where))
        }

    @app.get("/")
    def page() -> str:
        with lock:
            data = page_json()
        scripts = ["score-chart", "viewer", "play"]
        styles = ["viewer", "play"]
        title = public(f"{match.game} against {match.rival.name}")
        return render(
            "play.html", styles=styles, scripts=scripts, data=data, match=match, title=title
        )

    @app.get("/record.json")
    def record() -> Response:
        with lock:
            return Response(
                json.dumps(public(match.replay()).as_json()), mimetype="application/json"
            )

    @app.post("/<action>")
    def act(action: str) -> dict[str, Any]:
        if action not in actions:
            abort(404)
        body = request.get_json()
        if not isinstance(body, dict) or not isinstance(move := body.get("move", ""), str):
            abort(400, 'the body must be like {"move": "c3"}')
        with lock:
            if body.get("revision", match.revision) != match.revision:
                return page_json() | {"error": STALE, "stale": True}
            try:
                said = {"hint": actions[action](move)}
            except (ArenaError, OSError) as error:
                said = {"error": public(str(error))}
                if isinstance(failure := error.__cause__, BotFailure):
                    tell(str(error))
                    cause = public_cause(str(failure), FORFEITS.get(failure.end, "failed"))
                    said = {"error": f"The bot {cause}. The terminal has the details."}
            return page_json() | said

    return app


def _page_json(match: HumanMatch, frames: list[Frame], public: Public) -> dict[str, Any]:
    """All that the page shows. Each legal move comes with the sprites that it toggles."""
    game, sheet, now = match.game, SpriteSheet(match.game), frames[-1]
    shown = set(now.marks())

    def preview(move: str) -> dict[str, Any]:
        after = advance(match.state.copy(), now, move)
        changed = shown.symmetric_difference(after.marks())
        # The bot's last move stays marked while the pointer wanders.
        toggled = [sheet.number_of(mark) for mark in changed if mark.kind is not Kind.PLAYED]
        return {"move": move, "note": after.note(), "toggled": toggled}

    choices = {cell: list(map(preview, moves)) for cell, moves in match.moves_by_cell().items()}
    cells = {}
    if grid := grid_for(game):
        for cell in game.cells:
            corners = outline(grid, centre(grid, cell), 1)
            cells[cell] = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    return {
        "replay": replay_json(public(match.replay()), frames, sheet),
        "sheet": sheet.as_json(),
        "cells": cells,
        "pieces": {cell: [stone.color, stone.number] for cell, stone in now.stones.items()},
        "choices": choices,
        "color": match.color,
        "canUndo": match.can_undo,
        "revision": match.revision,
        "news": match.news(),
        "outlook": match.outlook(),
    }
