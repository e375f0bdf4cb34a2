"""Estimating a Gram matrix from a noisy one: a few broad tastes, and single strong pairs."""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import expit, ndtr

from quietpick.server.model.protected.measurements import Gram
from quietpick.server.privacy.shrinking import Square
from quietpick.shared.release.model import Floats

# Tuned for NDCG@10 at epsilon 4; docs/privacy.md names the corpora.
OWN_SHARE = 0.8  # the part of an item's sum with itself that no broad taste explains
STRONG_EXCESS = 3  # pairs are strong from where they are this many times as common as in noise
STRONG_TRUST = 0.8  # how much of a strong pair is kept, since what stands out was also lucky
_STRONG_SLOPE = 3  # how fast those odds rise with each further standard deviation
_ONE_TASTE = 0.9  # eigenvectors, beyond what of them lies along popularity
_CERTAIN_PAIR = 5.5  # noise alone takes one pair in fifty million past this
_EDGE_WIDTH = 3  # noise's largest eigenvalue is seldom so many Tracy-Widom units past the edge


class Denoised(NamedTuple):
    """`edge` is the least eigenvalue that the noise leaves to be seen.

    `personal` says whether anything stood out of the noise, besides popularity.
    """

    matrix: Square
    edge: float
    personal: bool


def denoise(gram: Gram) -> Denoised:
    shrinking = gram.shrinking
    noisy: Square = gram.sums.values.astype(np.float32)
    head, noise = len(noisy), gram.sums.sigma / 2**0.5
    edge = noise * head**0.5
    own = OWN_SHARE * np.maximum(np.diag(noisy), 0)
    noisy[np.diag_indices(head)] -= own
    shrinking.apply(noisy)

    # Noise fills the spectrum up to 2 edge, and shows a true eigenvalue t as t + edge^2 / t. With
    # the noise in its eigenvector, t - edge^2 / t is the best to keep, which is the root below.
    values, vectors = linalg.eigh(noisy, driver="evd", check_finite=False)
    values, vectors = values[values > 2 * edge], vectors[:, values > 2 * edge]
    broad = vectors * np.sqrt(np.maximum(values**2 - 4 * edge**2, 0)) @ vectors.T
    rest = (noisy - broad) / noise
    np.fill_diagonal(rest, 0)

    certain = values > edge * (2 + _EDGE_WIDTH * head ** (-2 / 3))
    tastes = certain.sum() - np.square(shrinking.direction @ vectors[:, certain]).sum()
    personal = tastes > _ONE_TASTE or rest.max() > _CERTAIN_PAIR
    matrix = broad + noise * rest * _trust(rest, shrinking.direction)
    shrinking.undo(matrix)
    matrix[np.diag_indices(head)] += own
    return Denoised(matrix, edge, bool(personal))


def _trust(rest: Floats, counts: Floats) -> Floats:
    """Return the share of each entry, in units of noise, that is likely to be real.

    The true entries are taken to have a variance that grows as the root of both items' counts,
    save for a few strong ones, such as the volumes of a series.
    """
    roots = np.sqrt(counts).astype(rest.dtype)
    sizes = np.outer(roots, roots)
    np.fill_diagonal(sizes, 0)
    variances = sizes * max(float(np.vdot(rest**2 - 1, sizes) / np.vdot(sizes, sizes)), 0)
    trust = variances / (variances + 1)
    scores = rest / np.sqrt(variances + 1)
    strong = expit(_STRONG_SLOPE * (scores - _strong_from(scores)))
    return np.asarray(trust + (1 - trust) * STRONG_TRUST * strong)


def _strong_from(scores: Floats) -> float:
    """Return the standard score above which most pairs are real."""
    bars = np.linspace(2, _CERTAIN_PAIR, 15)
    found = (scores[scores > bars[0], None] > bars).sum(0)
    common = found > STRONG_EXCESS * scores.size * ndtr(-bars)
    return float(bars[common].min(initial=_CERTAIN_PAIR))
