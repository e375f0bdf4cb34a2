"""Reading a catalogue, and the links file that gives its items outside ids."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from quietpick.server.corpus.columns import ITEM_IDS
from quietpick.server.corpus.files import File
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.text import identifiers, tables
from quietpick.shared.titles import spelling

MAX_BYTES = 2**30
MAX_TEXT = 4000

_NAMES = {
    "id": (*(name for name in ITEM_IDS if name.endswith("id")), "id", *ITEM_IDS, "isbn"),
    "title": ("title", "name", "movietitle", "booktitle", "primarytitle"),
    "original": ("originaltitle",),
    "year": ("year", "originalpublicationyear", "releaseyear", "yearofpublication", "releasedate"),
    "genres": ("genres", "genre", "categories", "category"),
    "authors": ("authors", "author", "bookauthor"),
    "imdb": ("imdbid", "imdb", "tconst"),
    "tmdb": ("tmdbid", "tmdb"),
    "goodreads": ("goodreadsbookid", "goodreadsid", "goodreads"),
    "best": ("bestbookid",),
    "isbn": ("isbn", "isbn10"),
    "isbn13": ("isbn13",),
}
_GENRE_GAP = re.compile(r"\s*[|,;]\s*")


def read_items(catalogue: File | None, links: File | None) -> dict[str, Item]:
    """Return the listed items by id."""
    items: dict[str, Item] = {}
    if catalogue is None:
        return items
    for line, cells in _rows(catalogue, "title"):
        if not cells["id"] or max(map(len, cells.values())) > MAX_TEXT:
            raise UserError(
                f"{catalogue.name}, line {line}: the id is missing, or a cell is over "
                f"{MAX_TEXT:,} characters. Correct the row, or remove it."
            )
        item = _item(cells)
        first = items.setdefault(item.item_id, item)
        if (first.title, first.year) != (item.title, item.year):
            raise UserError(
                f"{catalogue.name}, line {line}: the id {item.item_id} already belongs to "
                f"{first.title}. Give each item an id of its own."
            )
    for _, cells in _rows(links, "imdb", "tmdb") if links else ():
        if listed := items.get(cells["id"]):
            imdb, tmdb = (identifiers.number_id(cells.get(key, "")) for key in ("imdb", "tmdb"))
            items[listed.item_id] = replace(listed, imdb=imdb, tmdb=tmdb)
    # MovieTweetings has no links: its ids are IMDb's numbers, padded with zeros.
    if any(key[0] in "0t" for key in items) and all(
        re.fullmatch(r"(tt)?\d{7,8}", k) for k in items
    ):
        return {
            key: replace(item, imdb=item.imdb or identifiers.number_id(key))
            for key, item in items.items()
        }
    return items


def _rows(file: File, *needed: str) -> Iterator[tuple[int, dict[str, str]]]:
    if file.path.stat().st_size > MAX_BYTES:
        raise UserError(f"{file.name} is over {MAX_BYTES >> 30} GiB. Keep only the columns used.")
    try:
        text = pl.read_parquet(file.path, glob=False) if file.is_parquet else None
        if text is not None:
            lists = pl.selectors.list().cast(pl.List(pl.String)).list.join("|")
            content = text.with_columns(lists).write_csv()
        else:
            content = tables.decode(file.path.read_bytes(), file.name)
    except pl.exceptions.PolarsError:
        raise UserError(f"{file.name} is not a flat Parquet table. Save it as CSV.") from None

    def recognised(names: tuple[str, ...]) -> int:
        roles = {role for role, known in _NAMES.items() if set(known) & set(names)}
        return len(roles) if "id" in roles and roles & set(needed) else 0

    layout = tables.find_header(content, recognised)
    if layout is None and "::" in content[:1000]:
        layout = tables.Layout("::", ("id", "title", "genres"), 0)
    if layout is None:
        raise UserError(
            f"{file.name} has no header with an item id and a {needed[0]}. "
            f"Add a first line that names its columns, such as: item_id,{needed[0]}"
        )
    columns = {
        role: at for role, names in _NAMES.items() if (at := layout.find(*names)) is not None
    }
    for line, cells in tables.read_rows(content, layout, file.name):
        cells[columns["id"]] = identifiers.own_id(cells[columns["id"]])
        yield line, {role: cells[at] for role, at in columns.items()}


def _item(cells: dict[str, str]) -> Item:
    title, year = spelling.split_year(spelling.tidy(cells["title"]) or cells["id"])
    # A book's brackets hold its series; a film's hold its other titles.
    book = bool(cells.get("authors"))
    title, aliases = (title, ()) if book else spelling.split_aliases(title)
    if (original := cells.get("original")) and original != title:
        aliases += (original,)
    genres = _GENRE_GAP.split(cells.get("genres", ""))
    item = Item(
        cells["id"],
        title,
        identifiers.year(cells["year"]) or year if "year" in cells else year,
        aliases,
        tuple([genre for genre in genres if genre and genre != "(no genres listed)"]),
        tuple(filter(None, _GENRE_GAP.split(spelling.tidy(cells["authors"])))) if book else (),
        identifiers.number_id(cells.get("imdb", "")),
        identifiers.number_id(cells.get("tmdb", "")),
    )
    if not cells.keys() & {"goodreads", "best", "isbn", "isbn13"}:
        return item
    goodreads = {identifiers.number_id(cells.get(role, "")) for role in ("goodreads", "best")}
    isbns = {identifiers.isbn(cells.get(role, "")) for role in ("isbn", "isbn13")}
    return replace(
        item, goodreads=tuple(sorted(goodreads - {""})), isbn=tuple(sorted(isbns - {""}))
    )
