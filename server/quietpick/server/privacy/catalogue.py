"""All that keeps a private catalogue, or a private table of details, out of a protected release.

Such a table may have been cut to the rated titles, so that a row shows that somebody rated its
item. Its `votes` and `average_rating` may have been counted from the private ratings. A row is
therefore used only if its id is one that the noisy counts have published, and loses both columns.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from quietpick.shared.release.catalogue import Item


def published_items(listed: Mapping[str, Item], published: Iterable[str]) -> dict[str, Item]:
    """Return what a release may hold of a private catalogue."""
    return {key: _without_counts(listed[key]) for key in published if key in listed}


def published_details(entries: Iterable[Item], published: Iterable[Item]) -> list[Item]:
    """Return the rows of a private table that name a published item by id, each under its id.

    A title is never enough, since an unpublished item may have the same one. An outside id counts
    only in a row that has no id of the corpus's own.
    """
    owners: dict[tuple[str, str], str] = {}
    for item in published:
        for key in (("item_id", item.item_id), *item.outside_ids):
            owners.setdefault(key, item.item_id)
    kept = []
    for entry in entries:
        keys = [("item_id", entry.item_id)] if entry.item_id else entry.outside_ids
        if len(named := {owners[key] for key in keys if key in owners}) == 1:
            kept.append(replace(_without_counts(entry), item_id=named.pop()))
    return kept


def _without_counts(item: Item) -> Item:
    return replace(item, votes=None, average_rating=None)
