"""Writing a site so that, at every instant, it offers one whole and signed release.

Every file but `timestamp.json` is written once, under a new name. That one is replaced last.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock
from tuf.api.exceptions import RepositoryError
from tuf.api.metadata import Metadata, MetaFile, Snapshot, TargetFile, Targets, Timestamp

from quietpick.server.site import keyring
from quietpick.shared.errors import UserError
from quietpick.shared.files import replacing
from quietpick.shared.release.compression import zstd
from quietpick.shared.release.file import read_release
from quietpick.shared.release.site import METADATA, RELEASE, TARGETS, pin_of, root_name, target_name

_LEVEL = 12


def publish(release: Path, site: Path, keys: Path, days: int, keep: int) -> str:
    """Publish a release, keeping `keep` in all for downloads in progress. Return the pin."""
    digest, data = read_release(release).digest, release.read_bytes()
    packed = zstd.compress(data, _LEVEL)
    target = TargetFile.from_data(RELEASE, packed, ["sha256"])
    target.unrecognized_fields["custom"] = {"digest": digest, "size": len(data)}
    with _locked(site, keys):
        if not keyring.roots(keys):
            keyring.add_root(keys)
        for folder in (METADATA, TARGETS):
            (site / folder).mkdir(parents=True, exist_ok=True)
        _write(site / TARGETS / target_name(target.hashes["sha256"]), packed)
        pin = _sign(site, keys, target, days)
        _tidy(site, keep)
    return pin


def renew(site: Path, keys: Path, days: int, rotate: bool = False) -> str:
    """Sign the site's release again, with new keys if `rotate`. Return the pin."""
    if not (site / METADATA / "timestamp.json").exists():
        raise UserError(f"{site} holds no release. Run `quietpick-server publish` first.")
    with _locked(site, keys):
        version = _version(site)
        target = _read(site / METADATA / f"{version}.targets.json").targets[RELEASE]
        # Whoever can write to the site must not get their own file signed by a renewal.
        root = Metadata.from_bytes(keyring.roots(site / METADATA)[-1]).signed
        signed = Metadata.from_file(str(site / METADATA / f"{version}.targets.json"))
        if not root.get_verification_result("targets", signed.signed_bytes, signed.signatures):
            raise UserError(f"The release in {site} is not signed by your key. Publish it again.")
        if rotate:
            keyring.signer(keys, len(keyring.roots(site / METADATA)), "online")
            keyring.add_root(keys)
        pin = _sign(site, keys, target, days)
        if rotate:
            keyring.retire(keys)
    return pin


@contextmanager
def _locked(site: Path, keys: Path) -> Iterator[None]:
    if keys.resolve().is_relative_to(site.resolve()):
        raise UserError(f"The keys would be published with the site. Give --keys outside {site}.")
    keys.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(keys / "publish.lock"):
        published = keyring.roots(site / METADATA)
        if published != keyring.roots(keys)[: len(published)]:
            raise UserError(
                f"{site} was signed with other or newer keys than those in {keys}, so its clients "
                "would refuse this. Give the right --keys, or publish to a new --site."
            )
        yield


def _sign(site: Path, keys: Path, target: TargetFile, days: int) -> str:
    folder, chain = site / METADATA, keyring.roots(keys)
    published = len(keyring.roots(folder))
    # While new roots appear, each one's key must have signed; a retired key cannot.
    passing = [
        v for v in range(max(published, 1), len(chain)) if (keys / f"{v}.online.pem").exists()
    ]
    signers = [keyring.signer(keys, version, "online") for version in (*passing, len(chain))]
    # The clock keeps versions rising even if the site is deleted and published afresh.
    counter = keys / "version"
    earlier = [*_versions(site), int(counter.read_text()) if counter.exists() else 0]
    version = max(max(earlier) + 1, int(time.time()))
    _write(counter, b"%d" % version)
    expires = datetime.now(UTC) + timedelta(days)

    def sign(name: str, content: Any) -> MetaFile:
        metadata = Metadata(content)
        for signer in signers:
            metadata.sign(signer, append=True)
        _write(folder / name, metadata.to_bytes())
        return MetaFile.from_data(version, metadata.to_bytes(), ["sha256"])

    made = sign(f"{version}.targets.json", Targets(version, None, expires, {RELEASE: target}))
    made = sign(
        f"{version}.snapshot.json", Snapshot(version, None, expires, {"targets.json": made})
    )
    for number, root in enumerate([] if published else chain, 1):
        _write(folder / root_name(number), root)
    sign("timestamp.json", Timestamp(version, None, expires, made))
    for number, root in enumerate(chain[published:] if published else [], published + 1):
        _write(folder / root_name(number), root)
    return pin_of(chain[-1])


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def _read(path: Path) -> Any:
    try:
        return Metadata.from_bytes(path.read_bytes()).signed
    except (RepositoryError, FileNotFoundError):
        raise UserError(f"{path} is missing or damaged. Publish the release again.") from None


def _version(site: Path) -> int:
    return int(_read(site / METADATA / "timestamp.json").version)


def _versions(site: Path) -> list[int]:
    """Return the versions that have metadata in the site, newest first."""
    names = (
        re.fullmatch(r"(\d+)\.targets\.json", path.name) for path in (site / METADATA).iterdir()
    )
    return sorted((int(found[1]) for found in names if found), reverse=True)


def _tidy(site: Path, keep: int) -> None:
    """Delete all but the latest `keep` releases, and whatever a killed publisher left."""
    releases = sorted((site / TARGETS).glob(target_name("*")), key=lambda p: -p.stat().st_mtime_ns)
    current = _read(site / METADATA / f"{_version(site)}.targets.json").targets[RELEASE]
    releases.remove(site / TARGETS / target_name(current.hashes["sha256"]))
    stale = [
        *releases[keep - 1 :],
        *(site / METADATA).glob(".*.tmp"),
        *(site / TARGETS).glob(".*.tmp"),
    ]
    for version in _versions(site)[keep:]:
        stale += [site / METADATA / f"{version}.{role}.json" for role in ("snapshot", "targets")]
    for path in stale:
        path.unlink(missing_ok=True)
