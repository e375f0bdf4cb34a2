"""The privacy boundary: ratings go in, and only noisy sums come out. docs/privacy.md has the proof.

Every measurement is a sum over people of one part each. The part is clipped here to length 1, so
adding or removing a person moves the sum by at most 1: every sensitivity is 1. Each measurement
names its share of the budget, which sets its noise.
"""

import math
import secrets
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.corpus.shards import Shard
from quietpick.server.execution.pool import Pool
from quietpick.server.model.compiling import compiled
from quietpick.server.model.fitted import Baselines
from quietpick.server.model.momentum import Clock
from quietpick.server.privacy import contributions
from quietpick.server.privacy.accounting import mu_for
from quietpick.server.privacy.contributions import MOST_ITEMS
from quietpick.server.privacy.noise import GRID, UNIT, Budget, Noisy, blurred
from quietpick.server.privacy.settings import DELTA, THRESHOLD_DELTA, Privacy
from quietpick.server.privacy.squeeze import Squeeze
from quietpick.shared.release.about import Guarantee
from quietpick.shared.release.model import Floats, Rows, Scale

Whole = NDArray[np.int64]


class Boundary:
    """The only way from a corpus to a protected release.

    `feedback` follows from the corpus's columns, and `declared` is the range that the operator
    gave, if any. Neither depends on anyone's ratings.
    """

    def __init__(self, pool: Pool, corpus: Corpus, privacy: Privacy) -> None:
        self._pool, self._corpus, self.privacy = pool, corpus, privacy
        mu = mu_for(privacy.epsilon, DELTA - THRESHOLD_DELTA)
        self.budget = Budget(mu)
        self.guarantee = Guarantee(
            privacy.epsilon, DELTA, mu, THRESHOLD_DELTA, secrets.token_hex(16)
        )
        self._numbers = {key: number for number, key in enumerate(corpus.ids)}
        self.feedback = corpus.feedback
        self.declared = Scale(corpus.scale.low, corpus.scale.high) if corpus.declared else None

    def people(self, share: float) -> Noisy:
        return self._measure("people", share, contributions.people)

    def tops(self, share: float) -> Noisy:
        return self._measure("highest ratings", share, contributions.tops)

    def bottoms(self, share: float) -> Noisy:
        return self._measure("lowest ratings", share, contributions.bottoms)

    def steps(self, share: float) -> Noisy:
        return self._measure("steps", share, contributions.steps)

    def averages(self, share: float, scale: Scale) -> Noisy:
        return self._measure("averages", share, contributions.averages, scale)

    def items(self, share: float, listed: Collection[str]) -> tuple[list[str], Noisy]:
        """Return the ids that are public or pass the threshold, sorted, and their counts."""
        public = set(listed) if self.privacy.public_catalogue else set()
        ids = sorted({*self._corpus.ids, *public})
        sums = self._sum("raters", vector_sum, contributions.rated, self._columns(ids), len(ids))
        counts = blurred(sums, self.budget.draw("raters", share, sums.shape))
        # An item that nobody put forward cannot pass, just as if it were not in the corpus.
        passed = (sums > 0) & (counts.values > threshold(counts.sigma))
        shown = np.flatnonzero(passed | np.array([key in public for key in ids], bool))
        return [ids[at] for at in shown], Noisy(counts.values[shown], counts.sigma)

    def residuals(self, share: float, ids: list[str], scale: Scale, baselines: Baselines) -> Noisy:
        given = self._columns(ids), len(ids), scale, baselines
        return self._measure("biases", share, contributions.residuals, *given)

    def last_weeks(self, share: float) -> Noisy:
        return self._measure("last weeks", share, contributions.last_weeks)

    def recent_likes(self, share: float, ids: list[str], scale: Scale, clock: Clock) -> Noisy:
        given = self._columns(ids), len(ids), scale, clock
        return self._measure("recent likes", share, contributions.recent_likes, *given)

    def gram(
        self,
        share: float,
        ids: list[str],
        scale: Scale,
        baselines: Baselines,
        enthusiasm: float,
        squeeze: Squeeze,
    ) -> Noisy:
        """Return the sum of x x' for each person's strengths x, scaled so that |A x| <= 1.

        A is the `squeeze`. A x x' A has length at most 1, and the noise is that of a measurement
        of its sum, with A undone: sigma on the diagonal, and sigma / sqrt 2 off it.
        """
        given = self._columns(ids), len(ids), scale, baselines, enthusiasm
        lower = self._sum("pairs", gram_sum, squeeze, contributions.strengths, *given)
        sums = np.zeros((len(ids), len(ids)), np.int64)
        sums[np.tri(len(ids), dtype=bool)] = lower
        sums += np.tril(sums, -1).T
        noise = self.budget.draw("pairs", share, sums.shape)
        shaped = squeeze.undone(noise.values)
        return blurred(sums, Noisy(np.asarray(shaped + shaped.T, float) / 2, noise.sigma))

    def _measure(self, name: str, share: float, rows: Callable[..., Any], *given: Any) -> Noisy:
        sums = self._sum(name, vector_sum, rows, *given)
        return blurred(sums, self.budget.draw(name, share, sums.shape))

    def _sum(self, name: str, add: Callable[..., Whole], *given: Any) -> Whole:
        """Add up all shards. Each person is in just one of them."""
        pool, shards = self._pool, self._corpus.shards
        shared = [pool.share(it) if isinstance(it, np.ndarray) else it for it in given]
        tasks = (pool.submit(add, shard, *shared) for shard in shards)
        return np.asarray(sum(pool.gather(f"Measuring {name}", tasks, len(shards))))

    def _columns(self, ids: list[str]) -> Rows:
        """Return each corpus item's place among `ids`, or -1. An id need not be in the corpus."""
        spare = len(self._numbers)
        columns = np.full(spare + 1, -1)
        columns[[self._numbers.get(key, spare) for key in ids]] = np.arange(len(ids))
        return columns[:spare]


