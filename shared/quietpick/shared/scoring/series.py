"""Which series an item belongs to, and which of its volumes a person should have next."""

import math
from collections.abc import Container
from functools import cached_property, lru_cache

import numpy as np

from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import Rows
from quietpick.shared.titles.volumes import Volume, volume_of


class Series:
    """Finds a catalogue's series as they are asked for, so that a short list reads few titles."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.volume = lru_cache(2**16)(self._volume)
        self.volumes = lru_cache(2**14)(self._volumes)
        self._mentions = lru_cache(2**16)(self._mentions_of)
        self._spans = lru_cache(2**14)(self._spans_of)

    @cached_property
    def any(self) -> bool:
        columns = self._catalogue.columns
        titles = columns["title"].data
        marked = np.flatnonzero(titles == ord("#"))
        rows = np.flatnonzero(titles == 0).searchsorted(marked).tolist() if len(marked) else []
        return columns["series"].filled or any(map(self.volume, rows))

    def _volume(self, row: int) -> Volume | None:
        columns = self._catalogue.columns
        return volume_of(
            columns["title"][row], columns["series"][row], columns["series_position"][row]
        )

    @cached_property
    def _texts(self) -> list[tuple[bytes, Rows]]:
        """The columns that may name a series, in lower case, and where each row of them ends."""
        columns = (self._catalogue.columns[name] for name in ("series", "title"))
        return [
            (column.data.tobytes().lower(), np.flatnonzero(column.data == 0))
            for column in columns
            if column.filled
        ]

    def _mentions_of(self, name: bytes) -> list[int]:
        """Return the rows whose series or title holds a name, which is in lower case."""
        rows = []
        for text, ends in self._texts:
            places, at = [], -1
            while (at := text.find(name, at + 1)) >= 0:
                places.append(at)
            rows += ends.searchsorted(places).tolist()
        return rows

    def _volumes(self, row: int) -> dict[int, Volume]:
        """Return the rows of an item's series, itself included, in reading order."""
        own = self.volume(row)
        if own is None:
            return {}
        core = own.series[len(own.series.lower()) - len(own.key) :].encode().lower()
        rows = {row, *self._mentions(core)}
        authors = set(self._catalogue.values("authors", row))
        found = {}
        for other in sorted(rows):
            volume = self.volume(other)
            if volume and volume.key == own.key:
                theirs = self._catalogue.values("authors", other)
                # Two authors' series may share a name.
                if not authors or not theirs or not authors.isdisjoint(theirs):
                    found[other] = volume

        def reading_order(other: int) -> tuple[bool, float, float, int]:
            _, first, last = found[other]
            return first is None, first or 0, last or 0, int(self._catalogue.years[other])

        return {other: found[other] for other in sorted(found, key=reading_order)}

    def offers(self, row: int, had: Container[int]) -> list[int]:
        """Return the rows that may be offered for an item, best first, given the rows `had`.

        That is the item itself if it is due, and otherwise the first volume not yet had.
        """
        own = self.volume(row)
        if own is None or own.first is None:
            return [row]
        spans = self._spans(row)
        done = {number for other in spans if other in had for number in spans[other]}
        if spans[row] <= done:
            return []
        fresh = {
            other: min(numbers) for other, numbers in spans.items() if done.isdisjoint(numbers)
        }
        # A novella or a prequel, numbered 2.5 or 0, holds up nothing, and opens no series.
        due = min((first for first in fresh.values() if first and first % 1 == 0), default=math.inf)
        if not done and due > 1:
            return []
        if row in fresh and done and own.first < due:
            return [row]
        starting = [other for other, first in fresh.items() if first == due]
        return sorted(starting, key=lambda other: (len(spans[other]) > 1, other != row, other))

    def _spans_of(self, row: int) -> dict[int, frozenset[float]]:
        """Return the volumes that someone has had who has had each numbered item of a series."""
        return {
            other: frozenset([first, last, *range(math.ceil(first), int(last))])
            for other, (_, first, last) in self.volumes(row).items()
            if first is not None and last is not None
        }
