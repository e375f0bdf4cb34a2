"""From shards of people to blocks of items, holding the values that a method compares."""

from dataclasses import dataclass
from itertools import pairwise
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.shards import Shard, order_of, ranks_within
from quietpick.server.execution.pool import Pool, Remote
from quietpick.server.model.baselines import Baselines
from quietpick.server.model.kernel import MAX_BLOCK, Block, Terms, item_sums
from quietpick.server.model.measures import Lane, lanes_of, terms_of
from quietpick.server.model.method import Method, Similarity
from quietpick.server.model.protection import FULL_WEIGHT
from quietpick.shared.release.model import Rows, Scale, Settings

SESSION = 30
"""The ridge also learns from each run of this many consecutive ratings, as if from a person."""

_BLOCKS = 2


@dataclass(frozen=True)
class Recipe:
    """How ratings become values. `numbers` gives each item its column, or -1 to leave it out."""

    method: Method
    scale: Scale
    baselines: Baselines
    numbers: Rows
    protected: bool = False
    sessions: bool = False

    @property
    def lanes(self) -> list[Lane]:
        return lanes_of(self.method, Settings(self.baselines.mean, self.baselines.spread).slope)


@dataclass(frozen=True)
class Matrix:
    """Block `b` holds the columns from `edges[b]` to `edges[b + 1]`. `weights` are by person."""

    blocks: list[Remote[Block]]
    edges: list[int]
    raters: Rows
    terms: Terms
    weights: Remote[NDArray[np.float32]]
    people: int
    totals: NDArray[np.float64]


class _Piece(NamedTuple):
    """One shard's share of a block: each person's number of values, their items, the values."""

    lengths: NDArray[np.uint16]
    items: NDArray[np.uint16]
    values: NDArray[np.float32]


def arrange(
    pool: Pool, shards: list[Remote[Shard]], recipe: Recipe, raters: Rows, cut: int
) -> Matrix:
    """Build blocks with an edge at `cut`. Empties `shards`, so that they can leave memory."""
    edges = _edges(raters, cut, pool.block_ratings)
    shared = pool.share(recipe)
    pieces = []
    while shards:
        encoded = pool.submit(_encode, shards.pop(0), shared, edges)
        pieces.append([pool.submit(getitem, encoded, at) for at in range(len(edges))])
        del encoded
    weights = pool.submit(_stack, *[row.pop() for row in pieces])
    people = pool.fetch(pool.submit(len, weights))
    pool.trim()
    blocks = [
        pool.submit(_block, recipe.method, first, last, *[row.pop(0) for row in pieces])
        for first, last in pairwise(edges)
    ]
    terms = terms_of(recipe.lanes)
    totals = np.concatenate(pool.each("Arranging", item_sums, blocks, terms, weights))
    pool.trim()
    size = 12 * int(raters.sum())
    blocks, weights = [pool.cached(block, size) for block in blocks], pool.cached(weights, size)
    return Matrix(blocks, edges, raters, terms, weights, people, totals)


def _edges(raters: Rows, cut: int, most_ratings: int) -> list[int]:
    """Divide the columns into a few blocks with about as many ratings in each."""
    running = np.cumsum(raters)
    size = min(max(running[-1] / _BLOCKS, 2**20), most_ratings)
    edges = [0]
    for first, last in ((0, cut), (cut, len(raters))):
        if first < last:
            before = running[first] - raters[first]
            count = max(round((running[last - 1] - before) / size), 1)
            marks = np.searchsorted(
                running, np.linspace(before, running[last - 1], count + 1)[1:-1]
            )
            for edge in sorted({*marks.tolist(), last} - {first}):
                edges += [*range(edges[-1] + MAX_BLOCK, edge, MAX_BLOCK), edge]
    return edges


