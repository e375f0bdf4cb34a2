"""Fetching a release against its signed length and hash, and switching to it."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Protocol

from quietpick.client.home import Home
from quietpick.client.sync.transport import Missing, Transport, resumable
from quietpick.client.sync.trust import Damaged, Offer
from quietpick.shared.errors import ReleaseError
from quietpick.shared.files import replacing
from quietpick.shared.release import site
from quietpick.shared.release.compression import zstd
from quietpick.shared.release.file import Release, read_release


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def is_installed(home: Home, digest: str) -> bool:
    try:
        return read_release(home.release).digest == digest
    except (ReleaseError, FileNotFoundError):
        return False


class Installer(NamedTuple):
    """Puts a release in a library's folder.

    `approve` sees the verified release just before the switch, and may raise an error to refuse it.
    """

    home: Home
    report: Callable[[str, float], None]
    approve: Callable[[Release], None]

    def download(self, transport: Transport, place: str, offer: Offer) -> None:
        """A download that is refused is kept, so that no later request depends on the refusal."""
        partial = self.home.folder / f"{offer.sha256}.partial"
        for other in set(self.home.folder.glob("*.partial")) - {partial}:
            other.unlink()
        partial.touch(0o600)
        if not _is_whole(partial, offer):
            self._fetch(transport, place, offer, partial)
            if not _is_whole(partial, offer):
                partial.unlink()
                raise Damaged("The download does not match its signed checksum. Sync again later.")
        try:
            with zstd.open(partial) as unpacked:
                self.install(unpacked, offer.size, place)
        except (zstd.ZstdError, EOFError):
            raise ReleaseError(
                f"The release of {place} cannot be unpacked. Tell its publisher."
            ) from None
        partial.unlink()

    def _fetch(self, transport: Transport, place: str, offer: Offer, partial: Path) -> None:
        start = resumable(min(partial.stat().st_size, offer.length - 1))
        name = f"{site.TARGETS}/{site.target_name(offer.sha256)}"
        with (
            partial.open("r+b") as file,
            closing(transport.read(place, name, start, most=offer.length)) as chunks,
        ):
            try:
                for position, data in chunks:
                    file.seek(position)
                    file.write(data[: offer.length - position])
                    file.flush()
                    self.report("Downloading", file.tell() / offer.length)
                    if file.tell() == offer.length:
                        break
            except Missing as error:
                raise Damaged(
                    f"{place} lacks its release, perhaps half copied. {error} Sync again later."
                ) from None
            file.truncate()

    def install(self, stream: _Readable, size: int, name: str) -> None:
        """Copy `size` bytes, check them, and only then make them the release."""
        with replacing(self.home.release, 0o600) as file:
            while data := stream.read(min(2**20, size + 1 - file.tell())):
                file.write(data)
                if file.tell() > size:
                    raise ReleaseError(
                        f"The release of {name} is over its stated size. Tell its publisher."
                    )
            file.flush()
            self.approve(read_release(Path(file.name), name=f"from {name}"))


def _is_whole(partial: Path, offer: Offer) -> bool:
    if partial.stat().st_size != offer.length:
        return False
    with partial.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == offer.sha256
