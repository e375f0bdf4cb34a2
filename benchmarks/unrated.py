"""What the details layer gains and costs, in NDCG@10, over several splits of one corpus.

    python -m benchmarks.unrated CORPUS [--details PATH] [--splits N] [--no-votes] [--protected]

`--no-votes` withholds the catalogue's votes and average ratings, which tell how popular an unrated
title is. `--protected` adds epsilon 4 with a public catalogue, beside implicit's item kNN.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.accuracy import PEOPLE, Runs, by_implicit, rankers
from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.between_people import Crowd
from quietpick.server.evaluation.contenders import PLAINLY, Trial, release_trial
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.evaluation.metrics import score
from quietpick.server.evaluation.unrated import TITLES, UnratedProtocol
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.details.layer import without_details
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.release.catalogue import Item

ADDED = 20_000

Figures = Iterator[tuple[str, float, float]]
"""What was measured, our figure, and the one that it is held against."""


def made_up(listed: dict[str, Item], seed: int) -> dict[str, Item]:
    """Unrated titles with the makers and genres of real ones, half of them from later years."""
    rng, items = random.Random(seed), list(listed.values())
    words = " ".join(item.title.partition(" (")[0] for item in items).split()
    last = max(item.year or 0 for item in items)
    return {
        f"new-{n}": replace(
            like,
            item_id=f"new-{n}",
            title=" ".join(rng.choices(words, k=3)),
            year=last + rng.randint(1, 5) if n % 2 else like.year,
            votes=None,
            average_rating=None,
        )
        for n, like in enumerate(rng.choices(items, k=ADDED))
    }


def by_item_knn(*arguments: Any) -> Runs:
    return takewhile(lambda run: "ALS" not in run[0], by_implicit(*arguments))


def measure(
    evaluation: Evaluation, listed: dict[str, Item], seed: int, given: argparse.Namespace
) -> Figures:
    build = partial(
        release_trial,
        evaluation.pool,
        method=Method(),
        privacy=None,
        listed=listed,
        details=given.details,
    )

    def ndcg(trial: Trial) -> float:
        return next(evaluation.release("", trial)).ndcg

    results = list(UnratedProtocol(evaluation, seed).results({"ours": build}, PLAINLY))
    for protocol in TITLES:
        ours, *peers = (result.ndcg for result in results if result.protocol == protocol)
        yield f"{protocol}, against the better peer", ours, max(peers)

    trial = build(evaluation.training())
    bare = ndcg(replace(trial, model=without_details(trial.model)))
    yield "random, against no layer", ndcg(trial), bare
    extended = build(evaluation.training(), listed=listed | made_up(listed, seed))
    yield f"random with {ADDED:,} made-up titles, against no layer", ndcg(extended), bare
    yield f"random with {ADDED:,} made-up titles, against none", ndcg(extended), ndcg(trial)

    if given.protected:
        cases, like = evaluation.cases["random"], evaluation.corpus.scale.like
        ratings, raters = Crowd.of(evaluation.training()).joined_by(cases), evaluation.census.raters
        runs = rankers(ratings, cases, like, raters, by_item_knn)
        peer = max(score(cases, answers, like, raters).ndcg.value for *_, answers in runs)
        trial = build(evaluation.training(), privacy=Privacy(4, public_catalogue=True))
        bare = ndcg(replace(trial, model=without_details(trial.model)))
        yield "random at epsilon 4, against no layer", ndcg(trial), bare
        yield "random at epsilon 4, against implicit's item kNN", ndcg(trial), peer


def main(given: argparse.Namespace) -> None:
    found = defaultdict(list)
    with local_pool() as pool:
        corpus, listed = load(pool, given.corpus, None, CorpusOptions())
        if given.no_votes:
            listed = {
                key: replace(item, votes=None, average_rating=None) for key, item in listed.items()
            }
        for seed in range(given.splits):
            evaluation = Evaluation(pool, corpus, ("random",), PEOPLE, seed)
            for name, ours, other in measure(evaluation, listed, seed, given):
                found[name].append((ours, other))
    for name, pairs in found.items():
        ours, other = map(fmean, zip(*pairs, strict=True))
        each = " ".join(f"{a / b:.3f}" for a, b in pairs)
        print(f"{name}: {ours:.3f} / {other:.3f} = {ours / other:.3f} (by split: {each})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--details", type=Path)
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--no-votes", action="store_true")
    parser.add_argument("--protected", action="store_true")
    main(parser.parse_args())
