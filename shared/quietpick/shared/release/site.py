"""The names in a published site, on which its publisher and its clients agree."""

import hashlib

METADATA = "metadata"
TARGETS = "targets"
RELEASE = "release.qpk.zst"
"""The one TUF target. Its `custom` field holds the release's `digest` and unpacked `size`."""
ACCOUNT = "privacy"
"""The key, in that `custom` field, of the site's privacy account."""
MAX_ROOTS = 256


def root_name(version: int) -> str:
    return f"{version}.root.json"


def target_name(sha256: str) -> str:
    return f"{sha256}.{RELEASE}"


def pin_of(root: bytes) -> str:
    """Return the pin by which a client recognises a publisher."""
    return hashlib.sha256(root).hexdigest()
