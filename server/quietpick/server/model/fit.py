"""Fitting a method to a corpus: the steps of a build, in order."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.execution.pool import Pool
from quietpick.server.model import baselines, protection, ridge
from quietpick.server.model.baselines import Baselines, Census
from quietpick.server.model.blocks import Recipe, arrange
from quietpick.server.model.measures import Gate
from quietpick.server.model.method import Method, Similarity
from quietpick.server.model.pruning import Best
from quietpick.server.model.similarity import similarity_entry
from quietpick.server.model.sweep import sweep
from quietpick.shared.release.model import Floats, Rows

FLOOR = 5
TASTE_NEIGHBOURS = 100
AFFINITY_NEIGHBOURS = 200


@dataclass(frozen=True)
class Fit:
    """A model before rounding. `items` are those over the floor, and the rest follow their order.

    All but `census` may be published: under protection, `raters` too are noisy.
    """

    census: Census
    items: Rows
    raters: Floats
    baselines: Baselines
    trend: Floats
    taste: csr_array
    affinity: csr_array


def warm_up() -> None:
    """Call one compiled function, after which the others load at once."""
    Best(np.ones(3, np.float32), 1).matrix()


def fit(pool: Pool, corpus: Corpus, method: Method, secret: bytes | None) -> Fit:
    """Fit `method`, with protection unless `secret` is None. This uses up `corpus.shards`."""
    method.check_publishable()
    method.check_feedback(corpus.feedback)
    census = baselines.take_census(pool, corpus)
    noise = protection.draw_noise(pool, corpus, method, census.people, secret) if secret else None
    floor = method.min_raters or FLOOR
    known, raters = census.raters >= floor, census.raters.astype(float)
    gate = Gate(floor)
    if noise:
        raters = np.maximum(raters + noise.for_items("raters", len(raters)), 1)
        known &= raters >= (method.min_raters or protection.ITEM_FLOOR)
        gate = Gate(method.min_raters or protection.PAIR_FLOOR, noise)
    items = np.flatnonzero(known)[np.argsort(-raters[known], kind="stable")]

    exact = baselines.fit_baselines(pool, corpus, census, known)
    raters = np.maximum(raters, 1)
    shown = baselines.blur_baselines(exact, census, raters, noise) if noise else exact
    trend = np.zeros(len(raters))
    if method.similarity is Similarity.DEFAULT:
        trend = baselines.fit_trend(pool, corpus, raters, noise)
    if trend.any():
        trend = 2.5 * trend + 0.1 * np.log(raters / 100) + 0.3 * shown.bias / (shown.spread or 1)

    taste = affinity = csr_array((0, 0), dtype=np.float32)
    if len(items):
        numbers = np.full(len(raters), -1)
        numbers[items] = np.arange(len(items))
        sessions = method.similarity.learns and not noise
        recipe = Recipe(method, corpus.scale, exact, numbers, bool(noise), sessions)
        with threadpool_limits(1):  # the pool's tasks fill the cores already
            taste, affinity = _weights(pool, corpus, recipe, gate, census, items, raters[items])
    shown = replace(shown, bias=shown.bias[items])
    return Fit(census, items, raters[items], shown, trend[items], taste, affinity)


def _weights(
    pool: Pool,
    corpus: Corpus,
    recipe: Recipe,
    gate: Gate,
    census: Census,
    items: Rows,
    raters: Floats,
) -> tuple[csr_array, csr_array]:
    """Return the taste and the affinity."""
    method, kind = recipe.method, recipe.method.similarity
    head = (
        min(method.head or ridge.head_size(len(items), pool.head_items), len(items))
        if kind.learns
        else 0
    )
    matrix = arrange(pool, corpus.shards, recipe, census.raters[items], head)
    entries = []
    if kind is not Similarity.RIDGE:
        neighbours = method.neighbours or TASTE_NEIGHBOURS
        entries.append(similarity_entry(pool, matrix, method, gate, raters, neighbours))
    if not kind.learns:
        blocks = range(len(matrix.blocks))
        sweep(pool, matrix, blocks, blocks, entries, gate.least)
        del matrix
        taste = entries[0].best.matrix()
        return taste, taste

    # The penalty follows the sampling error of an entry of the Gram matrix, the root of its mean.
    typical = census.pairs**0.5 / max((census.raters >= FLOOR).sum(), 1)
    doubled = gate.noise or matrix.people > census.people
    penalty = method.penalty or max(150 * typical, 60) * (2 if doubled else 1)
    # The ridge leans towards popular items, and thresholds lean it further.
    pull = np.power(raters / 100, -0.25 if gate.noise else -0.1, dtype=np.float32)
    best = Best(pull, method.neighbours or AFFINITY_NEIGHBOURS)
    affinity = ridge.fit_ridge(pool, matrix, head, penalty, gate, best, entries)
    affinity.data *= np.repeat(pull, np.diff(affinity.indptr))
    if kind is Similarity.DEFAULT:
        return entries[0].best.matrix(), affinity
    affinity.data *= np.abs(affinity.data) >= method.threshold
    taste = affinity.T.tocsr()
    taste.data *= method.negative | (taste.data > 0)
    return taste, affinity
