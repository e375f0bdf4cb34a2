"""From one person's ratings to predictions and an order. docs/model.md derives each formula.

The commands, the Python API and the evaluation all score through this module.
"""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import TREND_STEPS, Floats, Model, Rows, Settings

_MARGIN = 10  # so many candidates for each pick nearly always settle the list at the first try
_CHUNK = 2048  # rows of a layer read at once, which bounds the memory for any profile


class Formula(StrEnum):
    BASELINE = "baseline"
    PLAIN = "plain"


class Order(StrEnum):
    SCORE = "score"
    PREDICTED = "predicted"


class Evidence(StrEnum):
    """What a pick's place in the list rests on."""

    PERSONAL = "personal"
    WEAK = "weak"
    NOT_PERSONAL = "not personal"


class Terms(NamedTuple):
    """Eq. iicf for one item: `baseline + pulls.sum()` is its prediction before clipping."""

    baseline: float
    rows: Rows
    weights: Floats
    pulls: Floats


class Ranking(NamedTuple):
    """Picks, best first."""

    rows: Rows
    predicted: Floats
    scores: Floats
    evidence: list[Evidence]


class Profile:
    """One person's ratings of distinct `rows`, ready to score against a model.

    `times` are Unix seconds, with NaN for an undated rating.
    """

    def __init__(
        self,
        model: Model,
        rows: Rows,
        ratings: Floats,
        times: Floats | None = None,
        formula: Formula = Formula.BASELINE,
    ) -> None:
        settings = model.settings
        # A fixed order of summation gives the same picks however the ratings were listed.
        order = rows.argsort()
        self.model, self.formula = model, formula
        self.rows, self.ratings = rows[order], ratings[order]
        traits = model.traits.take(self.rows, axis=0)
        offsets, own = self.ratings - traits[:, 0], traits[:, 1:]
        # How high they rate, how far they follow the crowd's verdict, and how they take to hits.
        self.leanings = np.linalg.solve(own.T @ own + settings.shrinkage, offsets @ own)
        self.residuals = offsets - own @ self.leanings
        self.strengths = np.maximum(1 + settings.slope * self.residuals, 0)
        self.strengths[self.ratings <= model.scale.dislike] = 0
        recency = None if times is None else _recency(times[order], settings)
        self.dated = recency is not None
        if recency is not None:
            self.strengths *= recency
        self._places = np.full(len(model.bias), -1, np.int32)
        self._places[self.rows] = np.arange(len(rows))

    def predict(self, targets: Rows) -> Floats:
        """Return the predicted rating of each target."""
        predicted = np.empty(len(targets))
        for start in range(0, len(targets), _CHUNK):
            chunk = targets[start : start + _CHUNK]
            baselines, owners, _, _, pulls = self._average(chunk)
            predicted[start : start + _CHUNK] = baselines + np.bincount(owners, pulls, len(chunk))
        return np.minimum(np.maximum(predicted, self.model.scale.low), self.model.scale.high)

    def for_unknown_item(self) -> float:
        """Return the prediction for an item too rare to be in the release."""
        settings, scale = self.model.settings, self.model.scale
        traits = settings.traits_of(*np.zeros((3, 1)))[0]
        return float(np.clip(traits[0] + traits[1:] @ self.leanings, scale.low, scale.high))

    def terms(self, target: int) -> Terms:
        """Return the terms of one prediction, strongest pull first."""
        baselines, _, places, weights, pulls = self._average(np.array([target]))
        order = np.argsort(-np.abs(pulls), kind="stable")
        return Terms(float(baselines[0]), self.rows[places[order]], weights[order], pulls[order])

    def _average(self, targets: Rows) -> tuple[Floats, Rows, NDArray[np.int32], Floats, Floats]:
        """Work out b(y) + sum_j s(y,j) (r(j) - b(j)) / (d + sum_j |s(y,j)|), term by term.

        Returns each target's baseline, and for each term its target, rating, weight and pull.
        """
        model, plain = self.model, self.formula is Formula.PLAIN
        lengths, columns, whole = model.taste.take(targets)
        places = self._places.take(columns)
        found = (places >= 0).nonzero()[0]
        owners, places = lengths.cumsum().searchsorted(found, "right"), places[found]
        weights = whole[found] * model.taste.units[targets].astype(float)[owners]
        totals = np.bincount(owners, np.abs(weights), len(targets))
        traits = model.traits.take(targets, axis=0)
        baselines = traits[:, 0] + np.einsum("ij,j->i", traits[:, 1:], self.leanings)
        if plain:
            # Without a rated neighbour the plain equation is 0 / 0, and the baseline stands in.
            baselines[totals > 0] = 0
        deviations, damping = (
            (self.ratings, 0) if plain else (self.residuals, model.settings.damping)
        )
        pulls = weights * deviations[places] / np.maximum(damping + totals, 1e-300)[owners]
        return baselines, owners, places, weights, pulls

    @cached_property
    def _votes(self) -> tuple[Rows, Rows, Rows, Floats]:
        """Each term a(y,j) x(j): the voting rows j, where each one's terms end, y, the term."""
        voting = self.strengths > 0
        rows, layer = self.rows[voting], self.model.affinity
        lengths, columns, whole = layer.take(rows)
        votes: Floats = np.multiply(self.strengths[voting], layer.units[rows]).repeat(lengths)
        votes *= whole
        return rows, lengths.cumsum(), columns, votes

    @cached_property
    def affinity(self) -> Floats:
        """sum_j a(y,j) x(j), for every item y."""
        _, _, columns, votes = self._votes
        return np.bincount(columns, votes, len(self.model.bias)).astype(float, copy=False)

    def reasons(self, targets: Rows, most: int) -> list[list[tuple[int, float]]]:
        """Return, for each target, the rated rows that add most to its affinity, and how much."""
        rows, ends, columns, votes = self._votes
        wanted = np.zeros(len(self.model.bias), bool)
        wanted[targets] = True
        found = wanted.take(columns).nonzero()[0]
        found = found[votes[found] > 0]
        found = found[np.lexsort((-votes[found], columns[found]))]
        pointed = columns[found]
        firsts = pointed.searchsorted(targets)
        lasts = np.minimum(pointed.searchsorted(targets, "right"), firsts + most)
        voters = rows[ends.searchsorted(found, "right")]
        sizes = votes[found]
        return [
            list(zip(voters[first:last].tolist(), sizes[first:last].tolist(), strict=True))
            for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)
        ]

    def trend(self, rows: Rows) -> Floats:
        """Return the factor by which a dated history favours what people go on to rate."""
        return np.exp(self.model.trend[rows] / TREND_STEPS) if self.dated else np.ones(len(rows))

    def chance(self, predicted: Floats) -> Floats:
        """Return the chance of a like at each predicted rating."""
        scale, spread = self.model.scale, self.model.settings.spread
        if spread <= 1e-9:
            return np.ones(len(predicted))
        # The logistic curve with this slope is within 0.01 of the normal one, and numpy has it.
        margin = (predicted - scale.like + scale.step / 2) / spread + self.model.settings.leniency
        return np.asarray(1 / (1 + np.exp(-1.702 * np.maximum(margin, -300))))

    def scores(self, rows: Rows, predicted: Floats) -> Floats:
        return np.maximum(self.affinity[rows], 0) * self.trend(rows) * self.chance(predicted)

    def place(self, row: int, allowed: NDArray[np.bool_]) -> int | None:
        """Return an item's place in the list, from 1, or None if it cannot be in it."""
        rows = np.array([row])
        score = self.scores(rows, self.predict(rows))[0]
        if score > 0:  # only an item whose affinity reaches that score can come first
            drawn = np.flatnonzero(self.affinity > 0)
            rivals = np.zeros_like(allowed)
            rivals[drawn] = self.affinity[drawn] * self.trend(drawn) >= score
            allowed = allowed & rivals
        places = np.flatnonzero(self.rank(int(allowed.sum()), allowed).rows == row)
        return int(places[0]) + 1 if len(places) else None

    def rank(
        self, n: int, allowed: NDArray[np.bool_] | None = None, order: Order = Order.SCORE
    ) -> Ranking:
        """Return the best `n` unrated items among those `allowed`. Ties go to the earlier row."""
        free = np.ones(len(self.model.bias), bool) if allowed is None else allowed.copy()
        free[self.rows] = False
        rows, predicted = np.empty(0, np.intp), np.empty(0)
        if order is Order.SCORE:
            rows, predicted = self._best_scores(n, free)
        if len(rows) < n:
            free[rows] = False
            more, more_predicted = self._best_of_rest(n - len(rows), free, order)
            rows, predicted = np.append(rows, more), np.append(predicted, more_predicted)
        scores = self.scores(rows, predicted)
        evidence = [Evidence.PERSONAL if score > 0 else self._fallback for score in scores.tolist()]
        return Ranking(rows, predicted, scores, evidence)

    @cached_property
    def _fallback(self) -> Evidence:
        return Evidence.WEAK if (self._votes[3] > 0).any() else Evidence.NOT_PERSONAL

    def _best_scores(self, n: int, free: NDArray[np.bool_]) -> tuple[Rows, Floats]:
        """Return up to `n` items of positive score, and their predictions.

        A chance is at most 1, so an item whose affinity is under the n-th best score found so
        far cannot make the list, and needs no prediction.
        """
        rows = ((self.affinity > 0) & free).nonzero()[0]
        affinity = self.affinity.take(rows)
        if self.dated:
            affinity *= self.trend(rows)
        bar = (
            np.partition(affinity, -_MARGIN * n)[-_MARGIN * n] if 0 < _MARGIN * n < len(rows) else 0
        )
        chosen = (affinity >= bar).nonzero()[0]
        predicted = self.predict(rows[chosen])
        scores = affinity[chosen] * self.chance(predicted)
        if bar and (least := np.partition(scores, -n)[-n]) < bar:
            more = ((affinity >= least) & (affinity < bar)).nonzero()[0]
            chosen, predicted = (
                np.append(chosen, more),
                np.append(predicted, self.predict(rows[more])),
            )
            scores = affinity[chosen] * self.chance(predicted)
        best = np.lexsort((chosen, -scores))[:n]
        return rows[chosen[best]], predicted[best]

    def _best_of_rest(self, n: int, free: NDArray[np.bool_], order: Order) -> tuple[Rows, Floats]:
        """Order by prediction, or by how many people like an item when nothing is personal."""
        rows = np.flatnonzero(free)
        predicted, popularity = self.predict(rows), self.model.popularity[rows]
        merit = predicted
        if order is Order.SCORE and self._fallback is Evidence.NOT_PERSONAL:
            merit = 2 ** (popularity / 2) * self.chance(predicted)
        best = np.lexsort((-merit, self.model.unknown[rows]))[:n]
        return rows[best], predicted[best]


def _recency(times: Floats, settings: Settings) -> Floats | None:
    """Weigh ratings by how many were made since, or return None if all share one day."""
    dated = ~np.isnan(times)
    days = times[dated] // 86400
    ordered = np.sort(days)
    if not len(days) or ordered[0] == ordered[-1]:
        return None
    rank = (np.searchsorted(ordered, days) + np.searchsorted(ordered, days, "right") - 1) / 2
    known = settings.memory + 1 / (1 + (len(days) - 1 - rank) / max(settings.recency, 1e-9))
    weights = np.full(len(times), 0.0 if dated.all() else np.median(known))
    weights[dated] = known
    return weights
