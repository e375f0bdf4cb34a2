"""Cutting a ratings file into parts, and turning one part into checked arrays."""

import csv
import io
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from quietpick.server.corpus.columns import Table
from quietpick.server.corpus.reading import Reading
from quietpick.server.execution.pool import Pool
from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.dates import LATEST, DateError, parse_dates
from quietpick.shared.text.identifiers import WHOLE_NUMBER

MAX_ROW_BYTES = 2**20
MAX_ID_BYTES = 1000
MAX_RATING = 1e9
_PARQUET_ROW = 16  # bytes of text that take as much to parse


@dataclass(frozen=True)
class Part:
    """Rows of a Parquet file, or the rows of a text file that begin within a range of bytes.

    `quoted` says whether each end of the range falls within quotation marks.
    """

    table: Table
    start: int
    stop: int
    quoted: tuple[bool, bool] = (False, False)

    @property
    def size(self) -> int:
        """The part's bytes, as text."""
        return (self.stop - abs(self.start)) * (1 if self.table.layout.separator else _PARQUET_ROW)


@dataclass(frozen=True)
class Parsed:
    """One part's rows. A person is a 64-bit hash of their id, and an item indexes `ids`."""

    people: NDArray[np.uint64]
    items: NDArray[np.uint32]
    ratings: NDArray[np.float32]
    times: NDArray[Any] | None
    ids: pl.Series
    empty: int


def cut(table: Table, size: int) -> list[Part]:
    """Return a table's parts, which are ready to parse once `mark_quoted` has seen them."""
    path = table.file.path
    if table.file.is_parquet:
        rows = pl.scan_parquet(path, glob=False).select(pl.len()).collect().item()
        step = size // _PARQUET_ROW
        return [Part(table, at, min(at + step, rows)) for at in range(0, rows, step)]
    with path.open("rb") as file:
        top = sum(map(len, islice(file, table.layout.skip))) or 3 * (
            file.read(3) == b"\xef\xbb\xbf"
        )
    end = path.stat().st_size
    return [
        Part(table, at if at > top else -at, min(at + size, end)) for at in range(top, end, size)
    ]


def mark_quoted(pool: Pool, batches: list[list[Part]]) -> list[list[Part]]:
    """Work out which parts begin or end within quotation marks."""
    tasks = [pool.submit(_odd_quotes, batch) for batch in batches]
    marked: list[list[Part]] = []
    after = False
    for batch, odd in zip(batches, pool.gather("Scanning", tasks, len(tasks)), strict=True):
        marked.append([])
        for part, flips in zip(batch, odd, strict=True):
            before = after and part.start > 0
            after = before != flips
            marked[-1].append(replace(part, quoted=(before, after)))
    return marked


def _odd_quotes(batch: list[Part]) -> list[bool]:
    return [
        bool(part.table.layout.separator)
        and _count(part.table.file.path, abs(part.start), part.size, b'"') % 2 == 1
        for part in batch
    ]


def _count(path: Path, start: int, size: int, what: bytes) -> int:
    total = 0
    with path.open("rb") as file:
        file.seek(start)
        while size and (data := file.read(min(size, 2**18))):
            total += data.count(what) if what in data else 0
            size -= len(data)
    return total


def _row_start(file: BinaryIO, at: int, quoted: bool, name: str) -> int:
    """Return where the next row begins after byte `at`. Zero or less names a row's start."""
    if at <= 0:
        return -at
    file.seek(at)
    while (line := file.readline(MAX_ROW_BYTES)) and file.tell() - at < MAX_ROW_BYTES:
        quoted ^= line.count(b'"') % 2 == 1
        if not quoted:
            return file.tell()
    if line:
        raise UserError(
            f"{name} has a row of over {MAX_ROW_BYTES:,} bytes, or a quotation mark that is "
            f"never closed, before byte {at:,}. Correct it, then try again."
        )
    return file.tell()


