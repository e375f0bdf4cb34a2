"""Refusing a corpus that is too small for a protected release, before any noise is drawn.

If the noise decided that, an operator would build until a release came out, and that choice would
reveal more than the guarantee allows. So the exact counts decide it, as they do for bad input.
"""

import numpy as np
from scipy.special import log_ndtr

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.execution.pool import Pool
from quietpick.server.model.protected.plan import largest_count_noise
from quietpick.server.privacy import contributions
from quietpick.server.privacy.accounting import mu_for
from quietpick.server.privacy.boundary import threshold, vector_sum
from quietpick.server.privacy.noise import UNIT
from quietpick.server.privacy.settings import DELTA, THRESHOLD_DELTA

MOST_RISK = 0.01
"""The largest chance, in a build that goes ahead, that no item passes the noisy threshold."""


def names_an_item(pool: Pool, corpus: Corpus, people: int, epsilon: float) -> bool:
    """Say whether some item is all but sure to pass the threshold."""
    mu = mu_for(epsilon, DELTA - THRESHOLD_DELTA)
    sigma = largest_count_noise(people, mu, corpus.feedback, corpus.declared)
    bar, counts = threshold(sigma), np.zeros(len(corpus.ids))
    columns = contributions.ItemColumns(np.arange(len(counts)), len(counts))
    for shard in corpus.shards:  # counts only grow, so a large corpus's first shard settles it
        counts += pool.fetch(pool.submit(vector_sum, shard, contributions.rated, columns)) / UNIT
        if log_ndtr((bar - counts[counts > 0]) / sigma).sum() < np.log(MOST_RISK):
            return True
    return False
