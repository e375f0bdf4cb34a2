"""Writing a site so that, at every instant, it offers one whole and signed release.

Every file but `timestamp.json` is written once, under a new name. That one is replaced last.
The privacy account is written first, so no byte of a release is in a site before its charge.
"""

import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock
from tuf.api.exceptions import LengthOrHashMismatchError
from tuf.api.metadata import Metadata, MetaFile, Snapshot, TargetFile, Targets, Timestamp

from quietpick.server.app import front
from quietpick.server.keys import KeysFolder
from quietpick.server.site import folder, keyring, ownership
from quietpick.server.site.account import Account, Room
from quietpick.server.site.clock import check_clock
from quietpick.server.site.comparison import MuchSmaller, check_follows, check_protected
from quietpick.shared.errors import ReleaseError, UserError
from quietpick.shared.files import replacing
from quietpick.shared.release.compression import zstd
from quietpick.shared.release.file import PRELUDE, Release, read_release
from quietpick.shared.release.site import ACCOUNT, METADATA, RELEASE, TARGETS, pin_of, root_name

_LEVEL = 12
DEFAULT_DAYS = 3650
_DAYS = "days"  # the key, in the target's `custom` field, of how long its signatures last
_HOST_LIMITS = {"Cloudflare Pages": 25 << 20, "GitHub": 100 << 20}
"""The largest file that each of these popular hosts takes."""


@dataclass(frozen=True)
class Signed:
    """The state of a site after signing, and what its operator should know."""

    keys: Path
    pin: str
    account: Account
    notes: tuple[str, ...] = ()
    room: Room | None = None


def publish(
    path: Path,
    site: Path,
    home: KeysFolder,
    *,
    days: int | None,
    keep: int,
    limit: float,
    force: bool,
    pages: Mapping[str, bytes],
) -> Signed:
    """Publish a release, keeping `keep` in all for downloads in progress.

    `limit` is the most epsilon in any 365 days. `force` skips the comparison with the last release
    and trusts the clock. `pages` are the site's front page and app. Without `days`, the signatures
    last as long as the site's last ones.
    """
    release, data = _publishable(path)
    packed, notes = zstd.compress(data, _LEVEL), []
    target = TargetFile.from_data(RELEASE, packed, ["sha256"])
    target.unrecognized_fields["custom"] = {"digest": release.digest, "size": len(data)}
    with _locked(site, home) as keys:
        now, guarantee = int(time.time()), release.about.guarantee
        before = _account(site, keys, release.about.built, force)
        account = before.charged(guarantee, now, limit)
        try:
            compared = force or _compare(release, site, keys)
        except MuchSmaller:
            # Building until a release passes would reveal more than one build does.
            if guarantee:
                ownership.record(site, keys, account)
            raise
        if not compared and before.charges:
            check_protected(release)
        if not compared and folder.versions(site):
            notes.append("The last release is missing or damaged, so this was not compared to it.")
        if not keyring.roots(site / METADATA):
            notes += [
                f"These keys also sign {other}, so clients would take either site for the other, "
                "and both share one privacy account. Give another catalogue keys of its own."
                for other in ownership.other_sites(site, keys)
            ]
        if not keyring.roots(keys):
            keys.mkdir(0o700, parents=True, exist_ok=True)
            keyring.add_root(keys)
            notes.append("This is a new site, with keys of its own. Back them up.")
        for name in (METADATA, TARGETS):
            (site / name).mkdir(exist_ok=True)
        pin = sign(site, keys, target, account, days or _days(site, keys), packed)
        folder.tidy(site, target, keep)
        notes += front.write(site, pages) + _too_large(site)
    if release.about.guarantee and account == before:
        notes.append("This measurement was charged before, so it cost no more privacy.")
    elif release.about.protected and not release.about.guarantee:
        notes.append("This release's noise carries no guarantee. Build it again to get one.")
    room = account.room(guarantee, now, limit) if guarantee else None
    return Signed(keys, pin, account, tuple(notes), room)


def renew(
    site: Path, home: KeysFolder, days: int | None, rotate: bool = False, force: bool = False
) -> Signed:
    """Sign the site's release again, with new keys if `rotate`. `force` trusts the clock."""
    if not (site / METADATA / "timestamp.json").exists():
        raise UserError(f"{site} holds no release. Run `quietpick-server publish` first.")
    with _locked(site, home) as keys:
        # Whoever can write to the site must not get their own file signed by a renewal.
        target = _on_offer(site, keyring.roots(site / METADATA)[-1:])
        if target is None:
            raise UserError(
                f"The release in {site} is damaged, or not signed by your key. Publish it again."
            )
        account, days = _account(site, keys, 0, force), days or _days(site, keys)
        if rotate:
            keyring.signer(keys, len(keyring.roots(site / METADATA)), "online")
            keyring.add_root(keys)
        pin = sign(site, keys, target, account, days)
        if rotate:
            keyring.retire(keys)
    return Signed(keys, pin, account, ("The keys are new. Back them up.",) if rotate else ())


