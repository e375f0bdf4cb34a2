"""Which measurements a protected build takes, in what order, and with what shares of the budget.

Every choice here follows from earlier noisy results. Most follow the corpus's `size`, which is
its people times mu: twice the people with half the mu have the same signal over noise.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from quietpick.server.model.fitted import FLOOR, Baselines
from quietpick.server.model.method import Method
from quietpick.server.model.protected import estimates
from quietpick.server.model.protected.estimates import Averages
from quietpick.server.model.protected.measurements import Gram, Measurements
from quietpick.server.model.time.momentum import Momentum, from_noisy, noisy_clock
from quietpick.server.privacy.boundary import Boundary, Centring
from quietpick.server.privacy.shrinking import Shrinking
from quietpick.shared.release.model import DAY, Floats, Scale

# These were tuned for NDCG@10 at epsilon 4; docs/privacy.md names the corpora.
PEOPLE_SHARE = 0.003
OVERALL_SHARES = (0.0005, 0.04)  # the least and the most for each sum about the scale
OVERALL_NOISE = 1 / 50  # the noise to aim for on those sums, as a share of the people
COUNT_SHARES = (0.1, 0.45)
COUNT_SIZES = {True: 160, False: 400}  # the counts' share is this over the size; True is public
BIAS_SHARE = 0.05
WEEKS_SHARE, RECENT_SHARE = 0.015, 0.05
LEAST_DATED_SIZE = 1500  # under this, hardly any week has enough people to stand out
LEAST_SIZES = {True: 130, False: 280}  # under this, pairs are all noise and are not measured
HEAD_POWER = 0.7  # the head has at most size ^ this items
HEAD_BAR = 0.4  # and the last count in a head of h items is at least this times sigma sqrt(h)
LARGEST_HEAD = 2500  # bounds the time, which grows as its cube


def measure(
    boundary: Boundary,
    feedback: str,
    declared: Scale | None,
    method: Method,
    listed: Collection[str],
    largest_head: int,
) -> Measurements:
    """Spend the boundary's budget. `listed` are the catalogue's ids.

    `feedback` follows from the corpus's columns, and `declared` is the range that the operator
    gave, if any. Neither depends on anyone's ratings.
    """
    budget, privacy = boundary.budget, boundary.privacy
    census = boundary.people(PEOPLE_SHARE)
    people = max(float(census.values.sum()), census.sigma)
    size, varied = people * budget.mu, feedback != "events"
    overall = float(np.clip((OVERALL_NOISE * size) ** -2, *OVERALL_SHARES))
    scale = _scale(boundary, overall, feedback, declared)
    sums = boundary.averages(overall, scale.low, scale.high)
    averages = estimates.averages_of(sums, people, scale, varied)

    paired = size >= LEAST_SIZES[privacy.public_catalogue]
    share = budget.left - BIAS_SHARE * varied
    if paired:
        share = _count_share(size, privacy.public_catalogue)
    ids, counts, raters, faint_raters = _items(boundary, share, listed, method, averages, people)

    baselines = Baselines(averages.mean, np.zeros(len(ids)), averages.spread)
    if varied and ids:
        sums = boundary.residuals(min(BIAS_SHARE, budget.left), ids, _centring(scale, baselines))
        baselines = estimates.baselines_of(sums, counts, raters, averages)

    momentum = None
    _, dated = census.values
    if method.similarity.uses_dates and ids and dated * budget.mu >= LEAST_DATED_SIZE and paired:
        momentum = _momentum(boundary, ids, raters, scale)

    gram = None
    if paired:
        head = method.head or _head_size(size, counts, budget.sigma(budget.left))
        head = min(head, len(ids), largest_head, LARGEST_HEAD)
        if head > 1:
            shrinking, similarity = Shrinking.along(counts[:head]), method.similarity
            strengths = _centring(scale, baselines), similarity.enthusiasm or 0, similarity.learns
            sums = boundary.gram(budget.left, ids[:head], *strengths, shrinking)
            gram = Gram(sums, shrinking)
    return Measurements(
        boundary.guarantee,
        people,
        feedback,
        scale,
        ids,
        raters,
        faint_raters,
        baselines,
        momentum,
        gram,
    )


def largest_count_noise(people: int, mu: float, feedback: str, declared: Scale | None) -> float:
    """Return the most noise that `measure` is likely to put on the counts of private items."""
    size = people * mu + 4 * (2 / PEOPLE_SHARE) ** 0.5  # four standard deviations of the census
    overall_sums = 1 if feedback != "ratings" else 2 if declared else 4
    share = (
        1 - PEOPLE_SHARE - overall_sums * OVERALL_SHARES[1] - BIAS_SHARE * (feedback != "events")
    )
    if size >= LEAST_SIZES[False]:
        share = _count_share(size, public_catalogue=False)
    return float(1 / (mu * share**0.5))


def _count_share(size: float, public_catalogue: bool) -> float:
    return float(np.clip(COUNT_SIZES[public_catalogue] / size, *COUNT_SHARES))


def _centring(scale: Scale, baselines: Baselines) -> Centring:
    return Centring(scale.low, scale.high, baselines.mean, baselines.spread, baselines.bias)


def _scale(boundary: Boundary, share: float, feedback: str, scale: Scale | None) -> Scale:
    if scale and feedback != "ratings":
        return scale
    scale = scale or estimates.standard_range(boundary.tops(share), boundary.bottoms(share))
    return estimates.with_step(scale, boundary.steps(share))


class _ChosenItems(NamedTuple):
    """The clearly rated items, most rated first, and a guess at the raters of the others."""

    ids: list[str]
    counts: Floats
    raters: Floats
    faint_raters: dict[str, float]


def _items(
    boundary: Boundary,
    share: float,
    listed: Collection[str],
    method: Method,
    averages: Averages,
    people: float,
) -> _ChosenItems:
    ids, noisy = boundary.items(share, listed)
    counts = estimates.expected_counts(noisy) if boundary.privacy.public_catalogue else noisy.values
    raters = np.clip(counts * averages.raters_per_count, 1, max(people, 1))
    clear = estimates.clearly_rated(noisy)
    # The most rated item always stays, so that noise does not decide whether there is a release.
    clear = clear[: max(np.count_nonzero(raters[clear] >= (method.min_raters or 0)), 1)]
    faint = np.setdiff1d(np.flatnonzero(raters >= max(method.min_raters or 0, FLOOR)), clear)
    faint_raters = {ids[at]: float(raters[at]) for at in faint}
    return _ChosenItems([ids[at] for at in clear], counts[clear], raters[clear], faint_raters)


def _momentum(boundary: Boundary, ids: list[str], raters: Floats, scale: Scale) -> Momentum | None:
    clock = noisy_clock(*boundary.last_weeks(WEEKS_SHARE))
    if clock is None:
        return None
    likes = boundary.recent_likes(RECENT_SHARE, ids, scale.like, clock.end, clock.half_life * DAY)
    return from_noisy(*likes, raters, clock)


def _head_size(size: float, counts: Floats, sigma: float) -> int:
    """Each further item adds noise to every row, so it must be rated enough to be worth that."""
    bars = HEAD_BAR * sigma * np.sqrt(np.arange(len(counts)) + 1)
    return int(min(np.count_nonzero(counts >= bars), size**HEAD_POWER))
