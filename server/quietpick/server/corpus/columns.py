"""Working out which column of a ratings file is the person, the item, the rating and the time."""

from dataclasses import dataclass

import polars as pl

from quietpick.server.corpus.files import File
from quietpick.server.corpus.reading import Reading
from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout, label, parse_number


def _ids(*things: str) -> tuple[str, ...]:
    return (*(thing + "id" for thing in things), *things)


ITEM_IDS = (
    *_ids("item", "movie", "film", "book", "product", "anime", "game", "track", "song"),
    *("iid", "asin", "sku"),
)
_NAMES = {
    "person": (*_ids("user", "person", "customer", "reviewer", "member"), "uid", "username"),
    "item": (*ITEM_IDS, "isbn", "title"),
    "rating": ("rating", "ratings", "score", "stars", "bookrating", "userrating", "overall"),
    "rank": ("rank", "ranking", "position"),
    "time": ("timestamp", "time", "date", "datetime", "ratedat", "createdat", "ts", "unixtime"),
}


@dataclass(frozen=True)
class Table:
    """A ratings file, and the position of each column that it has among the keys of `_NAMES`."""

    file: File
    layout: Layout
    columns: dict[str, int]

    @property
    def feedback(self) -> str:
        kinds = {"rating": "ratings", "rank": "rankings"}
        return next((kinds[role] for role in kinds if role in self.columns), "events")


def describe(file: File, reading: Reading) -> Table:
    given = {role: name for role in _NAMES if (name := getattr(reading, role)) is not None}
    wanted = _NAMES | {role: (label(name),) for role, name in given.items()}
    if file.is_parquet:
        try:
            top = pl.scan_parquet(file.path, glob=False).head(tables.HEADER_LINES).collect()
        except pl.exceptions.PolarsError:
            raise UserError(f"{file.name} is a damaged Parquet file. Write it again.") from None
        layout = Layout("", tuple(map(label, top.columns)), 0)
        rows = [[str(cell) for cell in row] for row in top.rows()]
    else:
        text = file.sample().decode().lstrip("\ufeff")
        layout = tables.find_header(text, lambda names: _recognised(names, wanted)) or _headless(
            text, file.name
        )
        lines = tables.top_lines(text)[layout.skip :]
        rows = [row for line in lines if any(row := tables.split(line, layout.separator))]

    found = {role: layout.find(*names) for role, names in wanted.items()}
    if not any(layout.names):
        found = dict(zip(_usual_order(rows), range(len(layout.names)), strict=False))
    for role, name in given.items():
        if name.isdecimal() and label(name) not in layout.names:
            found = {other: at for other, at in found.items() if at != int(name) - 1}
            found[role] = int(name) - 1 if 0 < int(name) <= len(layout.names) else None
        if name == "none" and role != "person" and role != "item":
            found[role] = None
        elif found.get(role) is None:
            raise _missing(file, layout, role)
    columns = {role: at for role, at in found.items() if at is not None}
    if "rating" in columns:
        columns.pop("rating" if "rank" in given and "rank" in columns else "rank", None)
    for role in ("person", "item"):
        if role not in columns:
            raise _missing(file, layout, role)
    table = Table(file, layout, columns)
    if table.feedback == "events" and "rating" not in given:
        # An unknown column of numbers may be the ratings, and ignoring those would be a misread.
        for at in set(range(len(layout.names))) - set(columns.values()):
            if any(parse_number(row[at]) is not None for row in rows if at < len(row)):
                raise _missing(file, layout, "rating")
    return table


def _recognised(names: tuple[str, ...], wanted: dict[str, tuple[str, ...]]) -> int:
    count = sum(any(name in names for name in known) for known in wanted.values())
    return count if count > 1 else 0


def _headless(text: str, name: str) -> Layout:
    """Find the separator and the first row of a table in which no header was recognised."""
    lines = tables.top_lines(text)
    for separator in (*tables.SEPARATORS, " "):
        rows = [[cell.strip() for cell in tables.split(line, separator)] for line in lines]
        full = [number for number, row in enumerate(rows) if sum(map(bool, row)) > 1]
        widths = [len(rows[number]) for number in full]
        width = max(widths, key=widths.count, default=0)
        if not full or 2 * widths.count(width) <= sum(map(any, rows)):
            continue
        first, *others = (rows[number] for number in full[widths.index(width) :])
        skip = full[widths.index(width)]
        if not _has_number(first) and any(map(_has_number, others)):
            return Layout(separator, tuple(map(label, first)), skip + 1)
        if separator != " " or _has_number(first):
            return Layout(separator, ("",) * width, skip)
    raise UserError(
        f"{name} is not a table of ratings. Give a CSV, TSV, :: or Parquet file "
        "with a person, an item and a rating on each row."
    )


def _has_number(row: list[str]) -> bool:
    return any(parse_number(cell) is not None for cell in row)


def _usual_order(rows: list[list[str]]) -> list[str]:
    """Name the columns of a file without a header."""
    filled = max((at + 1 for row in rows for at, cell in enumerate(row) if cell.strip()), default=0)
    thirds = [parse_number(row[2]) for row in rows if len(row) > 2]
    if filled == 3 and all(number is not None and number > 1e8 for number in thirds):
        return ["person", "item", "time"]
    return ["person", "item", "rating", "time"][:filled]


def _missing(file: File, layout: Layout, role: str) -> UserError:
    names = ", ".join(name[:30] for name in layout.names[:20] if name) or "unnamed"
    otherwise = ", or say --rating-column none if there is none" if role == "rating" else ""
    return UserError(
        f"Cannot tell which column of {file.name} is the {role}; its columns are {names}. "
        f"Give its name or number with --{role}-column{otherwise}."
    )
