"""Serving a site: its own files and nothing else, with no log of who asked."""

import re
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from quietpick.shared.errors import UserError
from quietpick.shared.release.site import METADATA, TARGETS, target_name

_PUBLIC = re.compile(
    rf"{METADATA}/(timestamp|\d+\.(root|snapshot|targets))\.json|{TARGETS}/{target_name('[0-9a-f]{64}')}"
)


class _SiteFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        if not _PUBLIC.fullmatch(Path(path).as_posix()):
            raise HTTPException(404)
        return await super().get_response(path, scope)


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """Open a port, where 0 picks a free one. Return its socket and its URL."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose "
            "another --host or --port."
        ) from None
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def server_for(site: Path) -> uvicorn.Server:
    if not (site / METADATA).is_dir():
        raise UserError(f"{site} is not a site. Make one with `quietpick-server publish`.")
    app = Starlette(routes=[Mount("/", _SiteFiles(directory=site))])
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", server_header=False, timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)
