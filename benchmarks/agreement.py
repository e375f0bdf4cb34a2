"""Our Pearson correlation over co-raters against Surprise's, on every pair of a real corpus.

python -m benchmarks.agreement MOVIELENS_DIR
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks import peers
from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.fit import fit
from quietpick.server.model.method import Method

if __name__ == "__main__":
    with local_pool() as pool:
        corpus, _ = load(pool, Path(sys.argv[1]), None, CorpusOptions())
        ours = fit(
            pool,
            corpus,
            Method.parse("pearson+negative+shrinkage=0+neighbours=all+min-raters=1"),
            None,
        )
    peer = peers.surprise(f"{sys.argv[1]}/ratings.csv")
    order = [peer.trainset.to_inner_iid(key) for key in ours.ids]
    theirs = np.nan_to_num(peer.sim[np.ix_(order, order)])
    np.fill_diagonal(theirs, 0)
    print(
        f"{np.count_nonzero(theirs):,} weights differ by at most "
        f"{np.abs(ours.layers.taste - theirs).max():.1e}"
    )