def _text(part: Part) -> tuple[int, bytes]:
    """Return a part's first byte and its text, with a separator of one byte."""
    name, separator = part.table.file.name, part.table.layout.separator
    with part.table.file.path.open("rb") as file:
        start = _row_start(file, part.start, part.quoted[0], name)
        stop = _row_start(file, part.stop, part.quoted[1], name)
        file.seek(start)
        data = file.read(max(min(stop, part.table.file.path.stat().st_size) - start, 0))
    if separator == "::":
        return start, data.replace(b"::", b"\x1f")
    if separator == " ":
        return start, re.sub(rb"(?m)^ +| +(?= )", b"", data)
    if b'"' in data and (b' "' in data or b'" ' in data):
        # polars takes a quotation mark for one only at the very edge of a cell.
        data = re.sub(rb' *("[^"]*(?:""[^"]*)*") *', rb"\1", data)
    return start, data


def _frame(part: Part) -> pl.LazyFrame:
    """Return the part's columns, named by their roles, and `extra` for a cell too many."""
    table = part.table
    if not table.layout.separator:
        rows = pl.scan_parquet(table.file.path, glob=False).slice(
            part.start, part.stop - part.start
        )
        kinds = rows.collect_schema().dtypes()
        return rows.select(
            **{role: _as_text(pl.nth(at), kinds[at]) for role, at in table.columns.items()},
            extra=pl.lit(None, pl.String),
        )
    width, colons = len(table.layout.names), table.layout.separator == "::"
    separator = "\x1f" if colons else table.layout.separator
    # A header of our own fixes the number of columns, whatever the first row has.
    header = separator.join(map(str, range(width + 1))).encode() + b"\n"
    rows = pl.scan_csv(
        header + _text(part)[1],
        separator=separator,
        quote_char=None if colons else '"',
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    columns = {role: pl.nth(at) for role, at in table.columns.items()}
    return rows.select(**columns, extra=pl.nth(width))


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_temporal():
        column = column.dt.epoch("s")
    return (column.cast(pl.Int8) if kind == pl.Boolean else column).cast(pl.String)


def _place(part: Part, row: int) -> tuple[str, int]:
    """Return the file and the line on which a row of the part begins. Only errors need this."""
    table = part.table
    if not table.layout.separator:
        return table.file.name, part.start + row + 1
    start, data = _text(part)
    separator = "\x1f" if table.layout.separator == "::" else table.layout.separator
    csv.field_size_limit(len(data) + tables.MAX_CELL)
    reader = csv.reader(io.StringIO(data.decode().replace("\r", "")), delimiter=separator)
    for _ in islice(reader, row):
        pass
    return table.file.name, _count(table.file.path, 0, start, b"\n") + reader.line_num + 1


class _BadRow(Exception):
    def __init__(self, rows: "pl.Series | NDArray[np.bool_]", problem: str) -> None:
        self.row, self.problem = int(np.argmax(np.asarray(rows))), problem


def parse(part: Part, reading: Reading) -> Parsed:
    """Read a part, or raise an error that names its first bad row."""
    name = part.table.file.name
    try:
        return _parse(_frame(part).collect(), reading)
    except _BadRow as bad:
        if not bad.problem:
            raise tables.too_many_cells(*_place(part, bad.row)) from None
        unit = "line" if part.table.layout.separator else "row"
        raise UserError(f"{name}, {unit} {_place(part, bad.row)[1]}: {bad.problem}") from None
    except pl.exceptions.PolarsError:
        raise UserError(
            f"{name} is damaged, mixes encodings, or has a quotation mark out of place. "
            "Save it again as CSV in UTF-8, or as Parquet."
        ) from None


def _distinct(column: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """Return a column's distinct texts, trimmed, and each row's place among them."""
    categories = pl.Categories.random()
    coded = (column.fill_null("") if column.null_count() else column).cast(
        pl.Categorical(categories)
    )
    return categories.to_series().str.strip_chars(), coded.to_physical().to_numpy()


def _as_ids(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars()
    decimal = texts.str.contains_any([".0", ",0"]).any()
    return texts.str.replace(WHOLE_NUMBER, "${1}") if decimal else texts


def _parse(frame: pl.DataFrame, reading: Reading) -> Parsed:
    if frame["extra"].null_count() < len(frame):
        extra = frame["extra"].fill_null("").str.strip_chars() != ""
        if extra.any():
            raise _BadRow(extra, "")
    # A person's rows usually come together, so each run of them is trimmed and hashed once.
    runs = frame["person"].rle().struct.unnest()
    names, lengths = _as_ids(runs["value"].fill_null("")), runs["len"].to_numpy()
    people = np.repeat(names.hash(0).to_numpy(), lengths)
    ids, items = _distinct(frame["item"])
    ids = _as_ids(ids)
    no_person = np.repeat((names == "").to_numpy(), lengths)
    no_item = (ids == "").to_numpy().take(items)
    ratings = _ratings(frame, reading)
    empty = no_person & no_item if ratings is None else np.isnan(ratings)
    if (bad := (no_person | no_item) & ~empty).any():
        raise _BadRow(bad, "the person or the item is missing. Fill it in, or remove the row.")
    if (long := (ids.str.len_bytes() > MAX_ID_BYTES) | ids.str.contains("\0", literal=True)).any():
        problem = f"the item's id is not text of up to {MAX_ID_BYTES:,} bytes. Correct it."
        raise _BadRow(long.to_numpy()[items], problem)
    times = _times(frame["time"], reading) if "time" in frame.columns else None
    keep = ~empty if empty.any() else slice(None)
    ratings = np.zeros(len(items), np.float32) if ratings is None else ratings
    times = None if times is None else times[keep]
    return Parsed(people[keep], items[keep], ratings[keep], times, ids, int(empty.sum()))


def _ratings(frame: pl.DataFrame, reading: Reading) -> NDArray[np.float32] | None:
    """Return each row's rating or rank, with NaN for an empty cell."""
    role = next((role for role in ("rating", "rank") if role in frame.columns), None)
    if role is None:
        return None
    texts, places = _distinct(frame[role])
    scale = reading.scale if role == "rating" else None
    values, problems = np.full(len(texts), np.nan, np.float32), {}
    for at, text in enumerate(texts):
        number = tables.parse_number(text)
        if number is not None and scale and not scale.low <= number <= scale.high:
            problems[at] = f"is off the scale of {scale}. Correct it, or change --scale."
        elif number is not None and abs(number) <= MAX_RATING:
            values[at] = number
        elif text:
            problems[at] = "is not a usable number. Correct it, or remove the row."
    if problems:
        bad = np.isin(places, list(problems))
        at = int(places[bad][0])
        raise _BadRow(bad, f"the {role} {texts[at][:40]!r} {problems[at]}")
    return values.take(places)


def _times(column: pl.Series, reading: Reading) -> NDArray[Any]:
    """Return Unix seconds, with minus infinity for an undated row."""
    seconds = column.cast(pl.UInt32, strict=False)
    if not seconds.null_count():
        return seconds.to_numpy()  # the usual case, in half the memory
    seconds = seconds.cast(pl.Float64)
    if seconds.null_count() > column.null_count():
        column = column.str.strip_chars().replace("", None)
        moments = column.str.replace("T", " ").str.strip_suffix("Z")
        seconds = column.cast(pl.Float64, strict=False).fill_null(
            moments.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False).dt.epoch("us") / 1e6
        )
    if seconds.null_count() > column.null_count():
        try:
            known = parse_dates(column.filter(seconds.is_null()).drop_nulls(), reading.dates)
        except DateError as error:
            problem = str(error.at(""))[2:] + " Add --dates dmy or mdy." * error.ambiguous
            raise _BadRow((column == error.text).fill_null(False), problem) from None
        seconds = seconds.fill_null(
            column.replace_strict(known, default=None, return_dtype=pl.Float64)
        )
    times = seconds.fill_null(np.nan).to_numpy(writable=True)
    times[~np.isfinite(times)] = -np.inf
    while times.max(initial=0) > LATEST:
        times[times > LATEST] /= 1000
    return times
