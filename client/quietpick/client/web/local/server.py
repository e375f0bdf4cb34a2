"""Listening on loopback, and opening a browser. No other part of the page touches a socket."""

import asyncio
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from quietpick.client import Library
from quietpick.client.web import routes
from quietpick.client.web.local.guard import HEADERS, HOST, REFUSAL, Guard
from quietpick.client.web.local.uploads import read_form
from quietpick.client.web.memory import Job, Memories, Shell
from quietpick.client.web.messages import Form, Reply
from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.terminal.program import say

_LAUNCH_SECONDS = 60  # long enough for a browser to start on a slow machine
_PATIENCE_SECONDS = 1  # work that takes longer gets a screen of progress
_STATIC = Path(__file__).parent.with_name("static")
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class LocalPage:
    """The ASGI application."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        shell = Shell(lambda name: Library.open(name=name), _run_in_thread, threading.Lock())
        self._memories = Memories(shell)
        self._static = {path.name for path in _STATIC.iterdir() if path.suffix in _STATIC_TYPES}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            answer = await self._answer(Request(scope, receive))
            response = Response(answer.content, answer.status, _headers(answer), answer.media_type)
            await response(scope, receive, send)
            if answer.status == 200 and answer.media_type == "text/html":
                await asyncio.to_thread(self._memories.prepare)

    async def _answer(self, request: Request) -> Reply:
        if (path := self._guard.admit(request)) is None:
            return Reply(REFUSAL, 403)
        if request.method not in ("GET", "HEAD", "POST"):
            return Reply(b"Use GET or POST.", 405, "text/plain")
        posted = request.method == "POST"
        if (name := path.partition("/")[2]) in self._static and not posted:
            file = _STATIC / name
            return Reply(file.read_bytes(), media_type=_STATIC_TYPES[file.suffix])
        query = request.scope["query_string"].decode(errors="replace")
        form = await read_form(request) if posted else Form.of_query(query)
        return await asyncio.to_thread(routes.respond, self._memories, path, posted, form)


def _headers(answer: Reply) -> dict[str, str]:
    headers = dict(HEADERS)
    if answer.location:
        headers["Location"] = answer.location
    if answer.filename:
        headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(answer.filename)}"
    if answer.refresh:
        headers["Refresh"] = "1"
    return headers


def _run_in_thread(job: Job) -> None:
    thread = threading.Thread(target=job.run, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)


def serve(library: str, port: int, browser: bool) -> None:
    """Print the page's address, and serve it until the user stops the program."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise ChoiceNeeded(
            f"Port {port} is taken, or is not yours to use. Choose another, or a free one.",
            "port",
            ["0"],
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    guard = Guard(listener.getsockname()[1], secrets.token_urlsafe(24))
    address = f"{guard.origin}/{guard.secret}/{quote(library)}/"
    config = uvicorn.Config(
        LocalPage(guard),
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="critical",
        timeout_graceful_shutdown=2,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt), _opening(address) if browser else nullcontext():
        print(address, flush=True)
        say("That address is the key to your library, so keep it to yourself. Ctrl+C stops.")
        uvicorn.Server(config).run([listener])


@contextmanager
def _opening(address: str) -> Iterator[None]:
    """Give the browser a private file that leads to the address, as anyone can see arguments."""
    # A browser from the Snap Store has a /tmp of its own, but can read the home folder.
    folder = Path.home() if Path("/snap/bin").is_dir() else None
    handle, name = tempfile.mkstemp(".html", "quietpick-", folder)
    path = Path(name)
    with os.fdopen(handle, "w") as file:
        file.write(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">'
            f'<title>quietpick</title><a href="{address}">Open quietpick</a>'
        )

    def launch() -> None:
        if not webbrowser.open(path.as_uri()):
            say("No browser could be started. Copy the address into one.")

    removal = threading.Timer(_LAUNCH_SECONDS, path.unlink, [True])
    try:
        removal.start()
        threading.Thread(target=launch, daemon=True).start()
        yield
    finally:
        removal.cancel()
        path.unlink(missing_ok=True)
