"""Giving sync the files of the app's own site, without ever waiting for the network.

When sync asks for a file that is not here, the whole call is abandoned. The worker fetches that
file and makes the call again. So a slow host never holds up the page, and a download can be
cancelled.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from quietpick.client.sync.transport import Chunks

_ABSENT = (400, 403, 404, 410)  # object stores say 400 or 403 for a file that they lack
_FAULTS = {
    "cancelled": "The download was cancelled.",
    "stalled": "This site stopped answering. Try again later.",
    "offline": "This site cannot be reached. Check your connection, then try again.",
}


class FileWanted(BaseException):
    """Like a cancellation, it must pass the handlers of errors. `limit` is the most bytes."""

    def __init__(self, name: str, limit: int) -> None:
        self.name, self.limit = name, limit


class FetchedFiles:
    """A `Transport`. `fetched` holds, by name, a `status` and `content`, or else a `fault`."""

    def __init__(self) -> None:
        self.fetched: Mapping[str, Mapping[str, Any]] = {}

    def file(self, name: str, most: int) -> Mapping[str, Any]:
        if name not in self.fetched:
            raise FileWanted(name, most)
        return self.fetched[name]

    def read(self, place: str, name: str, start: int = 0, *, most: int) -> "Chunks":
        from quietpick.client.sync.transport import Missing, SyncError  # this imports TUF, slowly

        file = self.file(name, most)
        if "fault" in file:
            raise SyncError(_FAULTS[file["fault"]])
        if file["status"] in _ABSENT:
            raise Missing(f"This site answered {file['status']} for {name}.")
        if file["status"] != 200:
            raise SyncError(f"This site is not working (error {file['status']}). Try again later.")
        yield 0, bytes(file["content"])

    def is_authentic(self, place: str) -> bool:
        """The app starts only over HTTPS or on loopback, and its code came the same way."""
        return True
