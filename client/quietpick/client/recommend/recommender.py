"""Picks from a release and a history. Nothing here stores anything or uses a network."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np

from quietpick.client.errors import UnknownId
from quietpick.client.recommend.lists import PickList, Scoring
from quietpick.client.recommend.picks import Contribution, Explanation, Options, Pick, Term
from quietpick.client.recommend.reasons import grounds_of
from quietpick.client.recommend.request import (
    Items,
    Ratings,
    Request,
    check_count,
    history_of,
    id_list,
    profile_of,
    rows_of,
)
from quietpick.shared.errors import UserError
from quietpick.shared.release.file import Release, read_release
from quietpick.shared.release.model import DAY, Rows
from quietpick.shared.scoring.history import History, Times
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Profile

_REASONS = 3


class Recommender:
    """A release, ready to answer. Ratings map item ids to numbers on the release's scale.

    Items that the release lacks are passed over in a history: any history holds some.
    """

    def __init__(self, release: Release) -> None:
        self.release, self.scale = release, release.model.scale
        self.scoring = Scoring(release)
        self.rules = self.scoring.rules
        self._predicts = release.model.feedback == "ratings"
        self._last: tuple[History, object, Profile] | None = None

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
        return self.picks([history_of(ratings, rated_at, seen, watchlist)], n, Request.of(options))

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
        """Recommend for several people at once. `predicted` is the lowest of theirs.

        Reasons call the second person "person 2", and so on.
        """
        count = len(people) if isinstance(people, Sequence) else 0
        lists = [given for given in (rated_at, seen, watchlist) if given]
        if not count or not all(
            isinstance(each, Sequence) and len(each) == count for each in lists
        ):
            raise UserError(
                "Give a list of at least one person's ratings. `rated_at`, `seen` and `watchlist` "
                "are then lists with one entry for each person."
            )
        first, *others = map(
            history_of,
            people,
            rated_at or [None] * count,
            seen or [()] * count,
            watchlist or [()] * count,
        )
        others = [other._replace(name=f"person {number}") for number, other in enumerate(others, 2)]
        return self.picks([first, *others], n, Request.of(options))

    def similar(
        self, item_ids: Iterable[str], n: int = 10, **options: Unpack[Options]
    ) -> list[Pick]:
        """Return the items that are most like these. The list is short if few are known to be."""
        request = Request.of(options)._replace(all_time=True)
        named = [*id_list(item_ids), *request.like]
        rows = self._rows(named)
        fan = History(dict.fromkeys(named, self.scale.like))
        profile = profile_of(self.scoring.facts, fan, request)
        return self._page(PickList(self.scoring, [profile], request, rows, False), [fan], n)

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
        return self.predictions(history_of(ratings, rated_at), item_ids, request)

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
        history = history_of(ratings, rated_at, seen, watchlist)
        return self.explanation(history, item_id, Request.of(options))

    def row(self, item_id: str) -> int:
        if not isinstance(item_id, str):
            raise UnknownId('An item\'s id is a string: write "318", not 318.')
        if item_id not in self.release.catalogue.rows:
            raise UnknownId(f"No item has the id {item_id!r}.")
        return self.release.catalogue.rows[item_id]

    # The same, for whole histories and a checked request. `Library` calls these.

    def picks(self, people: Sequence[History], n: int, request: Request) -> list[Pick]:
        """Someone who has had nothing yet has no say in a group, but for what they hid."""
        request = request.without(key for each in people for key in (*each.hidden, *each.doubtful))
        profiles = [self.profile(person, request) for person in people]
        voting = [at for at, profile in enumerate(profiles) if len(profile.had.rows)] or [0]
        picks = PickList(
            self.scoring, [profiles[at] for at in voting], request, self._rows(request.like)
        )
        page = self._page(picks, [people[at] for at in voting], n)
        for pick in page:
            pick.on_watchlist = pick.item_id in people[0].watchlist
        return page

    def predictions(
        self, history: History, item_ids: Iterable[str], request: Request
    ) -> list[float]:
        if not self._predicts:
            raise UserError(
                f"This release was built from {self.release.model.feedback}, not ratings, "
                "so it predicts none. Ask for picks instead."
            )
        profile, rows = self.profile(history, request), rows_of(self.release.catalogue, item_ids)
        predicted = np.full(len(rows), profile.for_unknown_item())
        predicted[rows >= 0] = profile.predict(rows[rows >= 0])
        return list(predicted.tolist())

    def explanation(self, history: History, item_id: str, request: Request) -> Explanation:
        request, row = request.without([*history.hidden, *history.doubtful]), self.row(item_id)
        profile, columns = self.profile(history, request), self.release.catalogue.columns
        picks = PickList(self.scoring, [profile], request, self._rows(request.like))
        added = profile.contributions(row)
        added |= {name: float(values[row]) for name, values in picks.adjustments.items()}
        position, parts = picks.position_of(row), profile.terms(row)
        (grounds,) = grounds_of(picks, [""], np.array([row]), _REASONS)
        predicted = float(profile.predict(np.array([row]))[0])
        terms = [
            Term(
                key := columns["item_id"][other],
                columns["title"][other],
                history.ratings[key],
                weight,
                pull,
            )
            for other, weight, pull in zip(
                parts.rows.tolist(), parts.weights.tolist(), parts.pulls.tolist(), strict=True
            )
        ]
        return Explanation(
            item_id,
            columns["title"][row],
            self.release.catalogue.year(row),
            predicted=predicted if self._predicts else None,
            baseline=parts.baseline,
            terms=terms,
            clipped=round(float(predicted - parts.baseline - parts.pulls.sum()), 12) + 0.0,
            place=position.place,
            score=sum(added.values()),
            signals=[Contribution(name, value) for name, value in added.items() if value],
            because=grounds.because,
            evidence=grounds.evidence.value,
            merit=grounds.merit.value,
            absent=position.absent,
            after="" if position.after is None else columns["title"][position.after],
        )

    def profile(self, history: History, request: Request) -> Profile:
        """Check a history and prepare it for scoring.

        The last profile is kept, so that several lists for one history are scored only once.
        """
        last, terms = self._last, (request.now // DAY, request.all_time, request.formula)
        if not last or last[0] is not history or last[1] != terms:
            self._last = last = history, terms, profile_of(self.scoring.facts, history, request)
        return last[2]

    def _rows(self, item_ids: Iterable[str]) -> Rows:
        return np.array(sorted(set(map(self.row, item_ids))), np.intp)

    def _page(self, picks: PickList, people: Sequence[History], n: int) -> list[Pick]:
        """Describe the `n` picks on the page that the list's request asks for."""
        check_count(n, "The number of picks")
        catalogue, most, page = self.release.catalogue, len(picks.allowed), picks.request.page
        rows, earned = picks.offers(min(n * page, most))
        shown = np.arange(min(n * (page - 1), len(rows)), len(rows))
        rows, earned, titles = rows[shown], earned.take(shown), catalogue.columns["title"]
        predicted = np.min([profile.predict(rows) for profile in picks.profiles], axis=0)
        names = [person.name for person in people]
        all_grounds = grounds_of(picks, names, earned.rows, max(_REASONS // len(people), 1))
        return [
            Pick(
                catalogue.columns["item_id"][row],
                titles[row],
                catalogue.year(row),
                float(predicted[at]) if self._predicts else None,
                float(earned.scores[at]),
                grounds.evidence.value,
                grounds.because,
                by="".join(
                    (catalogue.values("authors", row) or catalogue.values("directors", row))[:1]
                ),
                leads_to="" if earned.rows[at] == row else titles[earned.rows[at]],
                matched=tuple(picks.relevance.words(row)) if picks.relevance else (),
                merit=grounds.merit.value,
            )
            for at, (row, grounds) in enumerate(zip(rows.tolist(), all_grounds, strict=True))
        ]
