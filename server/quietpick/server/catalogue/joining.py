"""Deciding, for each entry of some details, whether it is an item of the catalogue or a new one.

An entry in doubt is never added: a doubled title would split its ratings between two items.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from quietpick.server.catalogue import merging
from quietpick.server.catalogue.namesakes import MOST_COMPARED, EntryMatcher
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.titles import names
from quietpick.shared.titles.agreement import LATE_RELEASE
from quietpick.shared.titles.matching import Grade, Match
from quietpick.shared.titles.reference import Reference, reference_to


class DoubtfulEntry(NamedTuple):
    """An entry that was `joined` on weak evidence, or else left out, and the items concerned."""

    entry: Item
    items: Sequence[Item]
    reason: str
    joined: bool = False


class _Distance(NamedTuple):
    """How far an entry is from the item that it matched. The least is the best."""

    no_id: bool
    no_year: bool
    years: int
    other_spelling: bool


@dataclass
class Join:
    """`enriched` holds items by row. `nameless` counts entries with no match and no title."""

    enriched: dict[int, Item] = field(default_factory=dict)
    new: list[Item] = field(default_factory=list)
    doubts: list[DoubtfulEntry] = field(default_factory=list)
    nameless: int = 0


def join(catalogue: Catalogue, entries: Sequence[Item]) -> Join:
    """Join by id, or else with the matcher. New items come sorted by their ids."""
    item, result = cache(catalogue.item), Join()
    matcher = EntryMatcher(catalogue)
    matches = matcher.match(entries, [*map(_reference, entries)])
    if not _uses_own_ids(catalogue, entries, matches):
        entries = [replace(entry, item_id="") for entry in entries]
    claims, unmatched = defaultdict(list), []
    rows = [_row_of(entry, match, catalogue) for entry, match in zip(entries, matches, strict=True)]
    pairs = {at: (entries[at], item(row)) for at, row in enumerate(rows) if row is not None}
    wrong = _wrong_ids(matcher, pairs)
    for at, (entry, row) in enumerate(zip(entries, rows, strict=True)):
        if row is None:
            unmatched.append((entry, matches[at]))
        elif at in wrong:
            result.doubts.append(DoubtfulEntry(entry, [item(row)], "its id belongs to"))
        else:
            claims[row].append(entry)
    for row, claiming in claims.items():
        if enriched := _settle(item(row), claiming, result):
            result.enriched[row] = enriched
    for entry, match in unmatched:
        # An item that has its own entry is not what another merely resembles, such as a sequel.
        rivals = [
            item(row)
            for row in match.rows
            if len(match.rows) > MOST_COMPARED or not merging.differ(item(row), entry)
            if match.grade is Grade.AMBIGUOUS or row not in result.enriched
        ]
        if entry.item_id in catalogue.rows:
            owner = item(catalogue.rows[entry.item_id])
            result.doubts.append(DoubtfulEntry(entry, [owner], "its id belongs to"))
        elif rivals:
            result.doubts.append(DoubtfulEntry(entry, rivals, "it may be"))
        elif entry.title:
            result.new.append(entry)
        else:
            result.nameless += 1
    known = [result.enriched.get(row) or item(row) for row in range(len(catalogue))]
    result.new = _with_ids(merging.without_repeats(result.new, known), catalogue)
    return result


def agreeing_with_ids(catalogue: Catalogue, entries: Sequence[Item]) -> list[Item]:
    """Return the entries that fit the item whose id they have. A row number seldom does."""
    matches = EntryMatcher(catalogue).match(entries, [*map(_reference, entries)])
    return [
        entry
        for entry, match in zip(entries, matches, strict=True)
        if catalogue.rows[entry.item_id] in match.rows
    ]


def _wrong_ids(matcher: EntryMatcher, pairs: dict[int, tuple[Item, Item]]) -> set[int]:
    """Find the entries whose outside id is an item's, but whose other facts are another work's.

    `pairs` holds each entry with the item that it matched. Another title alone may be a
    translation, so the year or the people must differ too, or the title be another item's.
    """
    suspects = {}
    for at, (entry, item) in pairs.items():
        if entry.title and entry.item_id != item.item_id and entry.outside_ids & item.outside_ids:
            distance = _distance(item, entry)
            if (distance.other_spelling or distance.years > 1) and item.title != item.item_id:
                suspects[at] = distance
    bare = [_without_ids(pairs[at][0]) for at in suspects]
    wrong, matches = set(), matcher.match(bare, [*map(reference_to, bare)])
    for at, entry, match in zip(suspects, bare, matches, strict=True):
        item, distance = pairs[at][1], suspects[at]
        is_other = match.grade is Grade.SURE and match.row != matcher.catalogue.rows[item.item_id]
        unlike = distance.years > LATE_RELEASE or merging.differ(item, entry)
        if is_other or (
            distance.other_spelling and unlike and not merging.share_people(item, entry)
        ):
            wrong.add(at)
    return wrong


def _without_ids(entry: Item) -> Item:
    return replace(entry, item_id="", imdb="", tmdb="", isbn=(), goodreads=())


def _reference(entry: Item) -> Reference:
    """An entry that an earlier run added is found again by the id that it got then."""
    key = entry.item_id or (_stable_id(entry) if entry.title else "")
    return reference_to(entry)._replace(item_id=key)


def _uses_own_ids(catalogue: Catalogue, entries: Sequence[Item], matches: list[Match]) -> bool:
    """Say whether a table's ids can stand beside the catalogue's, as row numbers cannot."""
    agreeing = []
    for entry, match in zip(entries, matches, strict=True):
        if (row := catalogue.rows.get(entry.item_id)) is not None:
            same_year = entry.year is not None and entry.year == catalogue.year(row)
            agreeing.append(row in match.rows or same_year)
        elif entry.item_id.isdigit() and match.row is not None:
            agreeing.append(False)
    return 2 * sum(agreeing) > len(agreeing) or not agreeing


def _row_of(entry: Item, match: Match, catalogue: Catalogue) -> int | None:
    """Return the matched row, or the candidate that the entry's id or its people single out."""
    if match.row is not None:
        return match.row
    if (own := catalogue.rows.get(entry.item_id)) in match.rows:
        return own
    rows = match.rows if match.grade is Grade.AMBIGUOUS and len(match.rows) <= MOST_COMPARED else ()
    sharing = [row for row in rows if merging.share_people(catalogue.item(row), entry)]
    return sharing[0] if len(sharing) == 1 else None


