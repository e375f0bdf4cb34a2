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
_MANY_IDS = 2_000  # from about here, looking ids up one by one is the slower way
_FEW_ITEMS = 20_000  # so many are indexed in about two milliseconds
_MARKS = 1_000_003  # a prime, so that each byte of a text bears on its mark
_FIRST_SCAN = 2**18  # bytes, which take about a tenth of a millisecond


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


class Column:
    """One text for each row, as UTF-8 with a zero byte after each; decoded only when read."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        self._bytes = data.data
        self._ends: Sequence[int] = (-1,)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Column":
        joined = "".join([text.replace("\0", "") + "\0" for text in texts])
        return cls(np.frombuffer(joined.encode(), np.uint8))

    @cached_property
    def filled(self) -> bool:
        """Whether any row has a text."""
        return bool(self.data[:64].any() or self.data.any())

    def __getitem__(self, row: int) -> str:
        ends = self._ends if row + 1 < len(self._ends) else self._ends_past(row)
        return str(self._bytes[ends[row] + 1 : ends[row + 1]], "utf-8")

    def _ends_past(self, row: int) -> Sequence[int]:
        """Scan no further than `row` needs: picks are mostly early rows, and descriptions long."""
        ends = np.asarray(self._ends)
        stop = int(ends[-1]) + 1
        while row + 1 >= len(ends) and stop < len(self.data):
            start, stop = stop, 2 * stop + _FIRST_SCAN
            ends = np.append(ends, start + np.flatnonzero(self.data[start:stop] == 0))
        self._ends = ends.data
        return ends.data

    @cached_property
    def marks(self) -> NDArray[np.intp]:
        """A hash of each text, from its length and four of its bytes."""
        ends = np.flatnonzero(self.data == 0)
        starts = np.append(0, ends + 1)[:-1]
        marks = ends - starts
        for places in (starts, *(np.maximum(ends - back, starts) for back in (1, 2, 3))):
            marks = marks << 8 | self.data[places]
        return np.asarray(marks % _MARKS)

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

    def rows_among(self, item_ids: Sequence[str]) -> dict[str, int]:
        """Return `rows`, or else a part of it that holds those of `item_ids` that are here.

        With 100,000 items, making all of `rows` would add a tenth to a command's time.
        """
        if len(self) <= _FEW_ITEMS or len(item_ids) > _MANY_IDS or "rows" in vars(self):
            return self.rows
        ids = self.columns["item_id"]
        wanted = np.zeros(_MARKS, bool)  # np.isin would import numpy.ma, which takes longer
        wanted[Column.of(key.encode(errors="replace").decode() for key in item_ids).marks] = True
        rows = np.flatnonzero(wanted[ids.marks]).tolist() if item_ids else []
        return {ids[row]: row for row in rows}

    def year(self, row: int) -> int | None:
        return int(self.years[row]) or None

    def values(self, column: str, row: int) -> tuple[str, ...]:
        """Return one cell of a list column."""
        cell = self.columns[column][row]
        return tuple(cell.split(SEPARATOR)) if cell else ()

    @cached_property
    def _filled(self) -> tuple[list[str], ...]:
        """The text, list and number columns that hold anything."""
        texts = (
            [n for n in names if self.columns[n].filled] for names in (TEXT_COLUMNS, LIST_COLUMNS)
        )
        return *texts, [name for name, numbers in self.numbers.items() if numbers.any()]

    def item(self, row: int) -> Item:
        texts, lists, numbers = self._filled
        fields: dict[str, Any] = {"item_id": "", "title": ""}
        fields |= {name: self.columns[name][row] for name in texts}
        fields |= {name: self.values(name, row) for name in lists}
        fields |= {name: round(self.numbers[name].item(row), 4) or None for name in numbers}
        return Item(**fields)
