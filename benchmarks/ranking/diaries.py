"""What `quietpick check` finds for each of several people's dated histories.

    python -m benchmarks.ranking.diaries RELEASE DIARY...

It also measures how famous the picks are, and what `fresh` does to them.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from quietpick.client import Library, Recommender
from quietpick.client.recommend import replay
from quietpick.server.evaluation.metrics import CANON
from quietpick.shared.release.model import DAY
from quietpick.shared.scoring.history import History


def histories_of(release: Path, diaries: list[Path]) -> list[History]:
    """Read and match each diary as an import does."""
    with tempfile.TemporaryDirectory() as folder:
        library = Library.open(folder)
        library.sync(release)
        return [library.read_guest([diary]).history for diary in diaries]


def figures_of(recommender: Recommender, history: History) -> dict[str, float] | None:
    """Return one person's figures, or None if they have too little after the corpus's end."""
    outcome = replay.replay(recommender, history)
    if outcome.knew_future or not outcome.liked:
        return None
    famous, fresh, shared = [], [], []
    for cut in replay.cuts_of(history, recommender.scoring.facts.corpus_end):
        requests = [
            cut.request,
            cut.request._replace(fresh=True),
            cut.request._replace(fresh=True, now=cut.now + 7 * DAY),
        ]
        usual, this_week, next_week = (
            [pick.item_id for pick in recommender.picks([cut.before], replay.PICKS, request)]
            for request in requests
        )
        famous.append(np.mean([recommender.row(key) < CANON for key in usual]))
        shared.append(len(set(this_week[:10]) & set(next_week[:10])) / 10)
        fresh += [replay.hits(this_week, cut).ndcg] if cut.liked else []
    return {
        "NDCG@20": outcome.ndcg,
        "popular": outcome.ndcg_of_popularity,
        "found": outcome.found,
        "popular's": outcome.found_by_popularity,
        "RMSE": outcome.error or np.nan,
        "average's": outcome.error_of_average or np.nan,
        f"top {CANON}": fmean(famous),
        "fresh": fmean(fresh),
        "shared": fmean(shared),
    }


def main(release: Path, diaries: list[Path]) -> None:
    recommender = Recommender.open(release)
    people = {
        diary.stem: figures
        for diary, history in zip(diaries, histories_of(release, diaries), strict=True)
        if (figures := figures_of(recommender, history))
    }
    names = list(next(iter(people.values())))
    people["mean"] = {name: fmean(own[name] for own in people.values()) for name in names}
    print(" " * 10, *(f"{name:>9}" for name in names))
    for person, figures in people.items():
        print(f"{person:10}", *(f"{value:9.4f}" for value in figures.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("diaries", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
