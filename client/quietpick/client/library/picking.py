"""Putting a library's history, and any guests', into a request for picks."""

from collections.abc import Sequence

from quietpick.client.entries import History
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.picks import Explanation, Options, Pick
from quietpick.client.recommend.recommender import Recommender
from quietpick.shared.errors import UserError


def recommend(
    model: Recommender, people: Sequence[History], n: int, options: Options
) -> list[Pick]:
    if not people:
        raise UserError("That leaves nobody to pick for. Add someone's export.")
    options = without(options, [key for it in people for key in (*it.hidden, *it.doubtful)])
    people = [it for it in people if it.ratings or it.seen] or people[:1]
    return model.recommend_together(
        [person.ratings for person in people],
        n,
        rated_at=[person.rated_at for person in people],
        seen=[person.seen for person in people],
        watchlist=[wanted(person) for person in people],
        **options,
    )


def explain(model: Recommender, mine: History, item_id: str, options: Options) -> Explanation:
    return model.explain(
        mine.ratings,
        item_id,
        rated_at=mine.rated_at,
        seen=mine.seen,
        watchlist=wanted(mine),
        **without(options, [*mine.hidden, *mine.doubtful]),
    )


def wanted(person: History) -> dict[str, float | None]:
    return {key: at for key, at in person.watchlist.items() if key not in person.hidden}


def filters_of(options: Options) -> Filters:
    filters = options.get("filters") or Filters()
    if not isinstance(filters, Filters):
        raise UserError("Give the filters as a quietpick.client.Filters.")
    filters.check()
    return filters


def without(options: Options, item_ids: list[str]) -> Options:
    """Return the options, with more items excluded."""
    filters = filters_of(options)
    return options | {"filters": filters._replace(exclude=[*filters.exclude, *item_ids])}


def among(options: Options, item_ids: list[str]) -> Options:
    """Return the options, with more items named as candidates."""
    filters = filters_of(options)
    return options | {"filters": filters._replace(only=[*(filters.only or ()), *item_ids])}
