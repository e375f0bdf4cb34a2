"""Bringing details into a release. This reads no ratings, so it costs no privacy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.server.catalogue.details import Details, read_details
from quietpick.server.catalogue.joining import DoubtfulEntry, agreeing_with_ids, join
from quietpick.server.model.details.layer import with_details
from quietpick.server.privacy.catalogue import published_details
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Layer, Model
from quietpick.shared.text.tables import label

_SAME_GENRE = {  # as Wikipedia and Wikidata spell them, and as MovieLens and IMDb do
    "sciencefiction": "scifi",
    "animated": "animation",
    "noir": "filmnoir",
    "sports": "sport",
    "biographical": "biography",
    "historical": "history",
    "childrens": "children",
}


@dataclass(frozen=True)
class Extended:
    """A release with details, and what became of them.

    `private` says that they were held to have come from the ratings. Then `withheld` counts the
    rows that were left out for naming no published item.
    """

    release: Release
    sources: list[str]
    enriched: int
    added: int
    doubts: list[DoubtfulEntry]
    nameless: int
    private: bool
    withheld: int


def extend(
    release: Release, path: Path, public_catalogue: bool = False, credit: str = ""
) -> Extended:
    """Add the details at `path`, whose source and terms are `credit`, and make their layer."""
    extended = add_details(release, read_details(path, release.catalogue), public_catalogue, credit)
    return replace(extended, release=with_details(extended.release))


def add_details(
    release: Release, details: Details, public_catalogue: bool = False, credit: str = ""
) -> Extended:
    """Enrich a release's items, and add the rest after them with nothing known of them yet."""
    catalogue, about = release.catalogue, release.about
    private = about.protected and not (details.public or public_catalogue)
    entries = list(details.items)
    if private:
        # The rules of the join look at the whole table, so it must see no other row than these.
        rated = map(catalogue.item, np.flatnonzero(release.model.popularity).tolist())
        entries = agreeing_with_ids(catalogue, published_details(entries, rated))
    joined = join(catalogue, _in_genres_of(catalogue, entries))
    enriched, new = joined.enriched, [] if private else joined.new
    items = [enriched.get(row) or catalogue.item(row) for row in range(len(catalogue))] + new
    credits = [
        about.credit,
        *(line for line in (details.credit, credit) if line not in about.credit),
    ]
    about = replace(
        about,
        credit="\n".join(filter(None, credits)),
        personal=about.personal or details.personal,
    )
    return Extended(
        Release(about, Catalogue.of(items), _grown(release.model, len(items))),
        details.sources,
        len(enriched),
        len(new),
        joined.doubts,
        joined.nameless,
        private,
        len(details.items) - len(entries) + len(joined.new) - len(new),
    )


def _in_genres_of(catalogue: Catalogue, entries: Sequence[Item]) -> list[Item]:
    """Spell genres as the catalogue does, so that one filter finds old titles and new."""

    def key(genre: str) -> str:
        return _SAME_GENRE.get(label(genre), label(genre))

    uses = Counter(
        genre for row in range(len(catalogue)) for genre in catalogue.values("genres", row)
    )
    spellings = {key(genre): genre for genre, _ in reversed(uses.most_common())}
    genres = sorted({genre for entry in entries for genre in entry.genres})
    spelled = {genre: spellings.setdefault(key(genre), genre) for genre in genres}
    return [
        replace(entry, genres=tuple(dict.fromkeys(spelled[genre] for genre in entry.genres)))
        for entry in entries
    ]


def _grown(model: Model, rows: int) -> Model:
    """Add rows of zeros, which stand for no ratings, no weights and `Knowledge.NOTHING`."""
    more = (0, rows - len(model.bias))

    def longer(values: NDArray[Any]) -> NDArray[Any]:
        return np.pad(values, more)

    def larger(layer: Layer) -> Layer:
        columns = layer.columns.astype(np.uint32) if rows > 2**16 else layer.columns
        starts = np.pad(layer.starts, more, mode="edge")
        return replace(layer, starts=starts, columns=columns, units=longer(layer.units))

    return replace(
        model,
        bias=longer(model.bias),
        popularity=longer(model.popularity),
        knowledge=longer(model.knowledge),
        layers={name: larger(layer) for name, layer in model.layers.items()},
        columns={name: longer(values) for name, values in model.columns.items()},
    )
