"""How well titles match: one catalogue's titles against another's, with IMDb ids as the truth.

python -m benchmarks.matching MOVIETWEETINGS_DIR MOVIELENS_DIR
"""

import sys
from pathlib import Path

from quietpick.server.catalogue.items import read_catalogue
from quietpick.server.corpus.files import locate
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.titles.matching import Matcher
from quietpick.shared.titles.reference import Reference
from quietpick.shared.titles.spelling import split_year

if __name__ == "__main__":
    files = locate(Path(sys.argv[2]), None, Path())
    items = list(read_catalogue(files.items, files.links)[0].values())
    films = [line.split("::") for line in Path(sys.argv[1], "movies.dat").read_text().splitlines()]
    references = [Reference(*split_year(title)) for _, title, _ in films]
    present = {item.imdb for item in items}
    made = right = offered = possible = misled = 0
    for (key, _, _), match in zip(
        films, Matcher(Catalogue.of(items)).match(references), strict=True
    ):
        truth, named = key.lstrip("0"), [items[row].imdb for row in match.rows]
        possible += truth in present
        made += match.row is not None
        right += match.row is not None and truth in named
        offered += match.row is None and truth in named
        misled += match.row is None and bool(named) and truth not in present
    print(f"Precision {right / made:.2%} of {made:,} matches")
    print(f"Found {right / possible:.2%} of the {possible:,} films that the catalogue has")
    print(f"Found or offered {(right + offered) / possible:.2%}")
    print(f"Offered an item for {misled} of the {len(films) - possible:,} films that it lacks")
