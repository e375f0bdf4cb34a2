"""From a corpus on disk to a release file."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from quietpick.server.catalogue.items import read_catalogue
from quietpick.server.catalogue.tags import with_tags
from quietpick.server.corpus.columns import check_not_swapped, describe
from quietpick.server.corpus.files import locate
from quietpick.server.corpus.ratings import Corpus, read_corpus
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import Pool
from quietpick.server.model.method import Method
from quietpick.server.privacy.catalogue import published_items
from quietpick.server.privacy.settings import Privacy
from quietpick.server.shards import Shard
from quietpick.shared.errors import SettingError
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
    pool: Pool, source: Path, items: Path | None, reading: CorpusOptions, protected: bool = False
) -> tuple[Corpus, dict[str, Item]]:
    """Read a corpus and its catalogue."""
    reading = replace(reading, protected=protected)
    files = locate(source, items, pool.scratch, protected, reading.encoding)
    pool.check_paths([file.path for file in files.ratings])
    pool.aside(_warm_up)
    tables = describe(files.ratings, reading)
    item_column = tables[0].layout.header[tables[0].columns["item"]]
    catalogue = pool.aside(read_catalogue, files.items, files.links, reading, item_column)
    corpus = read_corpus(pool, tables, reading)
    listed, sources = catalogue.result()
    check_not_swapped(tables[0], listed)
    unread = files.passed_over
    if files.tags:
        listed, tagged = with_tags(listed, files.tags)
        sources += [tagged] if tagged else []
        unread += () if tagged else (files.tags.name,)
    return replace(corpus, catalogue_sources=tuple(sources), unread_files=unread), listed


def _warm_up() -> None:
    """Load numba, which takes half a second, while polars reads."""
    from quietpick.server.model import fit

    fit.warm_up()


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
    public_catalogue = privacy is None or privacy.public_catalogue
    if privacy and not (public_catalogue and listed):
        from quietpick.server.viability import names_an_item

        method.check_feedback(corpus.feedback)
        if not names_an_item(pool, corpus, people, privacy.epsilon):
            raise _nothing_to_publish(privacy)
    fitted = fit(pool, corpus, method, privacy, listed.keys())
    if not public_catalogue:
        listed = published_items(listed, fitted.ids)
    if not fitted.ids and not listed:
        raise _nothing_to_publish(privacy)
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


def _nothing_to_publish(privacy: Privacy | None) -> SettingError:
    if privacy is None:
        return SettingError(
            "No item has enough raters to be published.",
            "Use a larger corpus, or a lower {min_raters}.",
        )
    return SettingError(
        "No item has so many raters that it can be named without giving one of them away. Nothing "
        "was written.",
        "Give a catalogue that does not depend on the ratings, with {items} and "
        "{public_catalogue}; use a larger corpus; or add {public_data} if the ratings are public.",
    )
