"""Text tables as people and spreadsheets save them: encoding, separator, header and numbers."""

import _csv
import csv
import io
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TypeVar

from quietpick.shared.errors import UserError

SEPARATORS = ("::", "\t", ";", ",", "|")
HEADER_LINES = 50
"""The header must be among this many lines at the top."""
FENCE = "```"
"""Ends a table that was copied from Markdown, and counts as an empty row."""
MAX_CELL = 2**20
MAX_HISTORY = 200_000

T = TypeVar("T")
NumberedRow = tuple[int, list[str]]

_FIELD_TYPE = re.compile(r":(token|float)(_seq)?\s*$")  # RecBole writes `user_id:token`
_QUOTED = re.compile('"(?:[^"]|"")*"')
_GROUPED = re.compile(r"\d{1,3}([,.\s'\u2019]\d{3})+")
_TOTALS = ("total", "totals", "sum", "average", "mean")
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")


class StrayQuote(UserError):
    """Takes the file's name and the line."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]}, line {self.args[1]}: a quotation mark is out of place, or a cell is "
            f"over {MAX_CELL:,} characters. Correct that line, then try again."
        )


@dataclass(frozen=True)
class Layout:
    """How a table is written. `header` is as the file spells it; `skip` lines precede the rows."""

    separator: str
    header: tuple[str, ...]
    skip: int
    quoted: bool = True

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The header, reduced by `label`."""
        return tuple(map(label, self.header))

    def spelled(self, at: int) -> str:
        """Name a column for a message: as the file does, or else by its number."""
        return self.header[at].strip()[:40] or f"column {at + 1}"

    def find(self, *names: str) -> int | None:
        """Return the position of the first of `names` that the table has."""
        return next((self.names.index(name) for name in names if name in self.names), None)


def encoding_of(data: bytes, name: str) -> str:
    """Return the encoding of a text file, which is one of those that spreadsheets save."""
    return _decoded(data, name)[1]


def decode(data: bytes, name: str) -> str:
    return _decoded(data, name)[0]


def _decoded(data: bytes, name: str) -> tuple[str, str]:
    """A byte-order mark comes first, and then UTF-8. Any bytes at all are valid Latin-1."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    if found.unicode_markup is None or "\0" in found.unicode_markup:
        raise UserError(f"{name} is not a text file. Save it as CSV in UTF-8, then try again.")
    return found.unicode_markup.lstrip("\ufeff"), found.original_encoding or "utf-8"


def label(name: str) -> str:
    """Reduce a column's name to lower-case letters and digits: `Movie_ID` is `movieid`."""
    return "".join(filter(str.isalnum, _FIELD_TYPE.sub("", name).casefold()))


def split(line: str, separator: str) -> list[str]:
    """Return the cells of one line."""
    try:
        return next(_reader(iter([line]), separator), [])
    except csv.Error:
        return []


def top_lines(text: str) -> list[str]:
    return list(islice(io.StringIO(text[:MAX_CELL], newline=None), HEADER_LINES))


def find_header(text: str, recognised: Callable[[tuple[str, ...]], int]) -> Layout | None:
    """Find the line, and its separator, in which `recognised` counts the most column names."""
    layouts = [
        Layout(separator, tuple(split(line, separator)), number)
        for number, line in enumerate(top_lines(text), 1)
        for separator in (*SEPARATORS, " ")
        if separator in line or separator == "\t"
    ]
    # Spaces divide cells only where nothing else does: a title is made of words, too.
    best = max(
        layouts,
        key=lambda line: (
            min(recognised(line.names), 1) / 2 if line.separator == " " else recognised(line.names)
        ),
        default=None,
    )
    return best if best and recognised(best.names) else None


def read_rows(text: str, layout: Layout, name: str) -> Iterator[NumberedRow]:
    """Yield each row that is not empty, with its line number and one trimmed cell for each name."""

    def lines() -> Iterator[str]:
        # A StringIO would hold four bytes for each character.
        stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=None)
        return islice(stream, layout.skip, None)

    return rows_of(lines(), settle_quoting(lines, layout, name) if '"' in text else layout, name)


