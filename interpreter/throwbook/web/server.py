"""Serves the page to this computer alone, and only under an address that holds a secret.

The secret is the first part of the path. A cookie would also be sent to whoever listens on another port.
"""

import asyncio
import errno
import json
import secrets
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from importlib import resources

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from throwbook.base import limits
from throwbook.base.data import JsonObject
from throwbook.base.problems import Refused, ThrowbookError, fail, problem
from throwbook.web import actions, pack_actions
from throwbook.web.desk import Desk
from throwbook.web.remembered import new_secret
from throwbook.web.replies import Reply
from throwbook.web.requests import Asked

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_PRINT_HEADERS = _HEADERS | {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; frame-ancestors 'none'"
}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
ACTIONS: dict[str, Callable[[Desk, Asked], Reply | pack_actions.PackReply]] = {
    **actions.ACTIONS,
    **pack_actions.ACTIONS,
}
SLOW = (*actions.SLOW, *pack_actions.SLOW)
_SLOW_AT_ONCE = 2
_LOCKED = "Open the whole address that `throwbook serve` printed in its terminal. It holds a secret.\n"


def _json(status: int, document: "Reply | pack_actions.PackReply | JsonObject") -> Response:
    return Response(json.dumps(document), status, _HEADERS, "application/json")


def _refusal(status: int, message: str, code: str = "bad-input") -> Response:
    return _json(status, {"problems": [problem(code, message).as_json()]})


def _is_foreign(request: Request, port: int) -> bool:
    """Another site can send a browser here by a form, a script, or a name of its own that points at this computer."""
    host = request.headers.get("host", "").lower()
    own_hosts = [name + suffix for name in ("127.0.0.1", "localhost") for suffix in (f":{port}", *[""] * (port == 80))]
    if host not in own_hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return True
    following_a_link = request.method == "GET" and request.headers.get("sec-fetch-mode") == "navigate"
    return request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not following_a_link


def application(desk: Desk, port: int) -> Starlette:
    assets = {file.name: file.read_bytes() for file in resources.files("throwbook.web").joinpath("static").iterdir()}
    slow_turns = asyncio.Semaphore(_SLOW_AT_ONCE)

    def guarded(endpoint: Callable[[Request], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
        async def guard(request: Request) -> Response:
            return (
                _refusal(403, "Only Throwbook's own page may ask.")
                if _is_foreign(request, port)
                else await endpoint(request)
            )

        return guard

    async def asset(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in assets:
            return _refusal(404, "There is no such page.")
        return Response(assets[name], 200, _HEADERS, _TYPES[name.rpartition(".")[2]])

    async def printed(request: Request) -> Response:
        if (name := request.path_params["name"]) not in pack_actions.PRINTS:
            return _refusal(404, "There is no such page.")
        try:
            async with slow_turns:
                html = await run_in_threadpool(pack_actions.printed, desk, name)
        except ThrowbookError as error:
            return PlainTextResponse(f"This cannot be printed until the rules are mended.\n\n{error}\n", 409, _HEADERS)
        return HTMLResponse(html.encode(errors="replace"), 200, _PRINT_HEADERS)

    async def act(request: Request) -> Response:
        name, body = request.path_params["name"], bytearray()
        most = limits.UPLOAD_BYTES if name in pack_actions.UPLOADS else limits.REQUEST_BYTES
        if name not in ACTIONS or request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return _refusal(400, "That is not a request that the page makes.")
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                return _refusal(413, f"That is larger than the limit of {most:,} bytes.", "limit")
        try:
            asked = json.loads(body)
        except (ValueError, RecursionError):
            asked = None
        if not isinstance(asked, dict):
            return _refusal(400, "That is not a request that the page makes.")
        try:
            async with slow_turns if name in SLOW else nullcontext():
                if name in SLOW and await request.is_disconnected():
                    return _refusal(400, "The page no longer wants this.")
                return _json(200, await run_in_threadpool(ACTIONS[name], desk, Asked(asked)))
        # These are answers for the page to show, and no fault of the request.
        except Refused as refusal:
            return _json(200, {"refused": refusal.reason})
        except ThrowbookError as error:
            return _json(200, {"problems": [found.as_json() for found in error.problems]})

    return Starlette(
        routes=[
            Route("/api/{name}", guarded(act), methods=["POST"]),
            Route("/print/{name}.html", guarded(printed)),
            Route("/{name:path}", guarded(asset)),
        ]
    )


def _behind_secret(app: ASGIApp, secret: str, tickets: list[str]) -> ASGIApp:
    """A ticket leads to the secret once. It starts the browser, whose command line other accounts can read."""
    inner = Router([Mount(f"/{secret}", app)])

    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        given, slash, _ = scope["path"].removeprefix("/").partition("/")
        matched = [each for each in (secret, *tickets) if secrets.compare_digest(given.encode(), each.encode())]
        answer: ASGIApp = PlainTextResponse(_LOCKED, 403, _HEADERS)
        if matched == [secret] and slash:
            answer = inner
        elif matched:
            tickets[:] = [each for each in tickets if each not in matched]
            answer = RedirectResponse(f"/{secret}/", 303, _HEADERS)
        await answer(scope, receive, send)

    return gate


def address(listener: socket.socket, secret: str) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = "is in use, perhaps by another Throwbook" if error.errno == errno.EADDRINUSE else "cannot be used"
        fail("bad-input", f"Port {port} {why}. Choose another with --port, or let --port 0 find one.")


def run(desk: Desk, listener: socket.socket, secret: str, open_browser: bool) -> None:
    tickets = [new_secret()] if open_browser else []
    for ticket in tickets:
        threading.Thread(target=webbrowser.open, args=[address(listener, ticket)], daemon=True).start()
    app = _behind_secret(application(desk, listener.getsockname()[1]), secret, tickets)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
