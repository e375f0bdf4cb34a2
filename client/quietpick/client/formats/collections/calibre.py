"""Calibre's metadata.db. It is only read, so Calibre may have it open meanwhile."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from quietpick.client.formats.export import Table
from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import MAX_HISTORY

_HEADER = ("Calibre title", "authors", "rating", "isbn", "goodreads")
# Calibre's own view of this, `meta`, needs functions that only Calibre has.
_BOOKS = """
    SELECT title,
        (SELECT group_concat(replace(name, '|', ','), ' & ') FROM books_authors_link AS link
            JOIN authors ON authors.id = link.author
            WHERE link.book = books.id AND name != 'Unknown'),
        (SELECT ratings.rating FROM books_ratings_link AS link
            JOIN ratings ON ratings.id = link.rating WHERE link.book = books.id),
        (SELECT val FROM identifiers WHERE book = books.id AND type = 'isbn'),
        (SELECT val FROM identifiers WHERE book = books.id AND type = 'goodreads')
    FROM books ORDER BY id LIMIT ?
"""


def from_path(path: Path) -> Table:
    return _table(
        str(path), lambda: sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    )


def from_bytes(name: str, content: bytes) -> Table:
    def connect() -> sqlite3.Connection:
        db = sqlite3.connect(":memory:")
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        db.deserialize(content[:18] + b"\1\1" + content[20:])
        return db

    return _table(name, connect)


def _table(name: str, connect: Callable[[], sqlite3.Connection]) -> Table:
    try:
        with closing(connect()) as db:
            books = db.execute(_BOOKS, [MAX_HISTORY + 1]).fetchall()
    except sqlite3.Error as error:
        raise UserError(
            f"{name} is a database that cannot be read as Calibre's metadata.db ({error}). "
            "Check that it is the right file."
        ) from None
    cells = (["" if cell is None else str(cell).strip() for cell in book] for book in books)
    return Table(name, _HEADER, enumerate(cells, 1), "book")
