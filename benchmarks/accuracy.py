"""Our default beside Surprise, implicit, dense EASE and trending, on the same people and measures.

    python -m benchmarks.accuracy CORPUS... [--splits N] [--no-surprise] [--protocol NAME]

Each peer is shown at the best of its grid, chosen on the test people, which flatters it. Peers
that need a person's row are also trained on the held-out people's known ratings.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from scipy import linalg, sparse

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.between_people import Crowd
from quietpick.server.evaluation.contenders import Response, release_trial, unrated
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.evaluation.future import HALF_LIVES, Future
from quietpick.server.evaluation.metrics import Scores, score
from quietpick.server.evaluation.people import Case
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.baselines import take_census
from quietpick.server.model.method import Method
from quietpick.server.shards import Shard
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Scale

Runs = Iterator[tuple[str, str, list[Response]]]
"""A peer's name, its settings, and its answers."""
Measured = Iterator[tuple[str, str, str, Scores]]
"""A protocol, a contender's name, its settings, and its scores."""

OURS = "quietpick"
PEOPLE = 2000
PROTOCOLS = ("random", "latest", "future")


def by_surprise(ratings: sparse.csr_array, cases: list[Case], scale: Scale) -> Runs:
    cells, first = ratings.tocoo(), ratings.shape[0] - len(cases)
    frame = pd.DataFrame({"person": cells.row, "item": cells.col, "rating": cells.data})
    reader = surprise.Reader(rating_scale=(scale.low, scale.high))
    training = surprise.Dataset.load_from_df(frame, reader).build_full_trainset()

    def answers(model: Any) -> list[Response]:
        return [
            Response(case.hidden[:0], np.array([model.predict(p, i).est for i in case.hidden]))
            for p, case in enumerate(cases, first)
        ]

    for shrinkage in (100, 400):
        options = {"name": "pearson_baseline", "user_based": False, "shrinkage": shrinkage}
        biases = {"reg_i": 5, "reg_u": 5}
        model = surprise.KNNBaseline(sim_options=options, bsl_options=biases, verbose=False)
        model.fit(training)
        for model.k in (20, 40, 80):
            yield "Surprise KNNBaseline", f"shrinkage {shrinkage}, k {model.k}", answers(model)
    for epochs, rate, penalty in (
        (20, 0.005, 0.02),
        (40, 0.01, 0.1),
        (60, 0.005, 0.08),
        (30, 0.005, 0.2),
    ):
        model = surprise.SVD(100, epochs, lr_all=rate, reg_all=penalty, random_state=0)
        yield "Surprise SVD", f"{epochs} epochs, penalty {penalty}", answers(model.fit(training))
    for penalty in (0.02, 0.1):
        model = surprise.SVDpp(reg_all=penalty, random_state=0, cache_ratings=True)
        yield "Surprise SVD++", f"penalty {penalty}", answers(model.fit(training))


def ranked(scores: Callable[[int], Any], cases: list[Case], raters: Any) -> list[Response]:
    """Rank by a peer's scores. As in our release, an item needs five raters."""
    return [
        Response(unrated(np.argsort(np.where(raters >= 5, -scores(n), np.inf)), case), None)
        for n, case in enumerate(cases)
    ]


def by_implicit(matrix: sparse.csr_matrix, cases: list[Case], raters: Any) -> Runs:
    mine = matrix[-len(cases) :]
    for name, kind in (("implicit cosine", CosineRecommender), ("implicit BM25", BM25Recommender)):
        for k in (20, 100, 400):
            model = kind(K=k)
            model.fit(matrix[: -len(cases)].astype(float), show_progress=False)
            scores = (mine @ model.similarity).toarray()
            yield name, f"k {k}", ranked(scores.__getitem__, cases, raters)
    for factors, alpha, penalty in ((16, 2, 10), (64, 2, 10), (64, 5, 50), (128, 5, 50)):
        model = AlternatingLeastSquares(factors, penalty, alpha, iterations=10, random_state=0)
        model.fit(matrix, show_progress=False)
        scores = model.user_factors[-len(cases) :] @ model.item_factors.T
        settings = f"{factors} factors, alpha {alpha}"
        yield "implicit ALS", settings, ranked(scores.__getitem__, cases, raters)


def by_ease(matrix: sparse.csr_matrix, cases: list[Case], raters: Any) -> Runs:
    kept = np.flatnonzero(raters >= 5)
    others, mine = matrix[: -len(cases), kept], matrix[-len(cases) :, kept]
    gram = (others.T @ others).toarray()
    for penalty in (50, 100, 300, 1000):
        inverse = linalg.inv(gram + penalty * np.eye(len(kept), dtype="f4"), assume_a="pos")
        scores = np.zeros((len(cases), len(raters)))
        scores[:, kept] = -(mine @ inverse) / np.diag(inverse)
        yield "dense EASE", f"penalty {penalty}", ranked(scores.__getitem__, cases, raters)


