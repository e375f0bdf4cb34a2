"""Deciding whom to trust, and learning from TUF which release they offer."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tuf.api import exceptions
from tuf.api.metadata import Metadata
from tuf.api.serialization import DeserializationError
from tuf.ngclient import FetcherInterface, Updater, UpdaterConfig

from quietpick.client.sync.transport import Missing, SyncError, Transport
from quietpick.shared.release import site
from quietpick.shared.release.file import MAX_BYTES

MAX_METADATA = 2**16
_GZIP = b"\x1f\x8b"


class Damaged(SyncError):
    """Something failed a check in a way that one clean retry may mend."""


class Offer(NamedTuple):
    """The signed facts of a release: its download's hash and length, its own digest and size."""

    sha256: str
    length: int
    digest: str
    size: int


class Metadatas(FetcherInterface):
    """Fetches a site's metadata for TUF, within our own limits."""

    def __init__(self, transport: Transport, place: str) -> None:
        self.transport, self.place = transport, place
        self.latest = b""

    def get(self, name: str) -> bytes:
        content = bytearray()
        with closing(
            self.transport.read(self.place, f"{site.METADATA}/{name}", most=MAX_METADATA)
        ) as chunks:
            for position, data in chunks:
                content[position:] = data
                self._check(content, name)
        if content.startswith(_GZIP):  # some hosts send it so, though we ask them not to
            with suppress(zlib.error):
                content[:] = zlib.decompressobj(wbits=31).decompress(content, MAX_METADATA + 1)
            self._check(content, name)
        self.latest = bytes(content)
        return self.latest

    def _check(self, content: bytearray, name: str) -> None:
        # Some hosts answer with their home page for any file that they lack.
        if content.lstrip().startswith(b"<"):
            raise Missing(f"It sent a web page for {name}.")
        if len(content) > MAX_METADATA:
            raise SyncError(
                f"{self.place} sent over {MAX_METADATA:,} bytes of metadata. Check the address."
            )

    def _fetch(self, url: str) -> Iterator[bytes]:
        try:
            yield self.get(url.rpartition("/")[2])
        except Missing as error:
            raise exceptions.DownloadHTTPError(str(error), 404) from None


def _not_a_site(place: str, detail: object) -> SyncError:
    return SyncError(f"Not a quietpick site: {place}. {detail} Check the address or the folder.")


def find_root(source: Metadatas, pin: str | None) -> bytes:
    """Return the site's root with that pin, or without a pin its first root."""
    for version in range(1, site.MAX_ROOTS + 1):
        try:
            root = source.get(site.root_name(version))
        except Missing as error:
            if version == 1:
                raise _not_a_site(source.place, error) from None
            break
        if pin in (None, site.pin_of(root)):
            return root
    raise Damaged(
        f"The keys of {source.place} do not match the pin. Check the pin with its publisher."
    )


def knows(folder: Path, pin: str) -> bool:
    """Say whether a pin belongs to the publisher whose verified metadata is in `folder`."""
    return any(site.pin_of(path.read_bytes()) == pin for path in folder.glob("root_history/*.json"))


def first_offer(source: Metadatas, root: bytes, folder: Path) -> Offer:
    """Verify a site as if it had never been seen, and only then forget what `folder` held.

    A publisher who starts again from restored keys has the same first root, but not the later ones.
    """
    trial = folder.with_name("trust-trial")
    shutil.rmtree(trial, ignore_errors=True)
    offer = current_offer(source, root, trial)
    shutil.rmtree(folder, ignore_errors=True)
    trial.rename(folder)
    return offer


def _has_trusted_root(source: Metadatas, folder: Path) -> bool:
    """Say whether a site holds the latest root that we trust, as its publisher's sites do."""
    roots = {int(path.name.partition(".")[0]): path for path in folder.glob("root_history/*.json")}
    try:
        latest = max(roots, default=0)
        return bool(latest) and source.get(site.root_name(latest)) == roots[latest].read_bytes()
    except Missing:
        return False


def current_offer(source: Metadatas, root: bytes, folder: Path) -> Offer:
    """Verify the site from `root`. `folder` remembers what was seen, so nothing older passes."""
    place = source.place
    config = UpdaterConfig(max_root_rotations=site.MAX_ROOTS, max_delegations=0)
    try:
        folder.mkdir(0o700, exist_ok=True)
        updater = Updater(str(folder), "site:/", fetcher=source, config=config, bootstrap=root)
        target = updater.get_targetinfo(site.RELEASE)
    except exceptions.DownloadHTTPError as error:
        if "timestamp" in str(error):
            raise _not_a_site(place, error) from None
        raise Damaged(
            f"{place} is incomplete, perhaps half copied. {error} Sync again later."
        ) from None
    except exceptions.ExpiredMetadataError:
        known = source.latest if source.latest else root
        expired = min(
            Metadata.from_bytes(known).signed.expires, Metadata.from_bytes(root).signed.expires
        )
        raise SyncError(
            f"The signatures of {place} expired on {expired:%Y-%m-%d}, and this "
            "device's clock says "
            f"{datetime.now(UTC):%Y-%m-%d}. Correct the clock, or ask the publisher to renew them."
        ) from None
    except exceptions.BadVersionNumberError:
        raise SyncError(
            f"{place} offers an older release than one that you have seen, so it was refused. "
            "Sync again later, or from another mirror."
        ) from None
    except exceptions.UnsignedMetadataError:
        if _has_trusted_root(source, folder):
            raise Damaged(
                f"{place} has your publisher's keys, but its release is not signed by them. "
                "It is damaged, or half copied after a change of keys. Try again later."
            ) from None
        raise Damaged(
            f"{place} is not signed by the publisher that you trust, or its metadata is damaged. "
            "To change publisher, sync with their #root= pin.",
            "new_publisher",
        ) from None
    except (exceptions.RepositoryError, exceptions.DownloadError, DeserializationError):
        raise Damaged(f"The metadata of {place} is damaged. Sync again later.") from None
    custom = target.custom if target and isinstance(target.custom, dict) else {}
    if not target or not re.fullmatch("[0-9a-f]{64}", target.hashes.get("sha256", "")):
        raise SyncError(f"{place} offers no release that this quietpick reads. Upgrade quietpick.")
    offer = Offer(
        target.hashes["sha256"], target.length, str(custom.get("digest")), custom.get("size", 0)
    )
    if not all(type(size) is int and 0 < size <= MAX_BYTES for size in (offer.length, offer.size)):
        raise SyncError(
            f"{place} offers a release of no size or over {MAX_BYTES >> 30} GiB. "
            "Tell its publisher."
        )
    return offer
