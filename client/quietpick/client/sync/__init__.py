"""Getting a release. This package can reach the network, and cannot reach the ratings."""

import io
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from filelock import FileLock

from quietpick.client.home import Home
from quietpick.client.source import Source, load_source, save_source
from quietpick.client.sync import trust
from quietpick.client.sync.download import Report, download, install, is_installed
from quietpick.client.sync.transport import SyncError, Transport, is_authentic, is_url
from quietpick.shared.errors import ChoiceNeeded, NoRelease, UserError
from quietpick.shared.release.file import read_release
from quietpick.shared.release.site import pin_of


class Request(NamedTuple):
    """What the user asked for. Without a `source`, the remembered one is used."""

    source: str | None = None
    mirrors: Sequence[str] = ()
    new_publisher: bool = False
    timeout: float = 20.0


def sync(home: Home, request: Request, report: Report, show: Callable[[str], None]) -> bool:
    """Install the source's release. Return whether it is a new one."""
    home.create()
    with FileLock(home.folder / "sync.lock", mode=0o600):
        for leftover in home.folder.glob(".*.tmp"):
            leftover.unlink()
        known = load_source(home, lenient=request.new_publisher)
        place, pin = _parse(request.source) if request.source else (known.place, None)
        if not place:
            raise NoRelease("There is no source yet. Give a URL, a folder or a .qpk file.")
        mirrors = [_parse(m)[0] for m in request.mirrors] or (
            known.mirrors if place == known.place else []
        )
        wanted = Source(place, mirrors, "" if request.new_publisher else known.root)
        if not is_url(place) and Path(place).is_file():
            return _from_file(home, wanted, pin)
        if pin and not (wanted.root and trust.knows(_trusted(home, wanted), pin)):
            wanted = wanted._replace(root="")
        transport, failures = Transport(request.timeout, show), []
        for candidate in (place, *mirrors):
            for _ in range(2):
                try:
                    afresh = request.new_publisher
                    return _from_site(home, transport, candidate, wanted, pin, report, afresh)
                except SyncError as error:
                    failure = error
                if not isinstance(failure, trust.Damaged):
                    break
            failures.append(failure)
        message = "\n".join([*map(str, failures), "Your ratings and your release are unchanged."])
        choice = next(filter(None, (failure.choice for failure in failures)), None)
        raise ChoiceNeeded(message, choice) if choice else UserError(message)


def install_content(home: Home, name: str, data: bytes) -> bool:
    """Install a release that has no place to remember. The publisher's known keys stay."""
    home.create()
    with FileLock(home.folder / "sync.lock", mode=0o600):
        known = load_source(home, lenient=True)
        install(io.BytesIO(data), len(data), home, name)
        save_source(home, Source(root=known.root))
    return True


def _parse(source: str) -> tuple[str, str | None]:
    place, marked, pin = source.strip().partition("#root=")
    if marked and not re.fullmatch("[0-9a-fA-F]{64}", pin):
        raise UserError("A pin is #root= and then 64 hexadecimal digits. Copy all of it.")
    if is_url(place) and "#" in place:
        raise UserError("Only a pin may follow # in an address, written #root=SHA256. Check it.")
    if place.startswith("file://"):
        place = url2pathname(urlsplit(place).path)
    return place if is_url(place) else str(Path(place).expanduser().absolute()), pin.lower() or None


def _trusted(home: Home, source: Source) -> Path:
    return home.folder / f"trust-{pin_of(source.root.encode())[:16]}"


def _from_file(home: Home, source: Source, pin: str | None) -> bool:
    if pin:
        raise UserError("A .qpk file has no signature to hold against a pin. Sync from its site.")
    path = Path(source.place)
    new = not is_installed(home, read_release(path).digest)
    if new:
        with path.open("rb") as file:
            install(file, path.stat().st_size, home, source.place)
    save_source(home, source)
    return new


def _from_site(
    home: Home,
    transport: Transport,
    place: str,
    source: Source,
    pin: str | None,
    report: Report,
    afresh: bool,
) -> bool:
    if not is_url(place) and not Path(place).exists():
        raise SyncError(
            f"{place} does not exist. Check the path, or start an address with https://."
        )
    metadata = trust.Metadatas(transport, place)
    if not source.root:
        if not pin and not is_authentic(place):
            raise SyncError(
                f"Anyone on the way could forge {place}, as it is plain HTTP. "
                "Use https, or add the publisher's pin: ADDRESS#root=SHA256"
            )
        source = source._replace(root=trust.find_root(metadata, pin).decode(errors="replace"))
    verify = trust.first_offer if afresh else trust.current_offer
    offer = verify(metadata, source.root.encode(), _trusted(home, source))
    save_source(home, source)
    for other in set(home.folder.glob("trust-*")) - {_trusted(home, source)}:
        shutil.rmtree(other)
    if is_installed(home, offer.digest):
        return False
    download(transport, place, offer, home, report)
    return True
