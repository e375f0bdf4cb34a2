"""The items of a release: their ids, titles and the facts by which people recognise them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

SEPARATOR = "\x1f"
"""Divides the values in one cell of a list column."""

TEXT_COLUMNS = (
    *("item_id", "title", "imdb", "tmdb"),
    *("series", "series_position", "description", "language", "url"),
)
LIST_COLUMNS = (
    *("aliases", "genres", "authors", "goodreads", "isbn"),
    *("directors", "writers", "cast", "keywords"),
)
NUMBER_COLUMNS = {"year": "<i2", "runtime": "<u2", "votes": "<u4", "average_rating": "<f4"}
"""Each column's type. Zero means unknown."""


@dataclass(frozen=True)
class Item:
    """One film or book. Outside ids are in the forms that `identifiers` gives them.

    `series_position` is as written, such as "2", "2.5" or an omnibus's "1-3". `runtime` is in
    minutes. `votes` and `average_rating` are an outside source's, on its own scale.
    """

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
    directors: tuple[str, ...] = ()
    writers: tuple[str, ...] = ()
    cast: tuple[str, ...] = ()
    series: str = ""
    series_position: str = ""
    keywords: tuple[str, ...] = ()
    description: str = ""
    language: str = ""
    runtime: int | None = None
    votes: int | None = None
    average_rating: float | None = None
    url: str = ""

    @property
    def outside_ids(self) -> set[tuple[str, str]]:
        """Each id that another service has for this item, after the name of its column."""
        ids = {"imdb": [self.imdb], "tmdb": [self.tmdb], "isbn": self.isbn}
        ids["goodreads"] = self.goodreads
        return {(kind, value) for kind, values in ids.items() for value in values if value}


class Column:
    """One text for each row, as UTF-8 with a zero byte after each; decoded only when read."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Column":
        joined = "".join([text.replace("\0", "") + "\0" for text in texts])
        return cls(np.frombuffer(joined.encode(), np.uint8))

    @cached_property
    def filled(self) -> bool:
        """Whether any row has a text."""
        return bool(self.data.any())

    @cached_property
    def _ends(self) -> Sequence[int]:
        """The position of each zero byte, after a -1 that stands before the first text."""
        return np.append(-1, np.flatnonzero(self.data == 0)).data

    def __getitem__(self, row: int) -> str:
        return str(self.data.data[self._ends[row] + 1 : self._ends[row + 1]], "utf-8")

    def tolist(self) -> list[str]:
        return self.data.tobytes().decode().split("\0")[:-1]


@dataclass(frozen=True)
class Catalogue:
    """Items by row, stored by column. Every column is there, even if it is blank."""

    columns: dict[str, Column]
    numbers: dict[str, NDArray[Any]]

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Catalogue":
        names = (*TEXT_COLUMNS, *LIST_COLUMNS, *NUMBER_COLUMNS)
        # Items lie all over memory, so each is visited once, and not once for each column.
        flat = list(chain.from_iterable(map(attrgetter(*names), items)))
        cells = {name: flat[at :: len(names)] for at, name in enumerate(names)}
        columns = {}
        for name in TEXT_COLUMNS + LIST_COLUMNS:
            texts = cells[name] if name in TEXT_COLUMNS else map(SEPARATOR.join, cells[name])
            blank = Column(np.zeros(len(items), np.uint8))
            columns[name] = Column.of(texts) if any(cells[name]) else blank
        numbers = {
            name: np.array([number or 0 for number in cells[name]], kind)
            for name, kind in NUMBER_COLUMNS.items()
        }
        return cls(columns, numbers)

    def __len__(self) -> int:
        return len(self.years)

    @property
    def years(self) -> NDArray[np.int16]:
        return self.numbers["year"]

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

    @cached_property
    def _filled(self) -> tuple[list[str], ...]:
        """The text, list and number columns that hold anything."""
        return (
            [name for name in TEXT_COLUMNS if self.columns[name].filled],
            [name for name in LIST_COLUMNS if self.columns[name].filled],
            [name for name, numbers in self.numbers.items() if numbers.any()],
        )

    def item(self, row: int) -> Item:
        texts, lists, numbers = self._filled
        fields: dict[str, Any] = {"item_id": "", "title": ""}
        fields |= {name: self.columns[name][row] for name in texts}
        fields |= {name: self.values(name, row) for name in lists}
        fields |= {name: round(self.numbers[name].item(row), 4) or None for name in numbers}
        return Item(**fields)
