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

from quietpick.server.app import front
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.release.site import METADATA, TARGETS, target_name

_PUBLIC = (
    rf"{METADATA}/(timestamp|\d+\.(root|snapshot|targets))\.json",
    f"{TARGETS}/{target_name('[0-9a-f]{64}')}",
    *map(re.escape, (front.INDEX, front.MANIFEST, front.SERVICE_WORKER)),
    rf"{front.APP}/{front.VERSION}/\w[\w.-]*",
)


class _SiteFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        name = front.INDEX if path == "." else Path(path).as_posix()
        if not any(re.fullmatch(pattern, name) for pattern in _PUBLIC):
            raise HTTPException(404)
        return await super().get_response(name, scope)


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """Open a port, where 0 picks a free one. Return its socket and its URL."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SettingError(
            f"Cannot listen on {host} port {port}: {error.strerror}.",
            "Choose another {host} or {port}.",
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
