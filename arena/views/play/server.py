"""Playing in the browser: a small server that answers only its own page, on this machine."""

import json
from collections.abc import Callable
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from arena.errors import ArenaError
from arena.games import Color, HexGame
from arena.views.board.drawing import centre, hexagon
from arena.views.board.frames import Kind, advance
from arena.views.play.session import Session
from arena.views.replay.files import as_json
from arena.views.replay.film import Stage
from arena.views.web import render

HOST = "127.0.0.1"


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        pass


def listen(session: Session, lock: Lock) -> BaseWSGIServer:
    """A server on a free port. It holds `lock` while it uses the session."""
    return make_server(HOST, 0, _app(session, lock), threaded=True, request_handler=_Quiet)


def _app(session: Session, lock: Lock) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 16
    app.before_request(_refuse_strangers)
    app.after_request(_with_safe_headers)
    actions: dict[str, Callable[[str], str | None]] = {
        "move": session.play,
        "reply": lambda _: session.reply(),
        "hint": lambda _: session.hint(),
        "undo": lambda _: session.undo(),
        "black": lambda _: session.restart(Color.BLACK),
        "white": lambda _: session.restart(Color.WHITE),
    }

    @app.get("/")
    def page() -> str:
        with lock:
            data = _view(session)
        scripts = ["score-chart", "viewer", "play"]
        styles = ["viewer", "play"]
        return render("play.html", styles=styles, scripts=scripts, data=data, session=session)

    @app.get("/record.json")
    def record() -> Response:
        with lock:
            return Response(json.dumps(as_json(session.replay())), mimetype="application/json")

    @app.post("/<action>")
    def act(action: str) -> dict[str, Any]:
        if action not in actions:
            abort(404)
        body = request.get_json()
        if not isinstance(body, dict) or not isinstance(move := body.get("move", ""), str):
            abort(400, 'the body must be like {"move": "c3"}')
        with lock:
            try:
                said = {"hint": actions[action](move)}
                if session.frames[-1].turn is None:
                    session.save()
            except (ArenaError, OSError) as error:
                said = {"error": str(error)}
            return _view(session) | said

    return app


def _refuse_strangers() -> None:
    """Another site can reach this port through the browser: by a request, or by renaming it."""
    port = request.environ["SERVER_PORT"]
    host = request.headers.get("Host")
    if host not in (f"{HOST}:{port}", f"localhost:{port}"):
        abort(403, "unknown host")
    if request.headers.get("Origin") not in (None, f"http://{host}"):
        abort(403, "request from another origin")
    if request.headers.get("Sec-Fetch-Site") not in (None, "none", "same-origin"):
        abort(403, "request from another site")


def _with_safe_headers(response: Response) -> Response:
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
    return response


def _view(session: Session) -> dict[str, Any]:
    """All that the page shows. Each legal move comes with the parts of the board after it."""
    stage, game, now = Stage(session.game), session.game, session.frames[-1]
    shown = set(now.marks())

    def preview(move: str) -> dict[str, Any]:
        after = advance(session.state.copy(), now, move)
        changed = shown.symmetric_difference(after.marks())
        # The bot's last move stays marked while the pointer wanders.
        toggled = [stage.part(mark) for mark in changed if mark.kind is not Kind.PLAYED]
        return {"move": move, "note": after.note(), "toggled": toggled}

    choices = {cell: list(map(preview, moves)) for cell, moves in session.moves_by_cell().items()}
    cells = {}
    if isinstance(game, HexGame):
        for cell in game.cells:
            corners = hexagon(centre(game._grid, cell), 23)
            cells[cell] = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    film = stage.film(session.replay())
    return {
        "film": film,
        "stage": stage.as_json(),
        "cells": cells,
        "occupied": list(now.stones),
        "choices": choices,
        "color": session.color,
        "canUndo": session.can_undo,
    }
