"""The privacy boundary: ratings go in, and only noisy sums come out. docs/privacy.md has the proof.

Every measurement is a sum over people of one part each. The part is clipped here to an L2 norm of
1, so adding or removing a person moves the sum by at most 1: every sensitivity is 1. Each
measurement names its share of the budget, which sets its Gaussian noise.
"""

import secrets
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

from quietpick.server.privacy import contributions, noise
from quietpick.server.privacy.accounting import mu_for
from quietpick.server.privacy.contributions import MOST_ITEMS, Centring, ItemColumns
from quietpick.server.privacy.noise import GRID, UNIT, Budget, Noisy, with_noise
from quietpick.server.privacy.pairs import Whole, add_products, symmetric
from quietpick.server.privacy.settings import DELTA, THRESHOLD_DELTA, Privacy
from quietpick.server.privacy.shrinking import Shrinking
from quietpick.server.shards import Shard
from quietpick.server.tasks import Remote, TaskRunner
from quietpick.shared.release.about import Guarantee

__all__ = ["Boundary", "Centring", "threshold", "vector_sum"]

_STEPS = 32  # strengths are rounded to whole numbers of 1 / this


class Boundary:
    """The only way from a corpus to a protected release. The items of `shards` index `ids`."""

    def __init__(
        self, pool: TaskRunner, shards: Sequence[Remote[Shard]], ids: list[str], privacy: Privacy
    ) -> None:
        self._pool, self._shards, self.privacy = pool, shards, privacy
        self._numbers = {key: number for number, key in enumerate(ids)}
        mu = mu_for(privacy.epsilon, DELTA - THRESHOLD_DELTA)
        self.budget = Budget(mu, noise.secure_generator())
        self.guarantee = Guarantee(
            privacy.epsilon, DELTA, mu, THRESHOLD_DELTA, secrets.token_hex(16)
        )

    def people(self, share: float) -> Noisy:
        return self._measure("people", share, contributions.people)

    def tops(self, share: float) -> Noisy:
        return self._measure("highest ratings", share, contributions.tops)

    def bottoms(self, share: float) -> Noisy:
        return self._measure("lowest ratings", share, contributions.bottoms)

    def steps(self, share: float) -> Noisy:
        return self._measure("steps", share, contributions.steps)

    def averages(self, share: float, low: float, high: float) -> Noisy:
        return self._measure("averages", share, contributions.averages, low, high)

    def items(self, share: float, listed: Collection[str]) -> tuple[list[str], Noisy]:
        """Return the ids that are public or pass the threshold, sorted, and their counts."""
        public = set(listed) if self.privacy.public_catalogue else set()
        ids = sorted({*self._numbers, *public})
        sums = self._sum("raters", vector_sum, contributions.rated, self._columns(ids))
        counts = with_noise(sums, self.budget.draw("raters", share, sums.shape))
        # An item that nobody put forward cannot pass, just as if it were not in the corpus.
        passed = (sums > 0) & (counts.values > threshold(counts.sigma))
        shown = np.flatnonzero(passed | np.array([key in public for key in ids], bool))
        return [ids[at] for at in shown], Noisy(counts.values[shown], counts.sigma)

    def residuals(self, share: float, ids: list[str], centring: Centring) -> Noisy:
        return self._measure("biases", share, contributions.residuals, self._columns(ids), centring)

    def last_weeks(self, share: float) -> Noisy:
        return self._measure("last weeks", share, contributions.last_weeks)

    def recent_likes(
        self, share: float, ids: list[str], like: float, end: float, half_life: float
    ) -> Noisy:
        given = self._columns(ids), like, end, half_life
        return self._measure("recent likes", share, contributions.recent_likes, *given)

    def gram(
        self,
        share: float,
        ids: list[str],
        centring: Centring,
        enthusiasm: float,
        sessions: bool,
        shrinking: Shrinking,
    ) -> Noisy:
        """Return the sum of each person's matrix M, clipped so that A M A has an L2 norm of 1.

        A is the `shrinking`. The noise is that of a measurement of the sum of A M A, which is sigma
        on the diagonal and sigma / sqrt 2 off it, with A undone.
        """
        given = self._columns(ids), centring, enthusiasm, sessions
        sums = symmetric(self._sum("pairs", gram_sum, shrinking, *given), len(ids))
        drawn, sigma = self.budget.draw("pairs", share, sums.shape)
        shrinking.undo(drawn)
        drawn += drawn.T
        drawn /= 2
        return with_noise(sums, Noisy(drawn, sigma))

    def _measure(self, name: str, share: float, rows: Callable[..., Any], *given: Any) -> Noisy:
        sums = self._sum(name, vector_sum, rows, *given)
        return with_noise(sums, self.budget.draw(name, share, sums.shape))

    def _sum(self, name: str, add: Callable[..., Whole], *given: Any) -> Whole:
        """Add up all shards. Each person is in just one of them."""
        pool, shards = self._pool, self._shards
        shared = [pool.share(value) if isinstance(value, ItemColumns) else value for value in given]
        tasks = (pool.submit(add, shard, *shared) for shard in shards)
        return np.asarray(sum(pool.gather(f"Measuring {name}", tasks, len(shards))))

    def _columns(self, ids: list[str]) -> ItemColumns:
        """Return each corpus item's place among `ids`, or -1. An id need not be in the corpus."""
        spare = len(self._numbers)
        columns = np.full(spare + 1, -1)
        columns[[self._numbers.get(key, spare) for key in ids]] = np.arange(len(ids))
        return ItemColumns(columns[:spare], len(ids))


