"""Predicted ratings: the item-based weighted average (eq. iicf) of deviations from a baseline.

docs/model.md has the formulas.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from quietpick.shared.release.model import DAY, Floats, Layer, Rows
from quietpick.shared.scoring.facts import YEAR, ItemFacts
from quietpick.shared.scoring.recency import latest_weights

_CHUNK = 2048  # rows of a layer read at once, which bounds the memory for any profile
_LOGISTIC_SLOPE = 1.702  # with it, the logistic curve is within 0.01 of the normal one

# The regularisation of a person's baseline, in ratings. Each is at the best of a coarse grid on the
# diaries that the ranking is fitted to, and halving or doubling it moves the error by about 0.1%.
_GENRE_PENALTY = 40.0
_YEAR_PENALTY = 200.0  # on the slope for each _YEAR_SPAN
_MAKER_PENALTY = 10.0
_DRIFT_PENALTY = 10.0
_YEAR_SPAN, _MIDDLE_YEAR, _MOST_SPANS = 20, 2000, 3.5


class Formula(StrEnum):
    BASELINE = "baseline"
    PLAIN = "plain"


class PredictionTerms(NamedTuple):
    """Eq. iicf for one item: `baseline + pulls.sum()` is its prediction before clipping."""

    baseline: float
    rows: Rows
    weights: Floats
    pulls: Floats


class _Average(NamedTuple):
    """A baseline for each target. The rest have an entry for each rated neighbour of one."""

    baselines: Floats
    targets: Rows
    places: Rows
    weights: Floats
    pulls: Floats


class Predictor:
    """Predicts one person's ratings from their `ratings` of distinct `rows`.

    `times` are those of the ratings, with NaN for an undated one. They and `now` are Unix seconds.
    """

    def __init__(
        self,
        facts: ItemFacts,
        rows: Rows,
        ratings: Floats,
        times: Floats,
        now: float | None = None,
        formula: Formula = Formula.BASELINE,
    ) -> None:
        self.facts, self.model = facts, (model := facts.model)
        self.rows, self.ratings, self.formula = rows, ratings, formula
        offsets, traits = ratings - model.baselines[rows], self._traits(rows)
        genres = [_GENRE_PENALTY] * facts.genre_table.shape[1]
        penalties = np.diag([*model.settings.shrinkage.diagonal(), _YEAR_PENALTY, *genres])
        self._leanings = np.linalg.solve(traits.T @ traits + penalties, offsets @ traits)
        self.residuals = offsets - traits @ self._leanings
        self._drift = _drift(self.residuals, times, now)
        self._maker_offsets = self._offsets_of_makers()
        self._rated = np.zeros(len(model.bias), bool)
        self._places = np.empty(len(model.bias), np.intp)  # in `rows`; read only where rated
        self._rated[rows], self._places[rows] = True, np.arange(len(rows))

    def _traits(self, rows: Rows) -> Floats:
        """Return the features of the ridge regression that gives a person their own baseline.

        They are a constant, the crowd's verdict, popularity, the year and the genres.
        """
        model, years = self.model, self.facts.catalogue.years[rows].astype(float)
        spans = np.clip((years - _MIDDLE_YEAR) / _YEAR_SPAN, -_MOST_SPANS, _MOST_SPANS)
        crowd = model.settings.traits_of(model.biases[rows], model.popularity[rows])
        return np.column_stack([crowd, spans * (years != 0), self.facts.genre_table[rows]])

    def _offsets_of_makers(self) -> Floats:
        """For every item, return the shrunken mean residual of its author's or director's work."""
        makers, (residuals, rated) = self.facts.makers, np.zeros((2, self.facts.items))
        if not len(makers.rows):
            return np.asarray(residuals)
        residuals[self.rows], rated[self.rows] = self.residuals, 1
        sums, counts = (makers.sum_by_item(makers.sum_by_name(x)) for x in (residuals, rated))
        return np.asarray(sums / (counts + _MAKER_PENALTY))

    def predict(self, targets: Rows) -> Floats:
        """Return the predicted rating of each target."""
        predicted = np.empty(len(targets))
        for start in range(0, len(targets), _CHUNK):
            average = self._average(targets[start : start + _CHUNK])
            pulls = np.bincount(average.targets, average.pulls, len(average.baselines))
            predicted[start : start + _CHUNK] = average.baselines + pulls
        return np.minimum(np.maximum(predicted, self.model.scale.low), self.model.scale.high)

    def for_unknown_item(self) -> float:
        """Return the prediction for an item too rare to be in the release."""
        settings, scale = self.model.settings, self.model.scale
        traits = settings.traits_of(np.array([settings.rare_bias]), np.zeros(1))[0]
        baseline = settings.mean + settings.rare_bias + traits @ self._leanings[: len(traits)]
        baseline += self._drift
        return float(np.clip(baseline, scale.low, scale.high))

    def terms(self, target: int) -> PredictionTerms:
        """Return the terms of one prediction, strongest pull first."""
        average = self._average(np.array([target]))
        order = np.argsort(-np.abs(average.pulls), kind="stable")
        rows = self.rows[average.places[order]]
        return PredictionTerms(
            float(average.baselines[0]), rows, average.weights[order], average.pulls[order]
        )

    def chance(self, predicted: Floats) -> Floats:
        """Return the chance of a like at each predicted rating."""
        scale, settings = self.model.scale, self.model.settings
        if not settings.varies:
            return np.ones(len(predicted))
        margin = (predicted - scale.like + scale.step / 2) / settings.spread + settings.leniency
        return np.asarray(1 / (1 + np.exp(-_LOGISTIC_SLOPE * np.maximum(margin, -300))))

    def _neighbours(self, layer: Layer, targets: Rows) -> tuple[Rows, Rows, Floats]:
        """For each rated neighbour of a target: the places of both, and the weight."""
        owners, columns, weights = layer.find(targets, self._rated)
        return owners, self._places.take(columns), weights

    def _average(self, targets: Rows) -> _Average:
        """Work out b(y) + sum_j s(y,j) (r(j) - b(j)) / (d + sum_j |s(y,j)|), term by term."""
        model, plain = self.model, self.formula is Formula.PLAIN
        owners, places, weights = self._neighbours(model.taste, targets)
        if layer := model.layers.get("details"):
            # An item with no neighbours from ratings takes those that its details give it.
            thin = np.flatnonzero(model.taste.starts[targets] == model.taste.starts[targets + 1])
            more_owners, more_places, more_weights = self._neighbours(layer, targets[thin])
            owners, places = np.append(owners, thin[more_owners]), np.append(places, more_places)
            weights = np.append(weights, more_weights * layer.settings.get("taste", 0))
        totals = np.bincount(owners, np.abs(weights), len(targets))
        baselines = model.baselines[targets] + self._maker_offsets[targets] + self._drift
        # Unlike a matrix product, this gives an item the same digits whatever is asked beside it.
        baselines += np.einsum("ij,j->i", self._traits(targets), self._leanings)
        if plain:
            # Without a rated neighbour the plain equation is 0 / 0, and the baseline stands in.
            baselines[totals > 0] = 0
        deviations, damping = (
            (self.ratings, 0) if plain else (self.residuals, model.settings.damping)
        )
        pulls = weights * deviations[places] / np.maximum(damping + totals, 1e-300)[owners]
        return _Average(baselines, owners, places, weights, pulls)


def _drift(residuals: Floats, times: Floats, now: float | None) -> float:
    """Return how much higher than usual a person has rated lately. It halves each year."""
    dated = ~np.isnan(times)
    if now is None or not dated.any() or not np.ptp(times[dated] // DAY):
        return 0.0
    weights = latest_weights(times[dated])
    fading = 0.5 ** (max(now - times[dated].max(), 0) / YEAR)
    changes = residuals[dated] - residuals[dated].mean()
    return float(fading * (weights @ changes) / (weights.sum() + _DRIFT_PENALTY))
