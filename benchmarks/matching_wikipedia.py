"""How well Wikipedia's film titles match MovieLens 32M's. The matcher was not tuned on these.

python -m benchmarks.matching_wikipedia FILMS_CSV_GZ MOVIES_CSV

The two share no ids, so the truth is a model-labelled sample. The films fall into three groups by
a plain comparison of titles, which does not depend on the matcher. Each sampled film stands for
its share of its group.
"""

import gzip
import random
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.matching_labels import LABELS
from quietpick.server.catalogue.items import parse_details
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.titles.matching import Matcher
from quietpick.shared.titles.reference import Reference

SAMPLED = {"same title and year": 150, "same title, a year apart": 150, "the rest": 400}


def read(path: str) -> list[Item]:
    data = Path(path).read_bytes()
    text = (gzip.decompress(data) if path.endswith(".gz") else data).decode()
    return parse_details(text, path).items


def groups(films: Sequence[Item], items: Sequence[Item]) -> dict[str, list[int]]:
    listed = {(item.title.casefold(), item.year) for item in items}
    found: dict[str, list[int]] = {name: [] for name in SAMPLED}
    same, near, rest = found.values()
    for row, film in enumerate(films):
        has = [(film.title.casefold(), (film.year or 0) + gap) in listed for gap in (0, -1, 1)]
        (same if has[0] else near if any(has) else rest).append(row)
    return found


def sample(name: str, rows: list[int]) -> list[int]:
    return sorted(random.Random(0).sample(rows, SAMPLED[name]))


if __name__ == "__main__":
    films, items = map(read, sys.argv[1:3])
    matches = Matcher(Catalogue.of(items)).match([Reference(it.title, it.year) for it in films])
    total: Counter[str] = Counter()
    for name, rows in groups(films, items).items():
        counts: Counter[str] = Counter()
        for row in sample(name, rows):
            truth, match = str(LABELS.get(row, "")), matches[row]
            is_right = truth in [items[it].item_id for it in match.rows]
            counts["listed"] += bool(truth)
            counts["matched"] += match.row is not None
            counts["right"] += is_right and match.row is not None
            counts["offered"] += is_right and match.row is None
        print(f"{name}: {SAMPLED[name]} of {len(rows):,} films sampled; {dict(counts)}")
        total.update({key: count * len(rows) / SAMPLED[name] for key, count in counts.items()})
    print(f"Precision {total['right'] / total['matched']:.2%}")
    print(f"Found {total['right'] / total['listed']:.2%} of the films that the catalogue has")
    print(f"Found or offered {(total['right'] + total['offered']) / total['listed']:.2%}")
