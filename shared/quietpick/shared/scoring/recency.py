"""Which entries of a history are its latest. Dates count by the day, so a day's entries tie."""

import numpy as np

from quietpick.shared.release.model import DAY, Floats, Rows

LATEST = 30
"""The weights of `latest_weights` add up to at most this many entries."""


def later_entries(times: Floats) -> tuple[Rows, Rows]:
    """For each entry, count those of later days, and then those of that day or later.

    `times` are Unix seconds. An undated entry has NaN, and counts as older than any other.
    """
    days = np.where(np.isnan(times), -np.inf, np.floor(times / DAY))
    ordered = np.sort(days)
    return len(days) - ordered.searchsorted(days, "right"), len(days) - ordered.searchsorted(days)


def latest_weights(times: Floats) -> Floats:
    """Weigh an entry by 1 / (1 + later / LATEST)^2, averaged over the entries of its day."""
    later, not_earlier = later_entries(times)
    return np.asarray(1 / ((1 + later / LATEST) * (1 + not_earlier / LATEST)))
