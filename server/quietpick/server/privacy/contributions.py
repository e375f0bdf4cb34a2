"""What each person adds to each measurement, before the boundary clips it.

Every function returns at most one row for each person. A row depends only on that person's own
ratings and on the other arguments, which are public or already noisy.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.privacy.settings import (
    AVERAGES_FACTOR,
    BOTTOMS,
    HEAVY_RATER,
    STEPS,
    TOPS,
    TYPICAL_RESIDUAL,
)
from quietpick.server.shards import Positions, Shard, sessions_of

MOST_ITEMS = 1000
"""The most items that one person puts forward. The threshold rises slowly with it."""

_WEEK = 7 * 86400
_MOST_PAIRED = 300  # pairing more of one person's items adds time and little signal
_SESSION = 20  # ratings; from 15 to 30 gave about 2% more NDCG@10 than no sessions
_MOST_RESIDUAL = 2  # spreads, so that one odd rating does not use up a person's L2 norm
_ENOUGH_RATINGS = 5  # ratings from which a person's own mean and spread count in full
_LEVEL_SHRINKAGE = 5.0  # ratings by which a person's own level is drawn towards zero


class ItemColumns(NamedTuple):
    """Gives each of the corpus's items its place among `width` columns, or -1 to leave it out."""

    places: Positions
    width: int


class Centring(NamedTuple):
    """The scale's ends and the noisy estimates that make residuals. `bias` is by column."""

    low: float
    high: float
    mean: float
    spread: float
    bias: NDArray[np.float64]


def people(shard: Shard) -> csr_array:
    """1 in column 1 for a person with a dated rating, and in column 0 for anyone else."""
    return _one_of(_last_times(shard) > 0, 2)


def tops(shard: Shard) -> csr_array:
    """1 for the first of TOPS that none of the person's ratings passes, or past the end."""
    shard = _rated_only(shard)
    return _one_of(np.searchsorted(TOPS, _each(np.maximum, shard, shard.ratings)), len(TOPS) + 1)


def bottoms(shard: Shard) -> csr_array:
    """The same for the person's lowest rating and BOTTOMS, which descend."""
    shard = _rated_only(shard)
    lowest = _each(np.minimum, shard, shard.ratings)
    return _one_of(np.searchsorted(np.negative(BOTTOMS), -lowest), len(BOTTOMS) + 1)


def steps(shard: Shard) -> csr_array:
    """1 for the first of STEPS that fits the person's first, lowest and highest ratings."""
    shard = _rated_only(shard)
    ends = [_each(end, shard, shard.ratings) for end in (np.minimum, np.maximum)]
    multiples = np.array([shard.ratings[shard.starts[:-1]], *ends])[..., None] / STEPS
    fits = (np.abs(multiples - np.rint(multiples)) < 1e-3).all(0)
    return _one_of(np.where(fits.any(1), fits.argmax(1), len(STEPS)), len(STEPS) + 1)


def averages(shard: Shard, low: float, high: float) -> csr_array:
    """A weight; that times the person's mean, and their spread; the root of their rating count.

    The mean and the spread are on a scale from -1 to 1.
    """
    shard = _rated_only(shard)
    lengths, middle = shard.lengths, (low + high) / 2
    values = (np.clip(shard.ratings, low, high, dtype=float) - middle) / (high - middle)
    means = _each(np.add, shard, values) / lengths
    squares = np.maximum(_each(np.add, shard, values**2) - lengths * means**2, 0)
    spreads = np.sqrt(squares / np.maximum(lengths - 1, 1))
    weights = np.minimum((lengths - 1) / (_ENOUGH_RATINGS - 1), 1)
    roots = np.sqrt(np.minimum(lengths / HEAVY_RATER, 1))
    parts = np.column_stack([weights, weights * means, weights * spreads, roots])
    return csr_array(AVERAGES_FACTOR * parts)


def rated(shard: Shard, columns: ItemColumns) -> csr_array:
    """1 for each item that the person rated, up to MOST_ITEMS."""
    return _thinned(_by_item(shard, np.ones(len(shard.items)), columns), MOST_ITEMS)


def residuals(shard: Shard, columns: ItemColumns, centring: Centring) -> csr_array:
    """How far each rating is from the person's level, with about the weight that `rated` gets."""
    shard = _rated_only(shard)
    weights = np.repeat(1 / (TYPICAL_RESIDUAL * np.sqrt(shard.lengths)), shard.lengths)
    errors = _errors(shard, centring, 0)
    return _by_item(shard, np.clip(errors, -_MOST_RESIDUAL, _MOST_RESIDUAL) * weights, columns)


