"""Finding a corpus's files in a file, folder or archive, and unpacking what must be unpacked."""

import codecs
import gzip
import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.release.file import MAGIC
from quietpick.shared.text.tables import MAX_CELL, encoding_of

MAX_MEMBERS = 100_000
MAX_RATIO = 100
"""An archive may unpack to this many times its size. Real ratings reach about 5."""

_TABLES = (
    *(".csv", ".tsv", ".dat", ".txt", ".parquet", ".pq", ".gz"),
    *(".jsonl", ".ndjson", ".data", ".inter", ".item"),
)
# u.data and u.item are MovieLens 100K's, and .inter and .item are RecBole's.
_RATINGS = re.compile(
    r"(?:ratings?(?:[-_. ]*(?:part)?[-_ (]*(?P<part>[0-9]+)\)?)?\.[a-z.]+|u\.data|.*\.inter)(\.gz)?"
)
_ITEMS = re.compile(r"(movies|books|items|anime)\..*|.*\.item(\.gz)?")
_LINKS = re.compile(r"links\..*")
_TAGS = re.compile(r"tags\..*")
_SAMPLE = 2**16
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class CorpusFile:
    """A readable file, and the name by which its owner knows it."""

    path: Path
    name: str

    @property
    def is_parquet(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(4) == b"PAR1"

    def content(self, most: int) -> bytes:
        """Return the whole of a file of up to `most` bytes, unpacked if it is gzipped."""
        packed = self.path.suffix.lower() == ".gz"
        data = io.BytesIO()
        try:
            for chunk in _unpacked(self.path) if packed else _chunks(self.path.open("rb")):
                if data.write(chunk) and data.tell() > most:
                    raise UserError(
                        f"{self.name} is over {most:,} bytes. Keep only the columns used."
                    )
        except _DAMAGED:
            raise _damaged(self.name) from None
        return data.getvalue()

    def sample(self) -> bytes:
        """Return the top of the file, ending between two characters in any of our encodings."""
        with self.path.open("rb") as file:
            top = file.read(_SAMPLE)
            if len(top) == _SAMPLE and b"\n" not in top and b"\r" not in top:
                top += file.readline(MAX_CELL)
        end = max(top.rfind(b"\n"), top.rfind(b"\r"))
        if len(top) < _SAMPLE or end < 0:
            return top
        return top[: end + 1 + top.startswith(b"\xff\xfe")]


@dataclass(frozen=True)
class Files:
    ratings: list[CorpusFile]
    items: CorpusFile | None
    links: CorpusFile | None
    tags: CorpusFile | None
    passed_over: tuple[str, ...] = ()


class _Roles(NamedTuple):
    """Names in a folder or an archive. Only the ratings may have more than one file."""

    ratings: list[str]
    items: list[str]
    links: list[str]
    tags: list[str]


def locate(
    source: Path,
    items: Path | None,
    scratch: Path,
    protected: bool = False,
    encoding: str | None = None,
) -> Files:
    """Find a corpus's files. Unpacked copies go into `scratch`.

    Tags are people's data, so they are passed over if the corpus is `protected`.
    """
    for path in (source, items):
        if path and not path.exists():
            raise UserError(f"{path} does not exist. Check the path, then try again.")
    try:
        if source.is_dir():
            names = _names_in(source)
            roles = _roles(names, source, items, protected)
            files = {n: CorpusFile(source.absolute() / n, str(source / n)) for n in chain(*roles)}
        elif source.suffix.lower() == ".zip":
            names, roles, files = _unzip(source, items, scratch, protected)
        else:
            tags = source.with_name("tags.csv")
            tagged = items and not protected and _RATINGS.fullmatch(source.name) and tags.is_file()
            names, roles = [], _Roles([str(source)], [], [], [str(tags)] if tagged else [])
            files = {name: CorpusFile(Path(name).absolute(), name) for name in chain(*roles)}
        files = {name: _gunzip(file, scratch) for name, file in files.items()}
    except _DAMAGED:
        raise _damaged(str(source)) from None
    unread = (name for name in names if name not in files and _is_data(name))
    return Files(
        [_as_utf8(files[name], scratch, protected, encoding) for name in roles.ratings],
        files[roles.items[0]] if roles.items else CorpusFile(items, str(items)) if items else None,
        files[roles.links[0]] if roles.links else None,
        files[roles.tags[0]] if roles.tags else None,
        tuple(sorted(name for name in unread if not items or source / name != items)),
    )


def check_output(out: Path, *inputs: Path | None) -> None:
    """Refuse to write over an input, or to put among a folder's tables what would pass for one."""
    for path in filter(None, inputs):
        folder = path.is_dir()
        files = [path / name for name in _names_in(path) if _is_table(name)] if folder else [path]
        inside = folder and _is_table(out.name) and out.resolve().is_relative_to(path.resolve())
        if inside or (out.exists() and any(file.exists() and out.samefile(file) for file in files)):
            raise UserError(
                f"Writing {out} would change the corpus's own files. Nothing was written. "
                "Name another file, such as ours.qpk."
            )


def check_replaceable(out: Path) -> None:
    """Refuse to write a release over a file that holds anything else."""
    if out.is_file() and out.suffix.lower() != ".qpk":
        with out.open("rb") as file:
            if file.read(len(MAGIC)) not in (b"", MAGIC):
                raise UserError(
                    f"The release would replace {out}, which is not one. Nothing was written. "
                    "Name another file, such as ours.qpk."
                )


def _names_in(folder: Path) -> list[str]:
    """List files two levels deep, and any deeper folder as a name that ends in a slash."""
    paths = [*(path for path in folder.glob("*") if not path.is_dir()), *folder.glob("*/*")]
    return [path.relative_to(folder).as_posix() + "/" * path.is_dir() for path in paths]


def _is_data(name: str) -> bool:
    """Whether a file may hold data, unlike a hidden file, a README, a licence or a release."""
    path = PurePosixPath(name.lower())
    hidden = any(part.startswith((".", "_")) for part in path.parts)
    return not (hidden or path.name.startswith(("readme", "licen")) or path.suffix == ".qpk")


def _is_table(name: str) -> bool:
    return _is_data(name) and name.lower().endswith(_TABLES)


def _roles(names: list[str], source: Path, catalogue: Path | None, protected: bool) -> _Roles:
    paths = sorted(PurePosixPath(name) for name in names if _is_table(name))
    paths = [path for path in paths if source / path != catalogue]

    def named(pattern: re.Pattern[str]) -> list[PurePosixPath]:
        """Return the topmost files of such a name, one for each part's number."""
        found = {path: match for path in paths if (match := pattern.fullmatch(path.name.lower()))}
        depth = min((len(path.parts) for path in found), default=0)
        parts: dict[int, PurePosixPath] = {}
        for path in (path for path in found if len(path.parts) == depth):
            first = parts.setdefault(int(found[path].groupdict().get("part") or -1), path)
            if first != path:
                raise SettingError(
                    f"{source} holds both {first} and {path}.",
                    "Name the ratings file itself, and the catalogue with {items}.",
                )
        return [parts[number] for number in sorted(parts)]

    items, links, ratings = named(_ITEMS), named(_LINKS), named(_RATINGS)
    tags = [path for path in paths if _TAGS.fullmatch(path.name.lower())]
    others = [path for path in paths if path not in items + links + tags]
    # Parts of one table differ only in their numbers and ids, so they begin alike.
    alike = len({path.name[:1] + path.suffix for path in others if not path.name[0].isdigit()}) <= 1
    ratings = ratings or (others if alike else [])
    if not ratings:
        raise UserError(
            f"{source} holds no ratings file, such as ratings.csv, and no set of parts named "
            "alike, such as part-1.csv and part-2.csv. Name the ratings file itself."
        )
    items = [] if catalogue else items
    links = links if items or catalogue else []
    beside = [path for path in tags if path.parent == ratings[0].parent]
    tags = beside[:1] if (items or catalogue) and not protected else []
    return _Roles(*(list(map(str, role)) for role in (ratings, items, links, tags)))


def _unzip(
    source: Path, catalogue: Path | None, scratch: Path, protected: bool
) -> tuple[list[str], _Roles, dict[str, CorpusFile]]:
    """Return the names in an archive, their roles, and unpacked copies of those that have one."""
    with zipfile.ZipFile(source) as archive:
        if len(archive.namelist()) > MAX_MEMBERS:
            raise UserError(f"{source} holds over {MAX_MEMBERS:,} files. Unpack its ratings.")
        members = {
            str(PurePosixPath(member.filename)): member
            for member in archive.infolist()
            if not member.is_dir()
        }
        roles = _roles(list(members), source, catalogue, protected)
        _check_ratio(sum(members[name].file_size for name in chain(*roles)), source)
        files = {
            name: _copy(archive.open(members[name]), f"{source}/{name}", scratch)
            for name in chain(*roles)
        }
    return list(members), roles, files


def _check_ratio(size: int, archive: Path) -> None:
    if size > max(MAX_RATIO * archive.stat().st_size, 2**26):
        raise UserError(
            f"{archive} unpacks to over {MAX_RATIO} times its size, which ratings never do. "
            "If you trust it, unpack it yourself."
        )


def _damaged(name: str) -> UserError:
    return UserError(f"{name} is a damaged or encrypted archive. Unpack it, or get a new copy.")


def _chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    with stream:
        yield from iter(lambda: stream.read(2**22), b"")


def _unpacked(path: Path) -> Iterator[bytes]:
    size = 0
    for chunk in _chunks(gzip.GzipFile(path)):
        _check_ratio(size := size + len(chunk), path)
        yield chunk


def _gunzip(file: CorpusFile, scratch: Path) -> CorpusFile:
    if not file.name.lower().endswith(".gz"):
        return file
    with _draft(scratch) as copy:
        copy.writelines(_unpacked(file.path))
    return CorpusFile(Path(copy.name), file.name)


def _as_utf8(file: CorpusFile, scratch: Path, protected: bool, encoding: str | None) -> CorpusFile:
    """Return the file, or a copy of it in UTF-8 with line feeds, which can be read in parts."""
    if file.is_parquet:
        return file
    sample = file.sample()
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)):
        encoding = "utf-8" if sample.startswith(codecs.BOM_UTF8) else "utf-16"
    # Under protection nothing is guessed, since one person's name could change the guess.
    encoding = encoding or (
        "utf-8" if protected or _is_ascii(sample) else encoding_of(sample, file.name)
    )
    ends_lines_with_returns = re.match(rb"[^\r\n]*\r(?!\r*\n)", sample)
    if codecs.lookup(encoding).name in ("utf-8", "ascii") and not ends_lines_with_returns:
        return file
    with file.path.open(encoding=encoding) as text, _draft(scratch) as copy:
        try:
            with io.TextIOWrapper(copy, "utf-8", newline="\n") as utf8:
                shutil.copyfileobj(text, utf8)
        except UnicodeError:
            raise SettingError(
                f"{file.name} is not all in the encoding {encoding}.",
                "Save it as UTF-8, or name the right one with {encoding}.",
            ) from None
    return CorpusFile(Path(copy.name), file.name)


def _is_ascii(sample: bytes) -> bool:
    """Most corpora are, and need not wait for the library that knows encodings to load."""
    return sample.isascii() and b"\0" not in sample


def _draft(scratch: Path) -> IO[bytes]:
    return tempfile.NamedTemporaryFile(dir=scratch, delete=False)


def _copy(stream: IO[bytes], name: str, scratch: Path) -> CorpusFile:
    with stream, _draft(scratch) as copy:
        shutil.copyfileobj(stream, copy, 2**20)
    return CorpusFile(Path(copy.name), name)
