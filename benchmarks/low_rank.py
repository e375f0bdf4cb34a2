"""What the ridge's low-rank inverse costs. Small real corpora are made to use it.

    python -m benchmarks.low_rank CORPUS...

The head is cut to the share of the items that it has in a large corpus, and the rank in proportion.
"""

import sys
from pathlib import Path
from unittest import mock

import numpy as np

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.contenders import release_trial
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.method import Method
from quietpick.server.model.ridge import low_rank, regression

SPLITS = 3
HEAD = 600
RANK = HEAD * low_rank.RANK // 3400

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        ndcg = np.zeros(3)
        with local_pool() as pool, mock.patch.object(low_rank, "RANK", RANK):
            corpus, _ = load(pool, path, None, CorpusOptions())
            for seed in range(SPLITS):
                evaluation = Evaluation(pool, corpus, ("random",), 2000, seed)
                for at, share in enumerate((0, regression._RARE_SHARE, 1)):
                    with mock.patch.object(regression, "_RARE_SHARE", share):
                        trial = release_trial(
                            pool, evaluation.training(), Method(head=HEAD), None, {}
                        )
                    ndcg[at] += next(evaluation.release("", trial)).ndcg / SPLITS
        print(
            f"{path.name}: NDCG@10 {ndcg[0]:.4f} exactly, {ndcg[1]:.4f} as built, and "
            f"{ndcg[2]:.4f} if the whole tail is rare"
        )
