"""The two kinds of weight in the details layer. Neither holds an array of all items by all."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse import csr_array

from quietpick.shared.release.model import Rows

Singles = NDArray[np.float32]

POPULARITY_POWER = 0.4  # a weight from j to y goes with (raters of y / raters of j) to this power
LEAST_RATERS = 0.05  # no item votes more strongly than one with this share of the usual raters
LEAST_RELIANCE = 0.3  # the share of a direct weight that is left between two well-rated items
TO_UNRATED, FROM_UNRATED = 0.5, 0.5  # factors on a weight to or from an item with no ratings
# Having no ratings says nothing against an item that is newer than the corpus.
TO_NEW = 4.0
DIRECT_NEIGHBOURS = 40
DIRECT_PAIRS = 100  # for each item, so many pairs with a term in common are looked at

PENALTY = 3.0  # the ridge's regularisation, in units of the kernel's mean diagonal
SELF = 8.0  # a head item's pull on those like it, in units of its strongest affinity
# From the head to the rest. These are many, since it is the sum of small ones that ranks well.
INWARD, INWARD_NEIGHBOURS, INWARD_DETAILS_POWER = 0.2, 200, 0.25
# From the rest to the head. Stronger ones drown the votes of well-rated items.
OUTWARD, OUTWARD_IF_RATED, OUTWARD_NEIGHBOURS = 0.1, 0.02, 30

_LITTLE_RELIANCE = 0.1  # an item that relies less on its details gets only direct weights
_BLOCK = 2**22  # the cells of a product that are held at once


class ItemSupport(NamedTuple):
    """What is known of each item's raters.

    `relative_raters` is their number, known or predicted, over that of a usual head item.
    `details_factor` is what an unrated item's details multiply that prediction by. `reliance` on
    details falls from 1 as an item's own weights get better. A `new` item is from a later year than
    any that is `rated`.
    """

    relative_raters: Singles
    details_factor: Singles
    reliance: Singles
    rated: NDArray[np.bool_]
    new: NDArray[np.bool_]

    def target_scale(self, to_new: float) -> Singles:
        """Return the factor on a weight to each item."""
        factors = np.select([self.rated, self.new], [1, to_new], TO_UNRATED)
        return np.asarray(
            factors * np.minimum(self.relative_raters, 1) ** POPULARITY_POWER, np.float32
        )


def blocks(count: int, width: int) -> Iterator[slice]:
    """Cut `count` rows of `width` cells into blocks of a bounded size."""
    step = max(_BLOCK // width, 1)
    return (slice(first, min(first + step, count)) for first in range(0, count, step))


def direct_weights(
    fields: Mapping[str, csr_array], coefficients: Mapping[str, float], items: ItemSupport
) -> csr_array:
    """Link each item to those with which it shares a telling term, such as an author."""
    terms, count = _joined(fields, coefficients), len(items.reliance)
    holders = np.bincount(terms.indices)
    telling = np.argsort(-np.bincount(terms.indices, terms.data) / holders, kind="stable")
    affordable = np.square(holders[telling]).cumsum() <= DIRECT_PAIRS * max(count, 1000)
    terms = terms[:, telling[affordable]]
    holding, target_scale, parts = terms.T.tocsr(), items.target_scale(TO_NEW), []
    source_scale = items.relative_raters.clip(LEAST_RATERS) ** -POPULARITY_POWER
    source_scale[~items.rated & ~items.new] *= FROM_UNRATED
    for block in blocks(count, 4 * DIRECT_PAIRS):
        part = terms[block] @ holding
        places = np.repeat(np.arange(part.shape[0]), np.diff(part.indptr))
        rows, columns = places + block.start, part.indices
        reliance = np.maximum(items.reliance[rows], items.reliance[columns]).clip(LEAST_RELIANCE)
        weights = (
            part.data * reliance * source_scale[rows] * target_scale[columns] * (rows != columns)
        )
        # One sort keeps the rows in order, and puts each row's weights from the largest down.
        order = np.argsort(places - weights / (1 + 2 * weights.max(initial=0)), kind="stable")
        best = order[np.arange(len(order)) - part.indptr[places] < DIRECT_NEIGHBOURS]
        parts.append(csr_array((weights[best], (places[best], columns[best])), part.shape))
    return sparse.vstack(parts, format="csr")


def weights_through_head(
    fields: Mapping[str, csr_array],
    coefficients: Mapping[str, float],
    items: ItemSupport,
    head: Rows,
    affinity: Singles,
    strongest: float,
) -> csr_array:
    """Give the items that need it the weights of the head items that they resemble.

    A kernel ridge on the terms predicts an item's row and its column of the head's `affinity`.
    """
    count = len(items.reliance)
    rest = np.setdiff1d(np.flatnonzero(items.reliance >= _LITTLE_RELIANCE), head)
    # The root evens the fields out: the ridge itself finds the terms that matter.
    terms = _joined(fields, {name: value**0.5 for name, value in coefficients.items()})
    terms = terms[:, np.unique(terms[head].indices)]
    if not len(rest) or not terms.nnz:
        return csr_array((count, count), dtype=np.float32)
    kernel, identity = (terms[head] @ terms[head].T).toarray(), np.eye(len(head), dtype=np.float32)
    factor = linalg.cho_factor(kernel + PENALTY * kernel.diagonal().mean() * identity)
    affinity = affinity + SELF * strongest * identity
    from_head = terms[head].T @ linalg.cho_solve(factor, affinity.T)
    # An unrated title says little of a person, so its votes lean to what most people like.
    to_head = terms[head].T @ linalg.cho_solve(factor, affinity * items.relative_raters[head])

    target_scale = (
        INWARD
        * items.reliance
        * items.target_scale(TO_UNRATED)
        * items.details_factor**INWARD_DETAILS_POWER
    )
    targets = sparse.diags_array(target_scale[rest]) @ terms[rest]
    source_scale = np.where(items.rated, OUTWARD_IF_RATED * items.reliance, OUTWARD)
    voters = sparse.diags_array(source_scale[rest]) @ terms[rest]
    inward = (
        _largest((targets @ from_head[:, block]).T, head[block], rest, INWARD_NEIGHBOURS)
        for block in blocks(len(head), len(rest))
    )
    outward = (
        _largest(voters[block] @ to_head, rest[block], head, OUTWARD_NEIGHBOURS)
        for block in blocks(len(rest), len(head))
    )
    weights, rows, columns = map(np.concatenate, zip(*inward, *outward, strict=True))
    return csr_array((weights, (rows, columns)), (count, count))


def _joined(fields: Mapping[str, csr_array], coefficients: Mapping[str, float]) -> csr_array:
    """Return items by terms. The product of two rows is a weighted sum of their cosines."""
    return sparse.hstack(
        [fields[name] * value**0.5 for name, value in coefficients.items()], format="csr"
    )


def _largest(block: Singles, rows: Rows, columns: Rows, most: int) -> tuple[Singles, Rows, Rows]:
    """Return the `most` largest positive weights in each row, with their rows and columns."""
    block, most = np.ascontiguousarray(block), min(most, len(columns))
    places = np.argpartition(block, -most)[:, -most:]
    weights = np.take_along_axis(block, places, 1)
    kept = weights > 0
    return weights[kept], rows[kept.nonzero()[0]], columns[places[kept]]
