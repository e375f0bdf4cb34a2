"""Comparing the entries of files with those that are stored: what is new, outdated or gone."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from quietpick.client.entries import ANSWERED, Entry, Kind
from quietpick.client.formats import Export


class Comparison(NamedTuple):
    """`outdated` entries always leave the library, and `gone` ones only if the user says so."""

    added: list[Entry]
    outdated: list[Entry]
    gone: list[Entry]


class _ByTitle:
    """Entries, found by their title and by one `facet`, such as their kind.

    A title is known by its item or by its name, since a later file may add ids or spell it anew.
    """

    def __init__(self, entries: Iterable[Entry], facet: Callable[[Entry], Hashable]) -> None:
        self._facet = facet
        self._entries: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[name_of(entry), facet(entry)].append(entry)
            if entry.item_id:
                self._entries[entry.item_id, facet(entry)].append(entry)

    def like(self, entry: Entry) -> Iterator[Entry]:
        """Yield the entries of the same title and facet. Some may come twice."""
        facet = self._facet(entry)
        namesakes = self._entries.get((name_of(entry), facet), ())
        yield from (other for other in namesakes if not _are_two_works(entry, other))
        yield from self._entries.get((entry.item_id, facet), ())

    def has(self, entry: Entry) -> bool:
        return any(self.like(entry))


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


def _kind(entry: Entry) -> Hashable:
    return entry.kind


def compare(stored: list[Entry], exports: list[Export]) -> Comparison:
    entries = [entry for export in exports for entry in export.entries]
    added = list({(_statement(e), e.reference, e.source, e.stored): e for e in entries}.values())
    if not stored:
        return Comparison(added, [], [])
    added, outdated = _restated(added, _ByTitle(stored, _statement))
    for entry, answered in _answered_by_backup(stored, entries):
        if entry.number not in outdated:
            outdated[entry.number] = entry
            added.append(answered)
    had = _ByTitle((e for e in entries if e.kind in (Kind.RATED, Kind.SEEN)), lambda entry: None)
    gone = []
    for source in {export.source for export in exports if export.source}:
        files = [export for export in exports if export.source == source]
        overruled, missing = _superseded([e for e in stored if e.source == source], files, had)
        outdated |= {entry.number: entry for entry in overruled}
        gone += missing
    if gone:
        # To remove an entry would change nothing while another says the same of its title.
        leaving = {*outdated, *(entry.number for entry in gone)}
        rest = (e for e in (*stored, *added) if e.number not in leaving and not e.withdrawn)
        staying = _ByTitle(rest, _kind)
        gone = [entry for entry in gone if not staying.has(entry)]
    return Comparison(added, list(outdated.values()), gone)


def _superseded(
    earlier: list[Entry], files: list[Export], had: _ByTitle
) -> tuple[list[Entry], list[Entry]]:
    """Return a source's stored entries that its later files overrule, and those that they lack.

    Where two ratings have different dates of their own, both stay, and the newer one counts.
    """
    rows = [entry for export in files for entry in export.entries]
    complete = frozenset().union(*(export.complete for export in files))
    repeated = _ByTitle(rows, _statement)
    unrepeated = [entry for entry in _in_reach(earlier, rows) if not repeated.has(entry)]
    if not unrepeated:
        return [], []
    listed, on_the_day = _ByTitle(rows, _kind), _ByTitle(rows, lambda row: (row.kind, row.at))
    overruled, missing = [], []
    for entry in unrepeated:
        if listed.has(entry):
            if not files[0].rating_dates or entry.at is None or on_the_day.has(entry):
                overruled.append(entry)
        elif complete and (
            entry.kind is Kind.AVAILABLE or (entry.kind is Kind.WATCHLIST and had.has(entry))
        ):
            overruled.append(entry)
        elif (
            entry.kind in complete
            and not entry.withdrawn
            and not (entry.kind is Kind.SEEN and had.has(entry))
        ):
            missing.append(entry)
    return overruled, missing


def _restated(
    entries: list[Entry], library: _ByTitle
) -> tuple[list[Entry], dict[int | None, Entry]]:
    """Return the entries to add, and by number the stored ones that they name more fully.

    An entry that repeats a stored one is no newer than that, and stays withdrawn if that is.
    """
    added, outdated = [], dict[int | None, Entry]()
    for entry in entries:
        same = list(library.like(entry))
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
