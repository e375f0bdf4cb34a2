"""Lists that are more than one person's best scores: varied ones, and ones for a group."""

import re

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Floats, Layer, Rows
from quietpick.shared.scoring.profile import Evidence, Order, Profile, Ranking
from quietpick.shared.titles.names import words

POOL = 200
"""A varied list is drawn from this many of the best picks."""

_SERIES = re.compile(r"\(([^()]*?),? #")
_SEQUEL = re.compile(r"[:(]| - | and the |,? (?:part |vol\.? )?(?:\d{1,2}|[ivx]+)\b", re.I)


def diversify(ranking: Ranking, release: Release, n: int) -> Ranking:
    """Choose greedily; each pick discounts its close neighbours and the rest of its franchise."""
    rows = ranking.rows
    franchises = np.array([_franchise(release.catalogue.item(row)) for row in rows.tolist()])
    merit = 1 / (np.arange(len(rows)) + 5.0)
    tiers = np.array([evidence is not Evidence.PERSONAL for evidence in ranking.evidence], int)
    tiers += release.model.unknown[rows]
    chosen = []
    for _ in range(min(n, len(rows))):
        best = int(np.argmax(merit - tiers))
        chosen.append(best)
        merit *= 1 - 0.6 * closeness(release.model.affinity, rows[best])[rows] ** 2
        merit[franchises == franchises[best]] *= 0.1
        tiers[best] = 9
    evidence = [ranking.evidence[at] for at in chosen]
    return Ranking(rows[chosen], ranking.predicted[chosen], ranking.scores[chosen], evidence)


def closeness(layer: Layer, row: int) -> Floats:
    """Return each item's weight in a row, as a share of the row's largest."""
    _, columns, weights = layer.take(np.array([row]))
    shares = np.zeros(len(layer.units))
    shares[columns] = weights.clip(0) / weights.max(initial=1)
    return shares


def _franchise(item: Item) -> str:
    series = _SERIES.search(item.title)
    return " ".join(words(series[1] if series else _SEQUEL.split(item.title)[0] or item.title)[:2])


def rank_together(
    profiles: list[Profile], n: int, allowed: NDArray[np.bool_], by: Order
) -> Ranking:
    """Favour what draws everyone, by the chance that its least keen member likes it.

    An item that anyone has rated, or is predicted to put in the lower half of the scale, is out.
    """
    model, free = profiles[0].model, allowed.copy()
    for profile in profiles:
        free[profile.rows] = False
    rows: Rows = np.flatnonzero(free)
    predicted = np.min([profile.predict(rows) for profile in profiles], axis=0)
    pulls = np.array([profile.affinity[rows].clip(0) * profile.trend(rows) for profile in profiles])
    # Roots reward a little from everyone over a lot from one.
    shares = np.sqrt(pulls / pulls.max(axis=1, keepdims=True, initial=1e-12))
    scores = shares.mean(axis=0) ** 2 * profiles[0].chance(predicted)
    order = np.lexsort((-predicted, model.unknown[rows], -scores * (by is Order.SCORE)))
    best = order[predicted[order] > model.scale.at(0.5)][:n]
    evidence = [Evidence.PERSONAL if score > 0 else Evidence.WEAK for score in scores[best]]
    return Ranking(rows[best], predicted[best], scores[best], evidence)
