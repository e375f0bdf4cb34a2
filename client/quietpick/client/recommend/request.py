"""Checking a request for picks, and turning a person's history into a profile to score."""

import time
from collections.abc import Collection, Iterable, Mapping
from itertools import repeat
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from quietpick.client.recommend.filters import Filters
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import Floats, Rows
from quietpick.shared.scoring.facts import ItemFacts
from quietpick.shared.scoring.history import History, Times
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Order, Profile
from quietpick.shared.scoring.votes import NO_ROWS, DatedRows

Ratings = Mapping[str, float]
Items = Collection[str] | Times
"""Item ids, or a mapping of them to Unix seconds."""

_OPTIONAL = ("filters", "now", "about", "like")  # for these, None stands for the default
_LAST_MOMENT = 2**38  # in the year 10680; a larger time is most likely in milliseconds


class Request(NamedTuple):
    """The keywords that shape a list, with their defaults. docs/python.md describes each."""

    page: int = 1
    filters: Filters = Filters()
    novelty: float = 0.0
    diverse: bool = False
    now: float = 0.0
    all_time: bool = False
    formula: str = Formula.BASELINE
    order: str = Order.SCORE
    about: str = ""
    like: Collection[str] = ()
    fresh: bool = False

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Request":
        """Check a caller's keywords. Without `now`, the request is for the present moment."""
        given = {
            name: value
            for name, value in keywords.items()
            if value is not None or name not in _OPTIONAL
        }
        request = cls(**{"now": time.time(), **given})
        check_count(request.page, "A page", 1)
        if request.order not in list(Order) or request.formula not in list(Formula):
            raise UserError(
                'The order is "score" or "predicted", and the formula "baseline" or "plain".'
            )
        if not (isinstance(request.novelty, Real) and 0 <= request.novelty <= 1):
            raise UserError("Novelty is a number from 0, for the best-known picks, to 1.")
        if not isinstance(request.filters, Filters):
            raise UserError("Give the filters as a quietpick.client.Filters.")
        request.filters.check()
        if not isinstance(request.about, str):
            raise UserError('Say what the picks should be about in one string, such as "heist".')
        if not (isinstance(request.now, Real) and abs(request.now) < _LAST_MOMENT):
            raise UserError("Give `now` in Unix seconds.")
        return request._replace(like=id_list(request.like))

    def without(self, item_ids: Iterable[str]) -> "Request":
        """Narrow the request by leaving these items out."""
        return self._replace(filters=self.filters.without(item_ids))


def history_of(
    ratings: Ratings, rated_at: Times | None, seen: Items = (), watchlist: Items = ()
) -> History:
    """Make a history from the arguments of a call to `Recommender`."""
    return History(ratings, rated_at or {}, _with_times(seen), _with_times(watchlist))


def _with_times(items: Items | None) -> Times:
    if isinstance(items, Mapping):
        return items
    try:
        return dict.fromkeys(() if items is None else id_list(items))
    except TypeError:
        raise _not_ids() from None


def check_count(count: object, name: str, least: int = 0) -> None:
    if not isinstance(count, Integral) or count < least:
        raise UserError(f"{name} is a whole number from {least} up.")


def id_list(item_ids: Iterable[str]) -> list[str]:
    """Return ids as a list. One string is refused: it would be read as an id for each letter."""
    if isinstance(item_ids, str) or not isinstance(item_ids, Iterable):
        raise _not_ids()
    return list(item_ids)


def _not_ids() -> UserError:
    return UserError('Item ids are strings, in a list or as keys: write ["318"], not 318 or "318".')


def rows_of(catalogue: Catalogue, item_ids: Iterable[str]) -> Rows:
    """Return each id's row, or -1 if the release lacks it."""
    ids = id_list(item_ids)
    try:
        rows = np.fromiter(map(catalogue.rows.get, ids, repeat(-1)), np.intp, len(ids))
    except (TypeError, AttributeError):
        raise _not_ids() from None
    if not all(isinstance(ids[at], str) for at in (rows < 0).nonzero()[0]):
        raise _not_ids()
    return rows


def profile_of(facts: ItemFacts, person: History, request: Request) -> Profile:
    """Check a history and prepare it for scoring. No error quotes a rating."""
    ratings, scale = person.ratings, facts.model.scale
    if not isinstance(ratings, Mapping):
        raise UserError('Ratings map item ids to numbers, as in {"318": 4.5}.')
    rows = rows_of(facts.catalogue, ratings)
    try:
        values = np.fromiter(ratings.values(), float, len(rows))
    except (TypeError, ValueError, OverflowError):
        raise UserError("Each rating must be a number.") from None
    if not ((values >= scale.low) & (values <= scale.high)).all():
        raise UserError(f"A rating is off this release's scale. Convert them to {scale}.")
    known = rows >= 0
    wanted = {key: at for key, at in person.watchlist.items() if key not in person.hidden}
    return Profile(
        facts,
        DatedRows(rows[known], _times(person.rated_at, ratings)[known]),
        values[known],
        seen=_dated_rows(facts.catalogue, person.seen),
        watchlist=_dated_rows(facts.catalogue, wanted),
        unmatched=person.unmatched,
        now=None if request.all_time else request.now,
        formula=Formula(request.formula),
    )


def _times(times: Times, item_ids: Iterable[str]) -> Floats:
    try:
        seconds = np.array(list(map(times.get, item_ids)), float)
    except (TypeError, ValueError, OverflowError, AttributeError):
        raise UserError("Times map item ids to Unix seconds, or to None.") from None
    return np.where(np.isfinite(seconds), seconds, np.nan)


def _dated_rows(catalogue: Catalogue, times: Times) -> DatedRows:
    if not times:
        return NO_ROWS
    rows = rows_of(catalogue, times)
    return DatedRows(rows[rows >= 0], _times(times, times)[rows >= 0])
