"""Working out which column of a ratings file is the person, the item, the rating and the time."""

import json
import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from quietpick.server.corpus.files import File
from quietpick.server.corpus.reading import Reading
from quietpick.server.corpus.source import Source, listing
from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout, label, parse_number


def _ids(*things: str) -> tuple[str, ...]:
    return (*(thing + "id" for thing in things), *things)


ITEM_IDS = (
    *_ids("item", "movie", "film", "book", "product", "anime", "game", "track", "song"),
    *("iid", "asin", "sku"),
)
PERSON_IDS = (*_ids("user", "person", "customer", "reviewer", "member"), "uid", "username")
_NAMES = {
    "person": PERSON_IDS,
    "item": (*ITEM_IDS, "isbn", "title"),
    "rating": ("rating", "ratings", "score", "stars", "bookrating", "userrating", "overall"),
    "rank": ("rank", "ranking", "position"),
    "liked": ("liked", "like", "thumb", "thumbs", "recommended", "isrecommended", "votedup"),
    "time": (
        *("timestamp", "time", "date", "datetime", "ratedat", "createdat"),
        *("ts", "unixtime", "unixreviewtime"),
    ),
}
_VALUED = ("rating", "rank", "liked")  # a table is read by the first of these that it has
_USUAL_ORDER = ("person", "item", "rating", "time")
VERDICTS = {
    **dict.fromkeys(("true", "t", "yes", "y", "up", "thumbs up", "like", "liked"), True),
    **dict.fromkeys(("false", "f", "no", "n", "down", "thumbs down", "dislike", "disliked"), False),
    "positive": True,
    "negative": False,
    "good": True,
    "bad": False,
    "👍": True,
    "👎": False,
}
"""Whether each word is a like."""

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a path's bytes that are not UTF-8
_LIKE_JSON = re.compile(r"""((```|#|//).*\n)*\s*(\[\s*)?\{\s*["']""")
_IF_WIDE = "If it is a wide table, with a column for each item, reshape it to one rating a row."

Rows = list[list[str]]


class Format(Enum):
    DELIMITED = auto()
    JSON_LINES = auto()
    PARQUET = auto()


@dataclass(frozen=True)
class Table:
    """A ratings file, and the position of each column that it has among the keys of `_NAMES`."""

    file: File
    format: Format
    layout: Layout
    columns: dict[str, int]

    @property
    def valued(self) -> str | None:
        """The role of the column that says how much a person liked an item."""
        return next((role for role in _VALUED if role in self.columns), None)

    @property
    def feedback(self) -> str:
        return {None: "events", "rank": "rankings"}.get(self.valued, "ratings")

    @property
    def source(self) -> Source:
        above = self.layout.skip - any(self.layout.header) * (self.format is Format.DELIMITED)
        notes = [f"passed over {above} line{'s' * (above > 1)} above the table"] * (above > 0)
        return Source.of(self.file.name, self.layout, self.columns, *notes)


def describe(files: list[File], reading: Reading) -> list[Table]:
    """Describe the parts of one table. A part without a header has the columns of the others."""
    given = {role: name for role in _NAMES if (name := getattr(reading, role, None)) is not None}
    wanted = _NAMES | {role: (label(name),) for role, name in given.items() if not name.isdecimal()}
    tops = [_top(file, wanted) for file in files]
    headers = list(dict.fromkeys(top.layout.header for top, _ in tops if any(top.layout.header)))
    found = []
    for top, rows in tops:
        named = top
        if headers and not any(top.layout.header):
            if len(headers) > 1 or len(headers[0]) != len(top.layout.header):
                raise UserError(
                    f"{top.file.name} has no header, and the other parts do not show what its "
                    "columns are. Give it a header, or move it out of the folder."
                )
            named = replace(top, layout=replace(top.layout, header=headers[0]))
        elif not headers:
            _check_unnamed(top, rows, given, reading.protected)
        found.append(replace(top, columns=_assign(named, rows, given, wanted)))
    if odd := next((table for table in found if table.feedback != found[0].feedback), None):
        raise UserError(
            f"{files[0].name} holds {found[0].feedback}, but {odd.file.name} holds {odd.feedback}. "
            "Keep only the parts of one table in the folder."
        )
    return found


def json_row(line: str, place: str) -> dict[str, Any]:
    try:
        if isinstance(row := json.loads(line), dict):
            return row
    except (ValueError, RecursionError):
        pass
    raise UserError(f"{place} is not a whole JSON object. Write one object on each line.")


def _top(file: File, wanted: dict[str, tuple[str, ...]]) -> tuple[Table, Rows]:
    """Return a table whose columns have no roles yet, and its first rows."""
    if file.is_parquet:
        import polars as pl

        if _UNDECODED.search(str(file.path.absolute())):
            raise UserError(
                f"The path of {file.name} is not in UTF-8, which a Parquet file needs. "
                "Rename the file or its folder."
            )
        try:
            top = pl.scan_parquet(file.path, glob=False).head(tables.HEADER_LINES).collect()
        except pl.exceptions.PolarsError:
            raise UserError(f"{file.name} is a damaged Parquet file. Write it again.") from None
        rows = [[str(cell) for cell in row] for row in top.rows()]
        return Table(file, Format.PARQUET, Layout("", tuple(top.columns), 0), {}), rows
    text = file.sample().decode(errors="replace").lstrip("\ufeff")
    if _LIKE_JSON.match(text):
        numbered = (it for it in enumerate(text.split("\n"), 1) if it[1].strip())
        objects = [json_row(line, f"{file.name}, line {number}") for number, line in numbered]
        keys = tuple(dict.fromkeys(key for row in objects for key in row))
        rows = [[str(row.get(key, "")) for key in keys] for row in objects[: tables.HEADER_LINES]]
        return Table(file, Format.JSON_LINES, Layout("", keys, 0), {}), rows

    def recognised(names: tuple[str, ...]) -> int:
        count = sum(any(name in names for name in known) for known in wanted.values())
        return count if count > 1 else 0

    lines, layout = tables.top_lines(text), tables.find_header(text, recognised)
    if layout is None or _follows_rows(layout, lines):
        layout = _headless(lines, file.name)
    rows = [row for line in lines[layout.skip :] if any(row := _cells(line, layout.separator))]
    return Table(file, Format.DELIMITED, layout, {}), rows


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in tables.split(line, separator) or line.split(separator)]


