"""From shards of people to blocks of items, holding the values that a method compares."""

from dataclasses import dataclass
from itertools import pairwise
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.regrouping import ranks_within
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import residuals_of
from quietpick.server.model.classic.formulas import COMMON_LANES, Lane, Per
from quietpick.server.model.classic.similarities import Values
from quietpick.server.model.engine.kernel import LANES, MAX_BLOCK, Block, Coefficients, item_sums
from quietpick.server.model.fitted import Baselines
from quietpick.server.model.method import Method
from quietpick.server.shards import Shard, order_of, sessions_of
from quietpick.server.tasks import Remote
from quietpick.shared.release.model import Rows, Scale, Settings

SESSION = 30
"""The ridge also learns from each run of this many consecutive ratings, as if from a person."""

RIDGE_LANE = len(COMMON_LANES)
"""Where the ridge's Gram matrix is summed. Its methods need no lanes for their formula."""

_BLOCKS = 2  # the fewest that let threads arrange the items side by side
_LEAST_BLOCK = 2**20  # ratings
_BYTES_EACH = 12  # of a rating in a block and in its listing by item
# Tuned for NDCG@10: in the ridge, a person with m ratings has weight (_FULL_WEIGHT / m) ^ 1/4.
_FULL_WEIGHT, _MOST_WEIGHT = 120, 1.25
_SPREAD_SHRINKAGE = 10  # ratings by which a person's own spread is drawn towards everyone's


@dataclass(frozen=True)
class Encoding:
    """How ratings become values. `numbers` gives each item its column, or -1 to leave it out."""

    method: Method
    scale: Scale
    baselines: Baselines
    numbers: Rows
    sessions: bool = False

    @property
    def lanes(self) -> list[Lane]:
        """The sums that the method needs, padded to whole groups."""
        lanes = [*COMMON_LANES, *self.method.formula.lanes]
        if self.method.similarity.learns:
            strength = (1, Settings(self.baselines.mean, self.baselines.spread).slope, 0)
            lanes.insert(RIDGE_LANE, Lane(Per.RIDGE, strength, strength))
        padding = -len(lanes) % LANES if len(lanes) > len(COMMON_LANES) else 0
        return lanes + [Lane(Per.PERSON)] * padding

    @property
    def terms(self) -> Coefficients:
        def table(side: list[Any]) -> NDArray[np.float32]:
            size = min(len(side), LANES)
            return np.array(side, np.float32).reshape(-1, size, 3).transpose(0, 2, 1).copy()

        lanes = self.lanes
        return Coefficients(
            table([lane.left for lane in lanes]), table([lane.right for lane in lanes])
        )


@dataclass(frozen=True)
class Matrix:
    """Block `b` holds the columns from `edges[b]` to `edges[b + 1]`. `weights` are by person."""

    blocks: list[Remote[Block]]
    edges: list[int]
    raters: Rows
    terms: Coefficients
    weights: Remote[NDArray[np.float32]]
    people: int
    totals: NDArray[np.float64]


class _Piece(NamedTuple):
    """One shard's share of a block: each person's number of values, their items, the values."""

    lengths: NDArray[np.uint16]
    items: NDArray[np.uint16]
    values: NDArray[np.float32]


def arrange(
    pool: Pool, shards: list[Remote[Shard]], encoding: Encoding, raters: Rows, cut: int
) -> Matrix:
    """Build blocks with an edge at `cut`. Empties `shards`, so that they can leave memory."""
    edges = _edges(raters, cut, pool.block_ratings)
    shared = pool.share(encoding)
    pieces = []
    while shards:
        encoded = pool.submit(_encode, shards.pop(0), shared, edges)
        pieces.append([pool.submit(getitem, encoded, at) for at in range(len(edges))])
        del encoded
    weights = pool.submit(_stack, *[row.pop() for row in pieces])
    people = pool.fetch(pool.submit(len, weights))
    pool.trim()
    blocks = [
        pool.submit(_block, encoding.method, first, last, *[row.pop(0) for row in pieces])
        for first, last in pairwise(edges)
    ]
    terms = encoding.terms
    totals = np.concatenate(pool.each("Arranging", item_sums, blocks, terms, weights))
    pool.trim()
    size = _BYTES_EACH * int(raters.sum())
    blocks, weights = [pool.cached(block, size) for block in blocks], pool.cached(weights, size)
    return Matrix(blocks, edges, raters, terms, weights, people, totals)


