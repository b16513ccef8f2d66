"""The live page's routes, and the guard before them."""

from __future__ import annotations

import asyncio
import contextlib
import os
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator

import uvicorn
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Route

from ..errors import BadArgument
from ..text import printable
from .correcting import Corrector, said_by, same, settling
from .desk import Desk
from .pieces import empty_page

LOOPBACK = "127.0.0.1"
_LONGEST_BODY = 100_000  # bytes
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Form(BaseModel, str_strip_whitespace=True):
    question: str = ""
    line: str = ""
    reason: str = ""
    name: str = ""
    other: str = ""
    words: str = ""
    after: str = ""
    paragraph: int = -1

    def require(self, *names: str) -> None:
        if missing := [name for name in names if not getattr(self, name)]:
            raise BadArgument(f"The {missing[0]} is missing.")


def listening(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = os.strerror(error.errno) if error.errno else error
        raise BadArgument(
            f"Cannot listen on port {port}: {why}. Leave out --port to take any free one."
        ) from None


def _is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class Site:
    def __init__(self, desk: Desk, listener: socket.socket) -> None:
        self._desk, self._listener, port = desk, listener, listener.getsockname()[1]
        self._corrector = Corrector(desk.book.paths)
        self._token = secrets.token_urlsafe(32)
        self._tickets: list[str] = []
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in (LOOPBACK, "localhost")}
        self._root = f"http://{LOOPBACK}:{port}/"
        self._page, self._policy = empty_page(desk.book.title)
        self.link = f"{self._root}?token={self._token}"

    def link_for_once(self) -> str:
        """A link to start a browser with, since other users can read a program's arguments."""
        self._tickets = [secrets.token_urlsafe(32)]
        return f"{self._root}?token={self._tickets[0]}"

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        routes = [
            Route("/", lambda _: HTMLResponse(self._page)),
            Route("/changes", self._changes),
            Route("/ask", self._posted(self._ask), methods=["POST"]),
            Route("/{button}", self._posted(self._press), methods=["POST"]),
        ]
        app = Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, self._guard)])
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="critical",
            access_log=False,  # it would hold the token
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([self._listener],), daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            self._desk.close()
            thread.join()

    async def _guard(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._turned_away(request) or await call_next(request)
        response.headers.update({**_HEADERS, "Content-Security-Policy": self._policy})
        return response

    def _turned_away(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        is_read = origin is None and request.method in ("GET", "HEAD")
        if host not in self._hosts or not (is_read or origin == f"http://{host}"):
            return PlainTextResponse("This page answers only at its own address.", 403)
        given = request.query_params.get("token", "")
        if _is_secret(given, self._token):
            return None
        if self._tickets and _is_secret(given, self._tickets[0]):
            self._tickets = []
            return RedirectResponse(self.link, 303)
        return PlainTextResponse("Use the whole link that `fabulog serve` printed.", 403)

    async def _changes(self, request: Request) -> Response:
        seen = request.query_params.get("since", "")
        return JSONResponse(self._desk.pieces.since(int(seen[:12]) if seen.isdecimal() else 0))

    def _posted(
        self, handle: Callable[[Request, _Form], Awaitable[str]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            length = request.headers.get("content-length", "")
            if not length.isdecimal() or int(length) > _LONGEST_BODY:
                return PlainTextResponse("That is too long.", 413)
            try:
                form = _Form.model_validate_json(await request.body())
            except ValidationError:
                return PlainTextResponse("That request could not be read.", 400)
            try:
                return HTMLResponse(await handle(request, form))
            except Exception as error:
                return PlainTextResponse(printable(self._desk.book.explain(error)), 400)

        return route

    async def _ask(self, _: Request, form: _Form) -> str:
        form.require("question")
        return await asyncio.wrap_future(self._desk.ask(form.question))

    async def _press(self, request: Request, form: _Form) -> str:
        await run_in_threadpool(self._correct, request.path_params["button"], form)
        self._desk.pieces.put(added=self._corrector.added)
        return ""

    def _correct(self, button: str, form: _Form) -> None:
        corrector, text = self._corrector, self._desk.text
        if button == "undo":
            corrector.undo(form.line)
        elif button == "settle":
            corrector.add(settling(form.line, form.reason))
        elif button == "same":
            form.require("name", "other")
            corrector.add(same(form.name, form.other))
        elif button == "speaker":
            form.require("name", "words")
            if not 0 <= form.paragraph < len(text):
                raise BadArgument("That speech is no longer on the page. Choose it again.")
            corrector.add(said_by(form.words, form.after, text[form.paragraph][0], form.name, text))
        else:
            raise BadArgument("There is no such button.")
