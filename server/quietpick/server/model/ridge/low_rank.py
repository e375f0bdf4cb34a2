"""A low-rank stand-in for the head's inverse, which is enough for the least rated items.

Scaled to a unit diagonal, the regularised Gram matrix has a few large eigenvalues, which are broad
tastes, and many that are much alike. The stand-in is exact along the first kind, and divides the
rest by their mean. A product with it takes 2 * RANK / head of the work.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import blas

from quietpick.server.model.classic.formulas import Weights

RANK = 192
_POWER_STEPS = 3  # of subspace iteration


class Directions(NamedTuple):
    """The leading eigenvectors of the Gram matrix once it is scaled by `scale` on both sides.

    `rest` is the mean of its other eigenvalues.
    """

    scale: Weights
    vectors: Weights
    rest: float


class LowRankInverse(NamedTuple):
    """Stands for the matrix `diag(diagonal) + left @ right`."""

    diagonal: Weights
    left: Weights
    right: Weights

    def columns_of_product(self, rows: Weights, columns: slice) -> Weights:
        """Return those columns of `rows` times this matrix."""
        product = rows @ self.left @ self.right[:, columns]
        product += rows[:, columns] * self.diagonal[columns]
        return product


def leading_directions(lower: Weights) -> Directions:
    """Find the directions of a positive definite matrix, which is given by its lower triangle."""
    scale = np.diag(lower)[:, None] ** np.float32(-0.5)

    def times(vectors: Weights) -> Weights:
        return np.asarray(scale * blas.ssymm(1, lower.T, scale * vectors))

    image = times(np.random.default_rng(0).standard_normal((len(lower), RANK), np.float32))
    for _ in range(_POWER_STEPS):
        vectors = linalg.qr(image, mode="economic", check_finite=False)[0]
        image = times(vectors)
    rest = (len(lower) - float(np.vdot(vectors, image))) / (len(lower) - RANK)
    return Directions(scale, vectors, rest)


def low_rank_inverse(inverse: Weights, directions: Directions) -> LowRankInverse:
    """Return the stand-in for the whole, symmetric `inverse`."""
    scale, vectors, rest = directions
    diagonal = scale**2 / np.float32(rest)
    unscaled = vectors / scale
    left = inverse @ unscaled - diagonal * unscaled
    return LowRankInverse(diagonal.ravel(), left, np.ascontiguousarray((scale * vectors).T))
