"""A fit's weights, before they are rounded for a release."""

from pathlib import Path

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.fit import fit
from quietpick.server.model.method import Method


def weights(corpus, method, layer="taste", privacy=None, threads=2):
    """Return a layer as {(row's id, neighbour's id): weight}."""
    with local_pool(threads) as pool:
        loaded, _ = load(pool, Path(corpus), None, CorpusOptions())
        fitted = fit(pool, loaded, Method.parse(method), privacy)
    names, matrix = fitted.ids, getattr(fitted.layers, layer).tocoo()
    cells = zip(matrix.row, matrix.col, matrix.data, strict=True)
    return {(names[row], names[column]): float(weight) for row, column, weight in cells if weight}
