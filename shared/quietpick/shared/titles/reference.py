"""An item as some source names it."""

from enum import StrEnum
from typing import NamedTuple

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue, Item

_NAMING = ("title", "aliases", "authors", "imdb", "tmdb", "goodreads", "isbn", "item_id")


class Medium(StrEnum):
    """What kind of thing a reference names. Unknown is the empty string."""

    FILM = "film"
    BOOK = "book"
    SERIES = "series"
    EPISODE = "episode"  # or a season
    ANIME = "anime"
    MANGA = "manga"
    GAME = "game"  # a board game
    MUSIC = "music"
    OTHER = "other"  # a video game or a podcast, in a list of films


class Reference(NamedTuple):
    """An item as some source names it. `authors` and `isbn` hold values divided by `|`.

    `medium` is a `Medium`, or empty. A `twin` shared its title and year with another item of the
    release that it came from, so those alone do not identify it.

    Libraries store the fields by position, and backups by name: only add to the end.
    """

    title: str = ""
    year: int | None = None
    other_title: str = ""
    authors: str = ""
    imdb: str = ""
    tmdb: str = ""
    goodreads: str = ""
    isbn: str = ""
    item_id: str = ""
    medium: str = ""
    twin: bool = False

    def __str__(self) -> str:
        name = self.title or self.other_title or self.item_id or self.isbn
        return dated(name or self.tmdb or self.goodreads or f"tt{self.imdb:0>7}", self.year)


class Wanted(NamedTuple):
    """A reference, the titles that it may go by, and their keys."""

    reference: Reference
    titles: list[str]
    keys: list[bytes]


def reference_to(item: Item) -> Reference:
    """Describe an item so that another catalogue can be searched for it."""
    cells = (getattr(item, name) for name in _NAMING)
    return _described(
        item.year, *(it if isinstance(it, str) else SEPARATOR.join(it) for it in cells)
    )


def reference_at(catalogue: Catalogue, row: int) -> Reference:
    """The same for a row, without decoding the item's other details."""
    columns = map(catalogue.columns.__getitem__, _NAMING)
    return _described(catalogue.year(row), *[it[row] if it.filled else "" for it in columns])


def _described(year: int | None, *cells: str) -> Reference:
    title, aliases, authors, imdb, tmdb, goodreads, isbn, item_id = cells
    return Reference(
        title,
        year,
        aliases.partition(SEPARATOR)[0],
        authors.replace(SEPARATOR, "|"),
        imdb,
        tmdb,
        goodreads.replace(SEPARATOR, "|"),
        isbn.replace(SEPARATOR, "|"),
        item_id,
        "film" if imdb or tmdb else "book" if authors or isbn else "",
    )


def dated(title: str, year: int | None) -> str:
    return f"{title} ({year})" if year else title
