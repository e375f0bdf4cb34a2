"""Where an operator's signing keys live."""

import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path


class KeysFolder(NamedTuple):
    """Keys that the operator has `chosen` by name sign even a new site; the default ones do not."""

    path: Path
    chosen: bool

    @classmethod
    def of(cls, given: Path | None) -> "KeysFolder":
        """Take the `given` folder, else `QUIETPICK_KEYS`, else the user's own folder."""
        default = os.environ.get("QUIETPICK_KEYS") or user_data_path("quietpick-server") / "keys"
        return cls(Path(given or default).expanduser().resolve(), given is not None)
