"""Building the layers of a public release from its ratings: one builder for each layering."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import Census
from quietpick.server.model.classic.formula_layer import formula_draft
from quietpick.server.model.classic.similarities import Layering
from quietpick.server.model.engine.blocks import Matrix
from quietpick.server.model.engine.pruning import Strongest
from quietpick.server.model.engine.sweep import Draft, sweep
from quietpick.server.model.fitted import (
    AFFINITY_NEIGHBOURS,
    FLOOR,
    TASTE_NEIGHBOURS,
    USUAL_RATERS,
    Layers,
)
from quietpick.server.model.method import Method
from quietpick.server.model.ridge import regression as ridge

# Tuned for NDCG@10 on MovieLens, goodbooks and MovieTweetings.
_PENALTY_FACTOR, _LEAST_PENALTY = 150, 60
_POPULARITY_POWER = -0.1  # of both items' raters, against the ridge's lean towards hits


@dataclass(frozen=True)
class Arranged:
    """Ratings that are ready to compare. The ridge inverts the first `head` items."""

    pool: Pool
    matrix: Matrix
    method: Method
    census: Census
    head: int

    @property
    def floor(self) -> int:
        return self.method.min_raters or FLOOR


def build_layers(arranged: Arranged) -> Layers:
    return _BUILDERS[arranged.method.similarity.layering](arranged)


def _by_formula(arranged: Arranged) -> Layers:
    taste, blocks = _taste(arranged), range(len(arranged.matrix.blocks))
    sweep(arranged.pool, arranged.matrix, blocks, blocks, [taste], arranged.floor)
    arranged.matrix.blocks.clear()  # they and the finished layer need not fit in memory together
    return Layers(taste.strongest.matrix())


def _by_ridge(arranged: Arranged) -> Layers:
    affinity = _affinity(arranged, [])
    affinity.data *= np.abs(affinity.data) >= arranged.method.threshold
    taste = affinity.T.tocsr()
    taste.data *= arranged.method.negative | (taste.data > 0)
    return Layers(taste, affinity)


def _by_both(arranged: Arranged) -> Layers:
    taste = _taste(arranged)
    affinity = _affinity(arranged, [taste])
    return Layers(taste.strongest.matrix(), affinity)


def _taste(arranged: Arranged) -> Draft:
    neighbours = arranged.method.neighbours or TASTE_NEIGHBOURS
    return formula_draft(
        arranged.pool, arranged.matrix, arranged.method, arranged.floor, neighbours
    )


def _affinity(arranged: Arranged, also: list[Draft]) -> csr_array:
    """Fit the ridge, and fill the drafts `also` in the same pass over the ratings."""
    census, matrix = arranged.census, arranged.matrix
    # The penalty follows the sampling error of an entry of the Gram matrix, the root of its mean.
    typical = census.pairs**0.5 / max((census.raters >= FLOOR).sum(), 1)
    copies = 2 if matrix.people > census.people else 1  # sessions count each rating again
    penalty = arranged.method.penalty or max(_PENALTY_FACTOR * typical, _LEAST_PENALTY) * copies
    factors = np.power(matrix.raters / USUAL_RATERS, _POPULARITY_POWER, dtype=np.float32)
    strongest = Strongest(factors, arranged.method.neighbours or AFFINITY_NEIGHBOURS)
    affinity = ridge.fit_ridge(
        arranged.pool, matrix, arranged.head, penalty, arranged.floor, strongest, also
    )
    affinity.data *= np.repeat(factors, np.diff(affinity.indptr))
    return affinity


_BUILDERS: dict[Layering, Callable[[Arranged], Layers]] = {
    Layering.FORMULA: _by_formula,
    Layering.RIDGE: _by_ridge,
    Layering.BOTH: _by_both,
}
