"""From a corpus on disk to a release file."""

import time
from dataclasses import dataclass
from pathlib import Path

from quietpick.server.catalogue.items import read_items
from quietpick.server.corpus.files import locate
from quietpick.server.corpus.ratings import Corpus, read_corpus
from quietpick.server.corpus.reading import Reading
from quietpick.server.execution.pool import Pool
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import Release, write_release


@dataclass(frozen=True)
class Built:
    """A release, and exact counts that are for the operator alone."""

    release: Release
    people: int
    ratings: int
    duplicates: int
    empty: int


def load(
    pool: Pool, source: Path, items: Path | None, reading: Reading
) -> tuple[Corpus, dict[str, Item]]:
    """Read a corpus and its catalogue."""
    files = locate(source, items, pool.scratch)
    pool.check_paths([file.path for file in files.ratings])
    listed = pool.aside(read_items, files.items, files.links)
    pool.aside(_warm_up)
    return read_corpus(pool, files.ratings, reading), listed.result()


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
) -> Built:
    """Write a release, protected unless `privacy` is None. This uses up `corpus.shards`."""
    from quietpick.server.assemble import assemble
    from quietpick.server.model.fit import fit

    fitted = fit(pool, corpus, method, privacy.secret if privacy else None)
    about = About(int(time.time() // 86400 * 86400), str(method), privacy is not None, credit)
    release = assemble(corpus, fitted, listed, about)
    write_release(release, out)
    census = fitted.census
    return Built(release, census.people, int(census.raters.sum()), corpus.duplicates, corpus.empty)
