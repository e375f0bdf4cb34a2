"""The details layer: weights that come from the catalogue. docs/unrated.md gives the method.

It reads only a release, so it costs no privacy. The constants below were chosen on
ml-latest-small, MovieTweetings and goodbooks together, with `benchmarks.unrated`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse import csr_array

from quietpick.server.model.details_fit import guess, worth_of
from quietpick.server.model.details_terms import terms_of
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Knowledge, Layer, Model, Rows

Singles = NDArray[np.float32]

HEAD = 1000  # the most rated items, on which everything is fitted; 2,000 does no better
HALF_KNOWN = 10.0  # the raters at which ratings and details count equally
LEAST_NEED = 0.3  # the share of a direct weight that is left between well-rated items
REACH = 0.4  # a weight from j to y goes with (raters of y / raters of j) to this power
UNRATED = 0.3  # the further factor on a weight to an unrated item
LEAST_FAME = 0.05
DIRECT_NEIGHBOURS = 30
DIRECT_PAIRS = 200  # pairs with a term in common that are looked at, for each item
PENALTY = 2.5  # of the ridge, in units of an item's likeness to itself
SELF = 2.0  # a head item's pull on those like it, in units of a strongest weight
INWARD, INWARD_NEIGHBOURS = 0.3, 100
OUTWARD, OUTWARD_NEIGHBOURS = 0.05, 30
OUTWARD_REACH = 0.7
CROWD = 3.0
TASTE = 0.1

_BLOCK = 2**22  # the cells of a product that are held at once


class _Items(NamedTuple):
    """For each item: its raters, counted or guessed, over the head's usual number; the factor on
    weights to it; and how much it needs details, which is 1 if it has no weights of its own.
    """

    fame: Singles
    reach: Singles
    need: Singles


def with_details(release: Release) -> Release:
    """Give a release its details layer afresh, or none if its details are worth nothing.

    All that came from ratings is kept as it is, so this can be run again on its own result.
    """
    model = _without_details(release.model)
    linked = np.diff(model.affinity.starts) > 0
    head = np.flatnonzero(linked)
    head = head[np.argsort(-model.popularity[head].astype(int), kind="stable")[:HEAD]]
    affinity = _matrix(model.affinity, head)[:, head].toarray()
    strongest = float(affinity.max(1, initial=0).mean()) if affinity.any() else 0.1
    fields = terms_of(release.catalogue)
    worth = worth_of(fields, head, affinity, strongest) if fields else {}
    if not worth:
        return replace(release, model=model)
    fields = {name: fields[name] for name in worth}

    counted, rated = model.popularity > 0, ~model.unknown
    logs = (model.popularity - 0.5) * np.log(2) / 2  # of the raters, in the middle of a level
    need = np.where(linked, HALF_KNOWN / (HALF_KNOWN + np.exp(logs)), 1)
    floor = logs[counted].min() if counted.any() else 0
    logs = np.where(counted, logs, floor + guess(fields, release.catalogue, logs, counted))
    fame = np.exp(logs - (logs[head].mean() if len(head) else floor))
    reach = np.where(counted, np.minimum(fame, 1) ** REACH, UNRATED * fame**REACH)
    items = _Items(*np.array([fame, reach, need], np.float32))

    weights = _direct(_joined(fields, worth), items)
    if len(head):
        terms = _joined(fields, {name: it**0.5 for name, it in worth.items()})
        affinity[np.diag_indices(len(head))] = SELF * strongest
        weights += _through_head(terms, items, head, affinity)
    weights.sort_indices()
    layer = replace(
        Layer.rounded(weights.indptr, weights.indices, weights.data),
        settings={
            "crowd": CROWD * strongest / 2 ** (int(model.popularity.max()) / 2),
            "taste": TASTE / strongest,
        },
    )
    placed = (np.diff(layer.starts) > 0) | (np.bincount(layer.columns, minlength=len(need)) > 0)
    bias = model.settings.rare_bias + guess(
        fields, release.catalogue, model.bias.astype(float), rated
    )
    knowledge = np.select(
        [rated & (need < 0.5), rated, placed],
        [Knowledge.RATINGS, Knowledge.THIN, Knowledge.DETAILS],
        Knowledge.NOTHING,
    )
    model = replace(
        model,
        bias=np.where(knowledge == Knowledge.DETAILS, bias, model.bias).astype(np.float32),
        knowledge=knowledge.astype(np.uint8),
        layers={**model.layers, "details": layer},
    )
    return replace(release, model=model)


def _without_details(model: Model) -> Model:
    guessed = model.knowledge == Knowledge.DETAILS
    return replace(
        model,
        bias=np.where(guessed, np.float32(0), model.bias),
        knowledge=np.where(guessed, np.uint8(Knowledge.NOTHING), model.knowledge),
        layers={name: layer for name, layer in model.layers.items() if name != "details"},
    )


def _matrix(layer: Layer, rows: Rows) -> csr_array:
    lengths, columns, whole = layer.take(rows)
    weights = whole * layer.units[rows].repeat(lengths)
    return csr_array(
        (weights, columns, np.append(0, lengths.cumsum())), (len(rows), len(layer.units))
    )


def _joined(fields: Mapping[str, csr_array], worth: Mapping[str, float]) -> csr_array:
    """Return items by terms. The product of two rows is the sum of their cosines times `worth`."""
    return sparse.hstack([it * worth[name] ** 0.5 for name, it in fields.items()], format="csr")


def blocks(count: int, width: int) -> Iterator[slice]:
    step = max(_BLOCK // width, 1)
    return (slice(first, min(first + step, count)) for first in range(0, count, step))


def _direct(terms: csr_array, items: _Items) -> csr_array:
    """Link each item to those with which it shares a telling term, such as an author."""
    count = terms.shape[0]
    holders = np.bincount(terms.indices)
    telling = np.argsort(-np.bincount(terms.indices, terms.data) / holders, kind="stable")
    terms = terms[
        :, telling[np.square(holders[telling]).cumsum() <= DIRECT_PAIRS * max(count, 1000)]
    ]
    holding, parts = terms.T.tocsr(), []
    for block in blocks(count, DIRECT_PAIRS * 4):
        part = terms[block] @ holding
        own = np.repeat(np.arange(part.shape[0]), np.diff(part.indptr))
        rows, columns = own + block.start, part.indices
        need = np.maximum(items.need[rows], items.need[columns]).clip(LEAST_NEED)
        weights = part.data * need * items.reach[columns] * (rows != columns)
        # One sort orders the rows, and each row's weights from the largest down.
        order = np.argsort(own - weights / (1 + 2 * weights.max(initial=0)), kind="stable")
        best = order[np.arange(len(order)) - part.indptr[own] < DIRECT_NEIGHBOURS]
        weights = weights[best] * items.fame[rows[best]].clip(LEAST_FAME) ** -REACH
        parts.append(csr_array((weights, (own[best], columns[best])), part.shape))
    return sparse.vstack(parts, format="csr")


def _through_head(terms: csr_array, items: _Items, head: Rows, affinity: Singles) -> csr_array:
    """Give the items that need it the weights of the head items that they resemble.

    A kernel ridge on the terms predicts an item's row and its column of the head's `affinity`.
    """
    count = terms.shape[0]
    rest = np.setdiff1d(np.flatnonzero(items.need >= 0.1), head)
    terms = terms[:, np.unique(terms[head].indices)]
    if not len(rest) or not terms.nnz:
        return csr_array((count, count), dtype=np.float32)
    kernel = (terms[head] @ terms[head].T).toarray()
    kernel[np.diag_indices(len(head))] += PENALTY * kernel.diagonal().mean()
    factor = linalg.cho_factor(kernel)
    to_rest = terms[head].T @ linalg.cho_solve(factor, affinity.T)
    to_head = terms[head].T @ linalg.cho_solve(factor, affinity * items.fame[head] ** OUTWARD_REACH)

    voters = sparse.diags_array(OUTWARD * items.need[rest]) @ terms[rest]
    targets = sparse.diags_array(INWARD * (items.need * items.reach)[rest]) @ terms[rest]
    outward = [
        _largest(voters[block] @ to_head, rest[block], head, OUTWARD_NEIGHBOURS)
        for block in blocks(len(rest), len(head))
    ]
    inward = [
        _largest((targets @ to_rest[:, block]).T, head[block], rest, INWARD_NEIGHBOURS)
        for block in blocks(len(head), len(rest))
    ]
    weights, rows, columns = map(np.concatenate, zip(*outward, *inward, strict=True))
    return csr_array((weights, (rows, columns)), (count, count))


def _largest(block: Singles, rows: Rows, columns: Rows, most: int) -> tuple[Singles, Rows, Rows]:
    """Return the `most` largest positive weights in each row, with their rows and columns."""
    block, most = np.ascontiguousarray(block), min(most, len(columns))
    places = np.argpartition(block, -most)[:, -most:]
    weights = np.take_along_axis(block, places, 1)
    kept = weights > 0
    return weights[kept], rows[kept.nonzero()[0]], columns[places[kept]]
