"""Three ways to combine the signals, on the film diaries: a weighted sum, curves, and small trees.

    python -m benchmarks.ranking.designs DATA WORK

Each is scored by cross-validation over the people of the fit, and then on those who are kept out.
All three order the same candidates, before the list rules.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import lightgbm
import numpy as np

from benchmarks.ranking import fit
from benchmarks.ranking.fit import Table
from benchmarks.ranking.questions import Workshop
from quietpick.client.recommend.replay import MOST_CUTS, PICKS
from quietpick.server.execution.pool import local_pool
from quietpick.shared.release.model import Floats

Scorer = Callable[[Table], Floats]

_FOLDS = 3
_KNOTS = (1 / 3, 2 / 3)  # as quantiles of a signal's values other than 0
_TREES = {"objective": "poisson", "num_leaves": 6, "learning_rate": 0.1, "min_data_in_leaf": 300}
_TREES |= {"lambda_l2": 30, "max_bin": 31, "num_threads": 1, "verbose": -1}
_ROUNDS = 100


def weighted_sum(tables: Sequence[Table]) -> Scorer:
    weights = fit.fitted_to_the_top(tables, "later")
    return lambda table: table.scores(weights)


def _best(tables: Sequence[Table]) -> tuple[Floats, list[Table]]:
    weights = fit.fitted_to_the_top(tables, "later")
    return weights, [table.best(weights, fit.CANDIDATES["later"]) for table in tables]


def curves(tables: Sequence[Table]) -> Scorer:
    """Give each signal a monotone curve of three straight pieces."""
    _, tables = _best(tables)
    columns = np.concatenate([table.signals for table in tables]).T
    knots = np.array([np.quantile([0, *values[values != 0]], _KNOTS) for values in columns]).T
    pieces = list(zip([-np.inf, *knots], [*knots, np.inf], strict=True))

    def bent(table: Table) -> Table:
        parts = [table.signals.clip(low, high) - np.clip(0, low, high) for low, high in pieces]
        return table._replace(signals=np.hstack(parts, dtype=np.float32))

    weights = fit.fitted(list(map(bent, tables)), fit.bounds_of("later") * len(pieces))
    return lambda table: bent(table).scores(weights)


def trees(tables: Sequence[Table]) -> Scorer:
    """Boost the weighted sum. With each question's own offset, Poisson loss is softmax loss."""
    weights, tables = _best(tables)
    tables = [table for table in tables if table.liked.any()]
    chances = [np.exp(table.scores(weights)) for table in tables]
    expected = [
        own / own.sum() * table.liked.sum() for own, table in zip(chances, tables, strict=True)
    ]
    sizes = np.concatenate(
        [np.full(len(table.liked), table.weight / table.likes) for table in tables]
    )
    training = lightgbm.Dataset(
        np.concatenate([table.signals for table in tables]),
        np.concatenate([table.liked for table in tables]),
        weight=sizes / sizes.mean(),
        init_score=np.log(np.concatenate(expected)),
    )
    model = lightgbm.train(_TREES, training, _ROUNDS)
    return lambda table: table.scores(weights) + model.predict(table.signals, raw_score=True)


def ndcg_by_person(tables: Sequence[Table], scorer: Scorer) -> list[float]:
    discounts, found = 1 / np.log2(np.arange(PICKS) + 2), defaultdict(list)
    for table in tables:
        liked = table.liked[np.argsort(-scorer(table), kind="stable")[:PICKS]]
        found[table.person].append(liked @ discounts / discounts[: table.likes].sum())
    return list(map(fmean, found.values()))


def main(data: Path, work: Path) -> None:
    with local_pool() as pool:
        workshop = Workshop(pool, data, work)
        sets = [each for each in workshop.all_diaries() if each.situation == "later"]
        tests = [workshop.diaries("films", held_out, MOST_CUTS) for held_out in (False, True)]
    rough = fit.rough_weights(sets, "later")
    training = fit.candidates_of(sets, rough, "later")
    inside, kept_out = (fit.candidates_of([test], rough, "later") for test in tests)
    people = sorted({table.person for table in inside})
    for design in (weighted_sum, curves, trees):
        validated = []
        for fold in (people[start::_FOLDS] for start in range(_FOLDS)):
            scorer = design([table for table in training if table.person not in fold])
            validated += ndcg_by_person([table for table in inside if table.person in fold], scorer)
        outside = fmean(ndcg_by_person(kept_out, design(training)))
        print(
            f"{design.__name__:13} cross-validated {fmean(validated):.4f}, kept out {outside:.4f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    main(**vars(parser.parse_args()))
