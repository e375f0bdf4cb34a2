"""An item as some source names it."""

from typing import NamedTuple


class Reference(NamedTuple):
    """An item as some source names it. `authors` and `isbn` hold values divided by `|`.

    `medium` is "film", "book", "episode" or unknown. A `twin` shared its title and year with
    another item of the release that it came from, so those alone do not identify it.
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
        name = self.title or self.item_id or self.isbn or self.tmdb or self.goodreads
        return dated(name or f"tt{self.imdb:0>7}", self.year)


def dated(title: str, year: int | None) -> str:
    return f"{title} ({year})" if year else title
