"""All that a protected build knows of its corpus. Any of it could be published."""

from dataclasses import dataclass
from typing import NamedTuple

from quietpick.server.model.fitted import Baselines
from quietpick.server.model.time.momentum import Momentum
from quietpick.server.privacy.noise import Noisy
from quietpick.server.privacy.shrinking import Shrinking
from quietpick.shared.release.about import Guarantee
from quietpick.shared.release.model import Floats, Scale


class Gram(NamedTuple):
    """Sums over pairs of the first items, the head. `shrinking` makes their noise even."""

    sums: Noisy
    shrinking: Shrinking


@dataclass(frozen=True)
class Measurements:
    """`ids` are the items that are clearly rated, most rated first; arrays follow their order.

    `faint_raters` has a guess at the raters of each other item of a public catalogue.
    """

    guarantee: Guarantee
    people: float
    feedback: str
    scale: Scale
    ids: list[str]
    raters: Floats
    faint_raters: dict[str, float]
    baselines: Baselines
    momentum: Momentum | None
    gram: Gram | None
