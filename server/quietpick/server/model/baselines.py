"""What is known of each item alone: its raters, its bias and its trend."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.compiling import compiled, read_only
from quietpick.server.corpus.ratings import Corpus
from quietpick.server.corpus.regrouping import ranks_within
from quietpick.server.execution.pool import Pool
from quietpick.server.model.fitted import RARE_RATERS, USUAL_RATERS, Baselines
from quietpick.server.shards import Shard
from quietpick.shared.release.model import Floats, Settings

_ROUNDS = 5  # after which the biases hardly move
_FEW_ITEMS = 50  # fewer than this say little about a line through their biases
_SHRINKAGE = Settings.bias_shrinkage
# The trend's constants were tuned for NDCG@10 on the evaluation's `latest` protocol.
_LATENESS_SHRINKAGE = 25
_LATENESS_WEIGHT, _POPULARITY_WEIGHT = 2.5, 0.1


@dataclass(frozen=True)
class Census:
    """`pairs` is the sum of the squares of the people's numbers of ratings."""

    people: int
    raters: NDArray[np.intp]
    total: float
    pairs: float


class Residuals(NamedTuple):
    """Each rating's residual, their sum for each item, and the sum of their squares."""

    each: NDArray[np.float32]
    sums: Floats
    squares: float


def residuals_of(shard: Shard, fit: Baselines) -> Residuals:
    columns = read_only(shard.lengths), read_only(shard.items), read_only(shard.ratings)
    return Residuals(*_residuals(*columns, fit.mean, read_only(fit.bias)))


def take_census(pool: Pool, corpus: Corpus) -> Census:
    parts: list[Census] = pool.each("Counting", _count, corpus.shards, len(corpus.ids))
    return Census(
        sum(part.people for part in parts),
        np.sum([part.raters for part in parts], axis=0),
        sum(part.total for part in parts),
        sum(part.pairs for part in parts),
    )


def _count(shard: Shard, items: int) -> Census:
    raters = np.bincount(shard.items, minlength=items)
    pairs = float(np.square(shard.lengths).sum())
    return Census(len(shard.people), raters, float(shard.ratings.sum(dtype=float)), pairs)


def fit_baselines(
    pool: Pool, corpus: Corpus, census: Census, known: NDArray[np.bool_]
) -> Baselines:
    """Fit the people's and the items' biases by turns.

    An item's bias is drawn towards that of items as popular, and one not `known` has only that.
    """
    raters, ratings = census.raters, census.raters.sum()
    logs, trust = np.log(np.maximum(raters, 1)), raters / (raters + _SHRINKAGE)
    centre = np.average(logs, weights=trust)
    fit = Baselines(census.total / ratings, np.zeros(len(known)), 0.0)
    for _ in range(_ROUNDS):
        parts = pool.each("Fitting baselines", _errors, corpus.shards, pool.share(fit))
        sums, squares = (sum(column) for column in zip(*parts, strict=True))
        own = sums / np.maximum(raters, 1) + fit.bias
        slope = trust * (logs - centre) @ own / (trust @ (logs - centre) ** 2 + _FEW_ITEMS)
        line = (float(trust @ own / (trust.sum() + _FEW_ITEMS) - slope * centre), float(slope))
        spread = float(np.sqrt(squares / ratings))
        fit = Baselines(fit.mean, own, spread if spread > 1e-6 * abs(fit.mean) else 0.0, line)
        bias = trust * own + (1 - trust) * fit.expected(np.maximum(raters, 1))
        fit = replace(fit, bias=np.where(known, bias, fit.expected(RARE_RATERS)))
    return fit


def _errors(shard: Shard, fit: Baselines) -> tuple[Floats, float]:
    residuals = residuals_of(shard, fit)
    return residuals.sums, residuals.squares


@compiled
def _residuals(
    lengths: NDArray[np.intp],
    items: NDArray[np.uint32],
    ratings: NDArray[np.float32],
    mean: float,
    bias: Floats,
) -> tuple[NDArray[np.float32], Floats, float]:
    residuals, sums = np.empty(len(ratings), np.float32), np.zeros(len(bias))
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


def fit_trend(pool: Pool, corpus: Corpus, raters: Floats) -> Floats:
    """Return the log of the factor by which a dated history favours each item.

    Most of it is how late in people's histories the item comes, from -0.5 to 0.5.
    """
    sums = np.sum(pool.each("Fitting trends", _lateness, corpus.shards, len(raters)), axis=0)
    if not sums.any():
        return np.zeros(len(raters))
    return np.asarray(
        _LATENESS_WEIGHT * (sums / (raters + _LATENESS_SHRINKAGE))
        + _POPULARITY_WEIGHT * np.log(raters / USUAL_RATERS)
    )


def _lateness(shard: Shard, items: int) -> Floats:
    if shard.times is None:
        return np.zeros(items)
    dated = slice(None) if shard.times.all() else shard.times > 0
    owners = shard.owners[dated]
    ranks = ranks_within(owners, shard.times[dated])
    shares = (ranks - 0.5) / np.bincount(owners)[owners] - 0.5
    return np.bincount(shard.items[dated], shares, items).astype(float)
