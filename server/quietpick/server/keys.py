"""Where an operator's secrets live."""

import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from quietpick.shared.errors import UserError
from quietpick.shared.files import replacing


class KeysFolder(NamedTuple):
    """Keys that the operator has `chosen` by name sign even a new site; the default ones do not."""

    path: Path
    chosen: bool

    @classmethod
    def of(cls, given: Path | None) -> "KeysFolder":
        """Take `--keys`, else `QUIETPICK_KEYS`, else the user's own folder."""
        return cls(keys_folder(given), given is not None)


def keys_folder(given: Path | None) -> Path:
    """Return the folder for secrets: `--keys`, else `QUIETPICK_KEYS`, else the user's own."""
    default = os.environ.get("QUIETPICK_KEYS") or user_data_path("quietpick-server") / "keys"
    return Path(given or default).expanduser().resolve()


def noise_secret(folder: Path) -> bytes:
    """Return the secret from which noise is seeded, making it at the first build."""
    path = folder / "noise.key"
    if not path.exists():
        from filelock import FileLock

        folder.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder / "noise.lock"):
            if not path.exists():
                with replacing(path, 0o600) as file:
                    file.write(os.urandom(32))
    secret = path.read_bytes()
    if len(secret) != 32:
        raise UserError(f"{path} is damaged. Restore it from a backup, or delete it for a new one.")
    return secret
