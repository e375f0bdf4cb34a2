"""What a screen shows at once: several short lists of picks, and a page of the user's titles."""

import time
from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, NamedTuple

from quietpick.client.entries import Entry, Kind
from quietpick.client.library import picking
from quietpick.client.library.installed import Installed
from quietpick.client.library.session import Session
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.picks import Pick
from quietpick.client.results import Listing, Overview
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Knowledge
from quietpick.shared.scoring.history import History
from quietpick.shared.titles import names
from quietpick.shared.titles.reference import Reference

_NEW_YEARS = 3
_PEOPLE = ("authors", "directors", "writers", "cast")


def overview(installed: Installed, history: History, first: int, each: int) -> Overview:
    """The first list is the same as `recommend` gives."""
    loved, since = _loved(installed, history), _new_since(installed)
    now, shown = time.time(), set[str]()

    def unshown(picks: list[Pick], n: int = each) -> list[Pick]:
        """Drop what is shown. Excluding it beforehand would put its omnibus in its place."""
        picks = [pick for pick in picks if pick.item_id not in shown][:n]
        shown.update(pick.item_id for pick in picks)
        return picks

    def best(filters: Filters, n: int = each, fresh: bool = False) -> list[Pick]:
        if filters.only is not None and not filters.only:
            return []
        picks = picking.recommend(
            installed,
            history,
            n + len(shown),
            (),
            True,
            {"filters": filters, "fresh": fresh, "now": now},
        )
        return unshown(picks, n)

    for_you = best(Filters(), first)
    available = best(Filters(only=list(history.available)))
    watchlist = best(Filters(only=list(history.watchlist)))
    alike = []
    if loved:
        alike = unshown(picking.similar(installed, history, [loved.item_id], each + len(shown), {}))
    this_week = best(Filters(), fresh=True)
    discoveries = best(Filters(well_known=False))
    new = best(Filters(years=(since, None))) if since else []
    return Overview(for_you, available, watchlist, loved, alike, this_week, discoveries, since, new)


def _loved(installed: Installed, history: History) -> Item | None:
    """Return the latest of the user's best-rated items that other people have rated too."""
    rows, knowledge = installed.catalogue.rows, installed.release.model.knowledge
    latest = reversed(list(history.rated_at))
    for item_id in sorted(latest, key=history.ratings.__getitem__, reverse=True):
        if history.ratings[item_id] < installed.scale.like:
            break
        if knowledge[rows[item_id]] == Knowledge.RATINGS:
            return installed.item(item_id)
    return None


def _new_since(installed: Installed) -> int | None:
    """New means the last few years of which the release knows anything."""
    years = installed.catalogue.years[~installed.release.model.unknown]
    latest = int(years[years <= time.gmtime().tm_year].max(initial=0))
    return latest - _NEW_YEARS + 1 if latest else None


class ListingQuery(NamedTuple):
    """Which of the user's titles to list. `rating` is one of the release's steps.

    With `waiting`, titles that have no match yet are among them.
    """

    kind: Kind
    per_page: int
    page: int = 1
    order: str = "latest"
    words: str = ""
    genre: str = ""
    person: str = ""
    years: tuple[int | None, int | None] = (None, None)
    rating: float | None = None
    waiting: bool = False


class _Listed(NamedTuple):
    """What a title is sorted and filtered by. It is a `row` of the catalogue or an `entry`."""

    at: float | None
    rating: float | None
    row: int | None
    entry: Entry | None = None


def listing(session: Session, history: History, query: ListingQuery) -> Listing:
    installed = session.installed
    waiting = _waiting(session) if query.waiting else {kind: [] for kind in Kind}
    rows, ratings = installed.catalogue.rows, history.ratings
    times = history.rated_at if query.kind is Kind.RATED else getattr(history, query.kind)
    titles = [
        _Listed(entry.at, entry.rating_on(installed.scale), None, entry)
        for entry in waiting[query.kind]
    ]
    titles += [_Listed(at, ratings.get(item_id), rows[item_id]) for item_id, at in times.items()]
    titles = _sorted(installed, _filtered(installed, titles[::-1], query), query.order)
    page, pages = query.page, max(ceil(len(titles) / max(query.per_page, 1)), 1)
    shown = [
        (session.row(entry) if entry else installed.catalogue.item(row or 0), at)
        for at, _, row, entry in titles[(page - 1) * query.per_page : page * query.per_page]
    ]
    counts = {kind: len(history.marked(kind)) + len(waiting[kind]) for kind in Kind}
    return Listing(shown, len(titles), pages, counts)


