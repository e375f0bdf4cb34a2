"""The details layer: weights that come from the catalogue. docs/details.md gives the method.

It reads only a release, so it costs no privacy. The constants here and in weights.py were
chosen on ml-latest-small, MovieTweetings and goodbooks together: see `benchmarks.unrated`.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from quietpick.server.model.details.fit import field_coefficients, predict_from_details
from quietpick.server.model.details.terms import terms_of
from quietpick.server.model.details.weights import ItemSupport, direct_weights, weights_through_head
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Knowledge, Layer, Model, Rows

HEAD = 1000  # the most rated items, on which everything is fitted; 2,000 does no better
HALF_KNOWN = 10.0  # the raters at which an item needs its details by half
TASTE = 0.2  # the weight, in a predicted rating, of one as strong as a head item's strongest
_STRONGEST_UNSEEN = 0.1  # stands for that strongest affinity, where a release has none at all
BIAS_TRUST = 0.7  # the share of a guessed bias that is kept; all of it costs a little NDCG
UNRATED_SHARE = 0.015  # of a short history's top ten; each point costs 0.7% of NDCG@10
_TRIAL_PEOPLE, _TRIAL_RATINGS = 300, 10


def with_details(release: Release) -> Release:
    """Give a release its details layer afresh, or none if its details predict nothing.

    All that came from ratings is kept as it is, so this can be run again on its own result.
    """
    release = replace(release, model=without_details(release.model))
    model = release.model
    head = np.flatnonzero(np.diff(model.affinity.starts))
    head = head[np.argsort(-model.popularity[head].astype(int), kind="stable")[:HEAD]]
    affinity = _rows_of(model.affinity, head)[:, head].toarray()
    strongest = (
        float(affinity.max(1, initial=0).mean()) if (affinity > 0).any() else _STRONGEST_UNSEEN
    )
    fields = terms_of(release.catalogue)
    coefficients = field_coefficients(fields, head, affinity, strongest)
    if not coefficients:
        return release

    support = _item_support(release, fields, head)
    weights = direct_weights(fields, coefficients, support)
    weights += weights_through_head(fields, coefficients, support, head, affinity, strongest)
    weights.data[~support.rated[weights.indices]] *= _unrated_weight_scale(model, weights, support)
    weights.sort_indices()
    settings = {"taste": TASTE / strongest}
    layer = replace(Layer.rounded(weights.indptr, weights.indices, weights.data), settings=settings)

    rated, linked = ~model.unknown, np.diff(layer.starts) > 0
    linked[layer.columns] = True
    knowledge = np.select(
        [rated & (support.reliance < 0.5), rated, linked],
        [Knowledge.RATINGS, Knowledge.THIN, Knowledge.DETAILS],
        Knowledge.NOTHING,
    )
    offsets = predict_from_details(fields, release.catalogue, model.bias.astype(float), rated)
    guessed = model.settings.rare_bias + BIAS_TRUST * offsets
    model = replace(
        model,
        bias=np.where(knowledge == Knowledge.DETAILS, guessed, model.bias).astype(np.float32),
        knowledge=knowledge.astype(np.uint8),
        layers={**model.layers, "details": layer},
    )
    return replace(release, model=model)


def without_details(model: Model) -> Model:
    """Return what came from ratings alone."""
    guessed = model.knowledge == Knowledge.DETAILS
    return replace(
        model,
        bias=np.where(guessed, np.float32(0), model.bias),
        knowledge=np.where(guessed, np.uint8(Knowledge.NOTHING), model.knowledge),
        layers={name: layer for name, layer in model.layers.items() if name != "details"},
    )


def _rows_of(layer: Layer, rows: Rows) -> csr_array:
    lengths, columns, whole = layer.take(rows)
    parts = (whole * layer.units[rows].repeat(lengths), columns, np.append(0, lengths.cumsum()))
    return csr_array(parts, (len(rows), len(layer.units)))


def _unrated_weight_scale(model: Model, weights: csr_array, support: ItemSupport) -> float:
    """Return the factor on weights to unrated items that holds them to their share of a top ten.

    It is found on made-up people, who choose rated items by popularity.
    """
    chances = (support.relative_raters * support.rated).astype(float)
    if support.rated.all() or not chances.any():
        return 1.0
    shape = (_TRIAL_PEOPLE, _TRIAL_RATINGS)
    histories = np.random.default_rng(0).choice(len(chances), shape, p=chances / chances.sum())
    ratios = [np.ones(_TRIAL_PEOPLE * 10)]
    for rows in map(np.unique, histories):
        scores = (_rows_of(model.affinity, rows) + weights[rows]).sum(0)
        scores[rows] = 0
        drawn = np.flatnonzero(scores > 0)
        rated, unrated = drawn[support.rated[drawn]], drawn[~support.rated[drawn]]
        if len(rated) >= 10:
            ratios.append(scores[unrated] / np.partition(scores[rated], -10)[-10])
    places = round(UNRATED_SHARE * _TRIAL_PEOPLE * 10)
    return float(1 / np.partition(np.concatenate(ratios), -places)[-places])


def _item_support(release: Release, fields: Mapping[str, csr_array], head: Rows) -> ItemSupport:
    """An unrated item is taken to have the floor's raters, times what its details suggest."""
    model, years = release.model, release.catalogue.years
    rated = model.popularity > 0
    logs = (model.popularity - 0.5) * np.log(2) / 2  # of the raters, in the middle of each level
    reliance = np.where(np.diff(model.affinity.starts), HALF_KNOWN / (HALF_KNOWN + np.exp(logs)), 1)
    floor = logs[rated].min() if rated.any() else 0
    usual = logs[head].mean() if len(head) else floor
    offsets = predict_from_details(fields, release.catalogue, logs, rated)
    relative_raters = np.exp(np.where(rated, logs, floor + offsets) - usual)
    dated = years[rated & (years != 0)].astype(float)
    # The quantile passes over a mistyped year.
    new = ~rated & (years > np.quantile(dated, 0.999) if len(dated) else False)
    relative_raters, details_factor, reliance = np.array(
        [relative_raters, np.exp(offsets * ~rated), reliance], np.float32
    )
    return ItemSupport(relative_raters, details_factor, reliance, rated, new)