def _edges(raters: Rows, cut: int, most_ratings: int) -> list[int]:
    """Divide the columns into a few blocks with about as many ratings in each."""
    running = np.cumsum(raters)
    size = min(max(running[-1] / _BLOCKS, _LEAST_BLOCK), most_ratings)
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


def _encode(shard: Shard, encoding: Encoding, edges: list[int]) -> list[Any]:
    """Return the shard's piece of each block, and last its people's weight in each lane."""
    values, means = _values(shard, encoding)
    weights = _weights(shard, values, means, encoding)
    columns, owners = encoding.numbers.take(shard.items), shard.owners
    if encoding.sessions and shard.times is not None:
        places, sessions = sessions_of(owners, shard.times, SESSION)
        values, columns = np.append(values, values[places]), np.append(columns, columns[places])
        owners = np.append(owners, len(weights) + sessions)
        only_ridge = np.array([lane.weight is Per.RIDGE for lane in encoding.lanes], np.float32)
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


def _values(shard: Shard, encoding: Encoding) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Return the value of each rating, and each person's mean, which is their default vote."""
    method, kind, values = encoding.method, encoding.method.similarity, shard.ratings
    if kind.values is Values.RESIDUALS:
        values = residuals_of(shard, encoding.baselines).each * np.float32(
            encoding.baselines.spread > 0
        )
    elif kind.values is Values.ONES:
        values = np.ones_like(values)
    if method.extremes:  # the ends of the scale move twice as far from its middle
        middle = encoding.scale.at(0.5)
        values = values + (values - middle) * np.abs(values - middle) / (
            encoding.scale.high - middle
        )
    if method.default_voting:  # small sums keep their digits, and a correlation ignores a shift
        values = values - np.float32(encoding.scale.at(0.5))
    centred = kind.person_centred or method.components
    means = np.zeros(len(shard.people))
    if centred or method.default_voting:
        means = np.bincount(shard.owners, values, len(means)) / shard.lengths
    if centred:
        values = (values - np.repeat(means, shard.lengths)).astype(np.float32)
    return values, means


def _weights(
    shard: Shard, values: NDArray[np.float32], means: NDArray[np.float64], encoding: Encoding
) -> NDArray[np.float32]:
    """Return each person's weight in each lane."""
    lengths = shard.lengths
    emphasis = np.log(len(encoding.numbers) / lengths) ** encoding.method.inverse_frequency
    if encoding.method.similarity.evens_people and encoding.baselines.spread:
        squares = (
            np.add.reduceat(np.square(values), shard.starts[:-1]) / encoding.baselines.spread**2
        )
        emphasis = (lengths + _SPREAD_SHRINKAGE) / (squares + _SPREAD_SHRINKAGE)
    table = {
        Per.PERSON: np.ones(len(lengths)),
        Per.EMPHASIS: emphasis,
        Per.VOTE: means,
        Per.VOTE_SQUARED: means**2,
        Per.RIDGE: np.minimum((_FULL_WEIGHT / lengths) ** 0.25, _MOST_WEIGHT),
    }
    return np.stack([table[lane.weight] for lane in encoding.lanes], 1, dtype=np.float32)


def _block(method: Method, first: int, last: int, *pieces: _Piece) -> Block:
    lengths, items, values = map(np.concatenate, zip(*pieces, strict=True))
    kind = method.similarity
    if kind.item_centred and not method.default_voting and not method.components:
        raters = np.maximum(np.bincount(items), 1)
        if kind.ranked or method.spearman:
            values = (ranks_within(items, values) / raters[items]).astype(np.float32)
        values -= (np.bincount(items, values) / raters).astype(np.float32)[items]
    starts = np.zeros(len(lengths) + 1, np.uint32)
    np.cumsum(lengths, dtype=np.uint32, out=starts[1:])
    return Block(first, last - first, starts, items, values)