def _waiting(session: Session) -> dict[Kind, list[Entry]]:
    """Return the latest entry of each title that has no item. A rated one is not also seen."""
    latest: dict[Kind, dict[Reference, Entry]] = {kind: {} for kind in Kind}
    with session.reading():
        for entry in session.store.current(item_id=None, withdrawn=False):
            latest[entry.kind][entry.reference] = entry
    for reference in latest[Kind.RATED]:
        latest[Kind.SEEN].pop(reference, None)
    for reference in (*latest[Kind.RATED], *latest[Kind.SEEN]):
        latest[Kind.WATCHLIST].pop(reference, None)
    return {kind: list(entries.values()) for kind, entries in latest.items()}


def _titles(installed: Installed, titles: list[_Listed]) -> list[str]:
    column = installed.catalogue.columns["title"]
    return [entry.reference.title if entry else column[row or 0] for _, _, row, entry in titles]


def _year(installed: Installed, title: _Listed) -> int | None:
    return title.entry.reference.year if title.entry else installed.catalogue.year(title.row or 0)


def _filtered(installed: Installed, titles: list[_Listed], query: ListingQuery) -> list[_Listed]:
    catalogue, (first, last) = installed.catalogue, query.years

    def has(title: _Listed, columns: Sequence[str], value: str) -> bool:
        row = title.row
        return row is not None and any(value in catalogue.values(name, row) for name in columns)

    if query.rating is not None:
        low, high = (query.rating + side * installed.scale.step / 2 for side in (-1, 1))
        titles = [one for one in titles if one.rating is not None and low <= one.rating < high]
    if query.genre:
        titles = [title for title in titles if has(title, ["genres"], query.genre)]
    if query.person:
        titles = [title for title in titles if has(title, _PEOPLE, query.person)]
    if first is not None or last is not None:
        span = range(first or 1, (9999 if last is None else last) + 1)
        titles = [title for title in titles if (_year(installed, title) or 0) in span]
    if query.words.strip():
        found = set(installed.matcher.names.containing(query.words))
        waiting = [title for title in titles if title.entry]
        fitting = holding_words(_titles(installed, waiting), query.words)
        waiting_found = {id(title) for title, fits in zip(waiting, fitting, strict=True) if fits}
        titles = [title for title in titles if title.row in found or id(title) in waiting_found]
    return titles


def holding_words(titles: Sequence[str], text: str) -> list[bool]:
    """Say of each title whether it holds every word of `text`, whatever the case and accents."""
    wanted = names.spellings(names.words(text))
    return [all(word in spelt for word in wanted) for spelt in names.spellings(titles)]


def _sorted(installed: Installed, titles: list[_Listed], order: str) -> list[_Listed]:
    orders: dict[str, Callable[[], Sequence[Any]]] = {
        "latest": lambda: [-(title.at or 0) for title in titles],
        "highest": lambda: [-(title.rating or 0) for title in titles],
        "lowest": lambda: [title.rating or 0 for title in titles],
        "title": lambda: [_without_article(title) for title in _titles(installed, titles)],
        "year": lambda: [-(_year(installed, title) or 0) for title in titles],
    }
    if order not in orders:
        raise UserError(f"The order is one of: {', '.join(orders)}.")
    keys = orders[order]()
    return [titles[place] for place in sorted(range(len(titles)), key=keys.__getitem__)]


def _without_article(title: str) -> str:
    title = title.casefold().lstrip("\"'(.¡¿“‘")  # noqa: RUF001
    first, _, rest = title.partition(" ")
    return rest if rest and first in ("the", "a", "an") else title


def ratings_if_settled(session: Session, answers: Sequence[tuple[int, str]]) -> list[float | None]:
    """Of the ratings of a stored title and of an item, the latest counts once they are joined."""
    with session.reading():
        entries = session.store.current(withdrawn=False)
    references = {entry.number: entry.reference for entry in entries}
    newest_first = [entry for entry in reversed(entries) if entry.kind is Kind.RATED]
    counting = []
    for number, item_id in answers:
        joined = (
            entry.rating_on(session.installed.scale)
            for entry in newest_first
            if entry.item_id == item_id or entry.reference == references.get(number)
        )
        counting.append(next(joined, None))
    return counting
