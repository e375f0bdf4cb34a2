"""Where a library's files are."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from quietpick.shared.errors import UserError

DEFAULT_LIBRARY = "default"


class Home(NamedTuple):
    """One library's folder."""

    folder: Path

    @classmethod
    def of(cls, library: str | None) -> "Home":
        """Return the folder of one of the user's libraries, by default the commands' own."""
        if library is None:
            library = os.environ.get("QUIETPICK_LIBRARY") or DEFAULT_LIBRARY
        if not re.fullmatch(r"\w[\w -]{0,63}", library):
            raise UserError("A library's name is up to 64 letters, digits, spaces, - or _.")
        root: str | Path | None = os.environ.get("QUIETPICK_HOME")
        if not root:
            from platformdirs import user_data_path

            root = user_data_path("quietpick", appauthor=False)
        return cls(Path(root).expanduser().absolute() / library.casefold())

    def create(self) -> None:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)

    def neighbours(self) -> list[str]:
        """Name the libraries in the same place, this one included."""
        return sorted(path.parent.name for path in self.folder.parent.glob(f"*/{self.store.name}"))

    @property
    def release(self) -> Path:
        return self.folder / "release.qpk"

    @property
    def store(self) -> Path:
        return self.folder / "ratings.db"

    @property
    def source(self) -> Path:
        return self.folder / "source.json"
