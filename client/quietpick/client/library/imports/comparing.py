"""Comparing the entries of files with those that are stored: what is new, outdated or gone."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from quietpick.client.entries import ANSWERED, Entry, Kind
from quietpick.client.formats import Export


class Comparison(NamedTuple):
    """`outdated` entries always leave the library, and `gone` ones only if the user says so."""

    added: list[Entry]
    outdated: list[Entry]
    gone: list[Entry]


class _ByTitle:
    """Entries, found by their title, though its ids or its spelling may differ."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[name_of(entry)].append(entry)
            if entry.item_id:
                self._entries[entry.item_id].append(entry)

    def about(self, entry: Entry) -> list[Entry]:
        """Return the entries about the same title. Some may come twice."""
        namesakes = self._entries.get(name_of(entry), ())
        same = [other for other in namesakes if not _are_two_works(entry, other)]
        return [*same, *self._entries.get(entry.item_id, ())]


def name_of(entry: Entry) -> Hashable:
    own = entry.reference
    return (own.title, own.year, own.authors) if own.title else own


def _are_two_works(entry: Entry, other: Entry) -> bool:
    one, two = entry.reference, other.reference
    pairs = ((entry.item_id, other.item_id), (one.imdb, two.imdb), (one.tmdb, two.tmdb))
    if any(first and second and first != second for first, second in pairs):
        return True
    return bool(one.medium and two.medium) and not (
        one.medium in two.medium or two.medium in one.medium  # "film" may be "film or series"
    )


def _statement(entry: Entry) -> Hashable:
    return entry.kind, entry.at, entry.rating, entry.high


def compare(stored: list[Entry], exports: list[Export]) -> Comparison:
    entries = [entry for export in exports for entry in export.entries]
    added = list({(_statement(e), e.reference, e.source, e.stored): e for e in entries}.values())
    if not stored:
        return Comparison(added, [], [])
    library, incoming = _ByTitle(stored), _ByTitle(entries)
    added, outdated = _restated(added, library)
    for entry, answered in _answered_by_backup(stored, entries):
        if entry.number not in outdated:
            outdated[entry.number] = entry
            added.append(answered)
    gone = []
    for source in {export.source for export in exports if export.source}:
        files = [export for export in exports if export.source == source]
        complete = frozenset().union(*(export.complete for export in files))
        rows = [entry for export in files for entry in export.entries]
        own = _ByTitle(rows)
        for entry in _in_reach([entry for entry in stored if entry.source == source], rows):
            again = [other for other in own.about(entry) if other.kind is entry.kind]
            if again:
                if _is_overruled(entry, again, by_date=files[0].rating_dates):
                    outdated[entry.number] = entry
            elif entry.kind is Kind.AVAILABLE and complete:
                outdated[entry.number] = entry
            elif complete and entry.kind in (Kind.WATCHLIST, Kind.SEEN) and _had(incoming, entry):
                if entry.kind is Kind.WATCHLIST:
                    outdated[entry.number] = entry
            elif entry.kind in complete and not entry.withdrawn:
                gone.append(entry)
    leaving = {*outdated, *(entry.number for entry in gone)}
    staying = _ByTitle(entry for entry in (*stored, *added) if entry.number not in leaving)
    # To remove an entry would change nothing while another says the same of its title.
    gone = [
        entry
        for entry in gone
        if not any(o.kind is entry.kind and not o.withdrawn for o in staying.about(entry))
    ]
    return Comparison(added, list(outdated.values()), gone)


def _restated(
    entries: list[Entry], library: _ByTitle
) -> tuple[list[Entry], dict[int | None, Entry]]:
    """Return the entries to add, and by number the stored ones that they name more fully.

    An entry that repeats a stored one is no newer than that, and stays withdrawn if that is.
    """
    added, outdated = [], dict[int | None, Entry]()
    for entry in entries:
        same = [other for other in library.about(entry) if _statement(other) == _statement(entry)]
        own = [other for other in same if other.source == entry.source]
        if any(o.reference == entry.reference or o.item_id or o.state in ANSWERED for o in own):
            continue
        if same and not entry.stored and entry.kind is not Kind.AVAILABLE:
            entry = entry._replace(stored=same[-1].stored, withdrawn=same[-1].withdrawn)
        outdated |= {other.number: other for other in own}
        added.append(entry)
    return added, outdated


def _answered_by_backup(stored: list[Entry], entries: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Yield each stored entry that a backup has an answer for, and the same with that answer."""
    answers = {entry.reference: entry for entry in entries if entry.state in ANSWERED}
    withdrawn = {(_statement(e), e.reference, e.source) for e in entries if e.withdrawn}
    for entry in stored if answers or withdrawn else ():
        answered = entry
        if entry.reference in answers and entry.state not in ANSWERED:
            answered = answered.with_match_of(answers[entry.reference])
        if (_statement(entry), entry.reference, entry.source) in withdrawn:
            answered = answered._replace(withdrawn=True)
        if answered != entry:
            yield entry, answered


def _is_overruled(entry: Entry, again: list[Entry], by_date: bool) -> bool:
    """Say whether a later file of the same source corrects an entry.

    Where both have dates of their own, each is a rating of its day, and the newer one counts.
    """
    if any(_statement(other) == _statement(entry) for other in again):
        return False
    return not by_date or any(entry.at in (None, other.at) for other in again)


def _had(entries: _ByTitle, entry: Entry) -> bool:
    return any(other.kind in (Kind.RATED, Kind.SEEN) for other in entries.about(entry))


def _in_reach(earlier: list[Entry], rows: list[Entry]) -> Iterator[Entry]:
    """Yield the stored entries of which a file could speak.

    A service may export films and series apart, and a list of one says nothing of the other.
    Letterboxd's export has no ids, so an entry that has one came from the user's own table.
    """
    media = {word for row in rows for word in row.reference.medium.split(" or ")}
    for entry in earlier:
        own = entry.reference
        is_own_table = entry.source == "letterboxd" and (own.imdb or own.tmdb)
        is_listed = not media or "" in media or not media.isdisjoint(own.medium.split(" or "))
        if (is_listed or entry.kind is Kind.AVAILABLE) and not is_own_table:
            yield entry
