"""Cutting a ratings file into parts, and reading one part's cells.

polars reads a part whose every line is a tidy row. Any other part, and any in which a fault must be
given its line, is read by the rules that the client reads tables by, which is slower.
"""

import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

import polars as pl

from quietpick.server.corpus import json_lines, layouts
from quietpick.server.corpus.columns import Format, RatingsTable, is_value
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.text import tables

MAX_ROW_BYTES = 2**20
_PARQUET_ROW = 16  # bytes of text that take as much to parse
_USUAL_KINDS: dict[str, type[pl.DataType]] = {"rating": pl.Float32, "time": pl.UInt32}
"""Parsing these as numbers at once, and not as text first, saves a tenth of the reading."""
_BOM = b"\xef\xbb\xbf"


class UntidyQuotes(Exception):
    """Quotation marks may hide line breaks, so the parts must come from `cut_between_rows`."""


@dataclass(frozen=True)
class Part:
    """Rows of a Parquet file, or the lines of a text file that begin within a range of bytes.

    `lines_before` is known only if the range has been checked to hold whole rows.
    """

    table: RatingsTable
    start: int
    stop: int
    lines_before: int | None = None

    @property
    def size(self) -> int:
        """The part's bytes, as text."""
        parquet = self.table.format is Format.PARQUET
        return (self.stop - self.start) * (_PARQUET_ROW if parquet else 1)


def cut(table: RatingsTable, size: int) -> list[Part]:
    """Return parts of about `size` bytes, taking each line for a row."""
    path = table.file.path
    if table.format is Format.PARQUET:
        start, end = 0, pl.scan_parquet(path, glob=False).select(pl.len()).collect().item()
        size //= _PARQUET_ROW
    else:
        with path.open("rb") as file:
            start, end = sum(map(len, islice(file, table.layout.skip))), path.stat().st_size
    return [Part(table, at, min(at + size, end)) for at in range(start, end, size)]


def cut_between_rows(table: RatingsTable, size: int) -> list[Part]:
    """Like `cut`, but go through the whole file to see where its rows end."""
    if table.format is not Format.DELIMITED:
        return cut(table, size)
    name, skip = table.file.name, table.layout.skip
    with table.file.path.open("rb") as file:
        top = sum(map(len, islice(file, skip)))
        if not any(b'"' in data for data in iter(lambda: file.read(2**18), b"")):
            return cut(table, size)
        end, line = top, skip
        recent: deque[str] = deque(maxlen=MAX_ROW_BYTES)  # the lines of the row being read

        def lines() -> Iterator[str]:
            nonlocal end, line
            end, line = file.seek(top), skip
            for data in iter(lambda: _line(file, name), b""):
                end, line = end + len(data), line + 1
                recent.append(_decode(data, table, line))
                yield recent[-1]

        table = replace(table, layout=tables.settle_quoting(lines, table.layout, name))
        parts, start, before = [], top, skip
        for first, cells in tables.rows_of(lines(), table.layout, name):
            if table.protected and line > first:
                _check_swallows_no_row(table, first, cells, list(recent)[first - line :])
            recent.clear()
            if end - start >= size:
                parts.append(Part(table, start, end, before))
                start, before = end, line
    return [*parts, Part(table, start, end, before)] if end > start else parts


def _check_swallows_no_row(
    table: RatingsTable, first: int, cells: list[str], more: list[str]
) -> None:
    """Refuse a row if any of its further lines could be somebody else's row.

    One person's stray quotation marks would otherwise remove all the rows between them.
    """
    person, item = table.columns["person"], table.columns["item"]
    for line in more:
        other = [cell.strip() for cell in line.split(table.layout.separator)]
        if not max(person, item) < len(other) <= len(cells):
            continue
        rating = "".join(other[table.columns[table.valued] :][:1]) if table.valued else "1"
        is_own_end = line is more[-1] and (other[person], other[item]) == (
            cells[person],
            cells[item],
        )
        if other[person] and other[item] and is_value(rating) and not is_own_end:
            raise UserError(
                f"{table.file.name}, line {first}: a quotation mark opens a cell that holds what "
                "may be other rows. Correct that line or, if the cell is right, remove its column."
            )


