"""The formulas that turn the kernel's sums over co-raters into weights.

All of it is written for "items" and their "raters". Given a transposed corpus, the same code
compares people.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import Floats, Rows

Weights = NDArray[np.float32]
Polynomial = tuple[float, float, float]

ONE, VALUE, SQUARE = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_FLAT = 1e-5  # a variance under this share of the mean square is float32's rounding


class Per(Enum):
    """What a lane multiplies by for each person. `blocks` works these out."""

    PERSON = auto()  # 1
    EMPHASIS = auto()  # how much the method lets the person count
    VOTE = auto()  # their mean, which is their default vote
    VOTE_SQUARED = auto()
    RIDGE = auto()  # how much they count in the ridge


class Lane(NamedTuple):
    """The sum over co-raters of `weight` * left(a) * right(b)."""

    weight: Per
    left: Polynomial = ONE
    right: Polynomial = ONE


COMMON_LANES = (Lane(Per.PERSON), Lane(Per.EMPHASIS, VALUE, VALUE))
COUNT_LANE, PRODUCT_LANE = range(len(COMMON_LANES))


class ItemTotals(NamedTuple):
    """What formulas know of each item.

    `totals` are its sums with itself, lane by lane. `inverse_norms` is 1 / its column's L2 norm,
    and `factors` are its principal components, as a unit vector.
    """

    totals: Floats
    inverse_norms: Weights
    factors: Weights


class SimilarityFormula(NamedTuple):
    """`lanes` are the sums that `weigh` needs after COMMON_LANES."""

    weigh: Callable[[ItemTotals, Rows, Rows, Weights], Weights]
    lanes: tuple[Lane, ...] = ()


def _cosine(items: ItemTotals, rows: Rows, columns: Rows, sums: Weights) -> Weights:
    from quietpick.server.model.classic.cosine import cosines  # the help must not wait for numba

    return cosines(items.inverse_norms, rows, columns, sums[:, PRODUCT_LANE])


def _correlation(items: ItemTotals, rows: Rows, columns: Rows, sums: Weights) -> Weights:
    _, ab, a, b, n, aa, bb, _ = sums.T
    return _pearson(n, a, b, ab, aa, bb)


def _pearson(n: Weights, a: Weights, b: Weights, ab: Weights, aa: Weights, bb: Weights) -> Weights:
    """Return the correlation from its six sums, or 0 where one side does not vary."""
    spread_a, spread_b = n * aa - a * a, n * bb - b * b
    varies = (spread_a > _FLAT * n * aa) & (spread_b > _FLAT * n * bb)
    scale = np.sqrt(np.abs(spread_a)) * np.sqrt(np.abs(spread_b)) + np.float32(1e-30)
    return np.asarray((n * ab - a * b) * varies / scale, np.float32)


class _VoteLanes(NamedTuple):
    """The lanes of VOTING, for the values a and b and the default vote d."""

    n: Any
    ab: Any
    ad: Any
    bd: Any
    d: Any
    dd: Any
    a: Any
    padding: Any


def _voting(items: ItemTotals, rows: Rows, columns: Rows, sums: Weights) -> Weights:
    """Correlate over all who rated either item, with each one's mean d for the missing rating."""
    both, one, other = (
        _VoteLanes(*lanes.T) for lanes in (sums, items.totals[rows], items.totals[columns])
    )
    return _pearson(
        one.n + other.n - both.n,
        one.a + other.d - both.d,
        other.a + one.d - both.d,
        both.ab + (one.ad - both.ad) + (other.ad - both.bd),
        one.ab + other.dd - both.dd,
        other.ab + one.dd - both.dd,
    )


def _factor_cosine(items: ItemTotals, rows: Rows, columns: Rows, sums: Weights) -> Weights:
    if not len(rows):
        return np.empty(0, np.float32)
    begins, first = np.diff(rows, prepend=-1) != 0, columns.min()
    products = items.factors[rows[begins]] @ items.factors[first : columns.max() + 1].T
    return np.asarray(products[np.cumsum(begins) - 1, columns - first])


COSINE = SimilarityFormula(_cosine)
FACTORS = SimilarityFormula(_factor_cosine)
CORRELATION = SimilarityFormula(
    _correlation,
    (
        Lane(Per.EMPHASIS, VALUE),
        Lane(Per.EMPHASIS, ONE, VALUE),
        Lane(Per.EMPHASIS),
        Lane(Per.EMPHASIS, SQUARE),
        Lane(Per.EMPHASIS, ONE, SQUARE),
    ),
)
VOTING = SimilarityFormula(
    _voting,
    (
        Lane(Per.VOTE, VALUE),
        Lane(Per.VOTE, ONE, VALUE),
        Lane(Per.VOTE),
        Lane(Per.VOTE_SQUARED),
        Lane(Per.PERSON, VALUE),
    ),
)