def threshold(sigma: float) -> float:
    """Return the count that no item of one person's alone passes, but for THRESHOLD_DELTA.

    A person who puts forward k items gives each of them 1 / sqrt k.
    """
    sizes = np.arange(1, MOST_ITEMS + 1)
    return float(np.max(sizes**-0.5 - sigma * ndtri(THRESHOLD_DELTA / sizes))) + GRID


def vector_sum(shard: Shard, rows_of: Callable[..., csr_array], *given: Any) -> Whole:
    """Clip each person's row to an L2 norm of 1, round it towards zero, and add the rows up."""
    rows = rows_of(shard, *given)
    factors = (UNIT - 1) * clipping(_row_sums(rows, rows.data**2))
    parts = rows.data * np.repeat(factors, np.diff(rows.indptr))
    sums = np.zeros(rows.shape[1], np.int64)
    np.add.at(sums, rows.indices, parts.astype(np.int64))
    return sums


def gram_sum(shard: Shard, shrinking: Shrinking, *given: Any) -> Whole:
    """Clip each person's M, which is x x' plus s s' for each of their sessions, and add them up."""
    people, sessions, owners = contributions.strengths(shard, *given)
    for rows in (people, sessions):
        rows.data = np.rint(rows.data * _STEPS) / _STEPS

    def per_person(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(owners, values, people.shape[0]).astype(float)

    # With A = 1 - (1 - f) u u' and k = 1 - f^2: |A M A|^2 = |M|^2 - 2 k |M u|^2 + k^2 (u' M u)^2.
    # Sessions are disjoint parts of x, so x's = s's, and two sessions are orthogonal.
    xx, ss = (_row_sums(rows, rows.data**2) for rows in (people, sessions))
    xu, su = (rows @ shrinking.direction for rows in (people, sessions))
    whole = xx**2 + 3 * per_person(ss**2)
    across = xx * xu**2 + per_person(ss * su * (2 * xu[owners] + su))
    along = xu**2 + per_person(su**2)
    k = 1 - shrinking.factor**2
    factors = clipping(whole - 2 * k * across + k**2 * along**2)
    weights = ((UNIT - 1) / _STEPS**2 * factors).astype(np.int64)

    width = people.shape[1]
    lower = np.zeros(width * (width + 1) // 2, np.int64)
    add_products(lower, people * _STEPS, weights)
    add_products(lower, sessions * _STEPS, weights[owners])
    return lower


def clipping(squares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the factor that brings a part with each squared L2 norm to a norm of at most 1."""
    return 1 / np.sqrt(np.maximum(squares, 1))


def _row_sums(rows: csr_array, values: NDArray[np.float64]) -> NDArray[np.float64]:
    laid_out = csr_array((values, rows.indices, rows.indptr), rows.shape)
    return np.asarray(laid_out @ np.ones(rows.shape[1]))
