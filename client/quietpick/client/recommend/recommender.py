"""The Python API, which the commands also call. Nothing here stores anything or uses a network."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, repeat
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from quietpick.client.recommend.filters import Filters
from quietpick.shared.errors import UserError
from quietpick.shared.release.file import Release, read_release
from quietpick.shared.release.model import Rows
from quietpick.shared.scoring.profile import Formula, Order, Profile, Ranking

Ratings = Mapping[str, float]
Times = Mapping[str, float | None]

_REASONS = 3
_ORDERS, _FORMULAS = tuple(Order), tuple(Formula)


class Reason(NamedTuple):
    """A rated item, and what it adds to a pick's affinity."""

    item_id: str
    title: str
    weight: float


@dataclass
class Pick:
    """`predicted` is None if the release was built without ratings.

    `evidence` is "personal", "weak" (ordered by predicted rating alone) or "not personal".
    """

    item_id: str
    title: str
    year: int | None
    predicted: float | None
    score: float
    evidence: str
    because: list[Reason]


class Term(NamedTuple):
    """A rated neighbour, its weight, and its pull on a prediction."""

    item_id: str
    title: str
    rating: float
    weight: float
    pull: float


class Explanation(NamedTuple):
    """predicted = baseline + the pulls + clipped, and score = max(affinity, 0) * trend * chance.

    `place` counts from 1 among the items allowed, and is None for one that is not among them.
    """

    item_id: str
    title: str
    year: int | None
    predicted: float | None
    baseline: float
    terms: list[Term]
    clipped: float
    place: int | None
    score: float
    affinity: float
    trend: float
    chance: float
    because: list[Reason]


