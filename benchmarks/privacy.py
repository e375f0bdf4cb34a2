"""NDCG@10 against epsilon and the number of people, beside public data and implicit's item kNN.

    python -m benchmarks.privacy CORPUS... [--splits N] [--plot FILE.svg]

Every figure is a mean over the splits, each with fresh noise. The kNN has no privacy, and is shown
at the best of its settings on the test people.
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib import pyplot

from benchmarks.accuracy import by_implicit, rankers
from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation import people
from quietpick.server.evaluation.between_people import Crowd
from quietpick.server.evaluation.contenders import popularity, release_trial
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.evaluation.metrics import score
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.method import Method
from quietpick.server.privacy.accounting import epsilon_for, mu_for
from quietpick.server.privacy.settings import DELTA, Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item

EPSILONS = (1, 2, 4, 10)
PEOPLE = (250, 1000, 4800, 20_000, 100_000)
KINDS = {"no options": False, "`--public-catalogue`": True}

Figures = dict[object, float]


def one_split(evaluation: Evaluation, listed: dict[str, Item], seed: int) -> Figures:
    pool, cases, built_from = evaluation.pool, evaluation.cases["random"], evaluation.census.people
    everyone = np.random.default_rng(seed).permutation(people.everyone(evaluation.training())[0])

    def ndcg(privacy: Privacy | None, count: int = built_from) -> float:
        corpus = people.without(pool, evaluation.training(), everyone[count:])
        try:
            trial = release_trial(pool, corpus, Method(), privacy, listed)
        except UserError:  # no item passed the threshold
            return 0.0
        return next(evaluation.release("", trial)).ndcg

    ratings, like = Crowd.of(evaluation.training()).joined_by(cases), evaluation.corpus.scale.like
    raters = evaluation.census.raters
    knn = [
        score(cases, answers, like, raters).ndcg.value
        for _, _, answers in rankers(ratings, cases, like, raters, by_item_knn)
    ]
    figures: Figures = {
        "people": built_from,
        "public": ndcg(None),
        "kNN": max(knn),
        "popularity": next(evaluation.judge("", popularity(evaluation.census))).ndcg,
    }
    for public in KINDS.values():
        for epsilon in EPSILONS:
            figures[public, "epsilon", epsilon] = ndcg(Privacy(epsilon, public))
        for count in PEOPLE:
            # More people than the corpus has are imitated by as much less noise.
            mu = mu_for(4, DELTA) * max(count / built_from, 1)
            figures[public, "people", count] = ndcg(Privacy(epsilon_for(mu, DELTA), public), count)
    return figures


def by_item_knn(*given):
    for name, settings, answers in by_implicit(*given):
        if "ALS" in name:
            return
        yield name, settings, answers


def measure(path: Path, splits: int) -> Figures:
    found = defaultdict(list)
    with local_pool() as pool:
        corpus, listed = load(pool, path, None, CorpusOptions())
        for seed in range(splits):
            evaluation = Evaluation(pool, corpus, ("random",), 2000, seed)
            for key, value in one_split(evaluation, listed, seed).items():
                found[key].append(value)
    return {key: float(np.mean(values)) for key, values in found.items()}


def print_rows(name: str, figures: Figures) -> None:
    for kind, public in KINDS.items():
        keys = [(public, "epsilon", epsilon) for epsilon in EPSILONS] + [
            "public",
            "kNN",
            "popularity",
        ]
        cells = " | ".join(f"{figures[key]:.3f}" for key in keys)
        print(f"| {name}, {figures['people']:,.0f} people | {kind} | {cells} |")
    for kind, public in KINDS.items():
        cells = " | ".join(f"{figures[public, 'people', count]:.3f}" for count in PEOPLE)
        print(f"| {name}, by people {PEOPLE} | {kind} | {cells} |", flush=True)


def plot(corpora: dict[str, Figures], path: Path) -> None:
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    for panel, axis, places in zip(panels, ("epsilon", "people"), (EPSILONS, PEOPLE), strict=True):
        for number, (name, figures) in enumerate(corpora.items()):
            for public, style in ((True, "o-"), (False, ".:")):
                shares = [figures[public, axis, place] / figures["public"] for place in places]
                label = f"{name} ({figures['people']:,.0f} people)" if public else None
                panel.plot(places, shares, style, color=f"C{number}", label=label)
        panel.set(xscale="log", ylim=(0, 1.05))
        panel.set_xticks(places, [f"{place:,}" for place in places])
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set(xlabel="Epsilon", ylabel="NDCG@10, as a share of public data's")
    panels[0].legend(fontsize="small", loc="lower right")
    panels[1].set(xlabel="People, at epsilon 4")
    figure.suptitle("Solid: with --public-catalogue. Dotted: with no options", fontsize="medium")
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--plot", type=Path)
    given = parser.parse_args()
    warnings.filterwarnings("ignore", "Method expects CSR")  # implicit converts by itself
    measured = {}
    for path in given.corpora:
        measured[path.name] = measure(path, given.splits)
        print_rows(path.name, measured[path.name])
    if given.plot:
        plot(measured, given.plot)
