"""Lists that are more than one person's best scores: varied ones, and ones for a group."""

import re

import numpy as np
from numpy.typing import NDArray

from quietpick.client.recommend.rankings import Ranker, taken
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Floats, Layer, Rows
from quietpick.shared.scoring.profile import Evidence, Order, Profile, Ranking
from quietpick.shared.scoring.series import series_of
from quietpick.shared.titles.names import words

POOL = 200
"""A varied list is drawn from this many of the best picks."""

# Set by eye on lists for fans of one franchise, so that it keeps one or two places in ten.
_FIRST_PLACE = 5.0  # merit is 1 / (this + the place), so the sixth is worth half of the first
_NEIGHBOUR_DISCOUNT = 0.6
_FRANCHISE_SHARE = 0.1

_SEQUEL = re.compile(r"[:(]| - | and the |,? (?:part |vol\.? )?(?:\d{1,2}|[ivx]+)\b", re.I)


def varied_ranker(rank: Ranker, release: Release) -> Ranker:
    """Reorder the best `POOL` greedily: each pick discounts its neighbours and its franchise."""

    def varied(count: int) -> Ranking:
        ranking = rank(max(count, POOL))
        rows = ranking.rows[:POOL]
        franchises = np.array([_franchise(release.catalogue.item(row)) for row in rows.tolist()])
        merit = 1 / (np.arange(len(rows)) + _FIRST_PLACE)
        tiers = (ranking.scores[:POOL] <= 0).astype(float) + release.model.unknown[rows]
        chosen = []
        for _ in range(min(count, len(rows))):
            best = int(np.argmax(merit - tiers))
            chosen.append(best)
            merit *= (
                1 - _NEIGHBOUR_DISCOUNT * closeness(release.model.affinity, rows[best])[rows] ** 2
            )
            merit[franchises == franchises[best]] *= _FRANCHISE_SHARE
            tiers[best] = np.inf
        return taken(
            ranking, np.array([*chosen, *range(POOL, min(count, len(ranking.rows)))], np.intp)
        )

    return varied


def closeness(layer: Layer, row: int) -> Floats:
    """Return each item's weight in a row, as a share of the row's largest."""
    _, columns, weights = layer.take(np.array([row]))
    shares = np.zeros(len(layer.units))
    shares[columns] = weights.clip(0) / weights.max(initial=1)
    return shares


def _franchise(item: Item) -> str:
    volume = series_of(item)
    return " ".join(
        words(volume.series if volume else _SEQUEL.split(item.title)[0] or item.title)[:2]
    )


def group_ranker(profiles: list[Profile], allowed: NDArray[np.bool_] | None, by: Order) -> Ranker:
    """Favour what draws everyone, by the chance that its least keen member likes it.

    An item that anyone has had, or is predicted to put in the lower half of the scale, is out.
    A group of one has that person's own order.
    """
    if len(profiles) == 1:
        return lambda count: profiles[0].rank(count, allowed, by)
    model = profiles[0].model
    free = np.ones(len(model.bias), bool) if allowed is None else allowed.copy()
    for profile in profiles:
        free[profile.had] = False
    rows: Rows = np.flatnonzero(free)
    predicted = np.min([profile.predict(rows) for profile in profiles], axis=0)
    pulls = np.array([profile.appeal(rows) for profile in profiles])
    # Roots reward a little from everyone over a lot from one.
    shares = np.sqrt(pulls / pulls.max(axis=1, keepdims=True, initial=1e-12))
    scores = shares.mean(axis=0) ** 2 * profiles[0].chance(predicted)
    order = np.lexsort((-predicted, model.unknown[rows], -scores * (by is Order.SCORE)))
    order = order[predicted[order] > model.scale.at(0.5)]

    def rank(count: int) -> Ranking:
        best = order[:count]
        # A pick rests on the best evidence that any one of them has for it.
        each = zip(*(profile.evidence(rows[best]) for profile in profiles), strict=True)
        evidence = [min(theirs, key=list(Evidence).index) for theirs in each]
        return Ranking(rows[best], predicted[best], scores[best], evidence)

    return rank
