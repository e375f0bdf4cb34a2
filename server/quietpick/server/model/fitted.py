"""What a fit returns, whether it came from ratings or from noisy measurements."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.model.time.momentum import Momentum
from quietpick.shared.release.about import Guarantee
from quietpick.shared.release.model import Floats, Knowledge, Scale, Settings, popularity_of

FLOOR = 5
"""The raters that an item needs, and the co-raters that a weight needs."""
TASTE_NEIGHBOURS = 100
AFFINITY_NEIGHBOURS = 200
RARE_RATERS = 2.0
"""The raters of a typical item under the floor."""
USUAL_RATERS = 100
"""The raters at which a factor for popularity is 1. It sets only the scores' unit."""
_SITTING_TREND = 1.3  # tuned on the latest protocol of four corpora


@dataclass(frozen=True)
class Baselines:
    """A rating is about mean + the item's bias + the person's, give or take `spread`.

    `line` gives the bias to expect of an item from the log of its number of raters.
    """

    mean: float
    bias: Floats
    spread: float
    line: tuple[float, float] = (0.0, 0.0)

    def expected(self, raters: Any) -> Any:
        height, slope = self.line
        return height + slope * np.log(raters)

    def settings(self, raters: NDArray[Any]) -> Settings:
        """Return the scoring's settings, given the raters of the items over the floor."""
        usual = np.average(popularity_of(raters), weights=raters) if len(raters) else 0
        numbers = (self.mean, self.spread, self.expected(RARE_RATERS), round(usual, 1))
        mean, spread, rare_bias, usual = (float(f"{number:.7g}") for number in numbers)
        return Settings(mean, spread, rare_bias, usual, sitting_trend=_SITTING_TREND)


class Layers(NamedTuple):
    """Weights before rounding. Without an affinity, the taste serves as both."""

    taste: csr_array
    affinity: csr_array | None = None

    @classmethod
    def empty(cls, items: int) -> "Layers":
        return cls(csr_array((items, items), dtype=np.float32))


@dataclass(frozen=True)
class Fit:
    """A model before rounding. `ids` are the items that have a bias; arrays follow their order.

    `faint_raters` guesses the raters of other items, and `guarantee` is None for public data.
    """

    feedback: str
    scale: Scale
    ids: list[str]
    raters: Floats
    baselines: Baselines
    layers: Layers
    trend: Floats | float = 0.0
    momentum: Momentum | None = None
    knowledge: NDArray[Any] | int = Knowledge.RATINGS
    faint_raters: Mapping[str, float] = field(default_factory=dict)
    guarantee: Guarantee | None = None
