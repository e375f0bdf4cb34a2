"""Reading a corpus without building from it."""

from pathlib import Path

import numpy as np

from quietpick.server.corpus.files import locate
from quietpick.server.corpus.ratings import read_corpus
from quietpick.server.corpus.reading import Reading
from quietpick.server.corpus.shards import join
from quietpick.server.execution.pool import local_pool


def read(path, protected=False, part_bytes=2**23, **reading):
    """Return the corpus, and all of its rows as one shard."""
    with local_pool(2) as pool:
        pool.part_bytes, pool.batch_parts = part_bytes, 3
        files = locate(Path(path), None, pool.scratch)
        corpus = read_corpus(pool, files.ratings, Reading(**reading), protected)
        return corpus, join(*(shard.result() for shard in corpus.shards))


def rows(path, **options):
    """Return each row's item, rating and time, sorted."""
    corpus, shard = read(path, **options)
    times = np.zeros(len(shard.items), int) if shard.times is None else shard.times
    items = [corpus.ids[item] for item in shard.items]
    return sorted(zip(items, shard.ratings.tolist(), times.tolist(), strict=True))
