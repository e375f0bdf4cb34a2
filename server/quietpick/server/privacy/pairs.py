"""The arithmetic of summing over pairs of items, in whole numbers, so that it is exact."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.compiling import compiled

Whole = NDArray[np.int64]


def add_products(lower: Whole, rows: csr_array, weights: Whole) -> None:
    """Add weight * x x' for each row x to `lower`, which is a lower triangle, row after row."""
    by_item = rows.tocsc()
    _add(lower, weights, *_arrays(by_item), *_arrays(by_item.tocsr()))


def symmetric(lower: Whole, width: int) -> Whole:
    full = np.zeros((width, width), np.int64)
    below = np.tri(width, dtype=bool)
    full[below] = full.T[below] = lower
    return full


def _arrays(matrix: csr_array) -> tuple[NDArray[Any], ...]:
    """Unsigned positions spare the compiled loop a test for negative ones."""
    return matrix.indptr.astype("u4"), matrix.indices.astype("u4"), matrix.data.astype("i4")


@compiled
def _add(
    lower: Whole,
    weights: Whole,
    item_starts: NDArray[Any],
    raters: NDArray[Any],
    item_values: NDArray[Any],
    starts: NDArray[Any],
    items: NDArray[Any],
    values: NDArray[Any],
) -> None:
    """Go item by item, so that the sums being added to stay in the processor's cache."""
    seen = starts[:-1].copy()
    for item in range(len(item_starts) - 1):
        sums = lower[item * (item + 1) // 2 :]
        for at in range(item_starts[item], item_starts[item + 1]):
            row = raters[at]
            factor = weights[row] * item_values[at]
            seen[row] += 1  # a row's items ascend, so these are the ones up to `item`
            for other in range(starts[row], seen[row]):
                sums[items[other]] += factor * values[other]