def read_quickly(part: Part) -> pl.DataFrame | None:
    """Return the part's columns, named by their roles, or None if it needs `read_with_lines`."""
    table = part.table
    if table.format is Format.PARQUET:
        return _read_parquet(part).drop("line")
    data = _bytes(part)[1]
    try:
        if table.format is Format.JSON_LINES:
            return _read_json(table, data)
        return _read_delimited(part, data)
    except pl.exceptions.PolarsError:
        return None


def read_with_lines(part: Part) -> pl.DataFrame:
    """Return the same columns, and `line`. A row that cannot be read is refused, with its line."""
    table = part.table
    if table.format is Format.PARQUET:
        return _read_parquet(part)
    start, data = _bytes(part)
    before = _count_lines(table, start) if part.lines_before is None else part.lines_before
    lines = [_decode(line, table, at) for at, line in enumerate(io.BytesIO(data), before + 1)]
    if table.format is Format.JSON_LINES:
        return _read_json_with_lines(table, lines, before)
    found = tables.rows_of(iter(lines), replace(table.layout, skip=before), table.file.name)
    rows = [(line, *(cells[at] for at in table.columns.values())) for line, cells in found]
    blank = sum(not line.strip(table.layout.separator + " \n") for line in lines)
    rows += [(0, *[""] * len(table.columns))] * blank  # so that they are counted
    schema = {"line": pl.Int64, **dict.fromkeys(table.columns, pl.String)}
    return pl.DataFrame(rows, schema, orient="row")


def _read_delimited(part: Part, data: bytes) -> pl.DataFrame | None:
    table, separator = part.table, part.table.layout.separator
    if table.protected and not any(table.layout.header):
        _check_one_separator(table, data)
    quoted = separator != "::" and b'"' in data
    if separator == "::":
        data, separator = data.replace(b"::", b"\x1f"), "\x1f"
    elif separator == " ":
        data = re.sub(rb"(?m)^ +| +(?= )", b"", data)
    whole_rows = part.lines_before is not None
    if quoted and not _is_tidy(data, separator, whole_rows and table.layout.quoted):
        if whole_rows:
            return None
        raise UntidyQuotes
    width = len(table.layout.header)
    places = {**table.columns, "extra": width}

    def read(kinds: dict[str, type[pl.DataType]]) -> pl.DataFrame:
        typed = {at: kinds.get(role, pl.String) for role, at in places.items()}
        rows = pl.scan_csv(
            data,
            has_header=False,
            separator=separator,
            quote_char='"' if quoted else None,
            schema={str(at): typed.get(at, pl.String) for at in range(width + 1)},
            missing_columns="insert",
            truncate_ragged_lines=True,
        )
        return rows.select(**{role: pl.nth(at) for role, at in places.items()}).collect()

    try:
        frame = read(_USUAL_KINDS)
    except pl.exceptions.PolarsError:
        frame = read({})
    extra = frame.drop_in_place("extra")
    too_wide = extra.null_count() < len(extra) and (extra.str.strip_chars() != "").any()
    return None if too_wide else frame


def _check_one_separator(table: RatingsTable, data: bytes) -> None:
    """Without a header the first row chose the separator, so every row must choose the same."""
    preferred = layouts.SEPARATORS[: layouts.SEPARATORS.index(table.layout.separator)]
    if other := next((separator for separator in preferred if separator.encode() in data), None):
        raise UserError(
            f"{table.file.name} has no header, and its rows hold both {other!r} and "
            f"{table.layout.separator!r}. Add a header, to show which of them divides the cells."
        )


def _is_tidy(data: bytes, separator: str, line_breaks: bool) -> bool:
    """Whether quotation marks only ever enclose whole cells, as polars takes for granted."""
    gap = rf"\x{ord(separator):02x}"
    inside = '[^"]' if line_breaks else r'[^"\n\t]' if separator == "\t" else r'[^"\n]'
    cell = rf'(?:"(?:{inside}|"")*"\r?|[^"\n{gap}]*)'
    text = pl.Series([data.decode(errors="replace")])
    return bool(text.str.contains(rf"\A{cell}(?:[\n{gap}]{cell})*\z").item())


