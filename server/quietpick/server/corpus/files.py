"""Finding a corpus's files in a file, folder or archive, and unpacking what must be unpacked."""

import gzip
import io
import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import encoding_of

MAX_MEMBERS = 100_000
MAX_RATIO = 100
"""An archive may unpack to this many times its size. Real ratings reach about 5."""

_TABLES = (".csv", ".tsv", ".dat", ".txt", ".parquet", ".pq", ".gz", ".data")
_RATINGS = ("ratings", "rating")
_ITEMS = ("movies", "books", "items")
_SAMPLE = 2**16


@dataclass(frozen=True)
class File:
    """A readable file, and the name by which its owner knows it."""

    path: Path
    name: str

    @property
    def is_parquet(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(4) == b"PAR1"

    def sample(self) -> bytes:
        """Return the top of the file, ending between two characters in any of our encodings."""
        with self.path.open("rb") as file:
            top = file.read(_SAMPLE)
        end = max(top.rfind(b"\n"), top.rfind(b"\r"))
        if len(top) < _SAMPLE or end < 0:
            return top
        return top[: end + 1 + top.startswith(b"\xff\xfe")]


@dataclass(frozen=True)
class Files:
    ratings: list[File]
    items: File | None
    links: File | None


def locate(source: Path, items: Path | None, scratch: Path) -> Files:
    """Find the ratings, the catalogue and the links. Unpacked copies go into `scratch`."""
    for path in (source, items):
        if path and not path.exists():
            raise UserError(f"{path} does not exist. Check the path, then try again.")
    try:
        if source.is_dir():
            names = [path.relative_to(source).as_posix() for path in source.glob("*")]
            names += [path.relative_to(source).as_posix() for path in source.glob("*/*")]
            roles = [
                [File(source.absolute() / n, str(source / n)) for n in r]
                for r in _roles(names, source)
            ]
        elif source.suffix.lower() == ".zip":
            roles = _unzip(source, scratch)
        else:
            roles = [[File(source.absolute(), str(source))], [], []]
        if items:
            roles[1] = [File(items, str(items))]
        ratings, catalogues, links = ([_gunzip(file, scratch) for file in role] for role in roles)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError):
        raise UserError(
            f"{source} is a damaged or encrypted archive. Unpack it, or get a new copy."
        ) from None
    ratings = [_as_utf8(file, scratch) for file in ratings]
    return Files(ratings, next(iter(catalogues), None), next(iter(links), None))


def _roles(names: list[str], source: Path) -> list[list[str]]:
    """Sort the names in a folder or an archive into ratings, catalogue and links."""
    paths = [
        path
        for path in sorted(map(PurePosixPath, names))
        if path.suffix.lower() in _TABLES
        and not any(part.startswith((".", "_")) for part in path.parts)
        and not path.name.lower().startswith(("readme", "licen"))
    ]

    def named(*stems: str) -> list[PurePosixPath]:
        found = [path for path in paths if path.name.lower().partition(".")[0] in stems]
        found = [path for path in found if len(path.parts) == min(len(p.parts) for p in found)]
        if len(found) > 1:
            raise UserError(
                f"{source} holds both {found[0]} and {found[1]}. "
                "Name the ratings file itself, and the catalogue with --items."
            )
        return found

    items, links = named(*_ITEMS), named("links")
    ratings = named(*_RATINGS) or [path for path in paths if path not in items + links]
    # Parts of one table differ only in their numbers and ids, so they begin alike.
    if len({path.name[:1] + path.suffix for path in ratings if not path.name[0].isdigit()}) > 1:
        ratings = []
    if not ratings:
        raise UserError(
            f"{source} holds no ratings file, such as ratings.csv, and no set of parts named "
            "alike, such as part-1.csv and part-2.csv. Name the ratings file itself."
        )
    return [list(map(str, role)) for role in (ratings, items, links)]


def _unzip(source: Path, scratch: Path) -> list[list[File]]:
    with zipfile.ZipFile(source) as archive:
        if len(archive.namelist()) > MAX_MEMBERS:
            raise UserError(f"{source} holds over {MAX_MEMBERS:,} files. Unpack its ratings.")
        members = {str(PurePosixPath(member.filename)): member for member in archive.infolist()}
        roles = _roles(list(members), source)
        _check_ratio(sum(members[name].file_size for role in roles for name in role), source)
        return [
            [_copy(archive.open(members[name]), f"{source}/{name}", scratch) for name in role]
            for role in roles
        ]


def _check_ratio(size: int, archive: Path) -> None:
    if size > max(MAX_RATIO * archive.stat().st_size, 2**26):
        raise UserError(
            f"{archive} unpacks to over {MAX_RATIO} times its size, which ratings never do. "
            "If you trust it, unpack it yourself."
        )


def _gunzip(file: File, scratch: Path) -> File:
    if not file.name.lower().endswith(".gz"):
        return file
    with gzip.open(file.path) as packed, _draft(scratch) as copy:
        while chunk := packed.read(2**24):
            copy.write(chunk)
            _check_ratio(copy.tell(), file.path)
    return File(Path(copy.name), file.name)


def _as_utf8(file: File, scratch: Path) -> File:
    """Return the file, or a copy of it in UTF-8 with line feeds, which can be read in parts."""
    if file.is_parquet:
        return file
    sample = file.sample()
    encoding = encoding_of(sample, file.name)
    if encoding == "utf_8" and (b"\n" in sample or b"\r" not in sample):
        return file
    with file.path.open(encoding=encoding) as text, _draft(scratch) as copy:
        try:
            with io.TextIOWrapper(copy, "utf-8", newline="\n") as utf8:
                shutil.copyfileobj(text, utf8)
        except UnicodeError:
            raise UserError(f"{file.name} mixes encodings. Save it as UTF-8.") from None
    return File(Path(copy.name), file.name)


def _draft(scratch: Path) -> IO[bytes]:
    return tempfile.NamedTemporaryFile(dir=scratch, delete=False)


def _copy(stream: IO[bytes], name: str, scratch: Path) -> File:
    with stream, _draft(scratch) as copy:
        shutil.copyfileobj(stream, copy, 2**20)
    return File(Path(copy.name), name)
