"""Putting a fitted model and a catalogue together as a release."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.model.fit import Fit
from quietpick.shared.errors import UserError
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import (
    TREND_STEPS,
    Floats,
    Layer,
    Model,
    Rows,
    knowledge_of,
    popularity_of,
)


def assemble(corpus: Corpus, fit: Fit, listed: dict[str, Item], about: About) -> Release:
    """Order the items by coarse popularity and then by id, which reveals nothing more."""
    popularity = popularity_of(fit.raters)
    order = np.lexsort((fit.items, -popularity.astype(int)))
    ids = [corpus.ids[item] for item in fit.items[order].tolist()]
    ids += sorted(listed.keys() - set(ids))
    if not ids:
        hint = ", and --public-data if the ratings are public" if about.protected else ""
        raise UserError(
            "No item has enough raters to be published. "
            f"Use a larger corpus, or a lower --min-raters{hint}."
        )

    def by_row(values: Floats | NDArray[np.uint8]) -> Floats:
        return np.pad(values[order], (0, len(ids) - len(order)))

    layers = {"taste": _layer(fit.taste, order, len(ids))}
    if fit.affinity is not fit.taste:
        layers["affinity"] = _layer(fit.affinity, order, len(ids))
    trend = np.rint(by_row(fit.trend) * TREND_STEPS).clip(-127, 127).astype(np.int8)
    model = Model(
        corpus.scale,
        fit.baselines.settings(fit.raters),
        by_row(fit.baselines.bias).astype(np.float32),
        by_row(popularity).astype(np.uint8),
        knowledge_of(np.arange(len(ids)) < len(order)),
        layers,
        {"trend": trend},
        corpus.feedback,
    )
    items = [listed.get(key) or Item(key, key) for key in ids]
    return Release(about, Catalogue.of(items), model)


def _layer(weights: csr_array, order: Rows, rows: int) -> Layer:
    weights = weights[order]
    weights.indices = np.argsort(order).astype(weights.indices.dtype)[weights.indices]
    weights = weights.tocsc().tocsr()  # two counting sorts, quicker than sorting each row
    starts = np.pad(weights.indptr, (0, rows - len(order)), mode="edge")
    return Layer.rounded(starts, weights.indices, weights.data)
