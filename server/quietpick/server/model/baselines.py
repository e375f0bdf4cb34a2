"""What is known of each item alone: its raters, its bias and its trend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.corpus.shards import Shard, ranks_within
from quietpick.server.model.compiling import compiled
from quietpick.server.model.protection import ITEM_UNITS, Noise
from quietpick.server.pool import Pool
from quietpick.shared.model import Floats, Settings

_ROUNDS = 5
_SHRINKAGE = Settings.bias_shrinkage


@dataclass(frozen=True)
class Census:
    """`pairs` is the sum of the squares of the people's numbers of ratings."""

    people: int
    raters: NDArray[np.intp]
    total: float
    pairs: float


@dataclass(frozen=True)
class Baselines:
    """A rating is about mean + the item's bias + the person's, give or take `spread`."""

    mean: float
    bias: Floats
    spread: float

    def residuals(self, shard: Shard) -> NDArray[np.float32]:
        return _residuals(shard.lengths, shard.items, shard.ratings, self.mean, self.bias)[0]


def take_census(pool: Pool, corpus: Corpus) -> Census:
    counts = pool.each("Counting", _count, corpus.shards, len(corpus.ids))
    people, raters, total, pairs = zip(*counts, strict=True)
    return Census(sum(people), np.sum(raters, axis=0), sum(total), sum(pairs))


def _count(shard: Shard, items: int) -> tuple[int, NDArray[np.intp], float, float]:
    raters = np.bincount(shard.items, minlength=items)
    pairs = float(np.square(shard.lengths).sum())
    return len(shard.people), raters, float(shard.ratings.sum(dtype=float)), pairs


def fit_baselines(
    pool: Pool, corpus: Corpus, census: Census, known: NDArray[np.bool_]
) -> Baselines:
    """Fit the people's and the items' biases by turns. An item that is not `known` has none."""
    ratings = census.raters.sum()
    fit = Baselines(census.total / ratings, np.zeros(len(known)), 0.0)
    for _ in range(_ROUNDS):
        parts = pool.each("Fitting baselines", _errors, corpus.shards, fit)
        sums, squares = (sum(column) for column in zip(*parts, strict=True))
        bias = known * (sums + census.raters * fit.bias) / (census.raters + _SHRINKAGE)
        spread = float(np.sqrt(squares / ratings))
        fit = Baselines(fit.mean, bias, spread if spread > 1e-6 * abs(fit.mean) else 0.0)
    return fit


def _errors(shard: Shard, fit: Baselines) -> tuple[Floats, float]:
    return _residuals(shard.lengths, shard.items, shard.ratings, fit.mean, fit.bias)[1:]


@compiled
def _residuals(
    lengths: NDArray[np.intp],
    items: NDArray[np.uint32],
    ratings: NDArray[np.float32],
    mean: float,
    bias: Floats,
) -> tuple[NDArray[np.float32], Floats, float]:
    """Return each rating's residual, their sum for each item, and the sum of their squares."""
    residuals, sums = np.empty_like(ratings), np.zeros_like(bias)
    start, squares = np.uintp(0), 0.0
    for length in lengths:
        stop, own = start + np.uintp(length), 0.0
        for at in range(start, stop):
            own += ratings[at] - mean - bias[items[at]]
        own /= length + _SHRINKAGE
        for at in range(start, stop):
            residuals[at] = residual = ratings[at] - mean - bias[items[at]] - own
            sums[items[at]] += residual
            squares += residual * residual
        start = stop
    return residuals, sums, squares


def blur_baselines(fit: Baselines, census: Census, raters: Floats, noise: Noise) -> Baselines:
    """Add noise to all three, and shrink a bias further the more of it is noise."""
    mean, spread = fit.spread * noise.for_items("overall", 2) / (census.people + _SHRINKAGE)
    sums = fit.bias * (census.raters + _SHRINKAGE) + fit.spread * noise.for_items(
        "bias", len(raters)
    )
    bias = sums / (raters + _SHRINKAGE * (1 + ITEM_UNITS**2 / raters))
    return Baselines(fit.mean + mean, bias, abs(fit.spread + spread))


def fit_trend(pool: Pool, corpus: Corpus, raters: Floats, noise: Noise | None) -> Floats:
    """Return how late in people's histories each item comes, from -0.5 to 0.5."""
    parts = pool.each("Fitting trends", _lateness, corpus.shards, len(raters))
    sums: Any = sum(parts)
    if not sums.any():
        return np.zeros(len(raters))
    if noise:
        return np.asarray((sums + 0.3 * noise.for_items("trend", len(raters))) / (raters + 50))
    return np.asarray(sums / (raters + 10))


def _lateness(shard: Shard, items: int) -> Floats:
    if shard.times is None:
        return np.zeros(items)
    dated = slice(None) if shard.times.all() else shard.times > 0
    owners = shard.owners[dated]
    ranks = ranks_within(owners, shard.times[dated] // 86400)
    shares = (ranks - 0.5) / np.bincount(owners)[owners] - 0.5
    return np.bincount(shard.items[dated], shares, items).astype(float)
