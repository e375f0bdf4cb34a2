"""What the scoring knows of each item before it meets anyone. It is worked out once per release."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import DAY, Floats, Model, Rows
from quietpick.shared.scoring.names import NameIndex

YEAR = 365.25 * DAY
COMMON_GENRES = 40
"""So many of the commonest genres take part in predicted ratings and in likeness."""

_STRAY_YEARS = 0.001  # this share of the rated items may have a mistyped year
_WELL_KNOWN = 0.1  # as a share of the rated items
_LONG_TAIL = 0.2  # as a share of all ratings
_TOO_NEW_TO_TELL = 5  # years, in which even a hit has yet to gather most of its ratings


def year_of(seconds: float | Floats) -> Floats:
    """Turn Unix seconds into years with a fraction, such as 2019.5."""
    return np.asarray(1970 + seconds / YEAR)


class ItemFacts:
    """A model and its catalogue. `built` is the release's date, in Unix seconds."""

    def __init__(self, model: Model, catalogue: Catalogue, built: float = np.inf) -> None:
        self._built = built
        self.model, self.catalogue, self.items = model, catalogue, len(model.bias)
        self._results: dict[object, Floats] = {}
        self.rated: NDArray[np.bool_] = model.popularity > 0
        """Whether the item has enough raters for the release to hold anything of their ratings."""

    def remembered(self, function: Callable[["ItemFacts"], Floats]) -> Floats:
        """Return what a function of these facts gives, calling it only the first time."""
        if function not in self._results:
            self._results[function] = function(self)
        return self._results[function]

    def _index(self, *columns: str) -> NameIndex:
        return NameIndex([self.catalogue.columns[name] for name in columns], self.items)

    @cached_property
    def makers(self) -> NameIndex:
        """Authors and directors."""
        return self._index("authors", "directors")

    @cached_property
    def cast(self) -> NameIndex:
        return self._index("cast")

    @cached_property
    def genres(self) -> NameIndex:
        return self._index("genres")

    @cached_property
    def keywords(self) -> NameIndex:
        return self._index("keywords")

    @cached_property
    def genre_table(self) -> NDArray[np.bool_]:
        """Whether each item has each of the COMMON_GENRES, the commonest first."""
        genres = self.genres
        places = np.argsort(np.argsort(-genres.bearers, kind="stable"))
        columns = min(len(places), COMMON_GENRES)
        table = np.zeros((self.items, columns + 1), bool)
        table[genres.rows, np.minimum(places, columns)[genres.names]] = True
        return table[:, :columns]

    @cached_property
    def years(self) -> tuple[Floats, Rows]:
        """Every year of the catalogue's range, and the place of each item's year among them.

        What depends on the year alone is worked out for each year and then looked up. The first
        place stands for an unknown year, and holds the catalogue's median.
        """
        years = self.catalogue.years.astype(np.intp)
        known = years[years != 0]
        if not len(known):
            return np.array([1970.0]), years
        places = np.where(years != 0, years - known.min() + 1, 0)
        median = np.partition(known, len(known) // 2)[len(known) // 2]
        return np.append(median, np.arange(known.min(), known.max() + 1.0)), places

    @cached_property
    def items_by_year(self) -> Rows:
        """How many items have each of `years`."""
        return np.bincount(self.years[1])

    @cached_property
    def corpus_end(self) -> float:
        """When the corpus's ratings end, in Unix seconds.

        A release without momentum does not say, so it is the end of the year of its newest rated
        titles, or its own date if that is earlier. If they have no years either, it is 1970.
        """
        if self.model.settings.momentum_end:
            return self.model.settings.momentum_end
        years = np.sort(self.catalogue.years[self.rated & (self.catalogue.years != 0)])
        newest = int(years[-1 - int(_STRAY_YEARS * len(years))]) if len(years) else 1969
        return min((newest + 1 - 1970) * YEAR, self._built)

    @cached_property
    def log_raters(self) -> Floats:
        """The log of the item's raters over those of the most rated item, or 0 if it has none."""
        popularity = self.model.popularity
        return np.asarray((popularity - float(popularity.max())) * (np.log(2) / 2) * self.rated)

    @cached_property
    def genre_shares(self) -> Floats:
        """The share of the rated items that have each genre."""
        return np.asarray(
            (self.genres.sum_by_name(self.rated.astype(float)) + 1) / (self.rated.sum() + 1)
        )

    @cached_property
    def well_known(self) -> NDArray[np.bool_]:
        """Whether the item is in the most rated tenth of the rated items."""
        levels = np.sort(self.model.popularity[self.rated])
        least = levels[int(len(levels) * (1 - _WELL_KNOWN))] if len(levels) else 0
        return np.asarray(self.model.popularity >= least)

    @cached_property
    def little_known(self) -> NDArray[np.bool_]:
        """Whether the item is in the long tail: the least rated, which hold a fifth of the ratings.

        Where the catalogue has outside votes, the item must have fewer than most rated items do.
        Without them, a title from the corpus's last years or later may well be famous, and is out.
        """
        popularity, votes = self.model.popularity, self.catalogue.numbers["votes"]
        ratings = np.bincount(popularity, np.exp(self.log_raters) * self.rated).cumsum()
        in_tail = (ratings <= _LONG_TAIL * ratings[-1])[popularity]
        counted = np.sort(votes[self.rated & (votes > 0)])
        usual = counted[len(counted) // 2] if len(counted) else np.inf
        old_enough = self.catalogue.years <= year_of(self.corpus_end) - _TOO_NEW_TO_TELL
        return np.asarray(in_tail & np.where(votes > 0, votes <= usual, old_enough))
