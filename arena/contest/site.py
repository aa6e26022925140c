"""A contest's routes, and who may ask for what."""

import gzip
import hmac
import json
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack
from hashlib import sha256
from threading import Lock
from time import time
from typing import Any, NamedTuple

from flask import Flask, Response, g, redirect, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.wrappers import Response as AnyResponse

from arena.contest import limits
from arena.contest.limits import Refused, Throttle
from arena.contest.log import cause_of
from arena.contest.matches import CHALLENGES
from arena.contest.registry import DAY, Registry
from arena.contest.standings import ContestState, Scoreboard
from arena.contest.uploads import receive
from arena.contest.views import MATCHES, Views
from arena.errors import ArenaError
from arena.execution.pool import Observer
from arena.games.source import source_of
from arena.players.starter import starter_text
from arena.submissions.archive import MAX_FILES

SIGNED_IN_SECONDS = 180 * DAY
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
}
_KINDS = f"<any({MATCHES}, {CHALLENGES}):kind>"


class _Prepared(NamedTuple):
    """A public answer, made once for all who ask."""

    of: ContestState
    plain: bytes
    packed: bytes
    tag: str


def contest_app(
    scoreboard: Scoreboard, registry: Registry, wake: Callable[[], None], observer: Observer
) -> Flask:
    """`wake` is called when there is an upload to check."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = limits.MAX_UPLOAD + (1 << 20)  # with the form around it
    app.config["MAX_FORM_PARTS"] = MAX_FILES + 1
    views, throttle = Views(scoreboard, registry), Throttle()
    # Browsers share cookies between the ports of one host.
    cookie = f"arena-{sha256(bytes(registry.folder)).hexdigest()[:8]}"

    def token() -> str:
        given = request.authorization
        return given.token or "" if given and given.type == "bearer" else browser_token()

    def browser_token() -> str:
        return request.cookies.get(cookie, "")

    def form_key() -> str:
        """Another site can make a browser send its cookie, but cannot read this from a page."""
        return hmac.new(token().encode(), b"form", "sha256").hexdigest()

    def entrant() -> str:
        if bot := registry.holder_of(token()):
            return bot
        if token():
            raise Refused(401, "this link is not valid, or has been renewed; ask the organiser")
        raise Refused(401, "open the link that the organiser sent you, to sign in")

    def sender() -> str:
        """Of a request that changes something."""
        bot = entrant()
        g.setdefault("held", ExitStack()).enter_context(throttle.admitted(bot))
        sent = request.form.get("key", "").encode()
        if _is_browser() and not hmac.compare_digest(sent, form_key().encode()):
            raise Refused(403, "this form did not come from your page; open that, and try again")
        return bot

    def player() -> str:
        if scoreboard.contest.has_withdrawn(bot := sender()):
            raise Refused(403, f"{bot} has been withdrawn from this contest")
        return bot

    prepared: dict[object, _Prepared] = {}  # by view
    preparing, drawing = Lock(), Lock()

    def prepare(view: Callable[[ContestState], str]) -> _Prepared:
        with preparing:
            now = scoreboard.snapshot()
            if view not in prepared or prepared[view].of is not now:
                body = view(now).encode()
                tag = sha256(body).hexdigest()[:16]
                prepared[view] = _Prepared(now, body, gzip.compress(body, 1), tag)
            return prepared[view]

    def public(view: Callable[[ContestState], str], mimetype: str) -> AnyResponse:
        made = prepare(view)
        response = Response(made.plain, mimetype=mimetype, headers={"Vary": "Accept-Encoding"})
        if request.accept_encodings["gzip"]:
            response.data, response.content_encoding = made.packed, "gzip"
        response.cache_control.no_cache = True
        response.set_etag(made.tag, weak=True)
        return response.make_conditional(request)

    @app.get("/")
    def standings_page() -> AnyResponse:
        return public(views.standings, "text/html")

    @app.get("/standings.json")
    def standings_data() -> AnyResponse:
        return public(views.standings_json, "application/json")

    @app.get("/rules")
    def rules_page() -> AnyResponse:
        return public(views.rules, "text/html")

    @app.get("/my_bot.py")
    def starter() -> Response:
        return _download(starter_text("bot.py", "my_bot"))

    @app.get("/games/<name>.py")
    def game_file(name: str) -> Response:
        for board in scoreboard.contest.config.boards:
            if board.name == name and (source := source_of(board)):
                return _download(source.text)
        raise Refused(404, "this contest has no such game")

    @app.get("/entrant")
    def entrant_page() -> str:
        return views.entrant(request.args.get("bot", ""))

    @app.get("/me")
    def own_page() -> str:
        return views.entrant(entrant(), form_key())

    @app.get(f"/{_KINDS}/<int:match>")
    def match_page(kind: str, match: int) -> str:
        with drawing:  # several at once would be no sooner, and crowd out the quick pages
            return views.replay(kind, match, registry.holder_of(token()))

    @app.get(f"/{_KINDS}/<int:match>.json")
    def match_data(kind: str, match: int) -> dict[str, Any]:
        return views.record(kind, match, None if _is_browser() else entrant())

    @app.get("/join/<given>")
    def join(given: str) -> AnyResponse:
        if not (bot := registry.holder_of(given)):
            raise Refused(404, "this link is not valid, or has been renewed; ask the organiser")
        # A rival's link on another site could otherwise have you upload in their name.
        holder = registry.holder_of(browser_token())
        if holder not in (None, bot) and request.headers.get("Sec-Fetch-Site", "none") != "none":
            raise Refused(
                409, f"this browser is signed in as {holder}; sign out on your page first"
            )
        response = redirect("../me", 303)
        response.set_cookie(
            cookie,
            given,
            SIGNED_IN_SECONDS,
            secure=request.is_secure,
            httponly=True,
            samesite="Lax",
        )
        return response

    @app.post("/leave")
    def leave() -> AnyResponse:
        sender()
        response = redirect(".", 303)
        response.delete_cookie(cookie)
        return response

    @app.post("/submissions")
    def submit() -> AnyResponse:
        now, bot = time(), player()
        sent = {
            part.filename: part.read() for part in request.files.getlist("file") if part.filename
        }
        if sum(map(len, sent.values())) > limits.MAX_UPLOAD:
            raise Refused(413, limits.TOO_LARGE)
        upload = receive(scoreboard.contest, registry, bot, sent, now)
        wake()
        return redirect("me", 303) if _is_browser() else _json(upload.as_json(), 202)

    @app.get("/submissions/<int:upload>")
    def verdict(upload: int) -> dict[str, Any]:
        for found in registry.uploads("bot = ? AND id = ?", entrant(), min(upload, 2**62)):
            return found.as_json()
        raise Refused(404, "you have no such upload")

    @app.post(f"/{CHALLENGES}")
    def challenge() -> AnyResponse:
        now, bot, playing = time(), player(), scoreboard.snapshot().playing
        if bot not in playing:
            raise Refused(409, "upload a bot that passes the check first")
        if (rival := request.form.get("rival", "").strip()) == bot or rival not in playing:
            raise Refused(400, "choose a rival from the standings")
        with registry.transaction():
            if len(registry.in_last_day(CHALLENGES, bot, now)) >= limits.CHALLENGES_PER_DAY:
                limit = f"{limits.CHALLENGES_PER_DAY} challenges in 24 hours"
                raise Refused(429, f"you have reached the limit of {limit}")
            row = bot, now, playing[bot].id, playing[rival].id
            registry.db.execute("INSERT INTO challenges VALUES (NULL, ?, ?, ?, ?)", row)
        return redirect(f"me#{CHALLENGES}", 303)

    @app.errorhandler(Exception)
    def refusal(error: Exception) -> Response:
        status, cause = _status_of(error)
        if status >= 500:  # by the route's name, since its path may hold a token
            observer.warn(f"{request.endpoint} failed: {cause_of(error)}")
        if _is_browser() and "text/html" in request.headers.get("Accept", ""):
            return Response(views.refusal(cause, request.path), status)
        return _json({"problem": cause}, status)

    @app.teardown_request
    def release(_: object) -> None:
        if held := g.pop("held", None):
            held.close()

    @app.after_request
    def with_safe_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app


def _is_browser() -> bool:
    return not (request.authorization and request.authorization.type == "bearer")


def _status_of(error: Exception) -> tuple[int, str]:
    match error:
        case Refused():
            return error.status, str(error)
        case RequestEntityTooLarge():
            return 413, f"{limits.TOO_LARGE}, or has more than {MAX_FILES:,} files"
        case HTTPException():
            return error.code or 400, "there is no such page" if error.code == 404 else error.name
        case ArenaError() | OSError() | sqlite3.Error():
            return 503, "the server cannot use its disk, so nothing was stored; tell the organiser"
    return 500, "the server failed; tell the organiser"


def _json(value: object, status: int) -> Response:
    return Response(json.dumps(value), status, mimetype="application/json")


def _download(text: str) -> Response:
    return Response(text, mimetype="text/x-python", headers={"Content-Disposition": "attachment"})
