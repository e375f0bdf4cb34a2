"""Getting the contents out of a file, a folder, a zip or a gzip, within limits."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from quietpick.client.formats.export import Upload
from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import decode

MAX_BYTES = 64 * 2**20
MAX_BACKUP_BYTES = 256 * 2**20
"""A backup describes each row's item too, which takes up to 700 bytes a row."""
MAX_MEMBERS = 20_000

SQLITE = b"SQLite format 3\0"
_ZIP, _GZIP, _OLD_EXCEL = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_OTHER_FILES = {
    re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|....ftyp|\x1aE\xdf\xa3", re.S): (
        "is a picture or a video, and not a list of titles. Choose the file that your service "
        "exported."
    ),
    re.compile(rb"%PDF"): "is a PDF, which cannot be read. Ask your service for a CSV export.",
    re.compile(rb"\x89QPK"): (
        "is a release, and not a history. Install it with sync, or under Settings on the page."
    ),
}
_BACKUP_START = re.compile(rb'\{\s*"quietpick"|kind,title,.*,quietpick\s')
_STRAY_BYTES = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)
}
_TABLES = (".csv", ".tsv", ".json", ".xml", ".xlsx")
_HISTORY = re.compile(
    r"(ratings|diary|watched|watchlist|mylist|viewingactivity)\.(csv|xlsx)"
    r"|(ratings|watched|watchlist|lists-watchlist)(-(movies|shows|seasons|episodes))?(-\d+)?\.json"
)
_NOT_HISTORY = {"deleted", "orphaned", "likes", "lists", "__macosx"}
_DAMAGED = (
    *(zipfile.BadZipFile, gzip.BadGzipFile, zlib.error),
    *(EOFError, RuntimeError, ValueError, OverflowError),
)


class Document(NamedTuple):
    """A workbook's bytes, or a file's text in UTF-8: as a `str`, one emoji would quadruple it.

    `packed` says that it came in a zip or a folder, of which the first names the `unread` files.
    `original` holds the file's bytes if they were not valid Unicode.
    """

    name: str
    content: bytes
    is_workbook: bool
    packed: bool = False
    unread: Sequence[str] = ()
    original: bytes = b""

    def as_utf8(self) -> "Document":
        """Read the original as UTF-8 after all, and each stray byte as a letter of Windows-1252."""
        text = self.original.decode(errors="surrogateescape")
        return self._replace(content=text.translate(_STRAY_BYTES).encode(), original=b"")


def holds_an_export(folder: Path) -> bool:
    return any(_HISTORY.fullmatch(path.name.lower()) for path in folder.iterdir())


def documents(source: Path | Upload) -> Iterator[Document]:
    if isinstance(source, Upload):
        yield from _unpacked(source.name, io.BytesIO(source.data))
    elif source.is_dir():
        files = (path for depth in ("*", "*/*") for path in source.glob(depth) if path.is_file())
        names = [path.relative_to(source).as_posix() for path in files]
        wanted, unread = _history_files(names, str(source))
        for name in wanted:
            for document in documents(source / name):
                yield document._replace(packed=True, unread=unread)
                unread = []
    elif source.exists():
        with source.open("rb") as file:
            yield from _unpacked(str(source), file)
    else:
        raise UserError(f"{source} does not exist. Check the path, then try again.")


def _unpacked(name: str, file: IO[bytes] | gzip.GzipFile) -> Iterator[Document]:
    try:
        data = _bounded(file, name)
        if data.startswith(_GZIP):
            data = _bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
        if data.startswith(_ZIP) and not _is_workbook(data, name):
            yield from _members(name, data)
        else:
            document = _document(name, data)
            del data  # a large backup is not held twice while it is read
            yield document
    except _DAMAGED:
        raise UserError(
            f"{name} is a damaged, encrypted or unusual archive. Unpack it, or download it again."
        ) from None


def _members(name: str, data: bytes) -> Iterator[Document]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = [member for member in archive.namelist() if not member.endswith("/")]
        wanted, unread = _history_files(files, name)
        _check_members([archive.getinfo(member) for member in wanted], name)
        for member in wanted:
            with archive.open(member) as file:
                document = _document(f"{name}/{member}", _bounded(file, name))
            yield document._replace(packed=True, unread=unread)
            unread = []


def _document(name: str, data: bytes) -> Document:
    if data.startswith(_OLD_EXCEL):
        raise _other_spreadsheet(name)
    for start, what in _OTHER_FILES.items():
        if start.match(data):
            raise UserError(f"{name} {what}")
    is_workbook = data.startswith(_ZIP) and _is_workbook(data, name)
    # JSON this large is a backup as we wrote it, in UTF-8, and too large to copy twice.
    if is_workbook or data.startswith(SQLITE) or (len(data) > MAX_BYTES and data[:1] == b"{"):
        return Document(name, data, is_workbook)
    content = decode(data, name).encode()
    is_unicode = data.endswith(content) or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return Document(name, content, False, original=b"" if is_unicode else data)


def _is_workbook(data: bytes, name: str) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not {"content.xml", "xl/workbook.bin", "Index/Document.iwa"}.isdisjoint(
            archive.namelist()
        ):
            raise _other_spreadsheet(name)
        if "xl/workbook.xml" not in archive.namelist():
            return False
        _check_members(archive.infolist(), name)
        return True


def _check_members(members: list[zipfile.ZipInfo], name: str) -> None:
    # Python unpacks the other methods without a limit, and no service uses them.
    if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
        raise NotImplementedError
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise too_large(name, MAX_BYTES)


def _bounded(file: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    start = file.read(1024)
    limit = MAX_BACKUP_BYTES if _BACKUP_START.match(start) else MAX_BYTES
    data = start + file.read(limit)
    if len(data) > limit:
        raise too_large(name, limit)
    return data


def _history_files(names: list[str], holder: str) -> tuple[list[str], list[str]]:
    """Divide the files of a zip or folder into those to read, and the rest."""
    if len(names) > MAX_MEMBERS:
        raise UserError(f"{holder} holds over {MAX_MEMBERS:,} files. Name the ones to import.")
    paths = {name: PurePosixPath(name.replace("\\", "/").lower()) for name in sorted(names)}
    paths = {name: path for name, path in paths.items() if not path.name.startswith((".", "~$"))}
    saved_as_csv = {path.with_suffix(".xlsx") for path in paths.values() if path.suffix == ".csv"}
    tables = [
        name
        for name, path in paths.items()
        if path.suffix in _TABLES
        and path not in saved_as_csv
        and _NOT_HISTORY.isdisjoint(path.parts[:-1])
    ]
    wanted = [name for name in tables if _HISTORY.fullmatch(paths[name].name)]
    if not wanted and len(tables) != 1:
        raise UserError(
            f"{holder} is not an export of Letterboxd, Trakt or Netflix: it has no ratings.csv, "
            "diary.csv, watched.csv, watchlist.csv or ratings JSON. Nor does it hold any videos. "
            "Name the files to import."
        )
    return wanted or tables, sorted(paths.keys() - (wanted or tables))


def too_large(name: str, limit: int) -> UserError:
    return UserError(
        f"{name} holds over {limit >> 20} MiB, which is more than one person's history. "
        "Check that it is the right file, or split it."
    )


def _other_spreadsheet(name: str) -> UserError:
    return UserError(
        f"{name} is in a spreadsheet's own format, or has a password. "
        "Save it as CSV or as a plain .xlsx, then import that."
    )
