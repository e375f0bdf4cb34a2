"""Regrouping ratings by person into shards, with one rating for each person and item."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.server.shards import Shard, join, order_of
from quietpick.shared.release.model import Scale

BUCKET_BITS = 12
"""People fall into buckets by the top bits of their hash, and a shard is a range of buckets."""

STARS = Scale(1, 5)
"""The scale of a corpus without ratings. An event is its top; a rank is spread over it."""


def deal(rows: Shard, shards: int) -> list[Shard]:
    """Split rows into one piece for each shard."""
    buckets = (rows.people >> np.uint64(64 - BUCKET_BITS)).astype(np.intp)
    homes = buckets * shards >> BUCKET_BITS
    order = np.argsort(homes.astype(np.uint16), kind="stable")
    edges = np.searchsorted(homes[order], range(1, shards))
    starts = rows.starts
    return [rows.take(runs, starts) for runs in np.split(order, edges)]


def settle(feedback: str, neutral: float, *pieces: Shard) -> Shard:
    """Sort a shard's pieces together, and keep one row for each person and item.

    A rating of NaN marks a row that was seen but not rated. `neutral` stands in for the
    mean rating of a person who rated nothing.
    """
    rows = join(*pieces)
    people, owners = np.unique(rows.people, return_inverse=True)
    keys = np.repeat(owners << 32, rows.lengths)
    keys |= rows.items
    order = order_of(keys)
    keys = keys.take(order)
    rows = rows.keep(order, people, rows.lengths)
    if (keys[1:] == keys[:-1]).any():
        firsts = _firsts(keys)
        rows, keys = _latest(rows, firsts), keys[firsts]
    rows = replace(rows, lengths=np.diff(np.searchsorted(keys, np.arange(len(people) + 1) << 32)))
    if rows.times is not None and rows.times.dtype != np.uint32:
        rows = replace(rows, times=np.ceil(rows.times).astype(np.uint32))
    if feedback == "rankings":
        ranks = ranks_within(rows.owners, rows.ratings)
        stars = STARS.for_rank(ranks, np.repeat(rows.lengths, rows.lengths))
        return replace(rows, ratings=stars.astype(np.float32))
    if feedback == "events":
        return replace(rows, ratings=np.full(len(keys), STARS.high, np.float32))
    return _fill_unrated(rows, neutral) if np.isnan(rows.ratings).any() else rows


def _latest(rows: Shard, firsts: NDArray[np.intp]) -> Shard:
    """Keep the latest rating in each run of duplicates. Any rating counts before an unrated row.

    Ratings that tie for latest are averaged, so that the order of the rows never matters.
    """
    times = np.zeros(len(rows.items)) if rows.times is None else rows.times.astype(float)
    times[np.isnan(rows.ratings)] -= 2**32
    latest = np.maximum.reduceat(times, firsts)
    counted = times == np.repeat(latest, np.diff(firsts, append=len(times)))
    sums = np.add.reduceat(np.where(counted, rows.ratings, 0), firsts, dtype=float)
    means = (sums / np.add.reduceat(counted, firsts)).astype(np.float32)
    kept = None if rows.times is None else latest % 2**32
    return Shard(rows.people, rows.lengths, rows.items[firsts], means, kept)


def _fill_unrated(rows: Shard, neutral: float) -> Shard:
    rated, owners = ~np.isnan(rows.ratings), rows.owners
    counts = np.bincount(owners[rated], minlength=len(rows.people))
    sums = np.bincount(owners[rated], rows.ratings[rated], len(rows.people))
    means = np.where(counts > 0, sums / counts.clip(1), neutral).astype(np.float32)
    return replace(rows, ratings=np.where(rated, rows.ratings, means[owners]), rated=rated)


def ranks_within(groups: NDArray[Any], values: NDArray[Any]) -> NDArray[np.float64]:
    """Rank each value from 1 within its group. Equal values share their mean rank.

    Values are 32-bit: floats, or unsigned integers.
    """
    if values.dtype == np.float32:
        bits = (values + np.float32(0)).view(np.int32)
        values = np.where(bits < 0, ~bits, bits | np.int32(-(2**31))).view(np.uint32)
    keys = groups.astype(np.int64) << 32 | values
    order = order_of(keys)
    keys = keys.take(order)
    ties, firsts = _firsts(keys), _firsts(keys >> 32)
    sizes = np.diff(ties, append=len(keys))
    ranks = np.empty(len(keys))
    ranks[order] = np.repeat(ties + (sizes + 1) / 2, sizes) - np.repeat(
        firsts, np.diff(firsts, append=len(keys))
    )
    return ranks


def _firsts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Return where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[len(values) > 0], values[1:] != values[:-1]]))
