"""What a screen shows at once: several short lists of picks, and a page of the user's own items."""

import time
from collections.abc import Callable
from typing import Any

from quietpick.client.entries import Kind
from quietpick.client.library import picking
from quietpick.client.library.installed import Installed
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.picks import Pick
from quietpick.client.recommend.request import Person
from quietpick.client.results import Listing, Overview
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Knowledge
from quietpick.shared.scoring.history import History

# Both set by eye, on real histories.
_DISCOVERY_NOVELTY = 0.7
_NEW_YEARS = 3


def overview(installed: Installed, mine: History, first: int, each: int) -> Overview:
    """No title is in two of the lists. The first is the same as `recommend` gives."""
    loved, since = _loved(installed, mine), _new_since(installed)
    model, wanted = installed.recommender, picking.wanted(mine)
    pick = model.picker(Person(mine.ratings, mine.rated_at, mine.seen, wanted))
    allowed, shown = Filters(exclude=[*mine.hidden, *mine.doubtful]), set[str]()

    def unshown(n: int, best: Callable[[int], list[Pick]]) -> list[Pick]:
        """Excluding a title that is shown would only put its omnibus in its place."""
        picks = [it for it in best(n + len(shown)) if it.item_id not in shown][:n]
        shown.update(it.item_id for it in picks)
        return picks

    def like_loved(n: int) -> list[Pick]:
        unseen = Filters(exclude=[*allowed.exclude, *mine.ratings, *mine.seen])
        picks = model.similar([loved.item_id], n, filters=unseen) if loved else []
        return [it for it in picks if it.because]

    for_you = unshown(first, lambda n: pick(n, 0, allowed))
    watchlist = unshown(each, lambda n: pick(n, 0, allowed._replace(only=wanted))) if wanted else []
    alike = unshown(each, like_loved)
    discoveries = unshown(each, lambda n: pick(n, _DISCOVERY_NOVELTY, allowed))
    lately = allowed._replace(years=(since, None))
    new = unshown(each, lambda n: pick(n, 0, lately)) if since else []
    return Overview(for_you, loved, alike, _DISCOVERY_NOVELTY, discoveries, since, new, watchlist)


def _loved(installed: Installed, mine: History) -> Item | None:
    """Return the latest of the user's best-rated items that other people have rated too."""
    rows, knowledge = installed.catalogue.rows, installed.release.model.knowledge
    latest = reversed(list(mine.rated_at))
    for key in sorted(latest, key=mine.ratings.__getitem__, reverse=True):
        if mine.ratings[key] < installed.scale.like:
            break
        if knowledge[rows[key]] == Knowledge.RATINGS:
            return installed.item(key)
    return None


def _new_since(installed: Installed) -> int | None:
    """New means the last few years of which the release knows anything."""
    years = installed.catalogue.years[~installed.release.model.unknown]
    latest = int(years[years <= time.gmtime().tm_year].max(initial=0))
    return latest - _NEW_YEARS + 1 if latest else None


def listing(
    installed: Installed, mine: History, kind: Kind, text: str, genre: str, order: str, page: slice
) -> Listing:
    catalogue = installed.catalogue
    rows, titles = catalogue.rows, catalogue.columns["title"]
    orders: dict[str, Callable[[str], Any]] = {
        "latest": lambda key: 0,
        "highest": lambda key: -mine.ratings.get(key, 0),
        "lowest": lambda key: mine.ratings.get(key, 0),
        "title": lambda key: titles[rows[key]].casefold(),
        "year": lambda key: -(catalogue.year(rows[key]) or 0),
    }
    if order not in orders:
        raise UserError(f"The order is one of: {', '.join(orders)}.")
    keys = mine.marked(kind)[::-1]
    if text.strip():
        found = set(installed.matcher.names.containing(text))
        keys = [key for key in keys if rows[key] in found]
    if genre:
        keys = [key for key in keys if genre in catalogue.values("genres", rows[key])]
    keys.sort(key=orders[order])
    counts = {each: len(mine.marked(each)) for each in Kind}
    return Listing(list(map(installed.item, keys[page])), len(keys), counts)
