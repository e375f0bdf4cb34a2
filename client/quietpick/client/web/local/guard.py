"""Who may use the page, and what the browser may do with it.

The secret is the first part of every path. It is not a cookie, since a browser sends those to
every port of a host. No other site can put it in a request, so it also stops forged forms.
"""

from secrets import compare_digest
from typing import NamedTuple

from starlette.requests import Request

HOST = "127.0.0.1"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    # Under no-referrer, a browser would give our own forms the origin "null".
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
"""Sent with every response."""

REFUSAL = b"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>An old address - quietpick</title><main><h1>This address no longer works</h1>
<p>quietpick gets a new, private address each time that it starts. Your ratings are safe.</p>
<p>Use the tab that <code>quietpick open</code> opened last, or the whole address that it printed.
If it has stopped, run <code>quietpick open</code> again.</p></main></html>
"""
"""The answer to a request that is not admitted. It can load no style, for want of the secret."""


class Guard(NamedTuple):
    port: int
    secret: str

    @property
    def host(self) -> str:
        return HOST if self.port == 80 else f"{HOST}:{self.port}"

    @property
    def origin(self) -> str:
        return f"http://{self.host}"

    def admit(self, request: Request) -> str | None:
        """Return what follows the secret in the path, or None for a request to refuse."""
        secret, _, rest = str(request.scope["path"]).removeprefix("/").partition("/")
        admitted = (
            compare_digest(secret.encode(), self.secret.encode())
            and request.headers.get("host") == self.host
            # A browser names the origin of every form that it posts. Other programs name none.
            and request.headers.get("origin", self.origin) == self.origin
        )
        return rest if admitted else None