class Strengths(NamedTuple):
    """A row for each person, and rows for `sessions`: parts of their `owners`' rows, disjoint."""

    people: csr_array
    sessions: csr_array
    owners: Positions


def strengths(
    shard: Shard, columns: ItemColumns, centring: Centring, enthusiasm: float, sessions: bool
) -> Strengths:
    """max(0, 1 + enthusiasm * residual / spread) for each rated item, up to _MOST_PAIRED."""
    biases = np.append(centring.bias[: columns.width], 0).take(columns.places).take(shard.items)
    errors = _errors(shard, centring, biases)
    rows = _thinned(_by_item(shard, np.arange(len(errors)), columns), _MOST_PAIRED)
    places = rows.data
    rows.data = np.maximum(1 + enthusiasm * errors.take(places), 0)

    times = np.zeros(len(places), np.uint32)
    if sessions and shard.times is not None:
        times = shard.times.take(places)
    owners = np.repeat(np.arange(len(shard.lengths)), np.diff(rows.indptr))
    dated, numbers = sessions_of(owners, times, _SESSION)
    firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
    parts = rows.data.take(dated), rows.indices.take(dated), np.append(firsts, len(dated))
    return Strengths(rows, csr_array(parts, (len(firsts), columns.width)), owners[dated[firsts]])


def last_weeks(shard: Shard) -> csr_array:
    """1 for the week of the person's latest rating, if they have a dated one."""
    times = _last_times(shard)
    return _one_of(times[times > 0] // _WEEK, 2**32 // _WEEK + 1)


def recent_likes(
    shard: Shard, columns: ItemColumns, like: float, end: float, half_life: float
) -> csr_array:
    """For each rating of at least `like`, a weight that halves every `half_life` before `end`."""
    times = np.zeros(len(shard.items)) if shard.times is None else shard.times.astype(float)
    weights = np.exp2(np.minimum(times - end, 0) / half_life)
    return _by_item(shard, weights * (times > 0) * (shard.ratings >= like), columns)


def _rated_only(shard: Shard) -> Shard:
    """Leave out what was seen but not rated."""
    return shard if shard.rated is None else shard.where(shard.rated)


def _errors(shard: Shard, centring: Centring, biases: Any) -> NDArray[np.float64]:
    """Each rating less the mean, the item's bias and the person's own level, in spreads."""
    errors = np.clip(shard.ratings, centring.low, centring.high, dtype=float)
    errors -= centring.mean + biases
    levels = _each(np.add, shard, errors) / (shard.lengths + _LEVEL_SHRINKAGE)
    errors -= np.repeat(levels, shard.lengths)
    return np.asarray(errors * (1 / centring.spread if centring.spread else 0))


def _last_times(shard: Shard) -> NDArray[Any]:
    """Each person's latest time, or 0 if they have none."""
    if shard.times is None:
        return np.zeros(len(shard.lengths), np.uint32)
    return _each(np.maximum, shard, shard.times)


def _each(reduce: np.ufunc, shard: Shard, values: NDArray[Any]) -> NDArray[Any]:
    """Reduce each person's values to one. Everyone in a shard has at least one rating."""
    return reduce.reduceat(values, shard.starts[:-1])


def _one_of(choices: NDArray[Any], width: int) -> csr_array:
    parts = np.ones(len(choices)), choices.astype(np.intp), np.arange(len(choices) + 1)
    return csr_array(parts, (len(choices), width))


def _by_item(shard: Shard, values: NDArray[Any], columns: ItemColumns) -> csr_array:
    """Lay out a value for each rating. A shard has one rating for each person and item."""
    places = columns.places.take(shard.items)
    kept = np.flatnonzero(places >= 0)
    parts = values.take(kept), places.take(kept), np.searchsorted(kept, shard.starts)
    return csr_array(parts, (len(shard.lengths), columns.width))


def _thinned(rows: csr_array, most: int) -> csr_array:
    """Cut each longer row to `most` entries, evenly spaced in the order of their ids."""
    lengths = np.diff(rows.indptr)
    if lengths.max(initial=0) <= most:
        return rows
    sizes = np.minimum(lengths, most)
    starts = np.concatenate([[0], np.cumsum(sizes)])
    within = np.arange(starts[-1]) - np.repeat(starts[:-1], sizes)
    strides = np.repeat(lengths / np.maximum(sizes, 1), sizes)
    kept = np.repeat(rows.indptr[:-1], sizes) + (within * strides).astype(np.intp)
    return csr_array((rows.data.take(kept), rows.indices.take(kept), starts), rows.shape)