def settle_quoting(lines: Callable[[], Iterator[str]], layout: Layout, name: str) -> Layout:
    """Find out whether quotation marks enclose cells. Many programs write tabs without them."""
    if layout.separator != "\t":
        return layout
    try:
        deque(rows_of(lines(), layout, name), 0)
    except StrayQuote:
        if len(layout.header) > 1 and not all("\t" in line or line.isspace() for line in lines()):
            raise
        return replace(layout, quoted=False)
    return layout


def rows_of(lines: Iterator[str], layout: Layout, name: str) -> Iterator[NumberedRow]:
    """Like `read_rows`, for the lines that follow the `layout.skip` first. It reads none ahead."""
    width, line = len(layout.header), layout.skip
    reader = _reader(lines, layout.separator, layout.quoted)
    try:
        for row in reader:
            first, line = line + 1, layout.skip + reader.line_num
            if line > first and _holds_rows(row, layout.separator):
                raise StrayQuote(name, first)
            cells = [
                cell.strip()
                for cell in (row if layout.quoted else map(_unquoted, map(str.strip, row)))
            ]
            if len(cells) != width:
                if any(cells[width:]):
                    raise too_many_cells(name, first)
                cells = cells[:width] + [""] * (width - len(cells))
            if any(cells) and cells[0] != FENCE:
                yield first, cells
    except csv.Error:
        raise StrayQuote(name, line + 1) from None


def _unquoted(cell: str) -> str:
    """Read a cell that is properly quoted alike, whether or not another has a stray mark."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _holds_rows(row: list[str], separator: str) -> bool:
    """Whether a row of several lines is really several rows, between two stray quotation marks."""
    if not any(separator in cell and "\n" in cell for cell in row):
        return False
    first, *others = (line.split(separator) for line in separator.join(row).split("\n"))
    numbers = [at for at, cell in enumerate(first) if parse_number(cell) is not None]

    def is_row(cells: list[str]) -> bool:
        if separator == "\t":  # prose has commas, but hardly any tabs
            return 2 * len(cells) > len(row)
        numeric = (parse_number(cells[at]) is not None for at in numbers)
        return bool(numbers) and len(cells) == len(first) and all(numeric)

    others = list(filter(any, others))
    return 2 * sum(map(is_row, others)) > len(others)


def at_most(rows: Iterable[T], name: str) -> Iterator[T]:
    """Pass on the rows of a personal export, and refuse too many."""
    for count, row in enumerate(rows):
        if count == MAX_HISTORY:
            raise UserError(
                f"{name} has over {MAX_HISTORY:,} rows, which is more than one person's history. "
                "Check that it is the right file, or split it."
            )
        yield row


def too_many_cells(name: str, line: int) -> UserError:
    return UserError(
        f"{name}, line {line} has more cells than the table has columns. "
        "Put quotation marks around any cell that holds the separator, then try again."
    )


def is_total(cells: Iterable[str]) -> bool:
    """Say whether a row opens like the total with which a spreadsheet closes a table."""
    return label(next(filter(None, cells), "")) in _TOTALS


def parse_number(text: str) -> float | None:
    """Read a finite number with a decimal point or comma; return None for anything else."""
    text = unicodedata.normalize("NFKC", text.replace("½", ".5")).strip()
    text = text.lstrip("'").replace("\u2212", "-")
    return float(text.replace(",", ".")) if len(text) < 40 and _NUMBER.fullmatch(text) else None


def parse_count(text: str) -> float | None:
    """Read a number that is meant to be whole, so that `1,234` and `1.234` are in the thousands."""
    return parse_number(re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text)


def _reader(lines: Iterator[str], separator: str, quoted: bool = True) -> "_csv.Reader":
    csv.field_size_limit(MAX_CELL)
    if separator == "::":
        lines = (line.replace("::", "\x1f") for line in lines)
        return csv.reader(lines, delimiter="\x1f", quoting=csv.QUOTE_NONE)
    if not quoted:
        return csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE)
    # Padding after a closing quote is harmless, but the strict reader would refuse it.
    padding = re.compile(f'" +(?={re.escape(separator)}|$)')
    lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
