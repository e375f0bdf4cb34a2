"""Reading items from a table: a catalogue and its links, or a table of details."""

import html
import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from quietpick.server.corpus.columns import ITEM_IDS
from quietpick.server.corpus.files import CorpusFile
from quietpick.server.corpus.item_layouts import divided_by_spaces, headless
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.corpus.source import TableSummary
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.release.catalogue import NUMBER_COLUMNS, Item
from quietpick.shared.text import identifiers, tables
from quietpick.shared.titles import spelling

MAX_BYTES = 2**30
MAX_TEXT = 4000

_NAMES = {
    "id": (*(name for name in ITEM_IDS if name.endswith("id")), "id", *ITEM_IDS, "isbn"),
    "title": ("title", "name", "movietitle", "booktitle", "primarytitle"),
    "original": ("originaltitle",),
    "aliases": ("aliases", "othertitles"),
    "year": ("year", "originalpublicationyear", "releaseyear", "yearofpublication", "releasedate"),
    "genres": ("genres", "genre", "categories", "category", "class"),
    "authors": ("authors", "author", "bookauthor"),
    "imdb": ("imdbid", "imdb", "tconst"),
    "tmdb": ("tmdbid", "tmdb"),
    "goodreads": ("goodreadsbookid", "goodreadsid", "goodreads"),
    "best": ("bestbookid",),
    "isbn": ("isbn", "isbn10"),
    "isbn13": ("isbn13",),
    "directors": ("directors", "director"),
    "writers": ("writers", "writer"),
    "cast": ("cast", "actors"),
    "series": ("series",),
    "series_position": ("seriesposition",),
    "keywords": ("keywords", "tags"),
    "description": ("description", "overview", "summary", "synopsis", "plot"),
    "language": ("language", "languagecode", "originallanguage"),
    "runtime": ("runtime", "runtimeminutes", "runtimemins"),
    "votes": ("votes", "numvotes", "votecount", "ratingscount"),
    "average_rating": ("averagerating", "avgrating", "voteaverage"),
    "url": ("url",),
}
_IDENTIFYING = {"id", "title", "imdb", "tmdb", "goodreads", "isbn", "isbn13"}
_ENTITY = re.compile(r"&#?\w{1,8};")
_GAP = re.compile("[,;]")


@dataclass(frozen=True)
class ItemTable:
    """A table's items, the line that each is on, and which of its columns were read."""

    items: list[Item]
    lines: list[int]
    source: TableSummary


def parse_details(text: str, name: str) -> ItemTable:
    """Read any table of items, row by row. An item's id or title is empty if the row has none."""
    return _read(text, name, _IDENTIFYING, set(_NAMES), "title,year")


def read_catalogue(
    catalogue: CorpusFile | None,
    links: CorpusFile | None,
    reading: CorpusOptions | None = None,
    item_column: str = "",
) -> tuple[dict[str, Item], list[TableSummary]]:
    """Return the listed items by id, and what was read for them.

    The ids are in the column that `reading` names, or else in the one that has the name of the
    corpus's `item_column`, or else in one with a usual name.
    """
    items: dict[str, Item] = {}
    if catalogue is None:
        return items, []
    reading = reading or CorpusOptions()
    named = tables.label(reading.catalogue_id or item_column)
    names = _id_names(named, reading)
    example = f"{reading.catalogue_id or 'item_id'},title"
    text = table_text(catalogue, reading.encoding)
    listing = _read(text, catalogue.name, {"id"}, {"title"}, example, names)
    column = listing.source.columns["id"]
    for line, item in zip(listing.lines, listing.items, strict=True):
        if not item.item_id and (reading.catalogue_id or named == tables.label(column) == "isbn"):
            continue  # the corpus cannot refer to it
        if not item.item_id:
            raise SettingError(
                f"{catalogue.name}, line {line}: the id is missing from {column}.",
                "Fill it in, or remove the row. If the corpus's ids are in another column, name it "
                "with {catalogue_id_column}.",
            )
        item = item if item.title else replace(item, title=item.item_id)
        first = items.setdefault(item.item_id, item)
        if (first.title, first.year) != (item.title, item.year):
            raise UserError(
                f"{catalogue.name}, line {line}: the id {item.item_id} already belongs to "
                f"{first.title}. Give each item an id of its own."
            )
    counts = {
        "rows without an id passed over": (
            nameless := sum(not row.item_id for row in listing.items)
        ),
        "repeated rows passed over": len(listing.items) - len(items) - nameless,
        "rows without a title named by their id": sum(not row.title for row in listing.items),
    }
    sources = [replace(listing.source, notes=listing.source.notes + _notes(counts))]
    if links:
        linked = _read(
            table_text(links),
            links.name,
            {"id"},
            {"imdb", "tmdb"},
            "item_id,imdb_id",
            _id_names(named, CorpusOptions()),
        )
        sources.append(linked.source)
        for link in linked.items:
            if known := items.get(link.item_id):
                items[link.item_id] = replace(
                    known, imdb=link.imdb or known.imdb, tmdb=link.tmdb or known.tmdb
                )
    return items, sources


