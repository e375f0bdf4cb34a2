"""Making a large model a smaller download, by leaving out what changes next to no pick."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import Layer, Model

LARGE = 4_000_000
"""A model with fewer weights than this downloads in under 8 MB as it is."""

# Together these halve the download. `benchmarks.download` finds that they cost no accuracy.
LEVELS = 31  # a weight is a whole number of this many parts of its row's largest
TAIL_SHARE = 0.02  # the least rated items that hold this share of the ratings are the tail
TAIL_NEIGHBOURS = {"taste": 30, "affinity": 50}


def is_large(model: Model) -> bool:
    return len(model.taste.weights) + len(model.affinity.weights) > LARGE


def thinned(model: Model) -> Model:
    """Return a model with coarser weights, and with shorter rows for the least rated items."""
    raters = np.where(model.popularity > 0, 2 ** (model.popularity / 2), 0)
    order = np.argsort(raters, kind="stable")
    tail = np.empty(len(raters), bool)
    tail[order] = np.cumsum(raters[order]) < TAIL_SHARE * raters.sum()
    layers = {
        name: _thinned(layer, tail, TAIL_NEIGHBOURS[name]) if name in TAIL_NEIGHBOURS else layer
        for name, layer in model.layers.items()
    }
    return replace(model, layers=layers)


def _thinned(layer: Layer, tail: NDArray[np.bool_], most: int) -> Layer:
    """Keep the `most` strongest weights in each row of the tail, and any that tie with them."""
    lengths, sizes = np.diff(layer.starts).astype(np.intp), np.abs(layer.weights)
    top = np.iinfo(sizes.dtype).max
    long = tail & (lengths > most)
    # One sort orders each long row by size: a key is the row and then the size.
    keys = (
        np.repeat(np.flatnonzero(long) * (top + 1), lengths[long]) + sizes[np.repeat(long, lengths)]
    )
    keys.sort()
    least = np.full(len(lengths), top // (2 * LEVELS) + 1, sizes.dtype)  # or it rounds to zero
    least[long] = np.maximum(least[long], keys[np.cumsum(lengths[long]) - most] % (top + 1))
    kept = np.flatnonzero(sizes >= np.repeat(least, lengths))
    return replace(
        layer,
        starts=np.searchsorted(kept, layer.starts).astype(np.uint32),
        columns=layer.columns.take(kept),
        weights=np.rint(layer.weights.take(kept) * np.float32(LEVELS / top)).astype(np.int8),
        units=layer.units * np.float32(top / LEVELS),
    )
