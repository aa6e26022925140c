"""Serving a page to this machine alone, and answering no other page than that one."""

import os
import socket
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from arena.errors import InputError

HOST = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        pass


def guarded_app() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 16
    app.before_request(_refuse_strangers)
    app.after_request(_with_safe_headers)
    return app


def listen(app: Flask, port: int | None = None) -> BaseWSGIServer:
    """A server on that port, or else on a free one."""
    try:
        bound = socket.create_server((HOST, port or 0))  # Werkzeug would exit if this failed
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(
            f"cannot listen on port {port or 0}: {cause}; try another --port"
        ) from None
    with bound:  # the server takes a copy
        return make_server(
            HOST, 0, app, threaded=True, request_handler=_QuietHandler, fd=bound.fileno()
        )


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
