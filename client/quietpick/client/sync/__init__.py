"""Getting a release. This package can reach the network, and cannot reach the ratings."""

import io
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from quietpick.client.home import Home
from quietpick.client.source import SyncSource, load_source, save_source
from quietpick.client.sync import trust
from quietpick.client.sync.download import Installer, is_installed
from quietpick.client.sync.transport import FolderTransport, SyncError, Transport, is_url
from quietpick.shared.errors import ChoiceNeeded, NoRelease, UserError
from quietpick.shared.files import typed_path
from quietpick.shared.release.file import read_release
from quietpick.shared.release.site import pin_of

__all__ = ["Installer", "SyncRequest", "install_content", "sync"]


class SyncRequest(NamedTuple):
    """What the user asked for. Without a `source`, the remembered one is used."""

    source: str | None = None
    mirrors: Sequence[str] = ()
    new_publisher: bool = False


def sync(installer: Installer, request: SyncRequest, connect: Callable[[], Transport]) -> bool:
    """Install the source's release, and return whether it is a new one. The caller holds a lock."""
    home = installer.home
    for leftover in home.folder.glob(".*.tmp"):
        leftover.unlink()
    known = load_source(home, lenient=request.new_publisher)
    place, pin = _parse(request.source) if request.source else (known.place, None)
    if not place:
        raise NoRelease("There is no source yet. Give a URL, a folder or a .qpk file.")
    mirrors = [_parse(mirror)[0] for mirror in request.mirrors] or (
        known.mirrors if place == known.place else []
    )
    wanted = SyncSource(place, mirrors, "" if request.new_publisher else known.root)
    if not is_url(place) and Path(place).is_file():
        return _from_file(installer, wanted, pin)
    if pin and not (wanted.root and trust.knows(_trusted(home, wanted), pin)):
        wanted = wanted._replace(root="")
    failures = []
    for candidate in (place, *mirrors):
        site = trust.Metadatas(connect() if is_url(candidate) else FolderTransport(), candidate)
        for _ in range(2):
            try:
                return _from_site(installer, site, wanted, pin, request.new_publisher)
            except SyncError as error:
                failure = error
            if not isinstance(failure, trust.Damaged):
                break
        failures.append(failure)
    message = "\n".join([*map(str, failures), "Your ratings and your release are unchanged."])
    choice = next(filter(None, (failure.choice for failure in failures)), None)
    raise ChoiceNeeded(message, choice) if choice else UserError(message)


def install_content(installer: Installer, name: str, data: bytes) -> bool:
    """Install a release that has no place to remember. The publisher's known keys stay."""
    known = load_source(installer.home, lenient=True)
    installer.install(io.BytesIO(data), len(data), name)
    save_source(installer.home, SyncSource(root=known.root))
    return True


def _parse(source: str) -> tuple[str, str | None]:
    place, marked, pin = source.strip().strip("\"'").partition("#root=")
    if marked and not re.fullmatch("[0-9a-fA-F]{64}", pin):
        raise UserError("A pin is #root= and then 64 hexadecimal digits. Copy all of it.")
    if is_url(place) and "#" in place:
        raise UserError("Only a pin may follow # in an address, written #root=SHA256. Check it.")
    if place.startswith("file://"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        place = url2pathname(urlsplit(place).path)
    return place if is_url(place) else str(typed_path(place)), pin.lower() or None


def _trusted(home: Home, source: SyncSource) -> Path:
    return home.folder / f"trust-{pin_of(source.root.encode())[:16]}"


def _from_file(installer: Installer, source: SyncSource, pin: str | None) -> bool:
    if pin:
        raise UserError("A .qpk file has no signature to hold against a pin. Sync from its site.")
    path = Path(source.place)
    new = not is_installed(installer.home, read_release(path).digest)
    if new:
        with path.open("rb") as file:
            installer.install(file, path.stat().st_size, source.place)
    save_source(installer.home, source)
    return new


def _from_site(
    installer: Installer, site: trust.Metadatas, source: SyncSource, pin: str | None, afresh: bool
) -> bool:
    home, place = installer.home, site.place
    if not is_url(place) and not Path(place).exists():
        raise SyncError(
            f"{place} does not exist. Check the path, or start an address with https://."
        )
    if not source.root:
        if not pin and not site.transport.is_authentic(place):
            raise SyncError(
                f"Anyone on the way could forge {place}, as it is plain HTTP. "
                "Use https, or add the publisher's pin: ADDRESS#root=SHA256"
            )
        source = source._replace(root=trust.find_root(site, pin).decode(errors="replace"))
    verify = trust.first_offer if afresh else trust.current_offer
    offer = verify(site, source.root.encode(), _trusted(home, source))
    if not home.source.exists():
        save_source(home, source)  # so that a first download that is cut short can be resumed
    new = not is_installed(home, offer.digest)
    # After a refusal, fetch whatever a client that had accepted would, even the release we have.
    if new or any(home.folder.glob("*.partial")):
        installer.download(site.transport, place, offer)
    save_source(home, source)
    for other in set(home.folder.glob("trust-*")) - {_trusted(home, source)}:
        shutil.rmtree(other)
    return new
