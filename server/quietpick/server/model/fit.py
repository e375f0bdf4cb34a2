"""Fitting a method to a corpus: the steps of a build, in order."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import fit_baselines, fit_trend, take_census
from quietpick.server.model.engine.blocks import Encoding, arrange
from quietpick.server.model.engine.pruning import Strongest
from quietpick.server.model.fitted import FLOOR, Fit, Layers
from quietpick.server.model.layers import Arranged, build_layers
from quietpick.server.model.method import Method
from quietpick.server.model.ridge import regression as ridge
from quietpick.server.model.time.momentum_fit import fit_momentum
from quietpick.server.privacy.settings import Privacy


def warm_up() -> None:
    """Call one compiled function, after which the others load at once."""
    Strongest(np.ones(3, np.float32), 1).matrix()


def fit(
    pool: Pool,
    corpus: Corpus,
    method: Method,
    privacy: Privacy | None,
    listed: Collection[str] = (),
) -> Fit:
    """Fit `method`, with protection unless `privacy` is None. This uses up `corpus.shards`.

    `listed` are the catalogue's ids.
    """
    method.check_publishable()
    method.check_feedback(corpus.feedback)
    if privacy is None:
        return _fit_public(pool, corpus, method)

    # A public build need not load these.
    from quietpick.server.model.protected.fit import fit_measured
    from quietpick.server.model.protected.plan import measure
    from quietpick.server.privacy.boundary import Boundary

    method.check_protectable()
    largest_head = pool.head_items * 2 // 3  # each pair takes about twice the public ridge's memory
    with pool.working_in_tasks():
        boundary = Boundary(pool, corpus.shards, corpus.ids, privacy)
        measured = measure(boundary, corpus.feedback, corpus.declared, method, listed, largest_head)
    corpus.shards.clear()
    pool.trim()
    with pool.working_alone():
        return fit_measured(measured, method)


def _fit_public(pool: Pool, corpus: Corpus, method: Method) -> Fit:
    similarity, census = method.similarity, take_census(pool, corpus)
    known = census.raters >= (method.min_raters or FLOOR)
    items = np.flatnonzero(known)[np.argsort(-census.raters[known], kind="stable")]
    raters = np.maximum(census.raters, 1.0)
    baselines = fit_baselines(pool, corpus, census, known)
    trend = fit_trend(pool, corpus, raters)[items] if similarity.uses_dates else 0.0
    momentum = fit_momentum(pool, corpus, census.raters) if similarity.uses_dates else None

    layers = Layers.empty(0)
    if len(items):
        numbers = np.full(len(raters), -1)
        numbers[items] = np.arange(len(items))
        encoding = Encoding(method, corpus.scale, baselines, numbers, sessions=similarity.learns)
        head = method.head or ridge.head_size(len(items), pool.head_items)
        head = min(head, len(items)) if similarity.learns else 0
        with pool.working_in_tasks():
            matrix = arrange(pool, corpus.shards, encoding, census.raters[items], head)
            layers = build_layers(Arranged(pool, matrix, method, census, head))
    return Fit(
        corpus.feedback,
        corpus.scale,
        [corpus.ids[item] for item in items.tolist()],
        raters[items],
        replace(baselines, bias=baselines.bias[items]),
        layers,
        trend,
        momentum.take(items) if momentum else None,
    )
