"""Converting between (epsilon, delta) and mu, the parameter of Gaussian differential privacy.

Gaussian measurements compose exactly: together they are as private as one measurement of
sensitivity 1 with noise 1 / mu, where mu squared is the sum of each (sensitivity / sigma) squared.
The tests hold these functions to Google's dp-accounting.
"""

import math
from collections.abc import Callable, Iterable

from scipy.optimize import brentq
from scipy.special import log_ndtr


def delta_for(mu: float, epsilon: float) -> float:
    """Return the least delta that holds at `epsilon` (Balle and Wang, 2018, equation 6).

    delta = Phi(mu / 2 - epsilon / mu) - exp(epsilon) Phi(-mu / 2 - epsilon / mu)
    """
    first, second = log_ndtr(mu / 2 - epsilon / mu), epsilon + log_ndtr(-mu / 2 - epsilon / mu)
    return math.exp(first) - math.exp(min(second, 0))


def mu_for(epsilon: float, delta: float) -> float:
    """Return the largest mu that is (epsilon, delta)-private."""
    return _root(lambda mu: delta_for(mu, epsilon) - delta, delta)


def epsilon_for(mu: float, delta: float) -> float:
    """Return the least epsilon that holds at `delta`. It is infinite if no delta is left."""
    if not mu or delta_for(mu, 0) <= delta:
        return 0.0
    return _root(lambda epsilon: delta - delta_for(mu, epsilon), 0) if delta > 0 else math.inf


def composed(mus: Iterable[float]) -> float:
    """Return the mu of several measurements, or of several releases, taken together."""
    return math.hypot(*mus)


def membership_bound(mu: float) -> float:
    """Return how often the best possible test ranks a member above an outsider: 0.5 is chance."""
    return (1 + math.erf(mu / 2)) / 2


def _root(rising: Callable[[float], float], low: float) -> float:
    """Return where a rising function, which is negative at `low`, crosses zero."""
    high = 1.0
    while rising(high) < 0:
        low, high = high, 2 * high
    return float(brentq(rising, low, high, xtol=1e-14))
