"""The rules that make an order of scores a sensible list: series in order, and no one name
filling it. They come after the scoring, and change no score."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import Rows
from quietpick.shared.scoring.series import Series

MOST_PLACES = 3
WINDOW = 10
"""No author, director or series has more than MOST_PLACES in any WINDOW places in a row."""

_SPARE = 3  # so many candidates for each place nearly always fill a list at the first try


class Place(NamedTuple):
    """The row to offer, and the position in the order of scores of the item that earned it."""

    row: int
    earned_at: int


class Rules:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.series = Series(catalogue)
        self._names = lru_cache(2**16)(self._names_of)
        named = (catalogue.columns[name].filled for name in ("authors", "directors"))
        self.apply = any(named) or self.series.any
        """Whether the catalogue gives the rules anything to go by."""

    def _names_of(self, row: int) -> frozenset[str]:
        values, volume = self._catalogue.values, self.series.volume(row)
        series = [f"#{volume.key}"] if volume else []
        return frozenset([*values("authors", row), *values("directors", row), *series])

    def arrange(
        self,
        best: Callable[[int], Rows],
        n: int,
        had: Container[int],
        allowed: NDArray[np.bool_] | None = None,
        limited: bool = True,
    ) -> list[Place]:
        """Return a list of up to `n`. A longer list starts with the shorter one.

        `best(k)` gives the first k rows in the order of scores, and `had` holds the rows that the
        person has rated or seen. Without `limited`, a name may have any number of places.
        """
        places = self._in_series_order(best, n, had, allowed)
        return list(itertools.islice(self._spread(places) if limited else places, n))

    def first(self, rows: Rows, n: int, had: Container[int]) -> list[int]:
        """Return the first `n` places of the list that comes of `rows`, which are in order."""
        if not self.apply:
            return list(rows[:n].tolist())
        return [place.row for place in self.arrange(lambda count: rows[:count], n, had)]

    def _in_series_order(
        self,
        best: Callable[[int], Rows],
        n: int,
        had: Container[int],
        allowed: NDArray[np.bool_] | None,
    ) -> Iterator[Place]:
        taken: set[int] = set()
        start, count = 0, _SPARE * n
        while len(rows := best(count)) > start:
            for at, row in enumerate(rows[start:].tolist(), start):
                offers = self.series.offers(row, had)
                # An omnibus and its first part are one offer: shown once, and barred together.
                if offers and taken.isdisjoint(offers) and (allowed is None or allowed[offers[0]]):
                    taken.update(offers)
                    yield Place(offers[0], at)
            start, count = len(rows), _SPARE * count

    def _spread(self, places: Iterator[Place]) -> Iterator[Place]:
        """Put off each place until its names have room, or until nothing else is left."""
        waiting: dict[frozenset[str], list[Place]] = {}
        taken_at: dict[str, list[int]] = defaultdict(list)
        free_from: dict[str, int] = {}
        for position in itertools.count():
            full = {name for name, first in free_from.items() if first > position}
            fitting = [names for names in waiting if full.isdisjoint(names)]
            while not fitting and (place := next(places, None)):
                names = self._names(place.row)
                waiting.setdefault(names, []).append(place)
                fitting = [names] if full.isdisjoint(names) else []
            if not waiting:
                return
            names = min(fitting or waiting, key=lambda names: waiting[names][0].earned_at)
            yield waiting[names].pop(0)
            if not waiting[names]:
                del waiting[names]
            for name in names:
                taken_at[name].append(position)
                if len(taken_at[name]) >= MOST_PLACES:
                    free_from[name] = taken_at[name][-MOST_PLACES] + WINDOW
