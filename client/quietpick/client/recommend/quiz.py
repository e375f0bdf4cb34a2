"""Choosing what to ask a newcomer: items that they likely know, and that would tell us most."""

from collections.abc import Collection

import numpy as np

from quietpick.client.recommend.blending import closeness
from quietpick.shared.scoring.profile import Profile

_WELL_KNOWN = 500
# Set by eye, by taking the quiz.
_UNKNOWN_NEIGHBOUR = 0.7  # how much less likely someone is to know the neighbour of a skipped item
_FAINT = 0.1  # a sum of taste weights that tells us next to nothing


def next_question(
    profile: Profile, skipped: Collection[int], barred: Collection[int]
) -> int | None:
    """Return a row to ask about. `skipped` rows are those that the user did not know."""
    model = profile.model
    free = np.ones(len(model.bias), bool)
    free[[*profile.had.rows, *skipped, *barred]] = False
    rows = np.flatnonzero(free)
    rows = rows[np.argsort(-model.popularity[rows].astype(int), kind="stable")[:_WELL_KNOWN]]
    if not len(rows):
        return None
    known = 2 ** (model.popularity[rows] / 2)
    drawn = profile.affinity[rows].clip(0)
    known *= 1 + drawn / drawn.max(initial=1e-12)
    for row in skipped:
        known *= 1 - _UNKNOWN_NEIGHBOUR * closeness(model.affinity, row)[rows]
    # An item's rating says much if it moves with many others, and little once those are rated.
    lengths, columns, weights = model.taste.take(rows)
    owners = np.repeat(np.arange(len(rows)), lengths)
    sizes = np.abs(weights) * model.taste.units[rows][owners]
    reach = np.bincount(owners, sizes, len(rows)) + _FAINT
    told = np.bincount(owners, sizes * np.isin(columns, profile.rows), len(rows))
    return int(rows[np.argmax(known * np.sqrt(reach) / (1 + told / _FAINT))])
