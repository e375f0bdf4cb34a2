"""What people are rating as a corpus ends, as one factor for each item. See docs/model.md.

Nothing here reads ratings. `momentum_fit` counts public ones, and the privacy boundary gives
noisy counts of protected ones.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import DAY, MOMENTUM_STEPS, Floats, Model, Rows

WEEK = 7 * DAY
WEEKS = 2**32 // WEEK + 1
"""The cells of a histogram of times, each `seconds // WEEK`."""

# The terms of the factor's log, tuned together on the future protocol of ml-latest-small,
# MovieTweetings and MovieLens 100K.
_RECENT = 1.5  # on log(1 + recent / knee)
_KNEE = 0.3  # as a share of the most that any item has
_RATING_AGE = 0.5  # on minus the log of the mean age of an item's ratings
_LEAST_AGE = 0.04  # as a share of the mean age of all ratings
_POPULARITY = 0.2  # on minus the log of its raters
_FEW_RATERS = 5
_NEW_TITLE = 1.7  # for a title of the corpus's last year
_NEW_TITLE_YEARS = 2.0  # in which that falls to 1/e
_BIAS = 0.3  # on its bias, in spreads

_FADE = 4  # half-lives of the counts in one half-life of the factor
_FADE_DAYS = (21, 180)  # a client may sync only monthly, and no hit stays new for years

# In standard deviations of the noise.
_SURE_WEEK = 5  # one of WEEKS empty cells passes this in 1 build of 500
_LIKELY = 2
_ENOUGH_PEOPLE = 20
_SURE_LIKES = 6


class Clock(NamedTuple):
    """A rating's weight halves with each `half_life` days before `end`, in Unix seconds."""

    end: float
    half_life: float


@dataclass(frozen=True)
class Momentum:
    """`strength` is from 0 to 1, and the arrays have an entry for each item.

    `recent` counts its ratings by the clock. `age` is their mean age over that of all ratings.
    """

    clock: Clock
    strength: float
    recent: Floats
    raters: Floats
    age: Floats

    def take(self, items: Rows) -> "Momentum":
        return replace(
            self, recent=self.recent[items], raters=self.raters[items], age=self.age[items]
        )

    def from_counts(self) -> Floats:
        """Return the part of each item's log factor that rests on the counts, at full strength."""
        knee = _KNEE * self.recent.max(initial=1e-12)
        return np.asarray(
            _RECENT * np.log1p(self.recent / knee)
            - _RATING_AGE * np.log((self.age + _LEAST_AGE) / (1 + _LEAST_AGE))
            - _POPULARITY * np.log(np.maximum(self.raters / _FEW_RATERS, 1))
        )

    def attach(self, model: Model, years: NDArray[Any]) -> Model:
        """Give momentum to a model whose first rows are these items. `years` are by row, or 0."""
        count, settings = len(self.recent), model.settings
        years = years[:count]
        years_old = np.maximum(1970 + self.clock.end / DAY / 365.25 - years, 0)
        logs = self.from_counts() + _NEW_TITLE * np.exp(-years_old / _NEW_TITLE_YEARS) * (years > 0)
        if settings.varies:
            logs += _BIAS * model.bias[:count] / settings.spread
        column = np.zeros(len(model.bias), np.int8)
        column[:count] = np.rint(self.strength * logs * MOMENTUM_STEPS).clip(-127, 127)
        fade = float(np.clip(round(_FADE * self.clock.half_life), *_FADE_DAYS))
        return replace(
            model,
            settings=replace(
                settings, momentum_end=self.clock.end // DAY * DAY, momentum_fade=fade
            ),
            columns={**model.columns, "momentum": column},
        )


def noisy_clock(counts: Floats, sigma: float) -> Clock | None:
    """Choose a clock from the noisy number of people who last rated in each week, if any is sure.

    The half-life is the shortest under which enough people count to stand clear of the noise.
    """
    sure = np.flatnonzero(counts > _SURE_WEEK * sigma)
    if not len(sure):
        return None
    last = int(sure[-1])
    while last + 1 < len(counts) and counts[last + 1] > _LIKELY * sigma:
        last += 1
    enough = np.flatnonzero(np.cumsum(counts[last::-1]) > _ENOUGH_PEOPLE * sigma)
    if not len(enough):
        return None
    return Clock(last * WEEK, (int(enough[0]) + 1) * WEEK / DAY / 2)


def from_noisy(sums: Floats, sigma: float, raters: Floats, clock: Clock) -> Momentum | None:
    """Make momentum from each item's noisy recent likes and raters, unless it is all noise."""
    if sums.max(initial=0) < _SURE_LIKES * sigma:
        return None
    recent, raters = np.maximum(sums - sigma, 0), np.maximum(raters, 1)
    # Ages are not measured. An item is young if it has more than its share of the recent likes.
    share = raters * max(sums.sum(), recent.max()) / raters.sum()
    age = (share + _LIKELY * sigma) / (recent + _LIKELY * sigma)
    return Momentum(clock, 1.0, recent, raters, age)
