"""Runs of a person's consecutive ratings. What people rate together belongs together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.shards import order_of
from quietpick.shared.release.model import Rows


class Sessions(NamedTuple):
    """The places of the dated ratings, by person and in order of time, and the session of each."""

    places: Rows
    numbers: Rows


def sessions_of(owners: Rows, times: NDArray[np.uint32], length: int) -> Sessions:
    """Cut each person's dated ratings into sessions of `length`. `owners` ascend."""
    dated = np.flatnonzero(times)
    counts = np.bincount(owners[dated])
    positions = np.arange(len(dated)) - np.repeat(np.cumsum(counts) - counts, counts)
    order = order_of(owners[dated] << 32 | times[dated])
    return Sessions(dated[order], np.cumsum(positions % length == 0) - 1)
