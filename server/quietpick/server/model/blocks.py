"""From shards of people to blocks of items, holding the values that a method compares."""

from dataclasses import dataclass
from itertools import pairwise
from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from quietpick.server.corpus.shards import Shard, ranks_within
from quietpick.server.model.baselines import Baselines
from quietpick.server.model.kernel import MAX_BLOCK, Block, Terms, item_sums
from quietpick.server.model.measures import Lane, lanes_of, terms_of
from quietpick.server.model.protection import FULL_WEIGHT
from quietpick.server.options import Method, Similarity
from quietpick.server.pool import Pool, Remote
from quietpick.shared.model import Rows, Scale, Settings

SESSION = 30
"""The ridge also learns from each run of this many consecutive ratings, as if from a person."""

_BLOCKS = 4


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
    totals: NDArray[np.float64]


def arrange(pool: Pool, shards: list[Remote[Shard]], recipe: Recipe, raters: Rows, cut: int) -> Matrix:
    """Build blocks with an edge at `cut`. Empties `shards`, so that they can leave memory."""
    edges = _edges(raters, cut, pool.block_ratings)
    shared = pool.share(recipe)
    pieces = []
    while shards:
        encoded = pool.submit(_encode, shards.pop(0), shared, edges)
        pieces.append([pool.submit(getitem, encoded, at) for at in range(len(edges))])
        del encoded
    weights = pool.submit(_stack, *[row.pop() for row in pieces])
    blocks = [
        pool.submit(_block, recipe.method, first, *[row.pop(0) for row in pieces])
        for first in edges[:-1]
    ]
    terms = terms_of(recipe.lanes)
    totals = np.concatenate(pool.each("Arranging", item_sums, blocks, terms, weights))
    return Matrix(blocks, edges, raters, terms, weights, totals)


def _edges(raters: Rows, cut: int, most_ratings: int) -> list[int]:
    """Divide the columns into a few blocks with about as many ratings in each."""
    running = np.cumsum(raters)
    size = min(max(running[-1] / _BLOCKS, 2**20), most_ratings)
    edges = [0]
    for first, last in ((0, cut), (cut, len(raters))):
        if first < last:
            before = running[first] - raters[first]
            count = max(round((running[last - 1] - before) / size), 1)
            marks = np.searchsorted(running, np.linspace(before, running[last - 1], count + 1)[1:-1])
            for edge in sorted({*marks.tolist(), last} - {first}):
                edges += [*range(edges[-1] + MAX_BLOCK, edge, MAX_BLOCK), edge]
    return edges


def _stack(*arrays: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.concatenate(arrays)


def _encode(shard: Shard, recipe: Recipe, edges: list[int]) -> list[Any]:
    """Return the shard's piece of each block, and last its people's weight in each lane."""
    values, means = _values(shard, recipe)
    weights = _weights(shard.lengths, means, recipe)
    columns = recipe.numbers.astype(np.int32)[shard.items]
    starts = shard.starts
    if recipe.sessions and shard.times is not None:
        places, firsts = _sessions(shard, shard.times)
        values, columns = np.append(values, values[places]), np.append(columns, columns[places])
        starts = np.append(starts[:-1], starts[-1] + firsts)
        only_ridge = [lane.weight == "ridge" for lane in recipe.lanes]
        weights = np.concatenate([weights, np.tile(np.float32(only_ridge), (len(firsts) - 1, 1))])
    columns[columns < 0] = edges[-1]
    shape = (len(weights), edges[-1] + 1)
    by_item = sparse.csr_array((values, columns, starts.astype(np.int32)), shape=shape).tocsc()
    return [*(by_item[:, first:last] for first, last in pairwise(edges)), weights]


def _values(shard: Shard, recipe: Recipe) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Return the value of each rating, and each person's mean, which is their default vote."""
    method, kind, values = recipe.method, recipe.method.similarity, shard.ratings
    if kind.learns:
        values = recipe.baselines.residuals(shard) * np.float32(recipe.baselines.spread > 0)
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


def _weights(lengths: Rows, means: NDArray[np.float64], recipe: Recipe) -> NDArray[np.float32]:
    count = np.ones(len(lengths))
    if recipe.protected:
        # A guesser sums evidence over a person's ratings, so its weight grows as their root.
        count = np.minimum(count, np.sqrt(FULL_WEIGHT / lengths))
    rarity = np.log(len(recipe.numbers) / lengths) if recipe.method.inverse_frequency else 1
    if recipe.protected and recipe.method.inverse_frequency:
        rarity = rarity / max(np.log(len(recipe.numbers)), 1)
    table = {
        "count": count,
        "weight": count * rarity,
        "vote": count * means,
        "vote squared": count * means**2,
        "ridge": count if recipe.protected else np.minimum((FULL_WEIGHT / lengths) ** 0.25, 1.25),
    }
    return np.stack([table[lane.weight] for lane in recipe.lanes], 1, dtype=np.float32)


def _sessions(shard: Shard, times: NDArray[np.uint32]) -> tuple[Rows, Rows]:
    """Return the dated ratings in order of time, and where each session begins among them."""
    dated = np.flatnonzero(times)
    owners = shard.owners[dated]
    order = np.argsort(owners << 32 | times[dated], kind="stable")
    counts = np.bincount(owners)
    places = np.arange(len(dated)) - np.repeat(np.cumsum(counts) - counts, counts)
    return dated[order], np.append(np.flatnonzero(places % SESSION == 0), len(dated))


def _block(method: Method, first: int, *pieces: sparse.csc_array) -> Block:
    by_item = sparse.vstack(pieces, format="csc")
    kind, lengths = method.similarity, np.diff(by_item.indptr)
    centred = kind.correlates or kind in (Similarity.ITEM_CENTRED, Similarity.USER_COSINE)
    if centred and not method.default_voting and not method.components:
        owners = np.repeat(np.arange(len(lengths)), lengths)
        values = by_item.data
        if kind is Similarity.SPEARMAN or method.spearman:
            values = ranks_within(owners, values) / lengths[owners]
        means = np.bincount(owners, values, len(lengths)) / np.maximum(lengths, 1)
        by_item.data = (values - means[owners]).astype(np.float32)
    by_person = by_item.tocsr()
    return Block(
        first,
        by_item.indptr.astype(np.uint32),
        by_item.indices.astype(np.int32, copy=False).view(np.uint32),
        by_item.data,
        by_person.indptr.astype(np.uint32),
        by_person.indices.astype(np.uint16),
        by_person.data,
    )
