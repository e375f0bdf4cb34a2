"""The peer for titles without ratings: a tf-idf content kNN, at each of its usual settings."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_array

from quietpick.server.evaluation.contenders import TOP, Response
from quietpick.server.evaluation.people import Case, known_matrix
from quietpick.server.model.details.terms import TEXTS, entries_of, tf_idf, unit_rows
from quietpick.server.model.details.weights import blocks
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import Rows

NEIGHBOURS = (10, 20, 50, 100, 500)


def content_vectors(catalogue: Catalogue, rows: Rows) -> list[csr_array]:
    """Return the `rows` as unit vectors: of all terms, of all but words, and of equal fields."""
    entries = entries_of(catalogue).drop("stem", "first", "last").with_columns(pl.col("year") // 10)
    fields = {column.name: tf_idf(column)[rows] for column in entries}
    choices = (
        list(fields.values()),
        [matrix for name, matrix in fields.items() if name not in TEXTS],
        list(map(unit_rows, fields.values())),
    )
    return [unit_rows(sparse.hstack(fields, format="csr")) for fields in choices if fields]


def content_knn(
    vectors: csr_array, cases: list[Case], among: NDArray[np.bool_], like: float
) -> Iterator[list[Response]]:
    """Rank the items `among` by the sum of their cosines to a history of the other items.

    Yields the answers for each number of neighbours, counting all that was rated or only likes.
    """
    targets, sources = np.flatnonzero(among), np.flatnonzero(~among)
    places, cosines = _nearest(vectors[targets], vectors[sources])
    known = known_matrix(cases, len(among))[:, sources]
    for most, least in product(NEIGHBOURS, (-np.inf, like)):
        columns = places[:, :most]
        starts = np.arange(len(targets) + 1) * columns.shape[1]
        parts = (cosines[:, :most].ravel(), columns.ravel(), starts)
        weights = csr_array(parts, (len(targets), len(sources))).T.tocsr()
        votes = csr_array((known.data >= least, known.indices, known.indptr), known.shape)
        yield [
            Response(targets[picks], None)
            for block in blocks(len(cases), len(targets))
            for picks in _best((votes[block] @ weights).toarray(), TOP)
        ]


def _nearest(targets: csr_array, sources: csr_array) -> tuple[Rows, NDArray[np.float32]]:
    """Return the places of each target's nearest sources, nearest first, and their cosines."""
    holding, places, cosines = sources.T.tocsr(), [], []
    for block in blocks(targets.shape[0], sources.shape[0]):
        part = (targets[block] @ holding).toarray()
        places.append(_best(part, max(NEIGHBOURS)))
        cosines.append(np.take_along_axis(part, places[-1], 1))
    return np.vstack(places), np.vstack(cosines)


def _best(scores: NDArray[np.float32], most: int) -> Rows:
    """Return the places of each row's largest scores, largest first."""
    places = np.argpartition(-scores, min(most, scores.shape[1]) - 1)[:, :most]
    return np.take_along_axis(places, np.argsort(-np.take_along_axis(scores, places, 1)), 1)
