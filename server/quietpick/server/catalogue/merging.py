"""Whether two entries of the same title are one work, and making one item of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from quietpick.shared.release.catalogue import LIST_COLUMNS, NUMBER_COLUMNS, TEXT_COLUMNS, Item
from quietpick.shared.text.tables import label
from quietpick.shared.titles import names

MAX_VALUES = 40
"""Merging lengthens a list only this far, which keeps a cell within a release's limit."""
_FRESH = ("votes", "average_rating")  # these change, so the newer source wins


def outside_ids(item: Item) -> set[tuple[str, str]]:
    ids = {"imdb": [item.imdb], "tmdb": [item.tmdb], "isbn": item.isbn, "goodreads": item.goodreads}
    return {(kind, value) for kind, values in ids.items() for value in values if value}


def share_people(a: Item, b: Item) -> bool:
    return not _surnames(a).isdisjoint(_surnames(b))


def differ(a: Item, b: Item) -> bool:
    """Say whether ids or people show that two entries are different works."""
    if any(x and y and x != y for x, y in ((a.imdb, b.imdb), (a.tmdb, b.tmdb))):
        return outside_ids(a).isdisjoint(outside_ids(b))
    comparable = (a.directors and b.directors) or (a.cast and b.cast) or (a.authors and b.authors)
    return bool(comparable) and not share_people(a, b)


def merged(item: Item, more: Item) -> Item:
    """Fill an item's gaps and lengthen its lists. It keeps its id, title, year and authors."""
    fields: dict[str, Any] = {}
    for name in (*TEXT_COLUMNS, *NUMBER_COLUMNS):
        old, new = getattr(item, name), getattr(more, name)
        fields[name] = new or old if name in _FRESH else old or new
    if item.title == item.item_id and more.title:  # the corpus had no title for it
        fields["title"] = more.title
    for name in LIST_COLUMNS:
        fields[name] = _union(getattr(item, name), getattr(more, name))
    titles = _union((fields["title"], *item.aliases), (more.title, *more.aliases))
    fields |= {"aliases": titles[1:], "authors": item.authors or more.authors}
    return Item(**fields)


def without_repeats(entries: Sequence[Item]) -> list[Item]:
    """Merge the entries that are one work. The order of the rows makes no difference."""
    entries = sorted(entries, key=lambda it: (it.year or 0, it.title, it.item_id, it.directors))
    works: list[Item] = []
    seen: dict[object, list[int]] = defaultdict(list)
    for entry, key in zip(entries, names.keys(it.title for it in entries), strict=True):
        ids, title = outside_ids(entry), key or entry.title
        by_id = (at for one in sorted(ids) for at in seen.get(one, ()))
        by_title = _same_work(entry, works, seen[title][-MAX_VALUES:])
        at = next(by_id, next(by_title, len(works)))
        if at < len(works):
            works[at] = merged(works[at], entry)
        else:
            works.append(entry)
            seen[title].append(at)
        for one in ids:
            seen[one].append(at)
    return works


def _same_work(entry: Item, works: list[Item], namesakes: list[int]) -> Iterator[int]:
    """Lists give a film its festival's year or its cinema's; books have a year for each edition."""
    for at in namesakes:
        work = works[at]
        gap = abs(work.year - entry.year) if work.year and entry.year else 0
        if differ(work, entry):
            continue
        if gap == 0 or (share_people(work, entry) and (gap <= 2 or entry.authors)):
            yield at


def _surnames(item: Item) -> set[str]:
    people = (*item.directors, *item.cast, *item.authors)
    return {words[-1] for it in people if (words := names.words(it.partition(",")[0]))}


def _union(old: tuple[str, ...], new: Iterable[str]) -> tuple[str, ...]:
    if not new:
        return old
    known = set(map(label, old))
    added = {key: it for it in new if (key := label(it)) and key not in known}
    return (*old, *added.values())[: max(len(old), MAX_VALUES)]
