"""Fitting a method to noisy measurements. No rating comes here, so none of it costs privacy."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array

from quietpick.server.model.classic.similarities import Layering
from quietpick.server.model.fitted import AFFINITY_NEIGHBOURS, TASTE_NEIGHBOURS, Fit, Layers
from quietpick.server.model.method import Method
from quietpick.server.model.protected.denoising import Denoised, denoise
from quietpick.server.model.protected.measurements import Measurements
from quietpick.shared.release.model import Floats, Knowledge

# Tuned at epsilon 1 to 1,000; docs/privacy.md names the corpora.
NOISE_PENALTY = 1.0  # times the least eigenvalue that the noise leaves to be seen
SAMPLING_PENALTY = 0.1  # times the root of the people, as the error of a sum over them grows
TASTE_SIZE = 50  # neighbours in the ridge's taste


def fit_measured(measured: Measurements, method: Method) -> Fit:
    items, head = len(measured.ids), 0
    layers = Layers.empty(items)
    if measured.gram and (gram := denoise(measured.gram)).personal:
        head = len(gram.matrix)
        layers = _BUILDERS[method.similarity.layering](gram, measured, method)
        for layer in (layer for layer in layers if layer is not None):
            layer.resize((items, items))
    return Fit(
        measured.feedback,
        measured.scale,
        measured.ids,
        measured.raters,
        measured.baselines,
        layers,
        momentum=measured.momentum,
        knowledge=np.where(np.arange(items) < head, Knowledge.RATINGS, Knowledge.THIN),
        faint_raters=measured.faint_raters,
        guarantee=measured.guarantee,
    )


def _cosine(gram: Denoised, measured: Measurements, method: Method) -> Layers:
    """The sums over the L2 norms of both columns, or over the largest norm for co-occurrence."""
    squares = np.maximum(np.diag(gram.matrix), gram.edge / len(gram.matrix) ** 0.5)
    norms = np.sqrt(method.similarity.squared_norms(squares))
    weights = np.clip(gram.matrix / np.outer(norms, norms), -1, 1)
    return Layers(_taste(weights, method, TASTE_NEIGHBOURS))


def _ridge(gram: Denoised, measured: Measurements, method: Method) -> Layers:
    """Regress each item on the others, as a public build does. The weights serve as taste too."""
    head = len(gram.matrix)
    penalty = np.hypot(NOISE_PENALTY * gram.edge, SAMPLING_PENALTY * measured.people**0.5)
    if method.penalty:  # given for sums in which a person counts 1 for each item, not 1 in all
        penalty = method.penalty * np.trace(gram.matrix).clip(1) / measured.raters[:head].sum()
    # Noise can leave negative eigenvalues, which no Gram matrix has.
    values, vectors = linalg.eigh(gram.matrix, driver="evd", check_finite=False)
    inverse = vectors / (np.maximum(values, 0) + float(penalty)) @ vectors.T
    weights = inverse / -np.diag(inverse)
    affinity = _strongest(weights, method.neighbours or AFFINITY_NEIGHBOURS)
    return Layers(_taste(weights.T, method, TASTE_SIZE), affinity)


def _taste(weights: Floats, method: Method, neighbours: int) -> csr_array:
    kept = (np.abs(weights) if method.negative else weights) >= method.threshold
    return _strongest(weights * kept, method.neighbours or neighbours)


def _strongest(weights: Floats, count: int) -> csr_array:
    """Keep each row's `count` weights of greatest magnitude, but not the item's own."""
    weights = weights.astype(np.float32)
    np.fill_diagonal(weights, 0)
    if count < len(weights):
        np.put_along_axis(weights, np.argpartition(np.abs(weights), -count)[:, :-count], 0, 1)
    return csr_array(weights)


_BUILDERS: dict[Layering, Callable[[Denoised, Measurements, Method], Layers]] = {
    Layering.FORMULA: _cosine,
    Layering.RIDGE: _ridge,
    Layering.BOTH: _ridge,
}