def rankers(
    ratings: sparse.csr_array, cases: list[Case], like: float, raters: Any, *peers: Any
) -> Runs:
    """Run each peer on all ratings and on likes alone. The last rows are those of `cases`."""
    for kind, cells in (("ratings", ratings.data == ratings.data), ("likes", ratings.data >= like)):
        parts = (cells.astype("f4"), ratings.indices.astype("i4"), ratings.indptr.astype("i4"))
        matrix = sparse.csr_matrix(parts, ratings.shape)
        matrix.eliminate_zeros()
        for peer in peers:
            for name, settings, answers in peer(matrix, cases, raters):
                yield f"{name} on {kind}", settings, answers


def _undated(shard: Shard) -> Shard:
    return replace(shard, times=None)


def held_out(evaluation: Evaluation, listed: dict[str, Item], with_surprise: bool) -> Measured:
    scale, raters = evaluation.corpus.scale, evaluation.census.raters
    pool, undated = evaluation.pool, evaluation.training()
    undated = replace(undated, shards=[pool.submit(_undated, shard) for shard in undated.shards])
    for name, corpus, head in (
        (OURS, evaluation.training(), None),
        ("quarter head", evaluation.training(), int((raters >= 5).sum()) // 4),
        ("built without dates", undated, None),
    ):
        trial = release_trial(pool, corpus, Method(head=head), None, listed)
        for result in evaluation.release(name, trial):
            yield result.protocol, name, "", result.scores
    for protocol, cases in evaluation.cases.items():
        ratings = Crowd.of(evaluation.training()).joined_by(cases)
        runs = rankers(ratings, cases, scale.like, raters, by_implicit, by_ease)
        for name, settings, answers in chain(
            by_surprise(ratings, cases, scale) if with_surprise else (), runs
        ):
            yield protocol, name, settings, score(cases, answers, scale.like, raters)


def cut_in_time(future: Future, listed: dict[str, Item]) -> Measured:
    pool, scale = future.pool, future.corpus.scale
    ours = future.judge(
        OURS, lambda past: release_trial(pool, past, Method(), None, listed).contender()
    )
    yield "future", OURS, "", ours.scores
    for kind, least in (("likes", scale.like), ("ratings", scale.low)):
        for half_life, result in zip(HALF_LIVES, future.trending(least), strict=True):
            yield "future", f"trending {kind}", f"half-life {half_life:.1%}", result.scores
    pooled: dict[tuple[str, str], list[Response]] = defaultdict(list)
    for cut, cases in future.cases.items():
        raters = take_census(pool, future.training(cut)).raters
        ratings = Crowd.of(future.training(cut)).joined_by(cases)
        for name, settings, answers in rankers(ratings, cases, scale.like, raters, by_ease):
            pooled[name, settings] += answers
    for (name, settings), answers in pooled.items():
        yield "future", name, settings, future.result(name, answers).scores


def measure(path: Path, given: argparse.Namespace) -> Measured:
    protocols = given.protocol or PROTOCOLS
    with local_pool() as pool:
        corpus, listed = load(pool, path, None, CorpusOptions())
        for seed in range(given.splits):
            own = tuple(name for name in protocols if name != "future")
            evaluation = Evaluation(pool, corpus, own, PEOPLE, seed)
            if evaluation.cases:
                yield from held_out(evaluation, listed, not given.no_surprise)
        if "future" in protocols and (future := Future(pool, corpus, PEOPLE, 0)).cases:
            yield from cut_in_time(future, listed)


def compare(path: Path, given: argparse.Namespace) -> None:
    found: dict[str, dict[tuple[str, str], list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for protocol, name, settings, scores in measure(path, given):
        found[protocol][name, settings].append(scores)
    for protocol, contenders in found.items():
        for figure, best in (("rmse", min), ("ndcg", max)):
            grids = defaultdict(list)
            for (name, settings), runs in contenders.items():
                if getattr(runs[0], figure):
                    mean = np.mean([getattr(run, figure).value for run in runs])
                    grids[name].append((mean, settings))
            bests = {name: best(grid) for name, grid in grids.items()}
            print(f"\n{path.name}, {protocol}, {figure.upper()}", flush=True)
            for name, (value, settings) in bests.items():
                print(
                    f"  {name:28} {value:.4f}  ours / this {bests[OURS][0] / value:.3f}  {settings}"
                )
        print(f"  Two people share {contenders[OURS, ''][0].overlap:.0%} of our top ten.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--no-surprise", action="store_true")
    parser.add_argument("--protocol", choices=PROTOCOLS, action="append")
    arguments = parser.parse_args()
    for each in arguments.corpora:
        compare(each, arguments)
