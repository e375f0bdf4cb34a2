"""Putting a library's history, and any guests', into a request for picks."""

from collections.abc import Iterable, Sequence

from quietpick.client.library.installed import Installed
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.picks import Explanation, Options, Pick, Replay
from quietpick.client.recommend.request import Request, id_list
from quietpick.client.results import Guest, Prediction
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.scoring.history import History


def from_shelves(
    mine: History, options: Options, from_watchlist: bool, available: bool, not_on_watchlist: bool
) -> Options:
    """Narrow the filters to the user's watchlist, to what is available, or to neither."""
    filters = filters_of(options)
    if from_watchlist:
        filters = filters.narrowed_to(mine.watchlist)
    if available:
        filters = filters.narrowed_to(mine.available)
    return options | {"filters": filters.without(mine.watchlist if not_on_watchlist else ())}


def recommend(
    installed: Installed, mine: History, n: int, guests: Sequence[Guest], me: bool, options: Options
) -> list[Pick]:
    if not all(
        isinstance(guest, Guest) and (guest.history.ratings or guest.history.seen)
        for guest in guests
    ):
        raise UserError("Nothing that a guest rated or saw is in this catalogue. Check their file.")
    people = [*[mine] * me, *(guest.history for guest in guests)]
    if not people:
        raise UserError("That leaves nobody to pick for. Add someone's export.")
    return installed.recommender.picks(people, n, Request.of(options))


def check(installed: Installed, mine: History) -> Replay:
    from quietpick.client.recommend.replay import replay

    return replay(installed.recommender, mine)


def similar(
    installed: Installed, mine: History, item_ids: Iterable[str], n: int, options: Options
) -> list[Pick]:
    filters = filters_of(options).without([*mine.ratings, *mine.seen, *mine.hidden, *mine.doubtful])
    return installed.recommender.similar(item_ids, n, **(options | {"filters": filters}))


def predict(
    installed: Installed,
    mine: History,
    item_ids: Iterable[str],
    formula: str,
    now: float | None = None,
) -> list[Prediction]:
    items = list(map(installed.item, id_list(item_ids)))
    ids = [item.item_id for item in items]
    values = installed.recommender.predictions(
        mine, ids, Request.of({"formula": formula, "now": now})
    )
    return [
        Prediction(item.item_id, item.title, item.year, value)
        for item, value in zip(items, values, strict=True)
    ]


def next_question(installed: Installed, mine: History, skipped: Iterable[str]) -> Item | None:
    from quietpick.client.recommend import quiz

    model = installed.recommender
    barred = (*mine.seen, *mine.watchlist, *mine.hidden, *mine.doubtful)
    row = quiz.next_question(
        model.profile(History(mine.ratings), Request.of({})),
        list(map(model.row, id_list(skipped))),
        list(map(model.row, barred)),
    )
    return None if row is None else installed.catalogue.item(row)


def explain(installed: Installed, mine: History, item_id: str, options: Options) -> Explanation:
    return installed.recommender.explanation(mine, item_id, Request.of(options))


def filters_of(options: Options) -> Filters:
    filters = options.get("filters") or Filters()
    if not isinstance(filters, Filters):
        raise UserError("Give the filters as a quietpick.client.Filters.")
    filters.check()
    return filters
