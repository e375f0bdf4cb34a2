"""Which series an item belongs to, and which of its volumes a person should have next."""

import math
import re
from collections.abc import Container
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.model import Rows

_NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,3})?"
_POSITION = re.compile(rf"#? *({_NUMBER})(?: *[-\u2013&] *#?({_NUMBER}))?")
_IN_TITLE = re.compile(r"\(([^()#]{1,200}?),? *#( *[0-9][^()]{0,200})\)")


class Volume(NamedTuple):
    """An item's place in a series. An omnibus spans `first` to `last`; None is unnumbered."""

    series: str
    first: float | None = None
    last: float | None = None

    @property
    def key(self) -> str:
        """The series' name, however it is capitalised and whether or not it has an article."""
        return self.series.lower().removeprefix("the ")


def series_of(item: Item) -> Volume | None:
    """Take the series from the catalogue's own columns, or else from a title's "(Name, #2)"."""
    return _volume(item.series, item.series_position, item.title)


def _volume(series: str, position: str, title: str) -> Volume | None:
    named = _IN_TITLE.search(title) if "#" in title else None
    if named:
        series, position = series or named[1].strip(), position or named[2]
    if not series:
        return None
    found = _POSITION.match(position)
    return Volume(series, float(found[1]), float(found[2] or found[1])) if found else Volume(series)


class Series:
    """Finds a catalogue's series as they are asked for, so that a short list reads few titles."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.volume = lru_cache(2**16)(self._volume)
        self.volumes = lru_cache(2**14)(self._volumes)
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
        return _volume(
            columns["series"][row], columns["series_position"][row], columns["title"][row]
        )

    @cached_property
    def _texts(self) -> list[tuple[bytes, Rows]]:
        """The columns that may name a series, in lower case, and where each row of them ends."""
        columns = (self._catalogue.columns[name] for name in ("series", "title"))
        return [
            (it.data.tobytes().lower(), np.flatnonzero(it.data == 0)) for it in columns if it.filled
        ]

    def _volumes(self, row: int) -> dict[int, Volume]:
        """Return the rows of an item's series, itself included, in reading order."""
        own = self.volume(row)
        if own is None:
            return {}
        core = own.series[len(own.series.lower()) - len(own.key) :].encode().lower()
        rows = {row}
        for text, ends in self._texts:
            places, at = [], -1
            while (at := text.find(core, at + 1)) >= 0:
                places.append(at)
            rows.update(ends.searchsorted(places).tolist())
        authors = set(self._catalogue.values("authors", row))
        found = {}
        for other in sorted(rows):
            volume = self.volume(other)
            if volume and volume.key == own.key:
                theirs = self._catalogue.values("authors", other)
                # Two authors' series may share a name.
                if not authors or not theirs or not authors.isdisjoint(theirs):
                    found[other] = volume
        year = self._catalogue.years.item
        return dict(
            sorted(
                found.items(),
                key=lambda it: (
                    it[1].first is None,
                    it[1].first or 0,
                    it[1].last or 0,
                    year(it[0]),
                ),
            )
        )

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
            other: frozenset([it.first, it.last, *range(math.ceil(it.first), int(it.last))])
            for other, it in self.volumes(row).items()
            if it.first is not None and it.last is not None
        }
