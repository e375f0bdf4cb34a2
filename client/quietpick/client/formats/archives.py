"""Getting the text out of a file, a folder or a zip, within limits."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from quietpick.client.formats.export import Upload
from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import decode

MAX_BYTES = 2**26
MAX_MEMBERS = 20_000

_WANTED = re.compile(
    r"(ratings|diary|watched|watchlist)\.csv"
    r"|(ratings|watched|watchlist|lists-watchlist)(-(movies|shows|seasons|episodes))?(-\d+)?\.json",
    re.I,
)
_NOT_HISTORY = {"deleted", "orphaned", "likes", "lists", "__macosx"}


class Document(NamedTuple):
    name: str
    text: str


def documents(source: Path | Upload) -> Iterator[Document]:
    path = source if isinstance(source, Path) else Path(source.name)
    if isinstance(source, Path) and path.is_dir():
        names = [p.relative_to(path).as_posix() for depth in ("*", "*/*") for p in path.glob(depth)]
        for name in _history_files(names, path):
            yield from documents(path / name)
        return
    if isinstance(source, Path) and not path.exists():
        raise UserError(f"{path} does not exist. Check the path, then try again.")
    with path.open("rb") if isinstance(source, Path) else io.BytesIO(source.data) as file:
        data = _bounded(file, str(path), MAX_BYTES)
    if not data.startswith(b"PK\x03\x04"):
        yield Document(str(path), decode(data, str(path)))
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            room = MAX_BYTES
            for name in _history_files(archive.namelist(), path):
                # Python unpacks the other methods without a limit, and no service uses them.
                if archive.getinfo(name).compress_type > zipfile.ZIP_DEFLATED:
                    raise NotImplementedError
                with archive.open(name) as member:
                    data = _bounded(member, str(path), room)
                room -= len(data)
                yield Document(f"{path}/{name}", decode(data, f"{path}/{name}"))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise UserError(
            f"{path} is a damaged, encrypted or unusual zip. Unpack it, or download it again."
        ) from None


def _bounded(file: IO[bytes], name: str, room: int) -> bytes:
    data = file.read(room + 1)
    if len(data) > room:
        raise UserError(
            f"{name} holds over {MAX_BYTES >> 20} MiB, which is more than one person's history. "
            "Check that it is the right file, or split it."
        )
    return data


def _history_files(names: list[str], path: Path) -> list[str]:
    if len(names) > MAX_MEMBERS:
        raise UserError(f"{path} holds over {MAX_MEMBERS:,} files. Name the ones to import.")
    if "xl/workbook.xml" in names or "content.xml" in names:
        raise UserError(f"{path} is a spreadsheet's own format. Save it as CSV, then import that.")
    usable = {
        name: member.name
        for name in names
        if (member := PurePosixPath(name.replace("\\", "/").lower())).suffix in (".csv", ".json")
        and _NOT_HISTORY.isdisjoint(member.parts[:-1])
    }
    wanted = [name for name, base in usable.items() if _WANTED.fullmatch(base)]
    if not wanted and len(usable) != 1:
        raise UserError(
            f"{path} is not a Letterboxd or Trakt export: it has no ratings.csv, diary.csv, "
            "watched.csv, watchlist.csv or ratings JSON. Name the files to import."
        )
    return sorted(wanted or usable)
