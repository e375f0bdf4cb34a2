"""How alike two items are, whatever their fame. It orders `similar`, and vets a pick's reasons.

    likeness = (ties from ratings + ties from shared names) * agreement of genres * nearness in time

The details layer is not used, because it leans to famous items and counts the words of titles.
The constants were set by reading lists for films and books.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import Floats, Layer, Rows
from quietpick.shared.scoring.facts import ItemFacts
from quietpick.shared.scoring.names import NameIndex
from quietpick.shared.scoring.rules import Rules
from quietpick.shared.titles.volumes import stem_of, volume_of

ALIKE = 0.15
"""The least likeness at which an item is listed as similar."""
CLEARLY_ALIKE = 0.3
"""The least at which it is given as a reason."""

# What one tie is worth at most. A name counts for less the more items bear it.
_RATINGS, _FAMILY, _MAKER, _ACTOR, _KEYWORD = 0.9, 0.8, 0.6, 0.2, 0.15
_DILUTION = 0.15
_MOST_BEARERS = 200  # a commoner name, such as "Various", ties nothing together
_ENOUGH_RATERS = 30  # with fewer, an item's largest weights are partly chance
_OTHER_GENRES = 0.15  # the factor for two items that have no genre in common
_UNKNOWN_GENRES = 0.8
_OTHER_ERA, _ERA_YEARS = 0.75, 12.0
_BATCH = 1024  # items whose ties are held at once

_SHARED = (
    ("authors", 1, "same author"),
    ("directors", 1, "same director"),
    ("cast", 1, "shares cast"),
    ("keywords", 3, "shares subjects"),
)
"""A column, how many of its names two items must share for that to be worth saying, and how."""


class Ties(NamedTuple):
    """Pairs of items, each with a strength. `places` index the rows that were asked about."""

    places: Rows
    others: Rows
    strengths: Floats

    def take(self, pairs: Rows | NDArray[np.bool_]) -> "Ties":
        return Ties(self.places[pairs], self.others[pairs], self.strengths[pairs])


class Likeness:
    def __init__(self, facts: ItemFacts) -> None:
        self._facts = facts
        most_raters = facts.model.raters(np.array([facts.model.popularity.argmax()]))
        self._enough_raters = min(_ENOUGH_RATERS, float(most_raters[0]))
        self._family_numbers: dict[tuple[str, str], int] = {}
        self._families = np.full(facts.items, -1, np.intp)

    def of(self, rows: Rows, least: float = ALIKE, among: NDArray[np.bool_] | None = None) -> Ties:
        """Return the items that are at least so alike to each of `rows`, by place and then by row.

        `among` marks the only items that are of interest.
        """
        facts, model = self._facts, self._facts.model
        parts = [
            self._by_ratings(model.affinity, rows),
            self._by_ratings(model.taste, rows),
            self._across_genres(rows, _by_names(facts.makers, rows, _MAKER)),
            _by_names(facts.cast, rows, _ACTOR),
            _by_names(facts.keywords, rows, _KEYWORD),
            self._by_family(rows, among),
        ]
        ties = Ties(*map(np.concatenate, zip(*parts, strict=True)))
        wanted = ties.others != rows[ties.places]
        ties = _merged(ties.take(wanted if among is None else wanted & among[ties.others]))
        ties = ties.take(ties.strengths >= least)
        sources = rows[ties.places]
        factors = self._agreement(sources, ties.others) * self._nearness(sources, ties.others)
        ties = ties._replace(strengths=(ties.strengths * factors).round(9))
        return ties.take(ties.strengths >= least)

    def to_basket(self, rows: Rows) -> Floats:
        """Return the sum of every item's likeness to each of `rows`. Theirs is 0."""
        ties = self.of(rows)
        sums = np.bincount(ties.others, ties.strengths, self._facts.items).astype(float)
        sums[rows] = 0
        return sums

    def lists(self, rows: Rows, n: int, rules: Rules) -> Iterator[list[int]]:
        """Yield, for each of `rows`, the first `n` rows that `similar` gives for it."""
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            ties = self.of(batch)
            others = ties.others[np.lexsort((-ties.strengths, ties.places))]
            ends = ties.places.searchsorted(np.arange(1, len(batch)))
            for row, alike in zip(batch.tolist(), np.split(others, ends), strict=True):
                yield rules.first(alike, n, {row})

    def _across_genres(self, rows: Rows, ties: Ties) -> Ties:
        """Make up half of what other genres will cost these ties, on a log scale."""
        agreement = self._agreement(rows[ties.places], ties.others)
        return ties._replace(strengths=ties.strengths / np.sqrt(agreement))

    def _by_ratings(self, layer: Layer, rows: Rows) -> Ties:
        """Divide each weight by the geometric mean of the two items' largest, so fame cancels."""
        lengths, others, weights = layer.take(rows)
        places = np.repeat(np.arange(len(rows)), lengths)
        places, others, weights = (array[weights > 0] for array in (places, others, weights))
        ours, theirs = layer.units[rows][places].astype(float), layer.units[others]
        shares = (
            weights / np.iinfo(weights.dtype).max * np.sqrt(ours / np.maximum(theirs, ours / 4))
        )
        support = self._support(rows)[places] * self._support(others)
        return Ties(places, others, _RATINGS / 2 * np.minimum(shares, 1) * support)

    def _support(self, rows: Rows) -> Floats:
        return np.sqrt(np.minimum(self._facts.model.raters(rows) / self._enough_raters, 1))

    def _by_family(self, rows: Rows, among: NDArray[np.bool_] | None) -> Ties:
        """Tie the parts of a series or franchise. The details layer says which pairs to try."""
        model = self._facts.model
        lengths, others, _ = model.layers.get("details", model.affinity).take(rows)
        ties = Ties(np.repeat(np.arange(len(rows)), lengths), others, np.full(len(others), _FAMILY))
        ties = ties if among is None else ties.take(among[others])
        ties = ties.take(self._family_of(rows)[ties.places] == self._family_of(ties.others))
        # Two items with one title are seldom the same story.
        pairs = zip(rows[ties.places].tolist(), ties.others.tolist(), strict=True)
        titles = self._facts.catalogue.columns["title"]
        differ = [_bare(titles[one]) != _bare(titles[other]) for one, other in pairs]
        return ties.take(np.array(differ, bool))

    def _family_of(self, rows: Rows) -> Rows:
        """Number each item's series, or else the stem of its title, together with its author."""
        catalogue, numbers = self._facts.catalogue, self._family_numbers
        titles, series = catalogue.columns["title"], catalogue.columns["series"]
        for row in set(rows[self._families[rows] < 0].tolist()):
            volume = volume_of(titles[row], series[row])
            name = volume.key if volume else _bare(stem_of(titles[row]))
            author = "".join(catalogue.values("authors", row)[:1])
            self._families[row] = numbers.setdefault((name or str(row), author), row)
        return self._families[rows]

    def _agreement(self, ones: Rows, others: Rows) -> Floats:
        """Return a factor that rises with the cosine of two items' genres, rare ones most."""
        facts = self._facts
        ours, theirs = facts.genre_table[ones], facts.genre_table[others]
        rarity = np.log1p(facts.items / np.sort(facts.genres.bearers)[::-1][: ours.shape[1]])
        shared, *own = (
            np.einsum("ij,j->i", table, rarity) for table in (ours & theirs, ours, theirs)
        )
        norms = np.sqrt(own[0] * own[1])
        factors = _OTHER_GENRES + (1 - _OTHER_GENRES) * shared / norms.clip(1e-9)
        return np.where(norms > 0, factors, _UNKNOWN_GENRES)

    def _nearness(self, ones: Rows, others: Rows) -> Floats:
        years = self._facts.catalogue.years
        apart = np.abs(years[ones].astype(float) - years[others])
        return np.asarray(_OTHER_ERA + (1 - _OTHER_ERA) * np.exp(-apart / _ERA_YEARS))

    def in_common(self, one: int, other: int) -> str:
        """Say the most telling thing that two items share, such as "same director"; or nothing."""
        catalogue = self._facts.catalogue
        titles, series = catalogue.columns["title"], catalogue.columns["series"]
        ours, theirs = self._family_of(np.array([one, other]))
        if ours == theirs and volume_of(titles[one], series[one]):
            return "same series"
        for column, least, words in _SHARED:
            if len({*catalogue.values(column, one)} & {*catalogue.values(column, other)}) >= least:
                return words
        return ""


def _bare(title: str) -> str:
    return title.lower().removeprefix("the ")


def _by_names(index: NameIndex, rows: Rows, worth: float) -> Ties:
    places, others, bearers = index.sharing(rows, _MOST_BEARERS)
    return Ties(places, others, worth * (bearers / 2) ** -_DILUTION)


def _merged(ties: Ties) -> Ties:
    """Add up the strengths of each pair."""
    keys = ties.places.astype(np.int64) << 32 | ties.others
    order = keys.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return ties.take(order[firsts])._replace(
        strengths=np.add.reduceat(ties.strengths[order], firsts)
    )
