"""Working out which column of a ratings file is the person, the item, the rating and the time.

Under protection only the header and the options choose a column. The first rows may cause a
refusal, but never a choice.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import polars as pl

from quietpick.server.corpus import json_lines, layouts
from quietpick.server.corpus.files import CorpusFile
from quietpick.server.corpus.layouts import cells_of, has_number
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.corpus.source import TableSummary, listing
from quietpick.shared.errors import SettingError, UserError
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
_NUMBER_THEM = "{person_column} and {item_column}, which take numbers from 1"
_MOVIELENS_100K = re.compile(r"\bu\w?\.(data|base|test)$")

TopRows = list[list[str]]
Labels = dict[str, tuple[str, ...]]
"""The names that each role's column may have, best first."""


class Format(Enum):
    DELIMITED = auto()
    JSON_LINES = auto()
    PARQUET = auto()


@dataclass(frozen=True)
class RatingsTable:
    """A ratings file, and the position of each column that it has among the keys of `_NAMES`.

    `guessed` has some ids of people and items, if their columns were taken to be the first two.
    `row_labels` are those against which each row of a protected JSON Lines file is checked.
    """

    file: CorpusFile
    format: Format
    layout: Layout
    columns: dict[str, int]
    protected: bool = False
    guessed: dict[str, list[str]] = field(default_factory=dict)
    row_labels: Labels = field(default_factory=dict)

    @property
    def valued(self) -> str | None:
        """The role of the column that says how much a person liked an item."""
        return next((role for role in _VALUED if role in self.columns), None)

    @property
    def feedback(self) -> str:
        return {None: "events", "rank": "rankings"}.get(self.valued, "ratings")

    @property
    def source(self) -> TableSummary:
        above = self.layout.skip - any(self.layout.header) * (self.format is Format.DELIMITED)
        notes = [f"passed over {above} line{'s' * (above > 1)} above the table"] * (above > 0)
        if not self.protected:
            notes += [
                f"{role} ids such as {', '.join(ids[:3])}" for role, ids in self.guessed.items()
            ]
        return TableSummary.of(self.file.name, self.layout, self.columns, *notes)


def describe(files: list[CorpusFile], reading: CorpusOptions) -> list[RatingsTable]:
    """Describe the parts of one table. A part without a header has the columns of the others."""
    given = {role: name for role in _NAMES if (name := getattr(reading, role, None)) is not None}
    wanted = _NAMES | {role: (label(name),) for role, name in given.items() if not name.isdecimal()}
    tops = [_top(file, wanted, given, reading, len(files) > 1) for file in files]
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
            named = top = _without_header(top, rows, given)
        table = replace(top, columns=_assign(named, rows, given, wanted))
        if table.protected and table.format is Format.JSON_LINES:
            table = replace(table, row_labels=_row_labels(table, given, wanted))
        found.append(table)
    if odd := next((table for table in found if table.feedback != found[0].feedback), None):
        raise UserError(
            f"{files[0].name} holds {found[0].feedback}, but {odd.file.name} holds {odd.feedback}. "
            "Keep only the parts of one table in the folder."
        )
    return found


