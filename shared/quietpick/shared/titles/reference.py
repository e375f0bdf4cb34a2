"""An item as some source names it."""

from enum import StrEnum
from typing import NamedTuple

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue, Item

_NAMING = (
    *("title", "aliases", "authors", "directors"),
    *("imdb", "tmdb", "goodreads", "isbn", "item_id"),
)


class Medium(StrEnum):
    """What kind of thing a reference names. Unknown is the empty string."""

    FILM = "film"
    BOOK = "book"
    SERIES = "series"
    FILM_OR_SERIES = "film or series"  # Netflix's lists do not say which
    EPISODE = "episode"  # or a season
    ANIME = "anime"
    MANGA = "manga"
    GAME = "game"  # a board game
    MUSIC = "music"
    OTHER = "other"  # a video game or a podcast, in a list of films


class Reference(NamedTuple):
    """An item as some source names it. A field with several values divides them by `|`.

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
    directors: str = ""
    genres: str = ""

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
    texts = (cell if isinstance(cell, str) else SEPARATOR.join(cell) for cell in cells)
    return _described(item.year, False, *texts)


def reference_at(catalogue: Catalogue, among_films: bool, row: int) -> Reference:
    """The same for a row, without decoding the item's other details."""
    columns = map(catalogue.columns.__getitem__, _NAMING)
    texts = [column[row] if column.filled else "" for column in columns]
    return _described(catalogue.year(row), among_films, *texts)


def medium_of(catalogue: Catalogue) -> str:
    """Say whether a catalogue is of films or of books. One that shows both, or neither, is ""."""
    films, books = (
        any(catalogue.columns[name].filled for name in columns)
        for columns in (("imdb", "tmdb", "directors", "cast"), ("authors", "isbn"))
    )
    return "" if films == books else Medium.FILM if films else Medium.BOOK


def _described(year: int | None, among_films: bool, *cells: str) -> Reference:
    title, aliases, authors, directors, imdb, tmdb, goodreads, isbn, item_id = cells
    is_book = not (imdb or tmdb) and (authors or isbn)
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
        "book" if is_book else "film" if imdb or tmdb or directors or among_films else "",
        directors=directors.replace(SEPARATOR, "|"),
    )


def dated(title: str, year: int | None) -> str:
    return f"{title} ({year})" if year else title
