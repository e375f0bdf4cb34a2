"""What is known of each item alone: its raters, its bias and its trend."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.corpus.shards import Shard, ranks_within
from quietpick.server.execution.pool import Pool
from quietpick.server.model.compiling import compiled, read_only
from quietpick.server.model.protection import ITEM_UNITS, Noise
from quietpick.shared.release.model import Floats, Settings, popularity_of

_ROUNDS = 5
_RARE = 2.0  # raters of a typical item under the floor
_FEW_ITEMS = 50  # fewer than this say little about a line through their biases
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
    """A rating is about mean + the item's bias + the person's, give or take `spread`.

    `line` gives the bias to expect of an item from the log of its number of raters.
    """

    mean: float
    bias: Floats
    spread: float
    line: tuple[float, ...] = (0.0, 0.0)

    def expected(self, raters: Any) -> Any:
        return self.line[0] + self.line[1] * np.log(raters)

    def settings(self, raters: NDArray[Any]) -> Settings:
        """Return the scoring's settings, given the raters of the items over the floor."""
        usual = np.average(popularity_of(raters), weights=raters) if len(raters) else 0
        numbers = (self.mean, self.spread, self.expected(_RARE), round(usual, 1))
        return Settings(*(float(f"{number:.7g}") for number in numbers))

    def residuals(self, shard: Shard) -> tuple[NDArray[np.float32], Floats, float]:
        """Return each rating's residual, their sum for each item, and the sum of their squares."""
        columns = read_only(shard.lengths), read_only(shard.items), read_only(shard.ratings)
        return _residuals(*columns, self.mean, read_only(self.bias))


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
        fit = replace(fit, bias=np.where(known, bias, fit.expected(_RARE)))
    return fit


def _errors(shard: Shard, fit: Baselines) -> tuple[Floats, float]:
    return fit.residuals(shard)[1:]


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


def blur_baselines(fit: Baselines, census: Census, raters: Floats, noise: Noise) -> Baselines:
    """Add noise to every number, and draw a bias further in the more of it is noise."""
    mean, spread, *line = fit.spread * noise.for_items("overall", 4) / (census.people + _SHRINKAGE)
    shown = Baselines(
        fit.mean + mean, fit.bias, abs(fit.spread + spread), tuple(np.add(fit.line, line))
    )
    excess = (fit.bias - fit.expected(np.maximum(census.raters, 1))) * (census.raters + _SHRINKAGE)
    excess += fit.spread * noise.for_items("bias", len(raters))
    shrinkage = _SHRINKAGE * (1 + ITEM_UNITS**2 / raters)
    return replace(shown, bias=shown.expected(raters) + excess / (raters + shrinkage))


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
