"""Serves one session to a browser on this machine, and nothing else to anyone.

    GET  /api/game                    the game in hand, which every POST also gives
    GET  /api/levels                  each level's name, best winning score, rank and moves in hand
    POST /api/move                    {"action": "c3-e5"}, or "special"
    POST /api/undo, hint, restart     {}, as the page's buttons
    POST /api/level                   {"level": 3} goes there, and resumes its unfinished game
    POST /api/next                    {} goes on, without resuming a game of an earlier sitting

A POST may give the game's `revision`, and is refused with 409 if that is not the latest.
"""

import secrets
import threading
from collections.abc import Callable
from socketserver import BaseServer
from typing import Any

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException, UnsupportedMediaType
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from kaligen.assets import asset
from kaligen.drawing.browser import viewer_css, viewer_js
from kaligen.errors import InputError, InvalidActionError
from kaligen.play.page_state import level_states, page_state
from kaligen.play.session import Session

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 512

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


def open_server(session: Session) -> BaseWSGIServer:
    """A server that listens on a free port. It answers once `serve` is called."""
    return make_server(HOST, 0, make_app(session), threaded=True, request_handler=_QuietHandler)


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

    add("/", asset("page.html", __package__), "html")
    add("/kali.css", f"{viewer_css()}\n{asset('play.css', __package__)}", "css")
    scripts = [viewer_js(), *(asset(name, __package__) for name in ("rules.js", "play.js"))]
    add("/kali.js", "\n".join(scripts), "javascript")


def _add_game(app: Flask, session: Session) -> None:
    turn = threading.Lock()
    # The revision changes with every order. A request with an older one is from an outdated page.
    revision = secrets.token_hex(8)
    orders: dict[str, Callable[[dict[str, Any]], None]] = {
        "move": lambda body: session.play(_action(body)),
        "undo": lambda _: session.undo(),
        "hint": lambda _: session.ask_for_hint(),
        "restart": lambda _: session.restart(),
        "next": lambda _: session.next_level(),
        "level": lambda body: session.open_level(_level_number(body) - 1),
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
            revision = secrets.token_hex(8)
            return page_state(session) | {"revision": revision}


def _refuse_strangers() -> None:
    # Any site can make a browser call 127.0.0.1, or point a name of its own at it.
    port = request.environ["SERVER_PORT"]
    host = request.headers.get("Host", "").lower()
    if host not in (f"{HOST}:{port}", f"localhost:{port}"):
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


def _level_number(body: dict[str, Any]) -> int:
    number = body.get("level")
    if type(number) is not int:
        raise BadRequest('choosing a level needs "level", as a number from 1: {"level": 3}')
    return number


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _http_error(error: HTTPException) -> tuple[Response, int]:
    return jsonify(error=error.description), error.code or 500


def _refusal(error: InputError) -> tuple[Response, int]:
    """400 for what could never be done, and 409 for what cannot be done now."""
    return jsonify(error=str(error)), 400 if isinstance(error, InvalidActionError) else 409
