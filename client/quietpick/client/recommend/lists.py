"""Making one list: its candidates, their order, and then the list rules."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from quietpick.client.recommend.relevance import Relevance
from quietpick.client.recommend.request import Request
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Floats, Rows
from quietpick.shared.scoring.adjustments import for_novelty, weekly_noise
from quietpick.shared.scoring.facts import ItemFacts
from quietpick.shared.scoring.likeness import Likeness
from quietpick.shared.scoring.profile import Order, Profile, Ranking
from quietpick.shared.scoring.rules import Rules

if TYPE_CHECKING:
    from quietpick.client.recommend.blending import Ranker

_EXACT_PLACES = 200  # further down, a place is that by score, which the rules barely move
# A person's scores span more than likeness does, so likeness is raised to this power. With less,
# their favourite of a title's far neighbours beats its sequel; with more, everyone gets one list.
_LIKENESS_POWER = 2


class Scoring:
    """A release, with all that is worked out from it once and serves every request."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.facts = ItemFacts(release.model, release.catalogue, release.about.built)
        self.rules = Rules(release.catalogue)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.facts)


class Offers(NamedTuple):
    """The `rows` to offer, and for each the item that `earned` its place: usually itself."""

    rows: Rows
    earned: Ranking


class ListPosition(NamedTuple):
    """An item's `place` from 1, or else why it is `absent`, and the row that comes before it."""

    place: int | None
    absent: str = ""
    after: int | None = None


class PickList:
    """The list that a request gives to one person, or to a group.

    `named` are the rows that the picks should be like. Unless the list is `personal`, that
    likeness alone orders it.
    """

    def __init__(
        self,
        scoring: Scoring,
        profiles: Sequence[Profile],
        request: Request,
        named: Rows,
        personal: bool = True,
    ) -> None:
        self.scoring, self.profiles, self.request = scoring, profiles, request
        self.named, self.personal = named, personal
        self._had = set(np.concatenate([named, *(each.had.rows for each in profiles)]).tolist())
        self.allowed = request.filters.allowed(scoring.release)
        self.adjustments: dict[str, Floats] = {}
        """What the request adds to each item's score, by the name of its keyword."""
        self.relevance: Relevance | None = None
        if request.about.strip():
            from quietpick.client.recommend.about import relevance_of

            self.relevance = relevance_of(scoring.release, request.about)
            self.allowed &= self.relevance.fit > 0
            self.adjustments["about"] = _log(self.relevance.fit)
        # The first volume of a series may stand in for a later one that is a candidate.
        self.candidates = self.allowed
        if len(named) or not personal:
            likeness = scoring.likeness.to_basket(named)
            self.candidates = self.allowed & (likeness > 0)
            self.adjustments["like"] = _LIKENESS_POWER * _log(likeness)
        if request.novelty:
            scores = profiles[0].rough_scores() if personal else self.adjustments["like"]
            self.adjustments["novelty"] = for_novelty(profiles[0], scores, request.novelty)
        if request.fresh:
            self.adjustments["fresh"] = weekly_noise(scoring.facts.items, request.now)

    @cached_property
    def _added(self) -> Floats:
        return sum(self.adjustments.values(), np.zeros(len(self.allowed)))

    @cached_property
    def _ranker(self) -> "Ranker":
        """A function that gives the first so many items, before the list rules."""
        profile, order = self.profiles[0], Order(self.request.order)

        def rank(count: int) -> Ranking:
            if self.personal:
                return profile.rank(count, self.candidates, order, self._added)
            rows = np.flatnonzero(self.candidates)
            merit = self._added[rows] if order is Order.SCORE else profile.predict(rows)
            return Ranking(rows, self._added[rows]).take(np.argsort(-merit, kind="stable")[:count])

        if len(self.profiles) == 1 and not self.request.diverse:
            return cache(rank)

        from quietpick.client.recommend import blending

        ranker: Ranker = rank
        if len(self.profiles) > 1:
            ranker = blending.group_ranker(self.profiles, self.candidates, order, self._added)
        if self.request.diverse:
            ranker = blending.varied_ranker(ranker, self.scoring.release)
        return cache(ranker)

    @property
    def _is_ruled(self) -> bool:
        """Candidates that were given by id are only put in order."""
        return self.scoring.rules.apply and self.request.filters.only is None

    def offers(self, n: int) -> Offers:
        """Return the first `n` places of the list."""
        if not self._is_ruled:
            return Offers(self._ranker(n).rows, self._ranker(n))
        counts = [0]

        def best(count: int) -> Rows:
            counts.append(count)
            return self._ranker(count).rows

        limited = not self.request.filters.by
        places = self.scoring.rules.arrange(best, n, self._had, self.allowed, limited)
        rows, earned_at = np.array(places, np.intp).reshape(-1, 2).T
        return Offers(rows, self._ranker(counts[-1]).take(earned_at))

    def position_of(self, row: int) -> ListPosition:
        """Say where an item stands in one person's list."""
        profile = self.profiles[0]
        place = profile.place(row, self.candidates, self._added)
        if place is None:
            return ListPosition(
                None, profile.told(row).value if row in profile.had.rows else "excluded"
            )
        listed = self.offers(_EXACT_PLACES).rows.tolist()
        if row in listed:
            return ListPosition(listed.index(row) + 1)
        offers = self.scoring.rules.series.offers(row, self._had) if self._is_ruled else [row]
        if offers[:1] != [row]:
            return ListPosition(None, "series", offers[0] if offers else None)
        return ListPosition(max(place, len(listed) + 1))


def _log(fit: Floats) -> Floats:
    """Take a finite log. An item whose fit is 0 is no candidate, so its value decides nothing."""
    return np.log(np.maximum(fit, 1e-30))