def _stack(*arrays: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.concatenate(arrays)


def _encode(shard: Shard, recipe: Recipe, edges: list[int]) -> list[Any]:
    """Return the shard's piece of each block, and last its people's weight in each lane."""
    values, means = _values(shard, recipe)
    weights = _weights(shard, values, means, recipe)
    columns, owners = recipe.numbers.take(shard.items), shard.owners
    if recipe.sessions and shard.times is not None:
        places, sessions = _sessions(owners, shard.times)
        values, columns = np.append(values, values[places]), np.append(columns, columns[places])
        owners = np.append(owners, len(weights) + sessions)
        only_ridge = np.array([lane.weight == "ridge" for lane in recipe.lanes], np.float32)
        weights = np.concatenate([weights, np.tile(only_ridge, (sessions.max(initial=-1) + 1, 1))])
    # One sort by block, person and column. A column of -1 falls after the last block.
    homes = np.repeat(np.arange(len(edges)) * len(weights), np.diff(edges, append=edges[-1] + 1))
    within = np.append(np.arange(edges[-1]) - np.repeat(edges[:-1], np.diff(edges)), 0)
    keys = (homes << 32 | within).take(columns) + (owners << 32)
    order = order_of(keys)
    keys = keys.take(order)
    pieces = []
    for home in homes[edges[:-1]]:
        starts = np.searchsorted(keys, (home + np.arange(len(weights) + 1)) << 32)
        part = slice(starts[0], starts[-1])
        pieces.append(
            _Piece(
                np.diff(starts).astype(np.uint16),
                keys[part].astype(np.uint16),
                values.take(order[part]),
            )
        )
    return [*pieces, weights]


def _values(shard: Shard, recipe: Recipe) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Return the value of each rating, and each person's mean, which is their default vote."""
    method, kind, values = recipe.method, recipe.method.similarity, shard.ratings
    if kind.learns:
        values = recipe.baselines.residuals(shard)[0] * np.float32(recipe.baselines.spread > 0)
    elif kind is Similarity.COOCCURRENCE:
        values = np.ones_like(values)
    if method.extremes:  # the ends of the scale move twice as far from its middle
        middle = recipe.scale.at(0.5)
        values = values + (values - middle) * np.abs(values - middle) / (recipe.scale.high - middle)
    if method.default_voting:  # small sums keep their digits, and a correlation ignores a shift
        values = values - np.float32(recipe.scale.at(0.5))
    centred = kind in (Similarity.PERSON_CENTRED, Similarity.PCA) or method.components
    means = np.zeros(len(shard.people))
    if centred or method.default_voting:
        means = np.bincount(shard.owners, values, len(means)) / shard.lengths
    if centred:
        values = (values - np.repeat(means, shard.lengths)).astype(np.float32)
    return values, means


def _weights(
    shard: Shard, values: NDArray[np.float32], means: NDArray[np.float64], recipe: Recipe
) -> NDArray[np.float32]:
    """Return each person's weight in each lane."""
    lengths, count = shard.lengths, np.ones(len(shard.lengths))
    if recipe.protected:
        # A guesser sums evidence over a person's ratings, so its weight grows as their root.
        count = np.minimum(count, np.sqrt(FULL_WEIGHT / lengths))
    emphasis = np.log(len(recipe.numbers) / lengths) ** recipe.method.inverse_frequency
    if recipe.protected and recipe.method.inverse_frequency:
        emphasis = emphasis / max(np.log(len(recipe.numbers)), 1)
    if recipe.method.similarity is Similarity.DEFAULT and recipe.baselines.spread:
        # Someone who uses the whole scale should not count for more than someone who hedges.
        squares = np.add.reduceat(np.square(values), shard.starts[:-1]) / recipe.baselines.spread**2
        emphasis = (lengths + 10) / (squares + 10)
    table = {
        "count": count,
        "weight": count * emphasis,
        "vote": count * means,
        "vote squared": count * means**2,
        "ridge": count if recipe.protected else np.minimum((FULL_WEIGHT / lengths) ** 0.25, 1.25),
    }
    return np.stack([table[lane.weight] for lane in recipe.lanes], 1, dtype=np.float32)


def _sessions(owners: Rows, times: NDArray[np.uint32]) -> tuple[Rows, Rows]:
    """Return the places of the dated ratings in order of time, and the session of each."""
    dated = np.flatnonzero(times)
    counts = np.bincount(owners[dated])
    positions = np.arange(len(dated)) - np.repeat(np.cumsum(counts) - counts, counts)
    order = order_of(owners[dated] << 32 | times[dated])
    return dated[order], np.cumsum(positions % SESSION == 0) - 1


def _block(method: Method, first: int, last: int, *pieces: _Piece) -> Block:
    lengths, items, values = map(np.concatenate, zip(*pieces, strict=True))
    kind = method.similarity
    centred = kind.correlates or kind in (Similarity.ITEM_CENTRED, Similarity.USER_COSINE)
    if centred and not method.default_voting and not method.components:
        raters = np.maximum(np.bincount(items), 1)
        if kind is Similarity.SPEARMAN or method.spearman:
            values = (ranks_within(items, values) / raters[items]).astype(np.float32)
        values -= (np.bincount(items, values) / raters).astype(np.float32)[items]
    starts = np.zeros(len(lengths) + 1, np.uint32)
    np.cumsum(lengths, dtype=np.uint32, out=starts[1:])
    return Block(first, last - first, starts, items, values)