def sign(
    site: Path, keys: Path, target: TargetFile, account: Account, days: int, packed: bytes = b""
) -> str:
    """Offer `target`, whose file is `packed` unless the site has it already. Return the pin."""
    metadata, chain = site / METADATA, keyring.roots(keys)
    published = len(keyring.roots(metadata))
    # While new roots appear, each one's key must have signed; a retired key cannot.
    passing = [
        v for v in range(max(published, 1), len(chain)) if (keys / f"{v}.online.pem").exists()
    ]
    signers = [keyring.signer(keys, version, "online") for version in (*passing, len(chain))]
    # The clock keeps versions rising even if the site is deleted and published afresh.
    earlier = [*folder.versions(site), ownership.last_version(keys)]
    version = max(max(earlier) + 1, int(time.time()))
    expires = datetime.now(UTC) + timedelta(days)

    def write_signed(name: str, content: Any) -> MetaFile:
        signed = Metadata(content)
        for signer in signers:
            signed.sign(signer, append=True)
        _write(metadata / name, signed.to_bytes())
        return MetaFile.from_data(version, signed.to_bytes(), ["sha256"])

    ownership.record(site, keys, account, version)
    target.custom.update({ACCOUNT: account.to_json(), _DAYS: days})
    targets = Targets(version, None, expires, {RELEASE: target})
    made = write_signed(f"{version}.targets.json", targets)
    if packed:
        _write(folder.target_path(site, target), packed)
    snapshot = Snapshot(version, None, expires, {"targets.json": made})
    made = write_signed(f"{version}.snapshot.json", snapshot)
    for number, root in enumerate([] if published else chain, 1):
        _write(metadata / root_name(number), root)
    write_signed("timestamp.json", Timestamp(version, None, expires, made))
    for number, root in enumerate(chain[published:] if published else [], published + 1):
        _write(metadata / root_name(number), root)
    return pin_of(chain[-1])


def _account(site: Path, keys: Path, built: int, force: bool) -> Account:
    """Return the account so far, once the clock is known to be fit to date a charge."""
    account, now = ownership.account_of(site, keys), int(time.time())
    times = [ownership.last_signed(keys), *(charge.time for charge in account.charges)]
    check_clock(now, max(times), built, force)
    return account.redated(now) if force else account


def _days(site: Path, keys: Path) -> int:
    """Return how long the site's signatures were last made to last."""
    target = _on_offer(site, keyring.roots(keys))
    if target is None:
        return DEFAULT_DAYS
    return max(int(target.custom.get(_DAYS) or folder.signed_for_days(site) or DEFAULT_DAYS), 1)


def _too_large(site: Path) -> list[str]:
    """Name each file that a popular host would not take."""
    notes = []
    for name, size in folder.large_files(site, min(_HOST_LIMITS.values())).items():
        hosts = (f"{host} ({most >> 20} MiB)" for host, most in _HOST_LIMITS.items() if size > most)
        notes.append(
            f"{name} has {size / 2**20:,.1f} MiB, which is over the limit for one file on "
            f"{' and on '.join(hosts)}. Choose a host that takes it, or build a smaller release."
        )
    return notes


def _publishable(path: Path) -> tuple[Release, bytes]:
    release, data = read_release(path), path.read_bytes()
    if bytes.fromhex(release.digest) not in data[: PRELUDE.size]:
        raise UserError(f"{path} changed while it was read. Let its build finish, then try again.")
    if release.about.personal:
        raise UserError(
            f"{path} holds IMDb's data, which is for personal use only, so it cannot be published. "
            "Use it yourself with `quietpick sync FILE.qpk`, or take the details from Wikidata."
        )
    return release, data


@contextmanager
def _locked(site: Path, home: KeysFolder) -> Iterator[Path]:
    """Yield the site's keys, while nobody else can use either. Rivals may hold other keys."""
    ownership.check_apart(site, home.path)
    home.path.mkdir(0o700, parents=True, exist_ok=True)
    site.mkdir(parents=True, exist_ok=True)
    with FileLock(home.path / "publish.lock"), FileLock(site / ".lock"):
        yield ownership.keys_of(site, home)


def _on_offer(site: Path, roots: list[bytes]) -> TargetFile | None:
    version = folder.current_version(site)
    return folder.signed_target(site, version, roots) if version else None


def _compare(release: Release, site: Path, keys: Path) -> bool:
    """Hold a release against the one on offer. Return whether that one could be read."""
    target = _on_offer(site, keyring.roots(keys))
    if target is None:
        return False
    # Windows cannot delete the copy while a refusal's traceback keeps it mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            packed = folder.target_path(site, target).read_bytes()
            target.verify_length_and_hashes(packed)
            Path(scratch, "last.qpk").write_bytes(zstd.decompress(packed))
            last = read_release(Path(scratch, "last.qpk"))
        except (FileNotFoundError, LengthOrHashMismatchError, ReleaseError):
            return False
        check_follows(last, release)
    return True


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
