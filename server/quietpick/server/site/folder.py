"""Reading and tidying the files of a site, none of which is believed without its signature."""

import re
from pathlib import Path
from typing import Any

from tuf.api.exceptions import RepositoryError
from tuf.api.metadata import Metadata, TargetFile

from quietpick.shared.release.site import METADATA, RELEASE, TARGETS, target_name


def current_version(site: Path) -> int | None:
    """Return the version on offer, or None if the timestamp is missing or damaged."""
    timestamp = _read(site / METADATA / "timestamp.json")
    return int(timestamp.signed.version) if timestamp else None


def signed_for_days(site: Path) -> int | None:
    """Estimate how long the signatures were made to last, from a version, which is a time."""
    timestamp = _read(site / METADATA / "timestamp.json")
    if timestamp is None:
        return None
    days = round((timestamp.signed.expires.timestamp() - timestamp.signed.version) / 86400)
    return days if days > 0 else None


def large_files(site: Path, least: int) -> dict[str, int]:
    """Return the size of each file of over `least` bytes, by its path in the site."""
    files = (path for path in site.rglob("*") if path.is_file() and ".git" not in path.parts)
    sizes = {path.relative_to(site).as_posix(): path.stat().st_size for path in files}
    return {name: size for name, size in sizes.items() if size > least}


def versions(site: Path) -> list[int]:
    """Return the versions that have metadata in the site, newest first."""
    names = (path.name for path in site.glob(f"{METADATA}/*.json"))
    found = (re.fullmatch(r"([0-9]+)\.(?:targets|snapshot)\.json", name) for name in names)
    return sorted({int(match[1]) for match in found if match}, reverse=True)


def signed_target(site: Path, version: int, roots: list[bytes]) -> TargetFile | None:
    """Return the release that a version names, if the keys of one of `roots` signed it."""
    targets = _read(site / METADATA / f"{version}.targets.json")
    if targets is None or targets.signed.type != "targets" or targets.signed.version != version:
        return None
    for root in reversed(roots):
        trusted: Any = Metadata.from_bytes(root).signed
        if trusted.get_verification_result("targets", targets.signed_bytes, targets.signatures):
            target: TargetFile = targets.signed.targets[RELEASE]
            return target
    return None


def target_path(site: Path, target: TargetFile) -> Path:
    return site / TARGETS / target_name(target.hashes["sha256"])


def tidy(site: Path, current: TargetFile, keep: int) -> None:
    """Delete all but the latest `keep` releases, and whatever a killed publisher left."""
    releases = sorted((site / TARGETS).glob(target_name("*")), key=lambda p: -p.stat().st_mtime_ns)
    releases.remove(target_path(site, current))
    stale = [
        *releases[keep - 1 :],
        *(site / METADATA).glob(".*.tmp"),
        *(site / TARGETS).glob(".*.tmp"),
    ]
    for version in versions(site)[keep:]:
        stale += [site / METADATA / f"{version}.{role}.json" for role in ("snapshot", "targets")]
    for path in stale:
        path.unlink(missing_ok=True)


def _read(path: Path) -> Any:
    try:
        metadata = Metadata.from_bytes(path.read_bytes())
        return metadata if metadata.signed_bytes else None  # a fraction has no canonical form
    except (RepositoryError, FileNotFoundError):
        return None
