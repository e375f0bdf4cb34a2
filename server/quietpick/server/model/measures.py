"""Each similarity, as the kernel's lanes and a formula over their sums.

All of it is written for "items" and their "raters". Given a transposed corpus, the same code
compares people.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.model.kernel import LANES, Pairs, Terms
from quietpick.server.model.method import Method, Similarity
from quietpick.server.model.protection import REACH, SIGNIFICANCE, Noise
from quietpick.shared.release.model import Rows

Weights = NDArray[np.float32]
Polynomial = tuple[float, float, float]

ONE, VALUE, SQUARE = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
RIDGE_LANE = 2


class Lane(NamedTuple):
    """The sum over co-raters of `weight` * left(a) * right(b). `blocks` defines each weight."""

    weight: str
    left: Polynomial = ONE
    right: Polynomial = ONE


def lanes_of(method: Method, slope: float) -> list[Lane]:
    """Return the sums that a method needs, padded to whole groups."""
    lanes = [Lane("count"), Lane("weight", VALUE, VALUE)]
    if method.similarity.learns:
        lanes.append(Lane("ridge", (1, slope, 0), (1, slope, 0)))
    elif method.default_voting:
        lanes += [Lane("vote", VALUE), Lane("vote", ONE, VALUE), Lane("vote"), Lane("vote squared")]
        lanes.append(Lane("count", VALUE))
    elif method.similarity.correlates and not method.components:
        lanes += [Lane("weight", VALUE), Lane("weight", ONE, VALUE), Lane("weight")]
        lanes += [Lane("weight", SQUARE), Lane("weight", ONE, SQUARE)]
    return lanes + [Lane("count")] * (-len(lanes) % LANES)


def terms_of(lanes: list[Lane]) -> Terms:
    left, right = (
        np.array(side, np.float32).reshape(-1, LANES, 3).transpose(0, 2, 1).copy()
        for side in list(zip(*lanes, strict=True))[1:]
    )
    return Terms(left, right)


@dataclass(frozen=True)
class Gate:
    """What every weight passes through on its way to a release: the floor and the noise."""

    floor: float
    noise: Noise | None = None

    @property
    def least(self) -> float:
        """The fewest true co-raters with which a pair can pass."""
        return self.floor - REACH * self.noise.units if self.noise else self.floor

    def counted(self, rows: Rows, columns: Rows, counts: Weights) -> Weights:
        return counts + self.noise.for_pairs("count", rows, columns) if self.noise else counts

    def blurred(
        self,
        purpose: str,
        rows: Rows,
        columns: Rows,
        weights: Weights,
        influence: NDArray[Any] | float,
        clear: float,
    ) -> Weights:
        """Add noise, and zero the weights that are not `clear` times as large as it."""
        if not self.noise:
            return weights
        weights = weights + influence * self.noise.for_pairs(purpose, rows, columns)
        return weights * (np.abs(weights) > influence * (clear * self.noise.units))


@dataclass(frozen=True)
class Measure:
    """A method with what it needs to know of each item.

    `totals` are an item's sums with itself, lane by lane. `reach` is 1 / its column's length,
    `rarity` is 1 / sqrt(its raters), and `factors` are its principal components, of length 1.
    """

    method: Method
    gate: Gate
    shrinkage: float
    totals: NDArray[np.float64]
    reach: Weights
    rarity: Weights
    factors: Weights | None = None

    def __call__(self, pairs: Pairs) -> tuple[Rows, Rows, Weights]:
        """Return the pairs that may be neighbours, and their weights. Zero means no weight."""
        rows, columns, sums = pairs
        method, gate, counts = self.method, self.gate, sums[:, 0]
        if gate.noise or method.similarity.learns:  # else the kernel has applied the floor
            counts = gate.counted(rows, columns, counts)
            kept = np.flatnonzero(counts >= gate.floor)
            rows, columns, sums, counts = (
                rows[kept],
                columns[kept],
                sums.take(kept, 0),
                counts[kept],
            )
        if self.factors is not None:
            weights = _factor_cosine(self.factors, rows, columns)
        elif method.default_voting:
            weights = _voting_pearson(sums, self.totals[rows], self.totals[columns])
        elif method.similarity.correlates:
            ab, a, b, n, aa, bb = sums.T[1:7]
            weights = _pearson(n, a, b, ab, aa, bb)
        else:
            weights = self.reach.take(rows, mode="clip")  # in that mode numpy skips a check
            weights *= self.reach.take(columns, mode="clip")
            weights *= sums[:, 1]
        if gate.noise:
            whole = self.factors is None and not method.similarity.correlates
            influence = self.rarity[rows] * self.rarity[columns] if whole else 1 / counts
            # An average needs many weights, so those that only predict get more noise and a
            # low bar.
            more, clear = (1.5, 1.0) if method.similarity.learns else (1.0, SIGNIFICANCE)
            weights = gate.blurred("similarity", rows, columns, weights, more * influence, clear)
        np.clip(weights, -1 if method.negative else 0, 1, out=weights)
        if method.similarity is Similarity.DEFAULT:  # favour items that share their audience
            weights *= 2 * (counts * self.rarity[rows] * self.rarity[columns]).clip(0, 1) ** 0.6
        if self.shrinkage:
            weights *= counts / (counts + np.float32(self.shrinkage))
        if method.threshold:
            weights *= np.abs(weights) >= method.threshold
        return rows, columns, weights


def measure_of(
    method: Method,
    gate: Gate,
    totals: NDArray[np.float64],
    raters: NDArray[np.float64],
    factors: Weights | None,
) -> Measure:
    """`raters` are the counts that may be published; with noise, `totals` hold the true ones."""
    plain = method.similarity in (Similarity.COSINE, Similarity.COOCCURRENCE)
    shrinkage = (0.0 if plain else 50.0) if method.shrinkage is None else method.shrinkage
    squares = totals[:, 1]
    if gate.noise:  # an exact length would show in every weight of the item's row at once
        squares = squares * raters / np.maximum(totals[:, 0], 1e-9)
    if method.similarity is Similarity.COOCCURRENCE:  # a share of the commonest item's raters
        squares, raters = (np.full(len(raters), it.max(initial=0)) for it in (squares, raters))
    reach = np.where(squares > 1e-12, np.maximum(squares, 1e-12) ** -0.5, 0)
    rarity = np.maximum(raters, 1) ** -0.5
    return Measure(
        method, gate, shrinkage, totals, reach.astype("f4"), rarity.astype("f4"), factors
    )


def _pearson(n: Weights, a: Weights, b: Weights, ab: Weights, aa: Weights, bb: Weights) -> Weights:
    """Return the correlation from its six sums, or 0 where one side does not vary."""
    spread_a, spread_b = n * aa - a * a, n * bb - b * b
    varies = (spread_a > 1e-5 * n * aa) & (spread_b > 1e-5 * n * bb)
    scale = np.sqrt(np.abs(spread_a)) * np.sqrt(np.abs(spread_b)) + np.float32(1e-30)
    return np.asarray((n * ab - a * b) * varies / scale, np.float32)


def _voting_pearson(
    both: Weights, first: NDArray[np.float64], second: NDArray[np.float64]
) -> Weights:
    """Correlate over all who rated either item, with each one's mean d for the missing rating."""
    n, ab, ad, bd, d, dd = both.T[:6]
    n1, aa1, ad1, _, d1, dd1, a1 = first.T[:7]
    n2, bb2, bd2, _, d2, dd2, b2 = second.T[:7]
    products = ab + (ad1 - ad) + (bd2 - bd)
    return _pearson(n1 + n2 - n, a1 + d2 - d, b2 + d1 - d, products, aa1 + dd2 - dd, bb2 + dd1 - dd)


def _factor_cosine(factors: Weights, rows: Rows, columns: Rows) -> Weights:
    if not len(rows):
        return np.empty(0, np.float32)
    begins, first = np.diff(rows, prepend=-1) != 0, columns.min()
    products = factors[rows[begins]] @ factors[first : columns.max() + 1].T
    return np.asarray(products[np.cumsum(begins) - 1, columns - first])