def _has_number(row: list[str] | tuple[str, ...]) -> bool:
    return any(parse_number(cell) is not None for cell in row)


def _follows_rows(layout: Layout, lines: list[str]) -> bool:
    """Whether what looks like a header has rows of ratings above it, and not only a title."""
    above = (_cells(line, layout.separator) for line in lines[: layout.skip - 1])
    rows = sum(sum(map(bool, row)) == len(layout.header) and _has_number(row) for row in above)
    return rows > (0 if _has_number(layout.header) else 2)


def _headless(lines: list[str], name: str) -> Layout:
    """Find the separator and the first row of a table in which no header was recognised."""
    for separator in (*tables.SEPARATORS, " "):
        rows = [_cells(line, separator) for line in lines]
        full = [number for number, row in enumerate(rows) if sum(map(bool, row)) > 1]
        widths = [len(rows[number]) for number in full]
        width = max(widths, key=widths.count, default=0)
        if not full or 2 * widths.count(width) <= sum(map(any, rows)):
            continue
        first, *others = (rows[number] for number in full[widths.index(width) :])
        skip = full[widths.index(width)]
        words = not _has_number(first) and any(map(_has_number, others))
        if words or (label(first[0]) in ("userid", "personid", "customerid") and others):
            return Layout(separator, tuple(first), skip + 1)
        if separator != " " or _has_number(first):
            return Layout(separator, ("",) * width, skip)
    raise UserError(
        f"{name} is not a table of ratings. Give a CSV, TSV, ::, JSON Lines or Parquet file "
        "with a person, an item and a rating on each row."
    )


def _check_unnamed(table: Table, rows: Rows, given: dict[str, str], protected: bool) -> None:
    """Refuse a file without a header where taking the usual order would be a dangerous guess."""
    if {"person", "item"} <= given.keys():
        return
    name = table.file.name
    options = "--person-column and --item-column, which take numbers from 1"
    if any(_has_number(row[len(_USUAL_ORDER) :]) for row in rows):
        raise UserError(
            f"{name} has no header, and more columns than a person, an item, a rating and a time. "
            f"Add a header, or give {options}. {_IF_WIDE}"
        )
    movielens = table.layout.separator == "::" or re.search(r"\bu\w?\.(data|base|test)$", name)
    if protected and not (movielens and all("".join(row[:2]).isdecimal() for row in rows)):
        raise UserError(
            f"{name} has no header, and a wrong guess at its columns would publish people as "
            f"items. Add a header such as user,item,rating, or give {options}."
        )


def _assign(
    table: Table, rows: Rows, given: dict[str, str], wanted: dict[str, tuple[str, ...]]
) -> dict[str, int]:
    """Return the position of each role's column."""
    layout = table.layout
    found = {role: layout.find(*names) for role, names in wanted.items()}
    if not any(layout.header):
        found = dict(zip(_usual_order(rows), range(len(layout.header)), strict=False))
    for role, name in given.items():
        if name == "none" and role not in ("person", "item"):
            found |= {role: None} | ({"liked": None} if role == "rating" else {})
            continue
        at = layout.find(label(name))
        if at is None and name.isdecimal() and 0 < int(name) <= len(layout.header):
            at = int(name) - 1
        if at is None:
            raise _missing(table, role)
        found = {other: place for other, place in found.items() if place != at} | {role: at}
    columns = {role: at for role in _NAMES if (at := found.get(role)) is not None}
    valued = sorted((role for role in _VALUED if role in columns), key=lambda it: it not in given)
    columns = {role: at for role, at in columns.items() if role not in valued[1:]}
    # Ignoring an unknown column of numbers or verdicts would misread ratings as events.
    unknown = [
        at
        for at in range(len(layout.header))
        if at not in columns.values() and any(_is_value(row[at]) for row in rows if at < len(row))
    ]
    for role in ("person", "item"):
        if role not in columns:
            wide = "item" not in columns and not valued and len(unknown) > 1
            raise (
                UserError(f"{_missing(table, role)} {_IF_WIDE}") if wide else _missing(table, role)
            )
    if unknown and not valued and "rating" not in given:
        raise _missing(table, "rating")
    return columns


def _is_value(cell: str) -> bool:
    return parse_number(cell) is not None or cell.casefold() in VERDICTS


def _usual_order(rows: Rows) -> tuple[str, ...]:
    """Name the columns of a file without a header."""
    filled = max((at + 1 for row in rows for at, cell in enumerate(row) if cell), default=0)
    thirds = [parse_number(row[2]) for row in rows if len(row) > 2]
    if filled == 3 and all(number is not None and number > 1e7 for number in thirds):
        return ("person", "item", "time")
    return _USUAL_ORDER[:filled]


def _missing(table: Table, role: str) -> UserError:
    names = listing([table.layout.spelled(at) for at in range(len(table.layout.header))])
    otherwise = ", or say --rating-column none if there is none" if role == "rating" else ""
    return UserError(
        f"Cannot tell which column of {table.file.name} is the {role}; its columns are {names}. "
        f"Give its name or number with --{role}-column{otherwise}."
    )
