"""Matching entries of details in linear time, however many items share one title.

The matcher holds an entry against each item of its title. Where a title has very many, such as
"Poems" or "Untitled", those of the entry's person or year are looked up instead.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.text.tables import label
from quietpick.shared.titles import names
from quietpick.shared.titles.matching import Grade, Match, Matcher
from quietpick.shared.titles.people import given_name_first
from quietpick.shared.titles.reference import Reference

MOST_COMPARED = 50
"""The most items of its own title that one entry is held against."""


class EntryMatcher:
    """Matches as `Matcher` does, except for the titles that over MOST_COMPARED items have."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._matcher = catalogue, Matcher(catalogue)
        keys = self._matcher.names.keys[: len(catalogue)]
        self._crowded = {
            key for key, count in Counter(keys).items() if key and count > MOST_COMPARED
        }
        self._rows: dict[tuple[bytes, object], list[int]] = defaultdict(list)
        for row, key in enumerate(keys):
            if key in self._crowded:
                item = catalogue.item(row)
                for mark in {None, item.year, _maker(item), (_maker(item), item.year)}:
                    self._rows[key, mark].append(row)

    def match(self, entries: Sequence[Item], references: Sequence[Reference]) -> list[Match]:
        """Match each entry, which its reference describes."""
        keys = names.keys(entry.title for entry in entries)
        # Without its title, a reference is matched by its ids alone.
        asked = [
            reference._replace(title="", other_title="", item_id=entry.item_id)
            if key in self._crowded
            else reference
            for entry, reference, key in zip(entries, references, keys, strict=True)
        ]
        matches = self._matcher.match(asked)
        return [
            self._look_up(entry, key, match) if key in self._crowded else match
            for entry, key, match in zip(entries, keys, matches, strict=True)
        ]

    def _look_up(self, entry: Item, key: bytes, by_id: Match) -> Match:
        own = self.catalogue.rows.get(entry.item_id)
        if by_id.rows and (by_id.row != own or self._matcher.names.keys[by_id.rows[0]] == key):
            return by_id
        maker = _maker(entry)
        # A book goes by its author, since each edition has another year.
        mark = maker if entry.authors or not entry.year else (maker, entry.year)
        rows = (maker and self._rows.get((key, mark))) or self._rows.get((key, entry.year), [])
        if len(rows) == 1:
            return Match(Grade.SURE, rows)
        return Match(Grade.AMBIGUOUS if rows else Grade.NONE, rows[: MOST_COMPARED + 1])


def _maker(item: Item) -> str:
    """Return the first author or director, in one spelling."""
    return label(given_name_first(next(iter((*item.authors, *item.directors)), "")))
