"""How much privacy a site may spend in a year, and how regular releases share it."""

import math

from quietpick.server.privacy.settings import DELTA, THRESHOLD_DELTA

YEARLY_EPSILON = 10.0
"""The default limit for any 365 days. It allows four releases at epsilon 4."""

RELEASES_A_YEAR = {"week": 53, "month": 13, "quarter": 5}
"""The most that fall within 365 days, since each may come a little before its anniversary."""


def epsilon_for_every(period: str) -> float:
    """Return the largest epsilon, in hundredths, at which a release every `period` fits."""
    from quietpick.server.privacy.accounting import epsilon_for, mu_for  # scipy loads slowly

    releases = RELEASES_A_YEAR[period]
    mu = mu_for(YEARLY_EPSILON, DELTA - releases * THRESHOLD_DELTA) / math.sqrt(releases)
    return math.floor(100 * epsilon_for(mu, DELTA - THRESHOLD_DELTA)) / 100