class Recommender:
    """A release, ready to answer. Ratings map item ids to numbers on the release's scale.

    Ratings of items that the release lacks are passed over: any history holds some.
    """

    def __init__(self, release: Release) -> None:
        self.release = release
        self.scale = release.model.scale
        self._catalogue = release.catalogue
        ids, titles = (release.catalogue.columns[name] for name in ("item_id", "title"))
        self._name = lru_cache(2**14)(
            lambda row: (ids[row], titles[row], release.catalogue.year(row))
        )
        self._predicts = release.model.feedback == "ratings"

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Recommender":
        """Open and verify a `.qpk` file."""
        if not Path(path).is_file():
            raise UserError(f"{path} is not a file. Give the path of a .qpk release.")
        return cls(read_release(Path(path)))

    def recommend(
        self,
        ratings: Ratings,
        n: int = 10,
        *,
        rated_at: Times | None = None,
        filters: Filters | None = None,
        diverse: bool = False,
        formula: str = Formula.BASELINE,
        order: str = Order.SCORE,
    ) -> list[Pick]:
        """Return up to `n` unrated items, best first. `rated_at` holds Unix seconds."""
        return self.recommend_together(
            [ratings],
            n,
            rated_at=[rated_at],
            filters=filters,
            diverse=diverse,
            formula=formula,
            order=order,
        )

    def recommend_together(
        self,
        people: Sequence[Ratings],
        n: int = 10,
        *,
        rated_at: Sequence[Times | None] | None = None,
        filters: Filters | None = None,
        diverse: bool = False,
        formula: str = Formula.BASELINE,
        order: str = Order.SCORE,
    ) -> list[Pick]:
        """Recommend for several people at once. `predicted` is the lowest of theirs."""
        if n < 0 or not people or order not in _ORDERS:
            raise UserError(
                'Give someone\'s ratings, an n from 0 up, and order "score" or "predicted".'
            )
        times = rated_at or [None] * len(people)
        profiles = [self.profile(*person, formula) for person in zip(people, times, strict=True)]
        allowed = filters.allowed(self.release) if filters else None
        if len(profiles) == 1 and not diverse:
            return self._picks(profiles[0].rank(n, allowed, Order(order)), profiles)

        from quietpick.client.recommend import blending

        count = max(blending.POOL, 2 * n) if diverse else n
        if len(profiles) == 1:
            ranking = profiles[0].rank(count, allowed, Order(order))
        else:
            everything = Filters().allowed(self.release) if allowed is None else allowed
            ranking = blending.rank_together(profiles, count, everything, Order(order))
        return self._picks(
            blending.diversify(ranking, self.release, n) if diverse else ranking, profiles
        )

    def similar(
        self,
        item_ids: Iterable[str],
        n: int = 10,
        *,
        filters: Filters | None = None,
        diverse: bool = False,
    ) -> list[Pick]:
        """Recommend from a basket of items, as for someone who likes just those."""
        basket = dict.fromkeys(item_ids, self.scale.like)
        for item_id in basket:
            self._row(item_id)
        return self.recommend(basket, n, filters=filters, diverse=diverse)

    def predict(
        self, ratings: Ratings, item_ids: Iterable[str], *, formula: str = Formula.BASELINE
    ) -> list[float]:
        """Return a predicted rating for each id. An unknown one gets the user's baseline."""
        if not self._predicts:
            raise UserError(
                f"This release was built from {self.release.model.feedback}, not ratings, "
                "so it predicts none. Use recommend instead."
            )
        profile, rows = self.profile(ratings, None, formula), self._rows(item_ids)
        predicted = np.full(len(rows), profile.for_unknown_item())
        predicted[rows >= 0] = profile.predict(rows[rows >= 0])
        return list(predicted.tolist())

    def explain(
        self,
        ratings: Ratings,
        item_id: str,
        *,
        rated_at: Times | None = None,
        filters: Filters | None = None,
        formula: str = Formula.BASELINE,
    ) -> Explanation:
        """Return the terms behind one item's predicted rating and its place in the list."""
        profile, row = self.profile(ratings, rated_at, formula), self._row(item_id)
        rows, parts = np.array([row]), profile.terms(row)
        terms = [
            Term(key, title, ratings[key], weight, pull)
            for (key, title, _), weight, pull in zip(
                map(self._name, parts.rows.tolist()),
                parts.weights.tolist(),
                parts.pulls.tolist(),
                strict=True,
            )
        ]
        predicted = profile.predict(rows)
        return Explanation(
            *self._name(row),
            float(predicted[0]) if self._predicts else None,
            parts.baseline,
            terms,
            round(float(predicted[0] - parts.baseline - parts.pulls.sum()), 12) + 0.0,
            profile.place(row, (filters or Filters()).allowed(self.release)),
            float(profile.scores(rows, predicted)[0]),
            float(profile.affinity[row]),
            float(profile.trend(rows)[0]),
            float(profile.chance(predicted)[0]),
            self._reasons(profile.reasons(rows, 10)[0]),
        )

    def profile(
        self, ratings: Ratings, rated_at: Times | None = None, formula: str = Formula.BASELINE
    ) -> Profile:
        """Check ratings and prepare them for scoring. No error quotes a rating."""
        if formula not in _FORMULAS:
            raise UserError('The formula is "baseline" or "plain".')
        rows = self._rows(ratings)
        try:
            values = np.fromiter(ratings.values(), float, len(rows))
            times = np.array(list(map(rated_at.get, ratings)), float) if rated_at else None
        except (TypeError, ValueError, OverflowError):
            raise UserError("Each rating must be a number, and each time Unix seconds.") from None
        if not ((values >= self.scale.low) & (values <= self.scale.high)).all():
            raise UserError(f"A rating is off this release's scale. Convert them to {self.scale}.")
        known = rows >= 0
        if times is not None:
            times = np.where(np.isfinite(times), times, np.nan)[known]
        return Profile(self.release.model, rows[known], values[known], times, Formula(formula))

    def _rows(self, item_ids: Iterable[str]) -> Rows:
        ids = list(item_ids)
        rows = np.fromiter(map(self._catalogue.rows.get, ids, repeat(-1)), np.intp, len(ids))
        odd = [at for at in (rows < 0).nonzero()[0] if not isinstance(ids[at], str)]
        if odd or isinstance(item_ids, str):
            raise UserError('Item ids are strings, in a list or as keys: write "318", not 318.')
        return rows

    def _row(self, item_id: str) -> int:
        if item_id not in self._catalogue.rows:
            raise UserError("This release has no item with that id. Ids are strings; check it.")
        return self._catalogue.rows[item_id]

    def _reasons(self, votes: Iterable[tuple[int, float]]) -> list[Reason]:
        return [Reason(*self._name(row)[:2], weight) for row, weight in votes]

    def _picks(self, ranking: Ranking, profiles: list[Profile]) -> list[Pick]:
        most = max(_REASONS // len(profiles), 1)
        votes = zip(*(profile.reasons(ranking.rows, most) for profile in profiles), strict=True)
        columns = (ranking.rows.tolist(), ranking.predicted.tolist(), ranking.scores.tolist())
        return [
            Pick(
                *self._name(row),
                predicted if self._predicts else None,
                score,
                evidence.value,
                self._reasons(dict(chain(*each)).items()) if score else [],
            )
            for row, predicted, score, evidence, each in zip(
                *columns, ranking.evidence, votes, strict=True
            )
        ]
