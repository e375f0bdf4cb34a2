"""Whether two entries of the same title are one work, and making one item of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from quietpick.server.catalogue.namesakes import MOST_COMPARED
from quietpick.shared.release.catalogue import LIST_COLUMNS, NUMBER_COLUMNS, TEXT_COLUMNS, Item
from quietpick.shared.release.checks import MAX_CELL_BYTES
from quietpick.shared.text.tables import label
from quietpick.shared.titles import names
from quietpick.shared.titles.agreement import LATE_RELEASE
from quietpick.shared.titles.people import share_a_person
from quietpick.shared.titles.reference import Medium, reference_to

MAX_VALUES = 40
"""Merging lengthens a list only this far, and never past a release's limit on one cell."""
_FRESH = ("votes", "average_rating")  # these change, so the newer source wins


def share_people(a: Item, b: Item) -> bool:
    return share_a_person(*((*work.directors, *work.cast, *work.authors) for work in (a, b)))


def differ(a: Item, b: Item) -> bool:
    """Say whether ids, media or people show that two entries are different works."""
    if any(x and y and x != y for x, y in ((a.imdb, b.imdb), (a.tmdb, b.tmdb))):
        return a.outside_ids.isdisjoint(b.outside_ids)
    if {reference_to(a).medium, reference_to(b).medium} == {Medium.FILM, Medium.BOOK}:
        return True
    if a.directors and b.directors and not share_a_person(a.directors, b.directors):
        # One source may have cut a director's name; one actor in common may be chance.
        return sum(share_a_person([actor], b.cast) for actor in a.cast) < 2
    return bool((a.cast and b.cast) or (a.authors and b.authors)) and not share_people(a, b)


def same_work(a: Item, b: Item) -> bool:
    """Judge two entries of one title, whose years may be a festival's, or an edition's."""
    gap = abs(a.year - b.year) if a.year and b.year else 0
    near = gap == 0 or (share_people(a, b) and (gap <= LATE_RELEASE or bool(a.authors)))
    return near and not differ(a, b)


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


def without_repeats(entries: Sequence[Item], known: Sequence[Item]) -> list[Item]:
    """Merge the entries that are one work, in any order, and drop those that are a `known` one."""
    entries = sorted(
        entries, key=lambda row: (row.year or 0, row.title, row.item_id, row.directors)
    )
    works = list(known)
    seen: dict[object, list[int]] = defaultdict(list)
    for at, key in enumerate(names.keys(work.title for work in known)):
        seen[key or known[at].title].append(at)
    for entry, key in zip(entries, names.keys(work.title for work in entries), strict=True):
        ids, title = entry.outside_ids, key or entry.title
        by_id = (at for one in sorted(ids) for at in seen.get(one, ()))
        by_title = (at for at in seen[title][-MOST_COMPARED:] if same_work(works[at], entry))
        at = next(by_id, next(by_title, len(works)))
        if at < len(works):
            works[at] = merged(works[at], entry)
        else:
            works.append(entry)
            seen[title].append(at)
        for one in ids:
            seen[one].append(at)
    return works[len(known) :]


def _union(old: tuple[str, ...], new: Iterable[str]) -> tuple[str, ...]:
    if not new:
        return old
    known = set(map(label, old))
    added = {key: value for value in new if (key := label(value)) and key not in known}
    values = (*old, *added.values())[: max(len(old), MAX_VALUES)]
    sizes = accumulate(len(value.encode()) + 1 for value in values)
    return values[: sum(size < MAX_CELL_BYTES for size in sizes)]
