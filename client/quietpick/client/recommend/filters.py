"""Narrowing the items that may be recommended."""

from collections import Counter
from collections.abc import Collection
from itertools import repeat
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import SEPARATOR, Catalogue
from quietpick.shared.release.file import Release

Mask = NDArray[np.bool_]

_BEST_KNOWN = 0.1
_MAKERS = ("authors", "directors", "writers", "cast")
_CHOICES_SHOWN = 50


class Filters(NamedTuple):
    """A pick has one of `genres`, none of `without_genres`, and a year within `years`.

    `well_known` keeps the best-known tenth of the items if true, and the rest if false.
    `only` and `exclude` hold item ids. A pick is `by` one of those authors, directors, writers or
    actors, is in one of `languages`, and runs for at most `max_runtime` minutes.
    """

    genres: Collection[str] = ()
    without_genres: Collection[str] = ()
    years: tuple[int | None, int | None] = (None, None)
    well_known: bool | None = None
    only: Collection[str] | None = None
    exclude: Collection[str] = ()
    by: Collection[str] = ()
    languages: Collection[str] = ()
    max_runtime: int | None = None

    def allowed(self, release: Release) -> Mask:
        self.check()
        catalogue, popularity = release.catalogue, release.model.popularity
        allowed = np.full(len(catalogue), self.only is None)
        for ids, value in ((self.only or (), True), (self.exclude, False)):
            rows = catalogue.rows if ids else {}
            allowed[[rows[key] for key in ids if key in rows]] = value
        if self.genres:
            allowed &= _having(catalogue, "genres", self.genres)
        if self.without_genres:
            allowed &= ~_having(catalogue, "genres", self.without_genres)
        if self.languages:
            allowed &= _having(catalogue, "language", self.languages)
        if self.by:
            allowed &= np.any([_made_by(catalogue, name) for name in self.by], axis=0)
        if self.max_runtime is not None:
            if not catalogue.numbers["runtime"].any():
                raise UserError("This release has no running times, so leave that filter out.")
            allowed &= _within(catalogue.numbers["runtime"], None, self.max_runtime)
        if any(year is not None for year in self.years):
            allowed &= _within(catalogue.years, *self.years)
        if self.well_known is not None and popularity.any():
            ranked = np.sort(popularity[popularity > 0])
            least = ranked[int(len(ranked) * (1 - _BEST_KNOWN))]
            allowed &= (popularity >= least) == self.well_known
        return allowed

    def check(self) -> None:
        for texts in (
            self.genres,
            self.without_genres,
            self.only or (),
            self.exclude,
            self.by,
            self.languages,
        ):
            if (
                isinstance(texts, str)
                or not isinstance(texts, Collection)
                or not all(map(isinstance, texts, repeat(str)))
            ):
                raise UserError("A filter takes a list of strings, and not one string or numbers.")
        paired = isinstance(self.years, Collection) and len(self.years) == 2
        if not paired or not all(
            isinstance(it, Integral | None) for it in (*self.years, self.max_runtime)
        ):
            raise UserError(
                "Give years as (first, last) and a running time in minutes: each a "
                "whole number or None."
            )


class Facets(NamedTuple):
    """What a release can be filtered by. Genres and languages come commonest first."""

    genres: list[str]
    languages: list[str]
    years: tuple[int, int] | None
    runtimes: bool
    makers: bool
    books: bool

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Facets":
        years, columns = catalogue.years[catalogue.years != 0], catalogue.columns
        return cls(
            _values(columns["genres"].tolist()),
            _values(columns["language"].tolist()),
            (int(years.min()), int(years.max())) if len(years) else None,
            bool(catalogue.numbers["runtime"].any()),
            any(columns[name].filled for name in _MAKERS),
            holds_books(catalogue),
        )


def holds_books(catalogue: Catalogue) -> bool:
    return catalogue.columns["authors"].filled and not catalogue.columns["directors"].filled


def _values(cells: list[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        counts.update(dict.fromkeys(filter(None, cell.split(SEPARATOR)), count))
    return [value for value, _ in counts.most_common()]


def _within(numbers: NDArray[np.integer], first: int | None, last: int | None) -> Mask:
    """Zero is unknown, and is within no range."""
    low, high = -np.inf if first is None else first, np.inf if last is None else last
    return np.asarray((numbers != 0) & (numbers >= low) & (numbers <= high))


def _having(catalogue: Catalogue, column: str, values: Collection[str]) -> Mask:
    from quietpick.shared.text.tables import label

    cells, wanted = catalogue.columns[column].tolist(), set(map(label, values))
    known = {value: label(value) for value in _values(cells)}
    if unknown := [value for value in values if label(value) not in known.values()]:
        choices = ", ".join(sorted(list(known)[:_CHOICES_SHOWN]))
        advice = f"Choose from: {choices}." if known else "It has none, so leave that filter out."
        raise UserError(f"This release has no {column.removesuffix('s')} {unknown[0]!r}. {advice}")
    fitting = {value for value, name in known.items() if name in wanted}
    fits = {cell for cell in set(cells) if not fitting.isdisjoint(cell.split(SEPARATOR))}
    return np.fromiter(map(fits.__contains__, cells), bool, len(cells))


def _made_by(catalogue: Catalogue, name: str) -> Mask:
    from quietpick.client.recommend.people import rows_of_person

    if not any(catalogue.columns[column].filled for column in _MAKERS):
        raise UserError(
            "This release names no authors, directors or actors, so leave that filter out."
        )
    made = np.zeros(len(catalogue), bool)
    made[rows_of_person([catalogue.columns[column] for column in _MAKERS], name)] = True
    if not made.any():
        raise UserError(
            f"Nothing in this release is by {name!r}. Check the spelling, or "
            "give the surname alone."
        )
    return made
