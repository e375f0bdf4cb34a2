"""Between epsilon and mu, the parameter of Gaussian differential privacy.

Gaussian measurements compose exactly: together they are as private as one measurement of
sensitivity 1 with noise 1 / mu, where mu squared is the sum of each (sensitivity / sigma) squared.
"""

import math
from collections.abc import Iterable

from dp_accounting import get_epsilon_gaussian, get_sigma_gaussian


def mu_for(epsilon: float, delta: float) -> float:
    """Return the largest mu that is (epsilon, delta)-private."""
    return 1 / float(get_sigma_gaussian(epsilon, delta))


def epsilon_for(mu: float, delta: float) -> float:
    """Return the least epsilon that holds at `delta`. It is infinite if no delta is left."""
    return float(get_epsilon_gaussian(1 / mu, max(delta, 0))) if mu else 0.0


def composed(mus: Iterable[float]) -> float:
    """Return the mu of several measurements, or of several releases, taken together."""
    return math.hypot(*mus)


def membership_bound(mu: float) -> float:
    """Return how often the best possible test ranks a member above an outsider: 0.5 is chance."""
    return (1 + math.erf(mu / 2)) / 2
