"""What a release's rated items teach about details: two ridge regressions."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.model.details.terms import NAMES
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import Floats, Rows

# A name that the head does not show is taken to be worth half of an item's strongest weight.
# On real corpora that ratio runs from 0.2 (directors) to 1 (series).
_NAME_WORTH = 0.5
_LEAST_T = 4.0  # standard errors by which any other field must stand above zero
_TERM_SHRINKAGE = 1.5  # items at the mean that every term is given beside its own
_MISLEADING = ("title", "stem")  # a hit's namesakes and late sequels are seldom hits
_PENALTY = 20.0  # L2 regularisation, in items; it only matters when very few are rated


def field_coefficients(
    fields: Mapping[str, csr_array], head: Rows, affinity: NDArray[np.float32], strongest: float
) -> dict[str, float]:
    """Regress the `affinity` between items of the `head` on their cosine in each field.

    Returns the coefficients of the fields that are clearly positive.
    """
    if not fields:
        return {}
    apart = ~np.eye(len(head), dtype=bool)
    pairs = max(apart.sum(), 1)
    cosines = np.array(
        [(terms[head] @ terms[head].T).toarray()[apart] for terms in fields.values()]
    )
    cosines -= cosines.sum(1, keepdims=True) / pairs
    named = np.array([name in NAMES for name in fields])
    # The prior counts as one more pair for each field.
    inverse = np.linalg.inv(cosines @ cosines.T + np.eye(len(fields)))
    coefficients = inverse @ (cosines @ affinity[apart] + named * _NAME_WORTH * strongest)
    errors = np.sqrt(inverse.diagonal() * np.square(affinity).sum() / pairs)
    kept = coefficients > np.where(named, 0, _LEAST_T * errors)
    return {
        name: float(value)
        for name, value, keep in zip(fields, coefficients, kept, strict=True)
        if keep
    }


def predict_from_details(
    fields: Mapping[str, csr_array], catalogue: Catalogue, values: Floats, known: NDArray[np.bool_]
) -> Floats:
    """Predict from its details how far each item's value lies above the mean of those `known`.

    The regressors are, for each field, the mean value of the other items that share its terms and
    the number of such terms; and the catalogue's own votes and average rating.
    """
    count = len(values)
    if not known.any():
        return np.zeros(count)
    offsets = (values - values[known].mean()) * known
    votes, average = catalogue.numbers["votes"], catalogue.numbers["average_rating"]
    regressors = [np.log1p(votes), votes > 0, average, average > 0]
    for field in (matrix for name, matrix in fields.items() if name not in _MISLEADING):
        rows, terms = np.repeat(np.arange(count), np.diff(field.indptr)), field.indices
        others = np.bincount(terms, known[rows])[terms] - known[rows]
        sums = np.bincount(terms, offsets[rows])[terms] - offsets[rows]
        regressors.append(np.bincount(rows, field.data * sums / (others + _TERM_SHRINKAGE), count))
        regressors.append(np.log1p(np.bincount(rows, others > 0, count)))
    design = np.column_stack(regressors)
    # Nothing is learnt of what lies beyond the known items.
    design = design.clip(design[known].min(0), design[known].max(0)) - design[known].mean(0)
    design /= np.maximum(design[known].std(0), 1e-6)
    gram = design[known].T @ design[known] + _PENALTY * np.eye(len(regressors))
    return np.asarray(design @ np.linalg.solve(gram, offsets @ design))
