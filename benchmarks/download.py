"""What thinning a model costs. Real corpora are too small to be thinned, so here they are made to.

python -m benchmarks.download CORPUS...
"""

import sys
from dataclasses import replace
from pathlib import Path

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.contenders import release_trial
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.method import Method
from quietpick.server.model.thinning import thinned

SPLITS = 3

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        ndcg = rmse = 0.0
        with local_pool() as pool:
            corpus, listed = load(pool, path, None, CorpusOptions())
            for seed in range(SPLITS):
                evaluation = Evaluation(pool, corpus, ("random",), 2000, seed)
                trial = release_trial(pool, evaluation.training(), Method(), None, listed)
                whole, thin = (
                    next(evaluation.release("", it)).scores
                    for it in (trial, replace(trial, model=thinned(trial.model)))
                )
                ndcg += (thin.ndcg.value / whole.ndcg.value - 1) / SPLITS
                rmse += (thin.rmse.value - whole.rmse.value) / SPLITS
        print(f"{path.name}: NDCG@10 {ndcg:+.2%}, RMSE {rmse:+.4f}", flush=True)
