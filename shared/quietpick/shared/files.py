"""Writing a file so that a crash leaves the old one or the new one, whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from quietpick.shared.errors import UserError


def typed_path(text: str | os.PathLike[str]) -> Path:
    """Return the absolute path that someone typed. A `~` that names no home is left as it is."""
    return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111


def check_writable(path: Path) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UserError(f"Cannot write {path}. Name an ordinary file in a folder that exists.")


@contextmanager
def replacing(path: Path, mode: int = 0o644) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only if the block ends without an error.

    A killed process leaves a `.NAME.*.tmp` file beside `path`, which is safe to delete.
    """
    check_writable(path)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
