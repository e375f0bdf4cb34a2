"""Someone who knows half of a contributor's ratings, and reads releases to learn the rest.

It is a logistic regression on everything that a release says of each candidate item. It learns
from other contributors whose ratings it is told in full, which is more than a real reader has.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import rankdata

from quietpick.server.evaluation.contenders import Trial
from quietpick.server.evaluation.people import Case, known_matrix
from quietpick.server.newton import Derivatives, maximise
from quietpick.shared.release.model import TREND_STEPS, Floats, Layer, Rows

GUESSES = 10
_CANDIDATES = 400
_FOLDS = 5
_NEWTON_STEPS = 8


class ReleaseView:
    """What some releases show on average, with items in the corpus's order."""

    def __init__(self, trials: list[Trial]) -> None:
        def mean(name: str) -> Floats:
            return np.asarray(np.mean([getattr(t.model, name)[t.rows] for t in trials], 0))

        def layer(name: str) -> tuple[csr_array, csr_array]:
            matrices = [_matrix(getattr(t.model, name), t.rows) for t in trials]
            return sum(matrices) / len(trials), sum((m != 0) * 1.0 for m in matrices) / len(trials)

        self.trial = trials[0]
        self.affinity, self.taste = layer("affinity"), layer("taste")
        self.items = [mean("popularity"), mean("bias"), mean("trend") / TREND_STEPS]
        self.place = np.mean([np.log(t.rows + 10) for t in trials], 0)


def _matrix(layer: Layer, rows: Rows) -> csr_array:
    weights = layer.weights * np.repeat(layer.units, np.diff(layer.starts))
    parts = (weights, layer.columns.astype(np.int32), layer.starts.astype(np.int32))
    return csr_array(parts, shape=(len(rows), len(rows)))[rows][:, rows]


@dataclass(frozen=True)
class Clues:
    """For one person: a row of features for each candidate, and whether they truly rated it.

    `membership` holds the features of the person as a whole.
    """

    features: Floats
    truth: NDArray[np.bool_]
    membership: Floats


def gather_clues(cases: list[Case], views: list[ReleaseView]) -> list[Clues]:
    """Read one view alone, or an old and a new one with all that differs between them."""
    items, trial = len(views[0].place), views[0].trial
    tastes = known_matrix(cases, items)
    ones = tastes.copy()
    ones.data[:] = 1
    # A profile sorts its ratings by row, so put its residuals back in the case's order.
    tastes.data = np.concatenate(
        [trial.profile(c).residuals[np.argsort(np.argsort(trial.rows[c.known]))] for c in cases]
    )
    # One person moves the weights in a rare item's row most, so scale rows by their popularity.
    scaled = ones.multiply(1 + 2 ** (views[0].items[0] / 2) / 200).tocsr()

    def sums(affinity: csr_array, taste: csr_array) -> list[csr_array]:
        return [
            ones @ affinity,
            scaled @ affinity,
            ones @ affinity.T,
            tastes @ taste.T,
            ones @ taste.T,
        ]

    tables = [
        [*sums(v.affinity[0], v.taste[0]), ones @ v.affinity[1], ones @ v.taste[1].T] for v in views
    ]
    shifts = []
    if len(views) == 2:  # weights that both releases hold show a small change most clearly
        old, new = views
        affinity, taste = (
            (b[0] - a[0]).multiply(a[1]).multiply(b[1]).tocsr()
            for a, b in ((old.affinity, new.affinity), (old.taste, new.taste))
        )
        shifts = sums(affinity, taste)

    clues = []
    for row, case in enumerate(cases):
        seen = [np.array([t[[row]].toarray()[0] for t in table]) for table in tables]
        alone = [np.vstack([s, *v.items, v.place]) for s, v in zip(seen, views, strict=True)]
        merit = 2 * np.maximum(seen[0][0], seen[-1][0]) - seen[0][0] + 1e-6 * views[-1].items[0]
        merit[case.known] = -np.inf
        candidates = np.argsort(-merit, kind="stable")[: min(_CANDIDATES, items - len(case.known))]
        chosen = np.concatenate([candidates, case.known])
        features = [part for a in alone for part in (a[:, chosen], _root(a[:, chosen]))]
        if shifts:
            moved = [shift[[row]].toarray()[0, chosen] for shift in shifts]
            change = np.vstack([(alone[1] - alone[0])[:, chosen], *moved])
            looks = np.sqrt(1 + (seen[0][5] + seen[1][5])[chosen])
            features += [
                change / looks,
                _root(change),
                np.abs(change),
                change * views[0].items[0][chosen],
            ]
        table = np.vstack([*features, np.full(len(chosen), np.log(len(case.known)))]).T
        truth = np.isin(candidates, case.hidden)
        clues.append(Clues(table[: len(candidates)], truth, table[len(candidates) :].mean(0)))
    return clues


def _root(values: Floats) -> Floats:
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def precision(clues: list[Clues], people: Rows) -> Floats:
    """Return the share of right guesses in each case, by a guesser that never saw that person."""
    owners = np.repeat(np.arange(len(clues)), [len(clue.truth) for clue in clues])
    truth = np.concatenate([clue.truth for clue in clues])
    odds = _cross_fitted(np.vstack([clue.features for clue in clues]), truth, people[owners], 1.0)
    guesses = [np.argsort(-odds[owners == at])[:GUESSES] for at in range(len(clues))]
    return np.array([c.truth[g].sum() / GUESSES for c, g in zip(clues, guesses, strict=True)])


def membership(members: list[Clues], outsiders: list[Clues], people: Rows) -> float:
    """Return how often a member looks more like one than an outsider does: 0.5 is chance."""
    features = np.array([clue.membership for clue in members + outsiders])
    inside = np.arange(len(features)) < len(members)
    ranks = rankdata(_cross_fitted(features, inside, np.tile(people, 2), 10.0))
    return float((ranks[inside].mean() - (len(members) + 1) / 2) / len(outsiders))


def _cross_fitted(
    features: Floats, truth: NDArray[np.bool_], people: Rows, penalty: float
) -> Floats:
    features = (features - features.mean(0)) / (features.std(0) + 1e-9)
    features = np.column_stack([features.clip(-8, 8), np.ones(len(features))])
    odds = np.zeros(len(truth))
    for fold in range(_FOLDS):
        own = people % _FOLDS == fold
        odds[own] = features[own] @ _logistic_regression(features[~own], truth[~own], penalty)
    return odds


def _logistic_regression(features: Floats, truth: NDArray[np.bool_], penalty: float) -> Floats:
    """Return the coefficients, under L2 regularisation."""

    def derivatives_at(slopes: Floats) -> Derivatives:
        odds = features @ slopes
        chances = expit(odds)
        weighted = features * np.sqrt(chances * (1 - chances) + 1e-3)[:, None]
        return Derivatives(
            float(odds @ truth - np.logaddexp(0, odds).sum() - penalty * slopes @ slopes / 2),
            features.T @ (truth - chances) - penalty * slopes,
            weighted.T @ weighted + penalty * np.eye(len(slopes)),
        )

    return maximise(derivatives_at, np.zeros(features.shape[1]), _NEWTON_STEPS)[0]
