"""From noisy sums to the scale, the counts and the baselines. None of this costs privacy."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from quietpick.server.model.fitted import Baselines
from quietpick.server.privacy.noise import Noisy
from quietpick.server.privacy.settings import (
    AVERAGES_FACTOR,
    BOTTOMS,
    HEAVY_RATER,
    STEPS,
    TOPS,
    TYPICAL_RESIDUAL,
)
from quietpick.shared.release.model import Floats, Rows, Scale, Settings

_CLEAR = 4  # standard deviations: noise alone goes past that once in 30,000 times
_FALSE_ITEMS = 10  # how many of a public catalogue's items may look rated through noise alone
_FALSE_SHARE = 0.05  # and what share of a small one
_LEAST_SPREAD = 0.1  # so that noise cannot make a residual count for very much
# What to expect where the noise drowns the sums, on a scale from -1 to 1. These and the next three
# are round figures from the MovieLens, goodbooks and MovieTweetings corpora.
_USUAL_MEAN, _USUAL_SPREAD = 0.4, 0.4
_BIAS_SHARE = 0.4  # the spread of items' biases, over that of a person's ratings
_LINE_DOUBT = np.array([0.2, 0.08])  # how far the line of biases strays from 0: its height, slope
_HEAVY_TAIL = 1.3  # people's mean number of ratings, over the square of its mean root


def _last_clear(votes: Noisy, otherwise: int) -> int:
    """Return the last cell that clearly has votes."""
    clear = np.flatnonzero(votes.values > _CLEAR * votes.sigma)
    return int(clear[-1]) if len(clear) else otherwise


def standard_range(tops: Noisy, bottoms: Noisy) -> Scale:
    """Return the narrowest standard range that holds the ratings of all but a few people."""
    high = TOPS[_last_clear(Noisy(tops.values[:-1], tops.sigma), TOPS.index(5))]
    low = (*BOTTOMS, -high)[_last_clear(bottoms, 0)]
    if low > 0 and high not in (5, 10):
        low = 0
    return Scale(float(low), float(high))


def with_step(scale: Scale, steps: Noisy) -> Scale:
    """Give a range the finest step that people clearly use."""
    width = scale.high - scale.low
    step = (*STEPS, width / 100)[_last_clear(steps, 0)]
    return Scale(scale.low, scale.high, float(min(step, scale.low % 1 or step, width / 4)))


@dataclass(frozen=True)
class Averages:
    """`spread` is that of a person's ratings. A count times `raters_per_count` is in raters."""

    mean: float
    spread: float
    raters_per_count: float


def averages_of(sums: Noisy, people: float, scale: Scale, varied: bool) -> Averages:
    """Divide the sums by their weight. The noisier they are, the more the usual figures count."""
    weight, means, spreads, roots = sums.values
    weight, doubt = max(weight, 1e-9), (_CLEAR * sums.sigma) ** 2
    mean, spread = (
        (total * weight + usual * doubt) / (weight**2 + doubt)
        for total, usual in ((means, _USUAL_MEAN), (spreads, _USUAL_SPREAD))
    )
    root = HEAVY_RATER**0.5 * np.clip(max(roots, sums.sigma) / (AVERAGES_FACTOR * people), 0, 1)
    half = (scale.high - scale.low) / 2
    return Averages(
        scale.at(0.5) + half * float(np.clip(mean, -1, 1)) if varied else scale.high,
        half * float(np.clip(spread, _LEAST_SPREAD, 1)) if varied else 0.0,
        max(_HEAVY_TAIL * float(root), 1),
    )


def clearly_rated(counts: Noisy) -> Rows:
    """Return the items whose counts stand out of the noise, most rated first."""
    bar = -counts.sigma * ndtri(min(_FALSE_ITEMS / max(len(counts.values), 1), _FALSE_SHARE))
    order = np.argsort(-counts.values, kind="stable")
    return order[: np.count_nonzero(counts.values > bar)]


def expected_counts(counts: Noisy) -> Floats:
    """Return each true count's expectation, given the noisy counts of a whole catalogue.

    How many items have each small count is fitted by maximum likelihood (empirical Bayes). Counts
    far above the noise are left as they are.
    """
    units = counts.values / counts.sigma
    small = units < 2 * _CLEAR
    levels = np.linspace(0, 1, 60) ** 2 * 3 * _CLEAR
    seen, places, sizes = np.unique(units[small].round(1), return_inverse=True, return_counts=True)
    likelihood = np.exp(-((seen[:, None] - levels) ** 2) / 2)
    shares = np.ones(len(levels))
    for _ in range(100):  # stopping early keeps the fit smooth
        shares *= (sizes / (likelihood @ shares)) @ likelihood
    units[small] = (likelihood @ (shares * levels) / (likelihood @ shares))[places]
    return units * counts.sigma


def baselines_of(sums: Noisy, counts: Floats, raters: Floats, averages: Averages) -> Baselines:
    """Divide the residuals' sums by the counts, and draw each towards equally popular items'."""
    own = TYPICAL_RESIDUAL * sums.values / counts
    doubt = (TYPICAL_RESIDUAL * sums.sigma / counts) ** 2
    doubt += Settings.bias_shrinkage * _BIAS_SHARE**2 / raters
    weights, logs = 1 / (_BIAS_SHARE**2 + doubt), np.log(raters)
    centre = np.average(logs, weights=weights)
    terms = np.array([np.ones(len(logs)), logs - centre])
    height, slope = terms @ (weights * own) / (terms**2 @ weights + _LINE_DOUBT**-2)
    line = np.array([height, slope]) @ terms
    bias = line + (own - line) * weights * _BIAS_SHARE**2
    unit = averages.spread
    return Baselines(
        averages.mean,
        unit * bias,
        unit * (1 - _BIAS_SHARE**2) ** 0.5,
        (float(unit * (height - slope * centre)), float(unit * slope)),
    )
