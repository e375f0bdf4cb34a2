"""The only code that touches a network. It is given a place and a file name, and nothing else.

Every request is a GET with the same headers. No cookie or validator is ever sent back.
"""

import ipaddress
import queue
import re
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from quietpick.client.sync.transport import Chunks, Missing, SyncError, is_url, resumable

TRIES = 3
MAX_WAIT = 5.0
MAX_REDIRECTS = 5
LEAST_BYTES = 2**14
"""A server must send this much in each period of the timeout."""

_PROXIED = ("http", "https", "all")
_HEADERS = {"User-Agent": "quietpick", "Accept-Encoding": "identity"}


class _Passing(Exception):
    """A fault that may pass, and how long to wait for it."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        self.cause, self.wait = cause, wait


def _is_authentic(place: str) -> bool:
    url = _url(place)
    try:
        return url.scheme == "https" or ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def _url(place: str) -> httpx.URL:
    try:
        url = httpx.URL(place)
        if url.scheme in ("http", "https") and url.host.encode("idna") and (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise SyncError(f"{place} is not an http or https address. Check it, then sync again.")


class HttpTransport:
    def __init__(self, timeout: float, show: Callable[[str], None]) -> None:
        self._timeout, self._show = timeout, show

    @cached_property
    def _client(self) -> httpx.Client:
        proxies = {scheme: proxy for scheme, proxy in getproxies().items() if scheme in _PROXIED}
        try:
            # With no transport of our own, httpx takes the user's proxy from the environment.
            return httpx.Client(
                timeout=self._timeout, transport=None if proxies else httpx.HTTPTransport()
            )
        except (ValueError, httpx.InvalidURL):
            raise _bad_proxy_setting(proxies) from None

    def is_authentic(self, place: str) -> bool:
        return _is_authentic(place)

    def read(self, place: str, name: str, start: int = 0, *, most: int) -> Chunks:
        """Yield a site's file from `start`, or from zero if the server will not resume."""
        url = _url(place)
        url = url.copy_with(path=f"{url.raw_path.partition(b'?')[0].decode().rstrip('/')}/{name}")
        for attempt in range(1, TRIES + 1):
            try:
                with closing(self._watched(self._get(url, start), url.host)) as chunks:
                    for position, data in chunks:
                        yield position, data
                        start = resumable(position + len(data))
                return
            except _Passing as fault:
                if attempt == TRIES:
                    raise SyncError(
                        f"{url.host} {fault.cause}, {TRIES} times. Sync again later."
                    ) from None
                time.sleep(attempt / 4 if fault.wait is None else min(fault.wait, MAX_WAIT))

    def _watched(self, chunks: Chunks, host: str) -> Chunks:
        """Give up on a server that stalls or drips, even within its headers, as httpx would not."""
        arrivals: queue.Queue[tuple[int, bytes] | Exception | None] = queue.Queue(4)
        abandoned = threading.Event()

        def pump() -> None:
            try:
                with closing(chunks):
                    for chunk in chunks:
                        arrivals.put(chunk)
                        if abandoned.is_set():
                            return
                arrivals.put(None)
            except Exception as error:
                arrivals.put(error)

        threading.Thread(target=pump, daemon=True).start()
        deadline, received = time.monotonic() + self._timeout, 0
        try:
            while (
                arrival := arrivals.get(timeout=max(deadline - time.monotonic(), 0))
            ) is not None:
                if isinstance(arrival, Exception):
                    raise arrival
                yield arrival
                received += len(arrival[1])
                if received >= LEAST_BYTES:
                    deadline, received = time.monotonic() + self._timeout, 0
        except (queue.Empty, httpx.TimeoutException):
            raise SyncError(
                f"{host} stalled or is too slow. What arrived is kept: sync again.", "timeout"
            ) from None
        except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError):
            raise _Passing("cut the connection short") from None
        except (httpx.TransportError, httpx.InvalidURL, SOCKSError) as error:
            raise _explain(error, host) from None
        finally:
            abandoned.set()
            while not arrivals.empty():
                arrivals.get()

    def _get(self, url: httpx.URL, start: int) -> Chunks:
        for _ in range(MAX_REDIRECTS + 2):
            # A request that the client did not build carries none of the cookies that it keeps.
            request = httpx.Request(
                "GET", url, headers=_HEADERS | ({"Range": f"bytes={start}-"} if start else {})
            )
            headers = "".join(
                f"\n{name.decode()}: {value.decode()}" for name, value in request.headers.raw
            )
            self._show(f"GET {url.copy_with(userinfo=b'')}{headers}\n")
            with closing(self._client.send(request, stream=True)) as response:
                status, span = response.status_code, response.headers.get("Content-Range", "")
                if response.next_request:
                    url = _redirected(url, response.next_request.url)
                elif start and (
                    status == 416 or (status == 206 and not re.match(f"bytes {start}-", span))
                ):
                    start = 0
                elif status == 200 or (status == 206 and start):
                    position = start if status == 206 else 0
                    for data in response.iter_raw():  # raw, since inflating has no limit
                        yield position, data
                        position += len(data)
                    return
                else:
                    raise _refusal(response, url)
        raise SyncError(f"{url.host} redirects in a loop. Check the address.")


def _redirected(old: httpx.URL, new: httpx.URL) -> httpx.URL:
    downgraded = old.scheme == "https" and new.scheme != "https"
    if downgraded or (_is_authentic(str(old)) and not _is_authentic(str(new))):
        raise SyncError(
            f"{old.host} redirects to plain HTTP, which is less safe. Tell its operator."
        )
    return _url(str(new))


def _refusal(response: httpx.Response, url: httpx.URL) -> Exception:
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    if status in (400, 403, 404, 410):  # object stores say 400 or 403 for a file that they lack
        return Missing(f"{url.host} answered {status} for {url.path}.")
    if status in (408, 429) or status >= 500:
        return _Passing(
            f"is busy or failing (HTTP {status})", float(wait) if wait.isdecimal() else None
        )
    return SyncError(f"{url.host} answered HTTP {status}. Check the address and any proxy.")


def _bad_proxy_setting(proxies: dict[str, str]) -> SyncError:
    for scheme, address in proxies.items():
        try:
            httpx.Proxy(address if is_url(address) else f"http://{address}")
        except (ValueError, httpx.InvalidURL):
            return SyncError(
                f"The proxy in {scheme.upper()}_PROXY is not an http, https, socks5 or socks5h "
                "address. Correct it, then sync again."
            )
    return SyncError(
        "NO_PROXY has an entry that cannot be read. Write an IPv6 address without brackets, "
        "and leave out IPv6 ranges."
    )


def _explain(error: BaseException, host: str) -> SyncError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return SyncError(
            f"The certificate of {host} is not trusted ({cause.verify_message}). "
            "Check the address and the clock, or name its authority in SSL_CERT_FILE."
        )
    if "ssl" in str(error).lower():  # the library's own words name a line of its C code
        return SyncError(
            f"No secure connection could be made to {host}. Check that its address starts as "
            "its publisher gave it, with https:// or http://."
        )
    reason = re.sub(r"\[\w+ -?\d+\] ", "", str(error))
    if getproxies().keys() & _PROXIED and not proxy_bypass(host):
        return SyncError(
            f"Cannot reach {host} through your proxy: {reason}. No other route was tried. "
            "Check the proxy, then sync again."
        )
    return SyncError(f"Cannot connect to {host}: {reason}. Check the address and your connection.")
