"""How well titles match: one catalogue's titles against another's, with IMDb ids as the truth.

python -m benchmarks.matching MOVIETWEETINGS_DIR MOVIELENS_DIR
"""

import sys
from pathlib import Path

from quietpick.server.catalogue.items import read_items
from quietpick.server.corpus.files import locate
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.titles.matching import Matcher
from quietpick.shared.titles.reference import Reference
from quietpick.shared.titles.spelling import split_year

if __name__ == "__main__":
    files = locate(Path(sys.argv[2]), None, Path())
    items = list(read_items(files.items, files.links).values())
    films = [line.split("::") for line in Path(sys.argv[1], "movies.dat").read_text().splitlines()]
    matches = Matcher(Catalogue.of(items)).match(
        [Reference(*split_year(film[1])) for film in films]
    )
    truths, present = [film[0].lstrip("0") for film in films], {item.imdb for item in items}
    made = [
        items[m.row].imdb == truth
        for m, truth in zip(matches, truths, strict=True)
        if m.row is not None
    ]
    possible = sum(truth in present for truth in truths)
    print(f"Precision {sum(made) / len(made):.2%} of {len(made):,} matches")
    print(f"Found {sum(made) / possible:.2%} of the {possible:,} films that the catalogue has")
