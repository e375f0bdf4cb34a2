"""The noise that hides each contributor. docs/privacy.md says what it achieves.

Noise is measured in units of one person's influence on a number. It is a function of a seed and
a position, so it does not depend on how a build is divided into tasks.
"""

import hashlib
import hmac
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.corpus.shards import Shard
from quietpick.server.execution.pool import Pool
from quietpick.server.model.method import Method

ITEM_FLOOR = 10
PAIR_FLOOR = 8
ITEM_UNITS = 4.0
"""The noise on a count, a bias or a trend."""
SIGNIFICANCE = 3.1
"""A weight is published only if it is this many times its noise."""
FULL_WEIGHT = 120
"""A person with more ratings than this counts for less."""
REACH = 12**0.5
"""The noise on a pair never exceeds this many standard deviations."""


@dataclass(frozen=True)
class Noise:
    """`units` is the standard deviation for a pair of items."""

    seed: bytes
    units: float

    def _stream(self, purpose: str) -> bytes:
        return hmac.digest(self.seed, purpose.encode(), "sha256")

    def for_items(self, purpose: str, count: int) -> NDArray[np.float64]:
        generator = np.random.default_rng(int.from_bytes(self._stream(purpose)))
        return generator.normal(0, ITEM_UNITS, count)

    def for_pairs(
        self, purpose: str, rows: NDArray[np.intp], columns: NDArray[np.intp]
    ) -> NDArray[np.float32]:
        """Return nearly normal noise: the sum of four uniform numbers from a keyed hash."""
        bits = (rows << 32 | columns).view(np.uint64)
        for key in np.frombuffer(self._stream(purpose), np.uint64)[:3]:
            bits += key
            bits *= np.uint64(0x9E3779B97F4A7C15)
            bits ^= bits >> np.uint64(29)
        a, b, c, d = bits.view(np.uint16).reshape(-1, 4).T
        total = a.astype(np.float32)
        for part in (b, c, d):
            total += part
        return (total / np.float32(2 * 65535) - 1) * np.float32(REACH * self.units)


def draw_noise(pool: Pool, corpus: Corpus, method: Method, people: int, secret: bytes) -> Noise:
    """Seed the noise from the sorted ratings and the options.

    The same input gets the same noise, which repeated builds cannot average away. Any change
    redraws all of it, so it does not cancel between two releases either.
    """
    seed = hmac.new(secret, repr((method, corpus.scale, corpus.feedback)).encode(), "sha256")
    seed.update("\0".join(corpus.ids).encode())
    for digests in pool.each("Seeding the noise", _digests, corpus.shards):
        seed.update(digests)
    # In a small corpus each person weighs more, and most weights lie near the threshold.
    units = 2.2 * min(max(2000 / people, 1) ** 0.4, 2.5)
    # The ridge discounts what other items explain; a raw similarity shows a person more often.
    return Noise(seed.digest(), round(units * (1 if method.similarity.learns else 2), 1))


def _digests(shard: Shard) -> bytes:
    """Hash each bucket of people apart, so that the number of shards makes no difference."""
    edges = np.flatnonzero(np.diff(shard.buckets, prepend=-1, append=-1))
    starts, digests = shard.starts, []
    for first, last in pairwise(edges):
        digest = hashlib.sha256(shard.lengths[first:last].tobytes())
        columns: tuple[Any, ...] = (shard.items, shard.ratings, shard.times)
        for column in columns:
            if column is not None:
                digest.update(column[starts[first] : starts[last]].tobytes())
        digests.append(digest.digest())
    return b"".join(digests)
