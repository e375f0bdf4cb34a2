"""Reading a corpus without building from it."""

from pathlib import Path

import numpy as np

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import local_pool
from quietpick.server.shards import join
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.terminal.program import option_advice


def read(path, protected=False, part_bytes=2**23, **reading):
    """Return the corpus, and all of its rows as one shard. Errors are worded as by `build`."""
    with local_pool(2) as pool:
        pool.part_bytes, pool.batch_parts = part_bytes, 3
        try:
            corpus, _ = load(pool, Path(path), None, CorpusOptions(**reading), protected)
        except SettingError as error:
            raise UserError(f"{error} {option_advice(error)}") from None
        return corpus, join(*(shard.result() for shard in corpus.shards))


def rows(path, **options):
    """Return each row's item, rating and time, sorted."""
    corpus, shard = read(path, **options)
    times = np.zeros(len(shard.items), int) if shard.times is None else shard.times
    items = [corpus.ids[item] for item in shard.items]
    return sorted(zip(items, shard.ratings.tolist(), times.tolist(), strict=True))
