"""What sync asks of a way to fetch files. `http` has the usual one, and a browser has its own."""

from collections.abc import Generator
from pathlib import Path
from typing import Protocol

from quietpick.shared.errors import UserError

Chunks = Generator[tuple[int, bytes], None, None]
"""Pieces of a file, each with its position. The position may go back to zero."""


class Transport(Protocol):
    """It is given a place and a file name, and nothing else."""

    def read(self, place: str, name: str, start: int = 0, *, most: int) -> Chunks:
        """Yield a site's file from `start`, or from zero. Raise `Missing` if there is none.

        The caller takes no more than `most` bytes, so a transport that reads ahead can stop there.
        """
        ...

    def is_authentic(self, place: str) -> bool:
        """Say whether what comes from a place cannot be altered on the way."""
        ...


class SyncError(UserError):
    """A source failed. Another one may do better, or so may a `choice` of the user's."""

    def __init__(self, message: str, choice: str = "") -> None:
        super().__init__(message)
        self.choice = choice


class Missing(SyncError):
    """The source has no such file."""


def is_url(place: str) -> bool:
    return "://" in place


def resumable(size: int) -> int:
    """Round down to whole MiB, so that a resumed request says little about the one before."""
    return size >> 20 << 20


class FolderTransport:
    """Reads a site that is a folder on this device."""

    def read(self, place: str, name: str, start: int = 0, *, most: int) -> Chunks:
        path = Path(place, name)
        if not path.is_file():
            raise Missing(f"{path} does not exist.")
        with path.open("rb") as file:
            file.seek(start)
            while data := file.read(2**18):
                yield start, data
                start += len(data)

    def is_authentic(self, place: str) -> bool:
        return True
