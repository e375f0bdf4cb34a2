"""Predicted ratings: eq. iicf on a person's deviations from a baseline. See docs/model.md."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from quietpick.shared.release.model import Floats, Layer, Model, Rows
from quietpick.shared.scoring.details import predicted_by_details

_CHUNK = 2048  # rows of a layer read at once, which bounds the memory for any profile
_LOGISTIC_SLOPE = 1.702  # with it, the logistic curve is within 0.01 of the normal one


class Formula(StrEnum):
    BASELINE = "baseline"
    PLAIN = "plain"


class Terms(NamedTuple):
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
    """Predicts one person's ratings from their `ratings` of distinct `rows`."""

    def __init__(self, model: Model, rows: Rows, ratings: Floats, formula: Formula) -> None:
        self.model, self.rows, self.ratings, self.formula = model, rows, ratings, formula
        offsets, traits = ratings - model.baselines.take(rows), model.traits.take(rows, axis=0)
        # How high they rate, how far they follow the crowd's verdict, and how they take to hits.
        self.leanings = np.linalg.solve(
            traits.T @ traits + model.settings.shrinkage, offsets @ traits
        )
        self.residuals = offsets - traits @ self.leanings
        self._rated = np.zeros(len(model.bias), bool)
        self._places = np.empty(len(model.bias), np.intp)  # in `rows`; read only where rated
        self._rated[rows], self._places[rows] = True, np.arange(len(rows))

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
        baseline = settings.mean + settings.rare_bias + traits @ self.leanings
        return float(np.clip(baseline, scale.low, scale.high))

    def terms(self, target: int) -> Terms:
        """Return the terms of one prediction, strongest pull first."""
        average = self._average(np.array([target]))
        order = np.argsort(-np.abs(average.pulls), kind="stable")
        rows = self.rows[average.places[order]]
        return Terms(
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
        if len(thin := predicted_by_details(model, targets)):
            layer = model.layers["details"]
            more_owners, more_places, more_weights = self._neighbours(layer, targets[thin])
            owners, places = np.append(owners, thin[more_owners]), np.append(places, more_places)
            weights = np.append(weights, more_weights * layer.settings.get("taste", 0))
        totals = np.bincount(owners, np.abs(weights), len(targets))
        traits = model.traits.take(targets, axis=0)
        baselines = model.baselines.take(targets) + np.einsum("ij,j->i", traits, self.leanings)
        if plain:
            # Without a rated neighbour the plain equation is 0 / 0, and the baseline stands in.
            baselines[totals > 0] = 0
        deviations, damping = (
            (self.ratings, 0) if plain else (self.residuals, model.settings.damping)
        )
        pulls = weights * deviations[places] / np.maximum(damping + totals, 1e-300)[owners]
        return _Average(baselines, owners, places, weights, pulls)
