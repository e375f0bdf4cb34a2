"""Putting a fitted model and a catalogue together as a release."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.model.fitted import Fit
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import TREND_STEPS, Layer, Model, Rows, popularity_of


def assemble(fit: Fit, listed: Mapping[str, Item], about: About) -> Release:
    """Hold the fit's items, by coarse popularity and then by id, and then all others `listed`."""
    popularity = popularity_of(fit.raters)
    by_id = np.array(sorted(range(len(fit.ids)), key=fit.ids.__getitem__), np.intp)
    order = by_id[np.argsort(-popularity[by_id].astype(int), kind="stable")]
    ids = [fit.ids[item] for item in order.tolist()]
    others = sorted(listed.keys() - set(ids))
    rows = len(ids) + len(others)

    def by_row(values: Any) -> NDArray[Any]:
        return np.pad(np.broadcast_to(values, len(ids))[order], (0, len(others)))

    faint = np.array([fit.faint_raters.get(key, 0) for key in others], float)
    faint_popularity = np.where(faint > 0, popularity_of(faint.clip(1)), 0)
    layers = {name: layer for name, layer in fit.layers._asdict().items() if layer is not None}
    model = Model(
        fit.scale,
        fit.baselines.settings(fit.raters),
        by_row(fit.baselines.bias).astype(np.float32),
        np.append(popularity[order], faint_popularity).astype(np.uint8),
        by_row(fit.knowledge).astype(np.uint8),
        {name: _layer(weights, order, rows) for name, weights in layers.items()},
        {"trend": np.rint(by_row(fit.trend) * TREND_STEPS).clip(-127, 127).astype(np.int8)},
        fit.feedback,
    )
    catalogue = Catalogue.of([listed.get(key) or Item(key, key) for key in ids + others])
    if fit.momentum:
        model = fit.momentum.take(order).attach(model, catalogue.years)
    return Release(about, catalogue, model)


def _layer(weights: csr_array, order: Rows, rows: int) -> Layer:
    weights = weights[order]
    weights.indices = np.argsort(order).astype(weights.indices.dtype)[weights.indices]
    weights = weights.tocsc().tocsr()  # two counting sorts, quicker than sorting each row
    starts = np.pad(weights.indptr, (0, rows - len(order)), mode="edge")
    return Layer.rounded(starts, weights.indices, weights.data)