def threshold(sigma: float) -> float:
    """Return the count that no item of one person's alone passes, but for THRESHOLD_DELTA.

    A person who puts forward k items gives each of them 1 / sqrt k (Gopi and others, 2020).
    """
    sizes = np.arange(1, MOST_ITEMS + 1)
    return float(np.max(sizes**-0.5 - sigma * ndtri(THRESHOLD_DELTA / sizes))) + GRID


def vector_sum(shard: Shard, rows_of: Callable[..., csr_array], *given: Any) -> Whole:
    """Clip each person's row to length 1, round it towards zero, and add the rows up."""
    rows = rows_of(shard, *given)
    factors = (UNIT - 1) * clipping(_row_sums(rows, rows.data**2))
    sums = np.zeros(rows.shape[1], np.int64)
    np.add.at(sums, rows.indices, _scaled(rows, factors).astype(np.int64))
    return sums


def gram_sum(
    shard: Shard, squeeze: Squeeze, rows_of: Callable[..., csr_array], *given: Any
) -> Whole:
    """Clip each person's row x so that |A x| <= 1, and return the sum of x x' as a triangle."""
    rows = rows_of(shard, *given)
    along = _row_sums(rows, rows.data * squeeze.direction.take(rows.indices))
    squares = _row_sums(rows, rows.data**2) - (1 - squeeze.factor**2) * along**2
    # Rounding moves each entry by at most a half, and A makes nothing longer.
    longest = math.isqrt(UNIT) - math.sqrt(MOST_ITEMS) / 2 - 1
    rows.data = np.rint(_scaled(rows, longest * clipping(squares))).astype(np.int32)
    by_item = rows.tocsc()
    return _triangle(*_arrays(by_item), *_arrays(by_item.tocsr()))


def clipping(squares: Floats) -> Floats:
    """Return the factor that brings a row with each squared length to a length of at most 1."""
    return 1 / np.sqrt(np.maximum(squares, 1))


def _row_sums(rows: csr_array, values: Floats) -> Floats:
    return np.asarray(csr_array((values, rows.indices, rows.indptr), rows.shape).sum(1))


def _scaled(rows: csr_array, factors: Floats) -> Floats:
    return np.asarray(rows.data * np.repeat(factors, np.diff(rows.indptr)))


def _arrays(matrix: csr_array) -> tuple[NDArray[Any], ...]:
    """Unsigned positions spare the compiled loop a test for negative ones."""
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


@compiled
def _triangle(
    item_starts: NDArray[Any],
    raters: NDArray[Any],
    item_values: NDArray[Any],
    starts: NDArray[Any],
    items: NDArray[Any],
    values: NDArray[Any],
) -> Whole:
    """Return the lower triangle of X' X, row after row, given X by item and by person."""
    width, seen = len(item_starts) - 1, starts[:-1].copy()
    lower = np.zeros(width * (width + 1) // 2, np.int64)
    for item in range(width):
        row = lower[item * (item + 1) // 2 :]
        for at in range(item_starts[item], item_starts[item + 1]):
            person, value = raters[at], np.int64(item_values[at])
            seen[person] += 1  # their items ascend, so these are the ones up to `item`
            for other in range(starts[person], seen[person]):
                row[items[other]] += value * values[other]
    return lower