def check_not_swapped(table: RatingsTable, listed: Collection[str]) -> None:
    """Refuse guessed columns if the catalogue's ids, `listed`, are in the people's."""
    if not table.guessed:
        return
    people, items = (
        sum(key in listed for key in ids) / max(len(ids), 1) for ids in table.guessed.values()
    )
    if people > 4 * items:
        raise SettingError(
            f"{table.file.name} has no header, and the catalogue's ids are in its first column, "
            "where people usually are.",
            "If its items come first, add {item_column} 1 {person_column} 2. "
            "If not, add {person_column} 1 {item_column} 2.",
        )


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a like or a dislike."""
    return parse_number(cell) is not None or cell.casefold() in VERDICTS


def _top(
    file: CorpusFile, wanted: Labels, given: dict[str, str], reading: CorpusOptions, is_part: bool
) -> tuple[RatingsTable, TopRows]:
    """Return a table whose columns have no roles yet, and its first rows."""
    text = "" if file.is_parquet else file.sample().decode(errors="replace").lstrip("\ufeff")
    if file.is_parquet:
        form, (layout, rows) = Format.PARQUET, _parquet_top(file)
    elif _LIKE_JSON.match(text):
        form, (layout, rows) = Format.JSON_LINES, _json_top(text, file.name)
    else:
        form, layout = Format.DELIMITED, _layout(file, text, wanted, given, reading, is_part)
        lines = tables.top_lines(text)[layout.skip :]
        rows = [row for line in lines if any(row := cells_of(line, layout.separator))]
    return RatingsTable(file, form, layout, {}, reading.protected), rows


def _parquet_top(file: CorpusFile) -> tuple[Layout, TopRows]:
    if _UNDECODED.search(str(file.path.absolute())):
        raise UserError(
            f"The path of {file.name} is not in UTF-8, which a Parquet file needs. "
            "Rename the file or its folder."
        )
    try:
        top = pl.scan_parquet(file.path, glob=False).head(tables.HEADER_LINES).collect()
    except pl.exceptions.PolarsError:
        raise UserError(f"{file.name} is a damaged Parquet file. Write it again.") from None
    return Layout("", tuple(top.columns), 0), [[str(cell) for cell in row] for row in top.rows()]


def _json_top(text: str, name: str) -> tuple[Layout, TopRows]:
    objects = [
        json_lines.parse_object(line, f"{name}, line {number}")
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip()
    ]
    keys = tuple(dict.fromkeys(key for row in objects for key in row))
    rows = [[str(row.get(key, "")) for key in keys] for row in objects[: tables.HEADER_LINES]]
    return Layout("", keys, 0), rows


def _layout(
    file: CorpusFile,
    text: str,
    wanted: Labels,
    given: dict[str, str],
    reading: CorpusOptions,
    is_part: bool,
) -> Layout:
    numbers = {role: int(name) - 1 for role, name in given.items() if name.isdecimal()}

    def count_known(labels: tuple[str, ...]) -> int:
        count = sum(any(name in labels for name in names) for names in wanted.values())
        return count if count > 1 else 0

    def names_both(labels: tuple[str, ...]) -> int:
        return all(
            role in numbers or set(wanted[role]) & set(labels) for role in ("person", "item")
        )

    if not reading.protected:
        return layouts.guessed_layout(text, count_known, file.name)
    lines = tables.top_lines(text)
    movielens = "::" in text.lstrip().partition("\n")[0] or _MOVIELENS_100K.search(file.name)
    if is_part or movielens or {"person", "item"} <= numbers.keys():
        places = {role: at for at, role in enumerate(_USUAL_ORDER) if role not in given}
        places = {role: at for role, at in places.items() if at not in numbers.values()} | numbers
        valued = [at for role, at in places.items() if role not in ("person", "item")]
        return layouts.first_line_layout(
            lines, count_known, valued, lambda cell: is_value(cell) or reading.marks_unrated(cell)
        )
    if layout := layouts.first_header(lines, names_both):
        return layout
    # No line names both columns. A guess at the layout only serves to word the refusal.
    layout = layouts.guessed_layout(text, count_known, file.name)
    if not any(layout.header):
        raise _no_header(file.name)
    return layout


def _without_header(table: RatingsTable, rows: TopRows, given: dict[str, str]) -> RatingsTable:
    """Prepare a file that has no header, or refuse it if the usual order is a dangerous guess."""
    name, layout = table.file.name, table.layout
    if table.protected:  # the width must leave room for the usual columns, whatever the rows fill
        width = max([len(_USUAL_ORDER), *map(len, rows)])
        table = replace(table, layout=replace(layout, header=("",) * width))
    if {"person", "item"} <= given.keys():
        return table
    if any(has_number(row[len(_USUAL_ORDER) :]) for row in rows):
        raise SettingError(
            f"{name} has no header, and more columns than a person, an item, a rating and a time.",
            f"Add a header, or give {_NUMBER_THEM}. {_IF_WIDE}",
        )
    movielens = layout.separator == "::" or _MOVIELENS_100K.search(name)
    if table.protected and not (movielens and all("".join(row[:2]).isdecimal() for row in rows)):
        raise _no_header(name)
    guessed = {
        role: list(dict.fromkeys(row[at] for row in rows if len(row) > at and row[at]))
        for at, role in enumerate(_USUAL_ORDER[:2])
    }
    return replace(table, guessed=guessed)


def _no_header(name: str) -> SettingError:
    return SettingError(
        f"{name} has no header, and a wrong guess at its columns would publish people as items.",
        f"Add a header such as user,item,rating, or give {_NUMBER_THEM}.",
    )


def _row_labels(table: RatingsTable, given: dict[str, str], wanted: Labels) -> Labels:
    """Return, for each role that the options do not leave out, the names that a row may give it."""
    if any(name.isdecimal() and name not in table.layout.header for name in given.values()):
        raise UserError(f"The keys of {table.file.name} have no fixed order. Give columns by name.")
    # One row must not decide whether the corpus holds ratings, rankings or events.
    if not table.valued and "rating" not in given:
        raise _missing(table, "rating")
    if table.valued == "rank" and "rating" in given and "rank" not in given:
        raise _missing(table, "rank", " If it has none, add {rank_column} none.")
    labels = {
        role: wanted[role] for role in ("person", "item", "time") if given.get(role) != "none"
    }
    if table.valued:
        rivals = [table.valued] if table.valued in given else _VALUED
        labels[table.valued] = tuple(name for role in rivals for name in wanted[role])
    taken = {role: table.layout.names[at] for role, at in table.columns.items()}
    return {
        role: tuple(name for name in names if name == taken.get(role) or name not in taken.values())
        for role, names in labels.items()
    }


def _assign(
    table: RatingsTable, rows: TopRows, given: dict[str, str], wanted: Labels
) -> dict[str, int]:
    """Return the position of each role's column."""
    layout = table.layout
    found = {role: layout.find(*names) for role, names in wanted.items()}
    if not any(layout.header):
        order = _USUAL_ORDER if table.protected else _guessed_order(rows)
        found = dict(zip(order, range(len(layout.header)), strict=False))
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
    valued = sorted(
        (role for role in _VALUED if role in columns), key=lambda role: role not in given
    )
    columns = {role: at for role, at in columns.items() if role not in valued[1:]}
    # Ignoring an unknown column of numbers or verdicts would misread ratings as events.
    unknown = [
        at
        for at in range(len(layout.header))
        if at not in columns.values() and any(is_value(row[at]) for row in rows if at < len(row))
    ]
    for role in ("person", "item"):
        if role not in columns:
            wide = "item" not in columns and not valued and len(unknown) > 1
            raise _missing(table, role, f" {_IF_WIDE}" if wide else "")
    if unknown and not valued and "rating" not in given:
        raise _missing(table, "rating")
    return columns


def _guessed_order(rows: TopRows) -> tuple[str, ...]:
    """Name the columns of a file without a header."""
    filled = max((at + 1 for row in rows for at, cell in enumerate(row) if cell), default=0)
    thirds = [parse_number(row[2]) for row in rows if len(row) > 2]
    if filled == 3 and all(number is not None and number > 1e7 for number in thirds):
        return ("person", "item", "time")
    return _USUAL_ORDER[:filled]


def _missing(table: RatingsTable, role: str, more_advice: str = "") -> SettingError:
    names = listing([table.layout.spelled(at) for at in range(len(table.layout.header))])
    otherwise = ", or say {rating_column} none if there is none" if role == "rating" else ""
    return SettingError(
        f"Cannot tell which column of {table.file.name} is the {role}; its columns are {names}.",
        f"Give its name or number with {{{role}_column}}{otherwise}.{more_advice}",
    )
