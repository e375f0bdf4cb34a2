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

REFUSAL = "Use the whole address that `quietpick open` printed. It is new each time that it starts."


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
