"""Where a library's files are."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from quietpick.shared.errors import UserError
from quietpick.shared.files import typed_path

DEFAULT_LIBRARY = "default"


class Home(NamedTuple):
    """One library's folder."""

    folder: Path

    @classmethod
    def of(cls, library: str | None) -> "Home":
        """Return the folder of one of the user's libraries, by default the commands' own."""
        if library is None:
            library = os.environ.get("QUIETPICK_LIBRARY") or DEFAULT_LIBRARY
        if not re.fullmatch(r"\w[\w '\u2019&(),!+-]{0,63}", library):
            raise UserError(
                "A library's name starts with a letter or a digit, and has up to 64 of those, "
                "spaces and the marks ' & ( ) , ! + - _."
            )
        root: str | Path | None = os.environ.get("QUIETPICK_HOME")
        if not root:
            from platformdirs import user_data_path

            root = user_data_path("quietpick", appauthor=False)
        return cls(typed_path(root) / library.strip().replace("\u2019", "'").casefold())

    def create(self) -> None:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)

    def neighbours(self) -> list[str]:
        """Name the libraries in the same place, this one included."""
        patterns = (f"*/{self.store.name}", f"*/{self.release.name}")
        return sorted(
            {path.parent.name for one in patterns for path in self.folder.parent.glob(one)}
        )

    @property
    def release(self) -> Path:
        return self.folder / "release.qpk"

    @property
    def store(self) -> Path:
        return self.folder / "ratings.db"

    @property
    def source(self) -> Path:
        return self.folder / "source.json"

    @property
    def lock(self) -> Path:
        return self.folder / "sync.lock"

    def set_aside_store(self) -> Path:
        """Give a damaged store another name, so that a new one can be started."""
        aside = self.store.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{self.store.name}")
        self.store.rename(aside)
        for journal in self.folder.glob(f"{self.store.name}-journal"):
            journal.rename(f"{aside}-journal")
        return aside

    def erase_damaged_stores(self) -> None:
        for path in self.folder.glob(f"damaged-*-{self.store.name}*"):
            path.unlink()

    def renamed(self, name: str) -> "Home":
        """Move the library to another name beside this one."""
        target = self.folder.with_name(Home.of(name).folder.name)
        if target != self.folder and self.folder.exists():
            if target.exists() and any(target.iterdir()):
                raise UserError(f"There is already a library called {name}. Choose another name.")
            shutil.rmtree(target, ignore_errors=True)
            self.folder.rename(target)
        return Home(target)

    def delete(self) -> None:
        """Delete the library's own files, and its folder if that leaves it empty."""
        for pattern in (f"*{self.store.name}*", "*.partial", ".*.tmp"):
            for path in self.folder.glob(pattern):
                path.unlink()
        for path in (self.release, self.source, self.lock):
            path.unlink(missing_ok=True)
        for trusted in self.folder.glob("trust-*"):
            shutil.rmtree(trusted)
        with suppress(OSError):
            self.folder.rmdir()
