"""What a library needs from the place where it runs. A browser hands in its own."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from quietpick.client.sync.transport import Transport


def _http(timeout: float, show: Callable[[str], None]) -> "Transport":
    from quietpick.client.sync.http import HttpTransport

    return HttpTransport(timeout, show)


def _file_lock(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path, mode=0o600)


class Platform(NamedTuple):
    """The defaults are those of an installed client.

    `transport` takes a timeout and a function that is shown each request. `lock` keeps two syncs of
    one library apart.
    """

    transport: Callable[[float, Callable[[str], None]], "Transport"] = _http
    lock: Callable[[Path], AbstractContextManager[object]] = _file_lock


NATIVE = Platform()
