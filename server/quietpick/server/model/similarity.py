"""Setting up a method's measure on an arranged matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from quietpick.server.execution.pool import Pool
from quietpick.server.model.blocks import Matrix
from quietpick.server.model.kernel import Block
from quietpick.server.model.measures import Gate, Weights, measure_of
from quietpick.server.model.method import Method, Similarity
from quietpick.server.model.pruning import Best
from quietpick.server.model.sweep import Entry
from quietpick.shared.release.model import Floats

COMPONENTS = 32
_EXTRA_COMPONENTS = 8
_POWER_STEPS = 2


def similarity_entry(
    pool: Pool, matrix: Matrix, method: Method, gate: Gate, raters: Floats, neighbours: int
) -> Entry:
    reduced = method.components or method.similarity is Similarity.PCA
    factors = _factors(pool, matrix, method.components or COMPONENTS) if reduced else None
    measure = measure_of(method, gate, matrix.totals, raters, factors)
    return Entry(pool.share(measure), Best(np.ones(len(raters), np.float32), neighbours))


def _factors(pool: Pool, matrix: Matrix, components: int) -> Weights:
    """Return each item's principal components, scaled to length 1, by subspace iteration."""
    items, weights = matrix.edges[-1], matrix.weights.result()[:, 1:2]
    width = min(components + _EXTRA_COMPONENTS, items)
    image = np.random.default_rng(0).standard_normal((items, width), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = linalg.qr(image, mode="economic")[0]
        people = weights * sum(pool.each("Reducing", _to_people, matrix.blocks, basis))
        image = np.concatenate(pool.each("Reducing", _to_items, matrix.blocks, people))
    variances, axes = np.linalg.eigh(basis.T @ image)
    kept = np.flatnonzero(variances > 1e-6 * variances.max())[-components:]
    factors = image @ axes[:, kept] / np.sqrt(variances[kept])
    lengths = np.linalg.norm(factors, axis=1, keepdims=True)
    return np.asarray(factors / np.where(lengths > 1e-6, lengths, np.inf), np.float32)


def _values(block: Block) -> sparse.csr_array:
    parts = (block.values, block.items, block.starts.view(np.int32))
    return sparse.csr_array(parts, shape=(len(block.starts) - 1, block.width))


def _to_people(block: Block, basis: Weights) -> NDArray[np.float32]:
    return np.asarray(_values(block) @ basis[block.first : block.first + block.width])


def _to_items(block: Block, people: Weights) -> NDArray[np.float32]:
    return np.asarray(_values(block).T @ people)
