"""Whether `similar` leans to a few famous titles, and how hard it is to be given as a reason.

python -m benchmarks.ranking.similar RELEASE [--since YEAR]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from quietpick.client import Recommender
from quietpick.server.evaluation.metrics import CANON
from quietpick.shared.scoring.likeness import CLEARLY_ALIKE


def main(release: Path, since: int) -> None:
    scoring = Recommender.open(release).scoring
    catalogue, facts = scoring.release.catalogue, scoring.facts
    rows = np.flatnonzero(catalogue.years >= since)
    lists = list(scoring.likeness.lists(rows, 5, scoring.rules))
    print(f"{sum(map(bool, lists)):,} of {len(rows):,} titles since {since} have a list.")
    for row, count in Counter(row for alike in lists for row in alike).most_common(3):
        print(f"{catalogue.columns['title'][row]} is in the top five of {count / len(rows):.1%}.")
    rated = np.flatnonzero(facts.rated)
    ties = scoring.likeness.of(rated, CLEARLY_ALIKE, np.arange(facts.items) < CANON)
    share = len(ties.others) / len(rated) / CANON
    print(
        f"One of the {CANON} most rated titles passes as a reason for {share:.1%} of rated titles."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--since", type=int, default=2019)
    main(**vars(parser.parse_args()))
