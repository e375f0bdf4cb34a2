"""Orders that are more than one person's best scores: varied ones, and ones for a group."""

from collections.abc import Callable, Sequence

import numpy as np

from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Floats, Layer, Rows
from quietpick.shared.scoring.profile import Mask, Order, Profile, Ranking
from quietpick.shared.titles.names import words
from quietpick.shared.titles.volumes import stem_of, volume_of

Ranker = Callable[[int], Ranking]
"""Gives the first so many of one fixed order."""

POOL = 200
"""A varied list is drawn from this many of the best picks."""

# Set by eye on lists for fans of one franchise, so that it keeps one or two places in ten.
_FIRST_PLACE = 5.0  # merit is 1 / (this + the place), so the sixth is worth half of the first
_NEIGHBOUR_DISCOUNT = 0.6
_FRANCHISE_SHARE = 0.1


def varied_ranker(rank: Ranker, release: Release) -> Ranker:
    """Reorder the best `POOL` greedily: each pick discounts its neighbours and its franchise."""

    def varied(count: int) -> Ranking:
        ranking = rank(max(count, POOL))
        rows = ranking.rows[:POOL]
        franchises = np.array([_franchise(release, row) for row in rows.tolist()])
        merit = 1 / (np.arange(len(rows)) + _FIRST_PLACE)
        demotions = release.model.unknown[rows].astype(float)
        chosen = []
        for _ in range(min(count, len(rows))):
            best = int(np.argmax(merit - demotions))
            chosen.append(best)
            shares = closeness(release.model.affinity, rows[best])[rows]
            merit *= 1 - _NEIGHBOUR_DISCOUNT * shares**2
            merit[franchises == franchises[best]] *= _FRANCHISE_SHARE
            demotions[best] = np.inf
        rest = range(POOL, min(count, len(ranking.rows)))
        return ranking.take(np.array([*chosen, *rest], np.intp))

    return varied


def closeness(layer: Layer, row: int) -> Floats:
    """Return each item's weight in a row, as a share of the row's largest."""
    _, columns, weights = layer.take(np.array([row]))
    shares = np.zeros(len(layer.units))
    shares[columns] = weights.clip(0) / weights.max(initial=1)
    return shares


def _franchise(release: Release, row: int) -> str:
    title, series = (release.catalogue.columns[name][row] for name in ("title", "series"))
    volume = volume_of(title, series)
    return " ".join(words(volume.series if volume else stem_of(title))[:2])


def group_ranker(
    profiles: Sequence[Profile], allowed: Mask, order: Order, adjustments: Floats
) -> Ranker:
    """Favour what appeals to everyone, by the chance that its least keen member likes it.

    An item that anyone has had, or is predicted to put in the lower half of the scale, is out.
    """
    model, free = profiles[0].model, allowed.copy()
    for profile in profiles:
        free[profile.had.rows] = False
    rows: Rows = np.flatnonzero(free)
    predicted = np.min([profile.predict(rows) for profile in profiles], axis=0)
    appeals = np.array([profile.appeal[rows] for profile in profiles])
    # Square roots reward a little from everyone over a lot from one.
    roots = np.exp((appeals - appeals.max(axis=1, keepdims=True, initial=-np.inf)) / 2)
    scores = np.log(roots.mean(axis=0) ** 2 * profiles[0].chance(predicted)) + adjustments[rows]
    places = np.lexsort([-scores] if order is Order.SCORE else [-predicted, model.unknown[rows]])
    places = places[predicted[places] > model.scale.at(0.5)]
    return lambda count: Ranking(rows, scores).take(places[:count])
