"""How the scorer uses the details layer, and what two items share. See docs/unrated.md.

A row of that layer is read as a row of the affinity is, and is in the same units.
"""

import numpy as np

from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Model, Rows
from quietpick.shared.scoring.series import series_of

_SHARED = {
    "authors": "same author",
    "directors": "same director",
    "writers": "same writer",
    "cast": "shares cast",
    "keywords": "shares a subject",
}


def predicted_by_details(model: Model, targets: Rows) -> Rows:
    """Return the places of those targets whose neighbours come from the layer, for want of any."""
    if "details" not in model.layers:
        return targets[:0]
    starts = model.taste.starts
    return np.flatnonzero(starts[targets] == starts[targets + 1])


def in_common(one: Item, other: Item) -> str:
    """Say the most telling thing that two items share, such as "same director"; or nothing."""
    ours, theirs = series_of(one), series_of(other)
    if ours and theirs and ours.key == theirs.key:
        return "same series"
    for field, words in _SHARED.items():
        if not _values(one, field).isdisjoint(_values(other, field)):
            return words
    genres = _values(one, "genres")
    return "same genres" if genres and genres == _values(other, "genres") else ""


def _values(item: Item, field: str) -> set[str]:
    return {value.lower() for value in getattr(item, field)}
