"""A publisher's signing keys, and the chain of TUF roots that vouches for them.

Root N lists `N.root.pem`, which only signs the next root and may be kept offline, and
`N.online.pem`, which signs every release. A root is written after its keys, so it marks them whole.
"""

from datetime import UTC, datetime, timedelta
from itertools import count, takewhile
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from securesystemslib.signer import CryptoSigner
from tuf.api.metadata import Metadata, Root

from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.files import replacing
from quietpick.shared.release.site import MAX_ROOTS, root_name

_ROOT_DAYS = 36500  # expiry guards against stale releases, and the timestamp sees to that


def roots(folder: Path) -> list[bytes]:
    """Return the roots in a keys folder or a site's metadata, from version 1."""
    paths = (folder / root_name(version) for version in count(1))
    return [path.read_bytes() for path in takewhile(Path.exists, paths)]


def signer(keys: Path, version: int, role: str) -> CryptoSigner:
    path = keys / f"{version}.{role}.pem"
    try:
        return CryptoSigner(load_pem_private_key(path.read_bytes(), None))
    except (FileNotFoundError, ValueError):
        raise UserError(f"{path} is missing or damaged. Restore it from your backup.") from None


def add_root(keys: Path) -> None:
    """Make new keys, and a root for them that the previous root key also signs."""
    version = len(roots(keys)) + 1
    if version > MAX_ROOTS:
        raise SettingError(
            f"Clients follow at most {MAX_ROOTS} keys.", "Start a site with new {keys}."
        )
    signers = [signer(keys, version - 1, "root")] if version > 1 else []
    root = Root(version, expires=datetime.now(UTC) + timedelta(_ROOT_DAYS))
    for name, roles in (("online", ("timestamp", "snapshot", "targets")), ("root", ("root",))):
        made = CryptoSigner.generate_ed25519()
        with replacing(keys / f"{version}.{name}.pem", 0o600) as file:
            file.write(made.private_bytes)
        for role in roles:
            root.add_key(made.public_key, role)
    metadata = Metadata(root)
    for each in (*signers, made):
        metadata.sign(each, append=True)
    with replacing(keys / root_name(version)) as file:
        file.write(metadata.to_bytes())


def retire(keys: Path) -> None:
    """Delete the private keys of every root but the latest."""
    for version in range(1, len(roots(keys))):
        for role in ("root", "online"):
            (keys / f"{version}.{role}.pem").unlink(missing_ok=True)