def _settle(item: Item, entries: list[Item], result: Join) -> Item | None:
    """Return an item with the entries that are its own, and put the others into `result`."""
    ranked = sorted(
        ((_distance(item, entry), entry) for entry in entries), key=lambda pair: pair[0]
    )
    fitting = [
        (far, entry) for far, entry in ranked if not (far.no_id and merging.differ(item, entry))
    ]
    nearest = [entry for far, entry in fitting if far.no_id and far == fitting[0][0]]
    if any(merging.differ(nearest[0], entry) or entry.year != nearest[0].year for entry in nearest):
        result.doubts += [
            DoubtfulEntry(entry, [item], "another row also fits") for entry in entries
        ]
        return None
    enriched = None
    for far, entry in ranked:
        if far.no_id and far.no_year and not ranked[0][0].no_year:
            result.doubts.append(DoubtfulEntry(entry, [item], "it has no year, and may be"))
        elif not far.no_id or not merging.differ(enriched or item, entry):
            inexact = far.no_id and (far.years or far.other_spelling)
            if inexact and not merging.share_people(enriched or item, entry):
                reason = f"the {'year' if far.years else 'title'} differs from"
                result.doubts.append(DoubtfulEntry(entry, [item], reason, joined=True))
                entry = replace(entry, imdb="", tmdb="")  # a wrong id would forbid right matches
            enriched = merging.merged(enriched or item, entry)
        elif far.years or far.other_spelling:
            result.new.append(entry)
        else:
            result.doubts.append(DoubtfulEntry(entry, [item], "its people or ids differ from"))
    return enriched


def _distance(item: Item, entry: Item) -> _Distance:
    ids = item.outside_ids & entry.outside_ids
    own, known = (set(names.spellings([work.title, *work.aliases])) for work in (entry, item))
    dated = item.year and entry.year and not entry.authors
    return _Distance(
        not ids and entry.item_id != item.item_id,
        not entry.year,
        abs((item.year or 0) - (entry.year or 0)) if dated else 0,
        own.isdisjoint(known),
    )


def _with_ids(entries: list[Item], catalogue: Catalogue) -> list[Item]:
    """Give each new item the id that its table or its own facts give it, whatever its row."""
    wanted = [entry.item_id or _stable_id(entry) for entry in entries]
    uses, items = Counter(wanted), {}
    for key, entry in zip(wanted, entries, strict=True):
        while uses[key] > 1 or key in catalogue.rows or key in items:
            key += "-" + _short_hash(entry.title, *entry.directors, *entry.authors, *entry.cast)
        items[key] = replace(entry, item_id=key)
    return [items[key] for key in sorted(items)]


def _stable_id(entry: Item) -> str:
    """Return an id such as `tt0133093`, `isbn-9780441013593` or `the-matrix-1999`."""
    if entry.imdb:
        return f"tt{entry.imdb:0>7}"
    if ids := entry.outside_ids:
        return "-".join(min(ids))
    words = re.findall(r"\w+", " ".join([entry.title, *entry.authors[:1]]).casefold())
    # Bare words or a bare year could be a corpus's own id for something else.
    mark = [] if words and entry.year else [_short_hash(entry.title)]
    return "-".join([*words, *mark, *([str(entry.year)] if entry.year else [])])


def _short_hash(*texts: str) -> str:
    return hashlib.sha256("|".join(texts).encode()).hexdigest()[:6]
