"""From a corpus on disk to a release file."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from quietpick.server.catalogue.items import read_catalogue
from quietpick.server.catalogue.tags import with_tags
from quietpick.server.corpus.files import locate
from quietpick.server.corpus.ratings import Corpus, read_corpus
from quietpick.server.corpus.reading import Reading
from quietpick.server.corpus.shards import Shard
from quietpick.server.execution.pool import Pool
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import Release, write_release

if TYPE_CHECKING:
    from quietpick.server.catalogue.extend import Extended


@dataclass(frozen=True)
class Built:
    """A release, and exact counts that are for the operator alone."""

    release: Release
    people: int
    ratings: int
    extended: "Extended | None"


def load(
    pool: Pool, source: Path, items: Path | None, reading: Reading, protected: bool = False
) -> tuple[Corpus, dict[str, Item]]:
    """Read a corpus and its catalogue."""
    files = locate(source, items, pool.scratch, protected)
    pool.check_paths([file.path for file in files.ratings])
    catalogue = pool.aside(read_catalogue, files.items, files.links)
    pool.aside(_warm_up, protected)
    corpus = read_corpus(pool, files.ratings, reading, protected)
    listed, sources = catalogue.result()
    unread = files.passed_over
    if files.tags:
        listed, tagged = with_tags(listed, files.tags)
        sources += [tagged] if tagged else []
        unread += () if tagged else (files.tags.name,)
    return replace(corpus, catalogue_sources=tuple(sources), unread_files=unread), listed


def _warm_up(protected: bool) -> None:
    """Load numba and the accounting, which take half a second each, while polars reads."""
    from quietpick.server.model import fit

    fit.warm_up()
    if protected:
        from quietpick.server.privacy import accounting  # noqa: F401


def build(
    pool: Pool,
    corpus: Corpus,
    listed: dict[str, Item],
    method: Method,
    privacy: Privacy | None,
    out: Path,
    credit: str = "",
    details: Path | None = None,
) -> Built:
    """Write a release, protected unless `privacy` is None. This uses up `corpus.shards`."""
    from quietpick.server.assemble import assemble
    from quietpick.server.catalogue.extend import extend
    from quietpick.server.model import thinning
    from quietpick.server.model.details.layer import with_details
    from quietpick.server.model.fit import fit

    people, ratings = map(sum, zip(*pool.each("Counting", _sizes, corpus.shards), strict=True))
    fitted = fit(pool, corpus, method, privacy, listed.keys())
    public_catalogue = privacy is None or privacy.public_catalogue
    if not public_catalogue:
        listed = {key: _without_counts(listed[key]) for key in fitted.ids if key in listed}
    if not fitted.ids and not listed:
        raise _nothing_to_publish(method, privacy)
    today = int(time.time() // 86400 * 86400)
    about = About(today, str(method), privacy is not None, credit, fitted.guarantee)
    release = assemble(fitted, listed, about)
    extended = extend(release, details, public_catalogue) if details else None
    release = extended.release if extended else with_details(release)
    if method.neighbours is None and thinning.is_large(release.model):
        release = replace(release, model=thinning.thinned(release.model))
    write_release(release, out)
    return Built(release, people, ratings, extended)


def _sizes(shard: Shard) -> tuple[int, int]:
    return len(shard.people), len(shard.items)


def _without_counts(item: Item) -> Item:
    """A catalogue that is not public may have counted these from the same ratings."""
    return replace(item, votes=None, average_rating=None)


def _nothing_to_publish(method: Method, privacy: Privacy | None) -> UserError:
    if privacy is None:
        return UserError(
            "No item has enough raters to be published. Use a larger corpus, or a lower "
            "--min-raters."
        )
    return UserError(
        "No item has so many raters that it can be named without giving one of them away. Nothing "
        "was written. Give a catalogue that does not depend on the ratings, with --items and "
        f"--public-catalogue;{' lower --min-raters;' if method.min_raters else ''} use a larger "
        "corpus; or add --public-data if the ratings are public."
    )
