"""Playing in the browser: a small server that answers only its own page, on this machine."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, request

from arena.board.drawing import centre, outline
from arena.board.frames import Frame, Kind, advance, frames_of
from arena.errors import ArenaError
from arena.games import traits_of
from arena.games.faults import RulesFault, rules_blamed
from arena.games.square import grid_for
from arena.play.archive import Archive
from arena.play.human_match import HumanMatch
from arena.players.failure import BotFailure
from arena.replay.public import Public, public_cause
from arena.replay.replay import FORFEITS
from arena.replay.viewer import SpriteSheet, replay_json
from arena.web.page import render
from arena.web.server import guarded_app
from arena.wording import printable

HERE = Path(__file__).parent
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
        where = f"Kept in {archive.latest}" if archive.latest else "Every game is kept in a file."
        with rules_blamed():
            frames[:] = frames_of(match.game, match.state.history, known=frames)
            shown = _page_json(match, frames, public)
        return shown | {"kept": printable(public(archive.problem or where))}

    page_json()  # rules that cannot show the start fail here, in the terminal

    @app.get("/")
    def page() -> str:
        with lock:
            data = page_json()
        scripts: list[str | Path] = ["score-chart", "viewer", HERE / "play.js"]
        styles: list[str | Path] = ["viewer", HERE / "play.css"]
        title = public(f"{match.game} against {match.rival.name}")
        return render(
            HERE / "play.html", styles=styles, scripts=scripts, data=data, match=match, title=title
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
                with rules_blamed():
                    said = {"hint": actions[action](move)}
            except RulesFault as fault:
                tell(str(fault))
                cause = printable(public(fault.cause))
                said = {"error": f"The game's rules are at fault: {cause}. The match is unchanged."}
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
        named = traits_of(game.name).cells_named(game, move)
        listed = {"move": move, "cells": named, "note": "", "toggled": []}
        try:
            with rules_blamed():
                after = advance(match.state.copy(), now, move)
        except RulesFault:  # it is reported if the move is played
            return listed
        changed = shown.symmetric_difference(after.marks())
        # The bot's last move stays marked while the pointer wanders.
        toggled = [sheet.number_of(mark) for mark in changed if mark.kind is not Kind.PLAYED]
        others = [cell for cell in after.cells(Kind.PLAYED) if cell not in named]
        note = after.note() or (f"changes {', '.join(others)}" if others else "")
        return listed | {"note": note, "toggled": toggled}

    moves = list(map(preview, match.state.legal_moves())) if match.persons_turn else []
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
        "moves": moves,
        "color": match.color,
        "canUndo": match.can_undo,
        "revision": match.revision,
        "news": match.news(),
        "outlook": match.outlook(),
    }