def corpus_id(text: str) -> str:
    """Spell an item's id as the reader of ratings does."""
    return identifiers.own_id(unicodedata.normalize("NFC", text))


def _id_names(named: str, reading: CorpusOptions) -> tuple[str, ...]:
    """Return the labels that the column of ids may have, best first."""
    if reading.catalogue_id:
        return (named,)
    # Beside a `movie_id`, a column `movie` holds the title.
    return (named + "id", named, *_NAMES["id"]) if named else _NAMES["id"]


def _read(
    text: str,
    name: str,
    keys: set[str],
    facts: set[str],
    example: str,
    id_names: tuple[str, ...] = _NAMES["id"],
) -> ItemTable:
    """Read a table whose header has one of the roles in `keys`, and another from `facts`."""
    known_names = _NAMES | {"id": id_names}

    def recognised(names: tuple[str, ...]) -> int:
        roles = {role for role, known in known_names.items() if set(known) & set(names)}
        return len(roles) if roles & keys and roles & facts else 0

    layout = tables.find_header(text, recognised)
    found = (layout, tables.read_rows(text, layout, name)) if layout else headless(text, name)
    if found is None:
        raise UserError(
            f"{name} has no header that names its items. "
            f"Add a first line that names its columns, such as: {example}"
        )
    layout, rows = found
    columns = {
        role: at for role, names in known_names.items() if (at := layout.find(*names)) is not None
    }
    # MovieTweetings' ids are IMDb's numbers. Elsewhere only the "tt" shows whose an id is.
    imdb_id = re.compile(r"(tt)?\d{6,8}" if layout.separator == "::" else r"tt\d{7,8}")
    detailed = [role for role in columns if role in _DETAILS]
    spaced: list[str] = [
        role
        for role in ("genres", "keywords")
        if role in columns and divided_by_spaces(layout, columns[role])
    ]
    items, lines, faults = [], [], Counter[str]()
    for line, row in rows:
        cells = {role: row[at] for role, at in columns.items() if row[at]}
        if imdb_id.fullmatch(cells.get("id", "")):
            cells.setdefault("imdb", cells["id"])
        for role in spaced:
            cells[role] = cells.get(role, "").replace(" ", "|")
        if max(map(len, row)) > MAX_TEXT:
            faults[f"cells cut to {MAX_TEXT:,} characters"] += _shorten(
                cells, f"{name}, line {line}"
            )
        details = {role: _DETAILS[role](cells[role]) for role in detailed if role in cells}
        for role, value in details.items():
            if value is None:
                faults[f"cells of {layout.spelled(columns[role])} left out as unreadable"] += 1
        items.append(_item(cells, details))
        lines.append(line)
    if items and not items[-1].year and tables.is_total(row):
        del items[-1], lines[-1]
        faults["closing rows of totals passed over"] += 1
    return ItemTable(items, lines, TableSummary.of(name, layout, columns, *_notes(faults)))


def _notes(counts: dict[str, int]) -> tuple[str, ...]:
    return tuple(f"{what}: {count:,}" for what, count in counts.items() if count)


def _shorten(cells: dict[str, str], place: str) -> int:
    """Cut long details, such as a whole plot, and return how many. Refuse any other long cell."""
    long = [role for role, cell in cells.items() if len(cell) > MAX_TEXT]
    for role in long:
        if role not in _DETAILS:
            raise UserError(
                f"{place}: a cell is over {MAX_TEXT:,} characters. Correct the row, or remove it."
            )
        cells[role] = cells[role][:MAX_TEXT].rsplit("|", 1)[0]
    return len(long)


