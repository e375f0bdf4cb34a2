"""The builder of a layer whose weights are a formula over the sums of co-raters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from quietpick.server.execution.pool import Pool
from quietpick.server.model.classic.formulas import COUNT_LANE, PRODUCT_LANE, ItemTotals, Weights
from quietpick.server.model.engine.blocks import Matrix
from quietpick.server.model.engine.kernel import Block, Pairs
from quietpick.server.model.engine.pruning import Strongest
from quietpick.server.model.engine.sweep import Draft
from quietpick.server.model.method import Method
from quietpick.shared.release.model import Rows

_AUDIENCE_GAIN, _AUDIENCE_POWER = 2, 0.6  # tuned for RMSE
_EXTRA_COMPONENTS, _POWER_STEPS = 8, 2  # as is usual for subspace iteration
_ZERO = 1e-12  # a squared L2 norm under this is rounding


@dataclass(frozen=True)
class _Weigher:
    """A method with what it needs to know of each item. `rarity` is 1 / sqrt(its raters)."""

    method: Method
    floor: int
    items: ItemTotals
    rarity: Weights

    def __call__(self, pairs: Pairs) -> tuple[Rows, Rows, Weights]:
        """Return the pairs that may be neighbours, and their weights. Zero means no weight."""
        rows, columns, sums = pairs
        method, similarity = self.method, self.method.similarity
        if similarity.learns:  # the ridge needs every pair, so the kernel has applied no floor
            kept = np.flatnonzero(sums[:, COUNT_LANE] >= self.floor)
            rows, columns, sums = rows[kept], columns[kept], sums.take(kept, 0)
        counts = sums[:, COUNT_LANE]
        weights = method.formula.weigh(self.items, rows, columns, sums)
        np.clip(weights, -1 if method.negative else 0, 1, out=weights)
        if similarity.favours_audience:
            shared = (counts * self.rarity[rows] * self.rarity[columns]).clip(0, 1)
            weights *= _AUDIENCE_GAIN * shared**_AUDIENCE_POWER
        if shrinkage := similarity.shrinkage if method.shrinkage is None else method.shrinkage:
            weights *= counts / (counts + np.float32(shrinkage))
        if method.threshold:
            weights *= np.abs(weights) >= method.threshold
        return rows, columns, weights


def formula_draft(pool: Pool, matrix: Matrix, method: Method, floor: int, neighbours: int) -> Draft:
    """Begin the layer. A sweep over the matrix fills it."""
    components = method.components or method.similarity.components
    factors = _factors(pool, matrix, components) if components else np.empty(0, np.float32)
    squares = method.similarity.squared_norms(matrix.totals[:, PRODUCT_LANE])
    inverse_norms = np.where(squares > _ZERO, np.maximum(squares, _ZERO) ** -0.5, 0).astype(
        np.float32
    )
    rarity = (np.maximum(matrix.raters, 1) ** -0.5).astype(np.float32)
    weigher = _Weigher(method, floor, ItemTotals(matrix.totals, inverse_norms, factors), rarity)
    return Draft(pool.share(weigher), Strongest(np.ones(len(rarity), np.float32), neighbours))


def _factors(pool: Pool, matrix: Matrix, components: int) -> Weights:
    """Return each item's principal components, as a unit vector, by subspace iteration."""
    items, weights = matrix.edges[-1], matrix.weights.result()[:, [PRODUCT_LANE]]
    width = min(components + _EXTRA_COMPONENTS, items)
    image = np.random.default_rng(0).standard_normal((items, width), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = linalg.qr(image, mode="economic")[0]
        people = weights * sum(pool.each("Reducing", _to_people, matrix.blocks, basis))
        image = np.concatenate(pool.each("Reducing", _to_items, matrix.blocks, people))
    variances, axes = np.linalg.eigh(basis.T @ image)
    kept = np.flatnonzero(variances > 1e-6 * variances.max())[-components:]
    factors = image @ axes[:, kept] / np.sqrt(variances[kept])
    norms = np.linalg.norm(factors, axis=1, keepdims=True)
    return np.asarray(factors / np.where(norms > 1e-6, norms, np.inf), np.float32)


def _values(block: Block) -> sparse.csr_array:
    parts = (block.values, block.items, block.starts.view(np.int32))
    return sparse.csr_array(parts, shape=(len(block.starts) - 1, block.width))


def _to_people(block: Block, basis: Weights) -> NDArray[np.float32]:
    return np.asarray(_values(block) @ basis[block.first : block.first + block.width])


def _to_items(block: Block, people: Weights) -> NDArray[np.float32]:
    return np.asarray(_values(block).T @ people)
