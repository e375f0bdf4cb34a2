"""Narrowing the items that may be recommended."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import SEPARATOR, Catalogue
from quietpick.shared.release.file import Release
from quietpick.shared.text.tables import label

_BEST_KNOWN = 0.1


class Filters(NamedTuple):
    """A pick has one of `genres`, none of `without_genres`, and a year within `years`.

    `well_known` keeps the best-known tenth of the items if true, and the rest if false.
    `only` and `exclude` hold item ids.
    """

    genres: Collection[str] = ()
    without_genres: Collection[str] = ()
    years: tuple[int | None, int | None] = (None, None)
    well_known: bool | None = None
    only: Collection[str] | None = None
    exclude: Collection[str] = ()

    def allowed(self, release: Release) -> NDArray[np.bool_]:
        catalogue, popularity = release.catalogue, release.model.popularity
        if any(isinstance(field, str) for field in self):
            raise UserError("A filter takes a list of genres or ids, not one string.")
        allowed = np.full(len(catalogue), self.only is None)
        for ids, value in ((self.only or (), True), (self.exclude, False)):
            allowed[[catalogue.rows[key] for key in ids if key in catalogue.rows]] = value
        if self.genres:
            allowed &= _having(catalogue, self.genres)
        if self.without_genres:
            allowed &= ~_having(catalogue, self.without_genres)
        first, last = self.years
        if first is not None:
            allowed &= (catalogue.years >= first) & (catalogue.years != 0)
        if last is not None:
            allowed &= (catalogue.years <= last) & (catalogue.years != 0)
        if self.well_known is not None and popularity.any():
            ranked = np.sort(popularity[popularity > 0])
            allowed &= (
                popularity >= ranked[int(len(ranked) * (1 - _BEST_KNOWN))]
            ) == self.well_known
        return allowed


def _having(catalogue: Catalogue, genres: Collection[str]) -> NDArray[np.bool_]:
    cells = catalogue.columns["genres"].tolist()
    combinations = {cell: cell.split(SEPARATOR) for cell in set(cells)}
    known = {label(genre): genre for cell in combinations.values() for genre in cell if genre}
    wanted = set(map(label, genres))
    if unknown := [genre for genre in genres if label(genre) not in known]:
        choices = ", ".join(sorted(known.values())[:50])
        advice = f"Choose from: {choices}." if known else "It has none, so leave that filter out."
        raise UserError(f"This release has no genre {unknown[0]!r}. {advice}")
    fits = {cell: not wanted.isdisjoint(map(label, names)) for cell, names in combinations.items()}
    return np.array([fits[cell] for cell in cells])
