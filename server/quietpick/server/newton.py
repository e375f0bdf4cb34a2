"""Newton's method, for the small likelihoods that the server maximises."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from quietpick.shared.release.model import Floats


class Derivatives(NamedTuple):
    """A concave function at one point. `curvature` is minus its Hessian, or a bound on that."""

    value: float
    gradient: Floats
    curvature: Floats


def maximise(
    derivatives_at: Callable[[Floats], Derivatives],
    start: Floats,
    steps: int,
    largest_step: float = np.inf,
) -> tuple[Floats, Derivatives]:
    """Return the point after `steps` steps, and the derivatives from which the last was taken."""
    point = start
    for _ in range(steps):
        found = derivatives_at(point)
        step = np.linalg.solve(found.curvature, found.gradient)
        point = point + step.clip(-largest_step, largest_step)
    return point, found
