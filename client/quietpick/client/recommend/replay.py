"""Replaying a dated history, to see how many of its later likes the picks would have foretold.

`quietpick check` and the benchmark over real diaries both call this module.
"""

import math
import time
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.picks import Replay
from quietpick.client.recommend.recommender import Recommender
from quietpick.client.recommend.request import Request
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import DAY
from quietpick.shared.scoring.history import History

PICKS = 20
MOST_CUTS = 10
LEAST_RATINGS = 15
"""A history is cut only on days that have at least this many ratings before them."""
_NEXT_TITLES = 30
_LIKE_QUANTILE = 0.4


class Cut(NamedTuple):
    """A day of a history, what was known `before` it, and the ratings of the `next` titles.

    `liked` are those of the next titles that reach the person's own 40th percentile.
    """

    now: float
    before: History
    next: dict[str, float]
    liked: list[str]

    @property
    def request(self) -> Request:
        """Ask for titles that were out by that year."""
        return Request(now=self.now, filters=Filters(years=(None, time.gmtime(self.now).tm_year)))


def replay(recommender: Recommender, history: History) -> Replay:
    """Cut a history after the end of the corpus if that is possible, and otherwise anywhere."""
    release = recommender.release
    later_cuts = cuts_of(history, recommender.scoring.facts.corpus_end)
    cuts = later_cuts or cuts_of(history, -math.inf)
    ours, popular, errors, errors_of_average = [], [], [], []
    for cut in cuts:
        if cut.liked:
            picks = recommender.picks([cut.before], PICKS, cut.request)
            ours.append(hits([pick.item_id for pick in picks], cut))
            popular.append(hits(most_rated(release, cut), cut))
        if release.model.feedback == "ratings":
            actual = np.array(list(cut.next.values()))
            errors += list(
                np.subtract(recommender.predictions(cut.before, cut.next, cut.request), actual)
            )
            errors_of_average += list(np.mean(list(cut.before.ratings.values())) - actual)
    return Replay(
        len(cuts),
        sum(len(cut.liked) for cut in cuts),
        sum(outcome.found for outcome in ours),
        sum(outcome.found for outcome in popular),
        _root_mean_square(errors),
        _root_mean_square(errors_of_average),
        sum(outcome.ndcg for outcome in ours) / max(len(ours), 1),
        sum(outcome.ndcg for outcome in popular) / max(len(popular), 1),
        knew_future=bool(cuts and not later_cuts),
    )


def cuts_of(history: History, after: float, most: int = MOST_CUTS) -> list[Cut]:
    """Cut a history at evenly spaced days of its own, which are later than the time `after`."""
    dated = sorted(
        ((at, key) for key, at in history.rated_at.items() if at is not None),
        key=lambda entry: entry[0],
    )
    if len(dated) <= LEAST_RATINGS:
        return []
    after = max(after, dated[LEAST_RATINGS - 1][0])
    days = sorted(day for day in {at // DAY * DAY for at, _ in dated} if day > after)
    count = min(most, len(days))
    moments = [days[number * len(days) // count] for number in range(count)]
    like = sorted(history.ratings.values())[math.ceil(_LIKE_QUANTILE * (len(history.ratings) - 1))]
    cuts = []
    for now, next_cut in pairwise([*moments, math.inf]):
        following = [key for at, key in dated if now <= at < next_cut][:_NEXT_TITLES]
        ratings = {key: history.ratings[key] for key in following}
        liked = [key for key in following if ratings[key] >= like]
        cuts.append(Cut(now, history.before(now), ratings, liked))
    return cuts


class Hits(NamedTuple):
    """How many of a cut's liked titles a list holds, and its NDCG."""

    found: int
    ndcg: float


def hits(item_ids: list[str], cut: Cut) -> Hits:
    discounts = 1 / np.log2(np.arange(PICKS) + 2)
    places = [place for place, key in enumerate(item_ids) if key in cut.liked]
    return Hits(len(places), float(discounts[places].sum() / discounts[: len(cut.liked)].sum()))


def most_rated(release: Release, cut: Cut) -> list[str]:
    """Return the list that knows nothing of the person but what they have already had."""
    catalogue, had = release.catalogue, {*cut.before.ratings, *cut.before.seen}
    rows = np.flatnonzero(catalogue.years <= time.gmtime(cut.now).tm_year)
    rows = rows[np.argsort(~release.model.popularity[rows], kind="stable")[: PICKS + len(had)]]
    item_ids = map(catalogue.columns["item_id"].__getitem__, rows.tolist())
    return [key for key in item_ids if key not in had][:PICKS]


def _root_mean_square(errors: list[float]) -> float | None:
    return float(np.sqrt(np.mean(np.square(errors)))) if errors else None
