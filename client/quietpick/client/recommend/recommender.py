"""Picks from a release and a history. Nothing here stores anything or uses a network."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from quietpick.client.errors import UnknownId
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.picks import Contribution, Explanation, Options, Pick, Reason, Term
from quietpick.client.recommend.rankings import Ranker, taken
from quietpick.client.recommend.request import (
    Items,
    Ratings,
    Request,
    check_count,
    checked_history,
    id_list,
    profile_of,
    rows_of,
)
from quietpick.shared.errors import UserError
from quietpick.shared.release.file import Release, read_release
from quietpick.shared.release.model import Rows
from quietpick.shared.scoring.details import in_common
from quietpick.shared.scoring.history import History, Times
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Evidence, Order, Profile, Ranking
from quietpick.shared.scoring.rules import Rules

_REASONS = 3
_REASONS_EXPLAINED = 10
_EXACT_PLACES = 200  # further down, `explain` gives the place by score, which the rules barely move


class _Name(NamedTuple):
    item_id: str
    title: str
    year: int | None
    by: str


class _List(NamedTuple):
    """The `rows` to offer, and for each the item that `earned` its place: usually itself."""

    rows: Rows
    earned: Ranking


class _Standing(NamedTuple):
    """As in an `Explanation`."""

    place: int | None
    absent: str = ""
    after: str = ""


class Recommender:
    """A release, ready to answer. Ratings map item ids to numbers on the release's scale.

    Items that the release lacks are passed over in a history: any history holds some.
    """

    def __init__(self, release: Release) -> None:
        self.release = release
        self.scale = release.model.scale
        self.rules = Rules(release.catalogue)
        self._name = lru_cache(2**14)(self._name_of)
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
        seen: Items = (),
        watchlist: Items = (),
        **options: Unpack[Options],
    ) -> list[Pick]:
        """Return up to `n` items that are neither rated nor seen, best first."""
        history = checked_history(ratings, rated_at, seen, watchlist)
        return self.picks([history], n, Request.of(options))

    def recommend_together(
        self,
        people: Sequence[Ratings],
        n: int = 10,
        *,
        rated_at: Sequence[Times | None] | None = None,
        seen: Sequence[Items] | None = None,
        watchlist: Sequence[Items] | None = None,
        **options: Unpack[Options],
    ) -> list[Pick]:
        """Recommend for several people at once. `predicted` is the lowest of theirs."""
        count = len(people) if isinstance(people, Sequence) else 0
        lists = (rated_at, seen, watchlist)
        if not count or any(
            it and (not isinstance(it, Sequence) or len(it) != count) for it in lists
        ):
            raise UserError(
                "Give a list of at least one person's ratings. `rated_at`, `seen` and `watchlist` "
                "are then lists with one entry for each person."
            )
        group = map(
            checked_history,
            people,
            rated_at or [None] * count,
            seen or [()] * count,
            watchlist or [()] * count,
        )
        return self.picks(list(group), n, Request.of(options))

    def picker(self, person: History) -> Callable[[int, float, Filters], list[Pick]]:
        """Return a function from a count, a novelty and filters to picks. It scores only once."""
        usual = Request.of({})
        profile = profile_of(self.release, person, usual)

        def pick(n: int, novelty: float, filters: Filters) -> list[Pick]:
            profile.novelty = novelty  # nothing that a profile remembers depends on it
            return self._picks([profile], n, usual._replace(filters=filters))

        return pick

    def similar(
        self, item_ids: Iterable[str], n: int = 10, **options: Unpack[Options]
    ) -> list[Pick]:
        """Recommend from a basket of items, as for someone who likes just those, in any year."""
        basket = {self._name(self.row(key)).item_id: self.scale.like for key in id_list(item_ids)}
        return self.picks([History(basket)], n, Request.of(options)._replace(all_time=True))

    def predict(
        self,
        ratings: Ratings,
        item_ids: Iterable[str],
        *,
        rated_at: Times | None = None,
        now: float | None = None,
        formula: str = Formula.BASELINE,
    ) -> list[float]:
        """Return a predicted rating for each id. An unknown one gets the user's baseline."""
        request = Request.of({"now": now, "formula": formula})
        return self.predictions(checked_history(ratings, rated_at, (), ()), item_ids, request)

    def predictions(
        self, history: History, item_ids: Iterable[str], request: Request
    ) -> list[float]:
        """Do what `predict` does, for a whole history and a checked request."""
        if not self._predicts:
            raise UserError(
                f"This release was built from {self.release.model.feedback}, not ratings, "
                "so it predicts none. Ask for picks instead."
            )
        profile, rows = (
            profile_of(self.release, history, request),
            rows_of(self.release.catalogue, item_ids),
        )
        predicted = np.full(len(rows), profile.for_unknown_item())
        predicted[rows >= 0] = profile.predict(rows[rows >= 0])
        return list(predicted.tolist())

    def explain(
        self,
        ratings: Ratings,
        item_id: str,
        *,
        rated_at: Times | None = None,
        seen: Items = (),
        watchlist: Items = (),
        **options: Unpack[Options],
    ) -> Explanation:
        """Return the terms behind one item's predicted rating and its place in the list."""
        history = checked_history(ratings, rated_at, seen, watchlist)
        return self.explanation(history, item_id, Request.of(options))

    def explanation(self, history: History, item_id: str, request: Request) -> Explanation:
        """Do what `explain` does, for a whole history and a checked request."""
        request, row = request.without([*history.hidden, *history.doubtful]), self.row(item_id)
        profile, ratings = profile_of(self.release, history, request), history.ratings
        rows, parts, name = np.array([row]), profile.terms(row), self._name(row)
        neighbours = zip(
            map(self._name, parts.rows.tolist()),
            parts.weights.tolist(),
            parts.pulls.tolist(),
            strict=True,
        )
        predicted = profile.predict(rows)
        (evidence,) = profile.evidence(rows)
        standing = self._standing(profile, row, request)
        return Explanation(
            name.item_id,
            name.title,
            name.year,
            predicted=float(predicted[0]) if self._predicts else None,
            baseline=parts.baseline,
            terms=[
                Term(it.item_id, it.title, ratings[it.item_id], weight, pull)
                for it, weight, pull in neighbours
            ],
            clipped=round(float(predicted[0] - parts.baseline - parts.pulls.sum()), 12) + 0.0,
            place=standing.place,
            score=float(profile.scores(rows, predicted)[0]),
            affinity=float(profile.affinity[row]),
            trend=float(profile.trend(rows)[0]),
            chance=float(profile.chance(predicted)[0]),
            because=self._with_shared(
                row, self._reasons([profile], rows, _REASONS_EXPLAINED)[0], evidence
            ),
            signals=[
                Contribution("affinity", float(np.log(max(profile.affinity[row], 1e-3)))),
                Contribution("rating", float(np.log(profile.chance(predicted)[0]))),
                Contribution("momentum", float(np.log(profile.trend(rows)[0]))),
            ],
            base=float(profile.base(rows)[0]),
            evidence=evidence.value,
            absent=standing.absent,
            after=standing.after,
        )

    def profile(
        self, ratings: Ratings, rated_at: Times | None = None, **options: Unpack[Options]
    ) -> Profile:
        """Check ratings and prepare them for scoring."""
        return profile_of(self.release, History(ratings, rated_at or {}), Request.of(options))

    def row(self, item_id: str) -> int:
        if not isinstance(item_id, str):
            raise UnknownId('An item\'s id is a string: write "318", not 318.')
        if item_id not in self.release.catalogue.rows:
            raise UnknownId(f"No item has the id {item_id!r}.")
        return self.release.catalogue.rows[item_id]

    def picks(self, people: Sequence[History], n: int, request: Request) -> list[Pick]:
        """Do what `recommend_together` does, for whole histories and a checked request."""
        request = request.without(
            key for person in people for key in (*person.hidden, *person.doubtful)
        )
        profiles = [profile_of(self.release, person, request) for person in people]
        voters = [profile for profile in profiles if len(profile.had)] or profiles[:1]
        picks = self._picks(voters, n, request)
        for pick in picks:
            pick.on_watchlist = pick.item_id in people[0].watchlist
        return picks

    def _picks(self, profiles: list[Profile], n: int, request: Request) -> list[Pick]:
        check_count(n, "The number of picks")
        most = len(self.release.catalogue)
        rows, earned = self._list(profiles, min(n * request.page, most), request)
        page = slice(min(n * (request.page - 1), most), None)
        predicted = earned.predicted[page]
        if rows is not earned.rows:
            predicted = np.min([profile.predict(rows[page]) for profile in profiles], axis=0)
        picks = []
        for row, earner, rating, score, evidence, because in zip(
            rows[page].tolist(),
            earned.rows[page].tolist(),
            predicted.tolist(),
            earned.scores[page].tolist(),
            earned.evidence[page],
            self._reasons(profiles, earned.rows[page], max(_REASONS // len(profiles), 1)),
            strict=True,
        ):
            key, title, year, by = self._name(row)
            because = self._with_shared(earner, because, evidence)
            leads_to = "" if earner == row else self._name(earner).title
            picks.append(
                Pick(
                    key,
                    title,
                    year,
                    rating if self._predicts else None,
                    score,
                    evidence.value,
                    because,
                    by,
                    leads_to,
                )
            )
        return picks

    def _list(self, profiles: list[Profile], n: int, request: Request) -> _List:
        filters = request.filters
        allowed = filters.allowed(self.release) if filters else None
        rank = self._ranker(profiles, allowed, request)
        if not self._is_ruled(request):
            ranking = rank(n)
            return _List(ranking.rows, ranking)
        rank, asked = cache(rank), [0]

        def best(count: int) -> Rows:
            asked.append(count)
            return rank(count).rows

        had = {row for profile in profiles for row in profile.had.tolist()}
        places = self.rules.arrange(best, n, had, allowed, limited=not (filters and filters.by))
        rows, earned_at = np.array(places, np.intp).reshape(-1, 2).T
        earned = taken(rank(asked[-1]), earned_at)
        return _List(earned.rows if (rows == earned.rows).all() else rows, earned)

    def _is_ruled(self, request: Request) -> bool:
        """Candidates that were named are only put in order."""
        return self.rules.apply and not (request.filters and request.filters.only is not None)

    def _ranker(
        self, profiles: list[Profile], allowed: NDArray[np.bool_] | None, request: Request
    ) -> Ranker:
        """Return a function that gives the first so many items, before the list rules."""
        order = Order(request.order)
        if len(profiles) == 1 and not request.diverse:
            return lambda count: profiles[0].rank(count, allowed, order)

        from quietpick.client.recommend import blending

        rank = blending.group_ranker(profiles, allowed, order)
        return blending.varied_ranker(rank, self.release) if request.diverse else rank

    def _standing(self, profile: Profile, row: int, request: Request) -> _Standing:
        everything = np.ones(len(self.release.catalogue), bool)
        allowed = request.filters.allowed(self.release) if request.filters else everything
        place = profile.place(row, allowed)
        if place is None:
            return _Standing(None, profile.source(row).value if row in profile.had else "excluded")
        if not self._is_ruled(request):
            return _Standing(place)
        listed = self._list([profile], _EXACT_PLACES, request).rows.tolist()
        if row in listed:
            return _Standing(listed.index(row) + 1)
        offers = self.rules.series.offers(row, set(profile.had.tolist()))
        if offers[:1] != [row]:
            return _Standing(None, "series", self._name(offers[0]).title if offers else "")
        return _Standing(max(place, len(listed) + 1))

    def _reasons(self, profiles: list[Profile], rows: Rows, most: int) -> list[list[Reason]]:
        found: list[dict[int, Reason]] = [{} for _ in rows]
        for profile in profiles:
            for reasons, votes in zip(found, profile.reasons(rows, most), strict=True):
                for row, weight in votes:
                    name = self._name(row)
                    reasons[row] = Reason(
                        name.item_id, name.title, weight, profile.source(row).value
                    )
        return [list(reasons.values()) for reasons in found]

    def _with_shared(self, row: int, reasons: list[Reason], evidence: Evidence) -> list[Reason]:
        """Keep the reasons of a personal pick. Where it rests on details, say what each shares."""
        if evidence != "details":
            return reasons if evidence is Evidence.PERSONAL else []
        item = self.release.catalogue.item
        return [
            it._replace(shared=in_common(item(row), item(self.row(it.item_id)))) for it in reasons
        ]

    def _name_of(self, row: int) -> _Name:
        catalogue = self.release.catalogue
        columns, makers = (
            catalogue.columns,
            catalogue.values("authors", row) or catalogue.values("directors", row),
        )
        return _Name(
            columns["item_id"][row], columns["title"][row], catalogue.year(row), "".join(makers[:1])
        )
