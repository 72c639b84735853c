"""Serves one session to a browser on this machine, and nothing else to anyone.

    GET  /api/game                    the game in hand, which every POST also gives
    GET  /api/levels                  each level's name, best winning score, rank and moves in hand
    POST /api/move                    {"action": "c3-e5"}, or "special"; "time" gives its seconds
    POST /api/rate                    {"rating": "too hard", "note": "..."}; either may be null
    POST /api/undo, hint, restart     {}, as the page's buttons
    POST /api/level                   {"level": 3} goes there, and resumes its unfinished game;
                                      with "game", that saved game even if it has ended
    POST /api/next                    {} goes on, without resuming a game of an earlier sitting

A POST may give the game's `revision`, and is refused with 409 if that is not the latest.
playtest.js answers the same calls in an exported file.
"""

import os
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from socketserver import BaseServer
from typing import Any

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException, UnsupportedMediaType
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from kaligen.errors import InputError, InvalidActionError
from kaligen.formats.replay_model import RATING, SECONDS
from kaligen.formats.values import Value, Whole, Words
from kaligen.play.page import page_css, page_html, page_js
from kaligen.play.page_state import level_states, page_state
from kaligen.play.session import Session

HOST = "127.0.0.1"
USUAL_PORT = 5254
MAX_REQUEST_BYTES = 8192  # This holds the longest note that the page takes.

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Log nothing, since a line for each click would bury the address in the terminal."""


def open_server(session: Session, port: int | None = 0) -> BaseWSGIServer:
    """A server that answers once `serve` is called. Port 0 is any that is free.

    None is the usual port, on which an open tab finds the server again, or any if that is taken.
    """
    if port is None:
        with suppress(InputError):
            return open_server(session, USUAL_PORT)
        port = 0
    try:
        # Werkzeug would exit if it could not bind the port itself.
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"--port {port} cannot be used: {cause}. Choose another") from None
    with listener:
        app, fd = make_app(session), listener.fileno()
        return make_server(HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=fd)


def serve(server: BaseWSGIServer) -> None:
    """Answer until Ctrl-C. Werkzeug's own loop is not used, because it swallows the interrupt."""
    with server:
        BaseServer.serve_forever(server)


def address_of(server: BaseWSGIServer) -> str:
    return f"http://{HOST}:{server.port}/"


def make_app(session: Session) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(InputError, _refusal)
    _add_page(app)
    _add_game(app, session)
    return app


def _add_page(app: Flask) -> None:
    def add(path: str, text: str, kind: str) -> None:
        app.add_url_rule(path, path, lambda: Response(text, mimetype=f"text/{kind}"))

    add("/", page_html(), "html")
    add("/kali.css", page_css(), "css")
    add("/kali.js", page_js("served.js"), "javascript")


def _add_game(app: Flask, session: Session) -> None:
    turn = threading.Lock()
    # The revision changes with every order. A request with an older one is from an outdated page.
    # Its first part lets a page see that the server has been started again.
    sitting = secrets.token_hex(8)
    revisions = (f"{sitting}-{number}" for number in count())
    revision = next(revisions)
    orders: dict[str, Callable[[dict[str, Any]], None]] = {
        "move": lambda body: session.play(_action(body), _optional(body, "time", SECONDS)),
        "rate": lambda body: session.rate(
            _optional(body, "rating", RATING), _optional(body, "note", Words())
        ),
        "undo": lambda _: session.undo(),
        "hint": lambda _: session.ask_for_hint(),
        "restart": lambda _: session.restart(),
        "next": lambda _: session.next_level(),
        "level": lambda body: _open_level(session, body),
    }

    @app.get("/api/game")
    def get_game() -> dict[str, Any]:
        with turn:
            return page_state(session) | {"revision": revision}

    @app.get("/api/levels")
    def get_levels() -> dict[str, Any]:
        with turn:
            return {"levels": level_states(session)}

    @app.post(f"/api/<any({', '.join(orders)}):order>")
    def post_order(order: str) -> dict[str, Any]:
        nonlocal revision
        body = _body()
        with turn:
            if body.get("revision", revision) != revision:
                raise InputError("That was not done, because the game had gone on in another tab.")
            orders[order](body)
            revision = next(revisions)
            return page_state(session) | {"revision": revision}


def _refuse_strangers() -> None:
    # Any site can make a browser call 127.0.0.1, or point a name of its own at it.
    port = request.environ["SERVER_PORT"]
    host = request.headers.get("Host", "").lower()
    # A browser leaves out port 80.
    if host not in (f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")):
        raise Forbidden(f"foreign Host: this game is served only as {HOST}:{port}")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise Forbidden("foreign Origin: only the game's own page may call this server")


def _body() -> dict[str, Any]:
    if not request.is_json:
        raise UnsupportedMediaType("send a JSON object, with Content-Type: application/json")
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise BadRequest('the body must be a JSON object, such as {} or {"action": "c3-e5"}')
    return body


def _action(body: dict[str, Any]) -> str:
    action = body.get("action")
    if not isinstance(action, str):
        raise BadRequest('a move needs "action", as text: {"action": "c3-e5"}')
    return action


def _optional(body: dict[str, Any], key: str, kind: Value) -> Any:
    try:
        return None if body.get(key) is None else kind.read(body[key])
    except ValueError as error:
        raise BadRequest(f"{key}: {error}") from None


def _open_level(session: Session, body: dict[str, Any]) -> None:
    number = body.get("level")
    if type(number) is not int:
        raise BadRequest('choosing a level needs "level", as a number from 1: {"level": 3}')
    if game := _optional(body, "game", Whole(1)):
        session.rejoin(number - 1, game)
    else:
        session.open_level(number - 1)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _http_error(error: HTTPException) -> tuple[Response, int]:
    return jsonify(error=error.description), error.code or 500


def _refusal(error: InputError) -> tuple[Response, int]:
    """400 for what could never be done, and 409 for what cannot be done now."""
    return jsonify(error=str(error)), 400 if isinstance(error, InvalidActionError) else 409