def table_text(file: CorpusFile, encoding: str | None = None) -> str:
    """Return a table as text, whether it is that, JSON Lines or Parquet, and gzipped or not."""
    data = file.content(MAX_BYTES)
    if not data.startswith(b"PAR1") and not re.match(rb'\s*\{\s*"', data):
        return _decoded(data, file.name, encoding)
    import polars as pl

    try:
        parquet = data.startswith(b"PAR1")
        frame = pl.read_parquet(data) if parquet else pl.read_ndjson(data, infer_schema_length=None)
        return frame.with_columns(
            pl.selectors.list().cast(pl.List(pl.String)).list.join("|"),
            pl.selectors.binary().cast(pl.String),
            pl.selectors.struct().struct.json_encode(),
        ).write_csv()
    except pl.exceptions.PolarsError:
        raise UserError(f"{file.name} is damaged, or not a flat table. Save it as CSV.") from None


def _decoded(data: bytes, name: str, encoding: str | None) -> str:
    """Decode each line by itself, so that a private title's row changes no other row.

    A line that is not valid UTF-8 is in `encoding`, or else in Windows-1252.
    """

    def decode(line: bytes) -> str:
        try:
            return line.decode()
        except UnicodeError:
            return line.decode(encoding or "cp1252")

    # The lines of UTF-16 cannot be found before it is decoded.
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in data[:2]:
        return tables.decode(data, name)
    try:
        return "".join(map(decode, data.splitlines(keepends=True))).lstrip("\ufeff")
    except UnicodeError:
        raise UserError(f"{name} is not a text file. Save it as CSV in UTF-8.") from None


def _words(cell: str) -> str:
    """Tidy a cell, and turn the `&#039;` of a scraped page back into its character."""
    return spelling.tidy(
        _ENTITY.sub(lambda found: html.unescape(found[0]), cell) if "&" in cell else cell
    )


def _list(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, _words(cell).split("|")))))


@lru_cache(2**12)  # most items share their genres with others
def _loose_list(cell: str) -> tuple[str, ...]:
    """Split genres or authors, which catalogues also divide with commas or semicolons."""
    return _list(cell if "|" in cell else _GAP.sub("|", _words(cell))) if cell else ()


def _count(role: str) -> Callable[[str], int | None]:
    most = np.iinfo(NUMBER_COLUMNS[role]).max

    def read(cell: str) -> int | None:
        number = tables.parse_count(cell.removesuffix("min"))
        return round(number) if number is not None and 0 <= number <= most else None

    return read


def _average(cell: str) -> float | None:
    number = tables.parse_number(cell)
    return number if number is not None and abs(number) < 1e9 else None


_DETAILS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("directors", "writers", "cast", "keywords"), _list),
    **dict.fromkeys(("series", "description", "language"), _words),
    "series_position": lambda cell: identifiers.own_id(cell.lstrip("#")).replace(",", "."),
    "runtime": _count("runtime"),
    "votes": _count("votes"),
    "average_rating": _average,
    "url": str,
}
"""How each detail's cell becomes the field of an `Item`. None means that it is unreadable."""


def _item(cells: dict[str, str], details: dict[str, Any]) -> Item:
    title, year = spelling.split_year(_words(cells.get("title", "")))
    # A book's brackets hold its series; a film's hold its other titles.
    title, aliases = (title, ()) if "authors" in cells else spelling.split_aliases(title)
    if "original" in cells and (original := _words(cells["original"])) != title:
        aliases += (original,)
    if "aliases" in cells:
        aliases += tuple(
            alias for alias in _list(cells["aliases"]) if alias not in (title, *aliases)
        )
    genres = _loose_list(cells.get("genres", ""))
    if not cells.keys().isdisjoint(("goodreads", "best", "isbn", "isbn13")):
        goodreads = {identifiers.number_id(cells.get(role, "")) for role in ("goodreads", "best")}
        isbns = {identifiers.isbn(cells.get(role, "")) for role in ("isbn", "isbn13")}
        details["goodreads"], details["isbn"] = (
            tuple(sorted(ids - {""})) for ids in (goodreads, isbns)
        )
    return Item(
        item_id=corpus_id(cells.get("id", "")),
        title=title,
        year=identifiers.year(cells["year"]) or year if "year" in cells else year,
        aliases=aliases,
        genres=() if genres == ("(no genres listed)",) else genres,
        authors=_loose_list(cells.get("authors", "")),
        imdb=identifiers.number_id(cells.get("imdb", "")),
        tmdb=identifiers.number_id(cells.get("tmdb", "")),
        **details,
    )
