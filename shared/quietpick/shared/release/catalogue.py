"""The items of a release: their ids, titles and the facts by which people recognise them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

SEPARATOR = "\x1f"
"""Divides the values in one cell of a list column."""

TEXT_COLUMNS = ("item_id", "title", "imdb", "tmdb")
LIST_COLUMNS = ("aliases", "genres", "authors", "goodreads", "isbn")


@dataclass(frozen=True)
class Item:
    """One film or book. Outside ids are in the forms that `identifiers` gives them."""

    item_id: str
    title: str
    year: int | None = None
    aliases: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    imdb: str = ""
    tmdb: str = ""
    goodreads: tuple[str, ...] = ()
    isbn: tuple[str, ...] = ()


class Column:
    """One text for each row, as UTF-8 with a zero byte after each; decoded only when read."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        self._bytes = data.data

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Column":
        joined = "".join([text.replace("\0", "") + "\0" for text in texts])
        return cls(np.frombuffer(joined.encode(), np.uint8))

    @cached_property
    def _ends(self) -> Sequence[int]:
        return np.append(-1, np.flatnonzero(self.data == 0)).data

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._ends[row] + 1 : self._ends[row + 1]], "utf-8")

    def tolist(self) -> list[str]:
        return self.data.tobytes().decode().split("\0")[:-1]


@dataclass(frozen=True)
class Catalogue:
    """Items by row, stored by column. A year of 0 is unknown."""

    columns: dict[str, Column]
    years: NDArray[np.int16]

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Catalogue":
        columns = {name: Column.of([getattr(i, name) for i in items]) for name in TEXT_COLUMNS}
        for name in LIST_COLUMNS:
            columns[name] = Column.of([SEPARATOR.join(getattr(i, name)) for i in items])
        return cls(columns, np.array([item.year or 0 for item in items], np.int16))

    def __len__(self) -> int:
        return len(self.years)

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each item id."""
        ids = self.columns["item_id"].tolist()
        return dict(zip(ids, range(len(ids)), strict=True))

    def year(self, row: int) -> int | None:
        return int(self.years[row]) or None

    def values(self, column: str, row: int) -> tuple[str, ...]:
        """Return one cell of a list column."""
        cell = self.columns[column][row]
        return tuple(cell.split(SEPARATOR)) if cell else ()

    def item(self, row: int) -> Item:
        return Item(
            item_id=self.columns["item_id"][row],
            title=self.columns["title"][row],
            year=self.year(row),
            aliases=self.values("aliases", row),
            genres=self.values("genres", row),
            authors=self.values("authors", row),
            imdb=self.columns["imdb"][row],
            tmdb=self.columns["tmdb"][row],
            goodreads=self.values("goodreads", row),
            isbn=self.values("isbn", row),
        )