def _read_parquet(part: Part) -> pl.DataFrame:
    table = part.table
    rows = pl.scan_parquet(table.file.path, glob=False).slice(part.start, part.stop - part.start)
    kinds, cells = rows.collect_schema().dtypes(), {}
    try:
        frame = rows.select(**{role: pl.nth(at) for role, at in table.columns.items()}).collect()
    except pl.exceptions.PolarsError:
        raise UserError(f"{table.file.name} is a damaged Parquet file. Write it again.") from None
    for role, at in table.columns.items():
        column = frame[role]
        try:
            if role == "person" and kinds[at] == pl.Binary:
                column = _binary_ids(column)
            cells[role] = (column.dt.epoch("s") if kinds[at].is_temporal() else column).cast(str)
        except pl.exceptions.PolarsError:
            raise UserError(
                f"{table.file.name}: the column {table.layout.spelled(at)} holds {kinds[at]} "
                "values that are not text or numbers. Write it as text, then try again."
            ) from None
    return pl.DataFrame(cells).with_row_index("line", part.start + 1)


def _binary_ids(column: pl.Series) -> pl.Series:
    """Spell people's ids as text, even if they are raw bytes such as a UUID's."""
    spelled = {raw: raw.decode(errors="backslashreplace") for raw in column.drop_nulls().unique()}
    return column.replace_strict(spelled, default=None, return_dtype=pl.String)


def _read_json(table: RatingsTable, data: bytes) -> pl.DataFrame:
    keys = {role: table.layout.header[at] for role, at in table.columns.items()}
    return json_lines.read_objects(data, keys, table.row_labels)


def _read_json_with_lines(table: RatingsTable, lines: list[str], before: int) -> pl.DataFrame:
    numbered = {number: line for number, line in enumerate(lines, before + 1) if line.strip()}
    try:
        frame = _read_json(table, json_lines.rewritten(numbered.items(), table.file.name) or b"{}")
    except pl.exceptions.PolarsError:
        raise UserError(
            f"{table.file.name} has JSON that cannot be read, after line {before}. Save it as CSV."
        ) from None
    return frame.head(len(numbered)).with_columns(line=pl.Series(list(numbered), dtype=pl.Int64))


def _bytes(part: Part) -> tuple[int, bytes]:
    """Return where a part's first line begins, and its lines."""
    with part.table.file.path.open("rb") as file:
        start, stop = (_line_start(file, at, part.table) for at in (part.start, part.stop))
        file.seek(start)
        return start, file.read(stop - start).removeprefix(_BOM)


def _line_start(file: BinaryIO, at: int, table: RatingsTable) -> int:
    """Return the first place, from byte `at` on, where a line begins."""
    return file.seek(at - 1) + len(_line(file, table.file.name)) if at else 0


def _line(file: BinaryIO, name: str) -> bytes:
    line = file.readline(MAX_ROW_BYTES)
    if len(line) == MAX_ROW_BYTES:
        raise UserError(
            f"{name} has a line of over {MAX_ROW_BYTES:,} bytes, near byte {file.tell():,}. "
            "Correct it, then try again."
        )
    return line


def _decode(line: bytes, table: RatingsTable, number: int) -> str:
    try:
        return line.decode().lstrip("\ufeff").replace("\r", "")
    except UnicodeError:
        raise SettingError(
            f"{table.file.name}, line {number} is not in UTF-8.",
            "Save the whole file as UTF-8, or name its encoding, as in {encoding} cp1252.",
        ) from None


def _count_lines(table: RatingsTable, size: int) -> int:
    with table.file.path.open("rb") as file:
        sizes = (min(2**20, size - at) for at in range(0, size, 2**20))
        return sum(file.read(each).count(b"\n") for each in sizes)
