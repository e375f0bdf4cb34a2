"""Erasing all that is stored about an item: matched, waiting, or kept for an undo."""

from collections.abc import Hashable, Iterable

from quietpick.client.entries import Entry, State
from quietpick.client.errors import AmbiguousEntry, NothingStored
from quietpick.client.library import lookup, review
from quietpick.client.library.session import Session
from quietpick.client.results import Row
from quietpick.shared.titles import names
from quietpick.shared.titles.matching import Grade
from quietpick.shared.titles.reference import Reference


def forget(
    session: Session, item_ids: Iterable[str], titles: Iterable[str], numbers: Iterable[int]
) -> list[Row]:
    """Erase everything named, or nothing. Return one row for each thing that was."""
    with session.rematched_transaction():
        entries = session.store.entries()
        groups = [_titled(session, entries, title) for title in titles]
        groups += [_with_id(entries, item_id) for item_id in item_ids]
        groups = [[*_waiting_as(entries, group), *group] for group in groups]
        groups += review.numbered(session, list(numbers))
        erased = {entry.number: entry for group in groups for entry in group}
        rivals = _rivals(entries, erased)
        doubted = [entry._replace(state=State.AMBIGUOUS, anchor=None) for entry in rivals]
        session.change([*erased.values(), *rivals], doubted)
        session.rematch_around(erased.values())
    session.store.scrub()
    return [_described(session, group[-1]) for group in groups]


def _rivals(entries: list[Entry], erased: dict[int | None, Entry]) -> list[Entry]:
    """Return the entries that waited beside an erased item's, and must not now take their place."""
    items = {entry.item_id for entry in erased.values()}
    return [
        entry
        for entry in entries
        if entry.state in (State.LIKELY, State.MATCHED)
        and entry.number not in erased
        and not items.isdisjoint(entry.candidates[:1])
    ]


def _described(session: Session, entry: Entry) -> Row:
    return session.row(entry._replace(reference=entry.anchor or entry.reference))


def _thing(entry: Entry) -> Hashable:
    """What an entry is about: its item, else the item that it once had, else its own title."""
    named = entry.anchor or entry.reference
    return entry.item_id or (
        named.title or str(named),
        named.year,
        named.item_id * bool(entry.anchor),
    )


def _with_id(entries: list[Entry], item_id: str) -> list[Entry]:
    found = [e for e in entries if e.item_id == item_id]
    found = found or [
        e for e in entries if not e.item_id and e.anchor and e.anchor.item_id == item_id
    ]
    if not found:
        raise NothingStored(f"Nothing is stored for the id {item_id!r}.")
    return found


def _keys(references: list[Reference]) -> list[set[bytes]]:
    """Return the keys of each reference's titles."""
    own, other = (
        names.keys([getattr(one, name) for one in references]) for name in ("title", "other_title")
    )
    return [{*pair} - {b""} for pair in zip(own, other, strict=True)]


def _titled(session: Session, entries: list[Entry], text: str) -> list[Entry]:
    """Return the entries of the one item, matched or waiting, that the text names."""
    match, ids = (
        lookup.match_typed(session.installed, text),
        session.installed.catalogue.columns["item_id"],
    )
    meant = (
        {ids[row] for row in match.rows} if match.grade in (Grade.SURE, Grade.AMBIGUOUS) else set()
    )
    readings = lookup.readings(text)
    wanted = list(zip(names.keys(r.title for r in readings), readings, strict=True))
    things = {_thing(entry) for entry in entries if entry.item_id in meant}
    unsure = [entry for entry in entries if not (entry.item_id and meant)]
    for called in ([e.reference for e in unsure], [e.anchor or e.reference for e in unsure]):
        for entry, named, keys in zip(unsure, called, _keys(called), strict=True):
            if str(named) == text or any(
                key in keys and r.year in (None, named.year) for key, r in wanted
            ):
                things.add(_thing(entry))
    groups: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        if _thing(entry) in things:
            groups.setdefault(_thing(entry), []).append(entry)
    if not groups:
        raise NothingStored(f"Nothing is stored for {text!r}.")
    # Rows that wait under another name of an item that was found are that item's.
    joined = {e.number for group in groups.values() for e in _waiting_as(entries, group)}
    distinct = [group for group in groups.values() if any(e.number not in joined for e in group)]
    if len(distinct) > 1:
        raise AmbiguousEntry(text, [_described(session, group[0]) for group in distinct])
    return distinct[0]


def _waiting_as(entries: list[Entry], group: list[Entry]) -> list[Entry]:
    """Return the rows that were never matched, but would be if the group's item came back."""
    from quietpick.shared.release.catalogue import Catalogue, Item
    from quietpick.shared.titles.matching import Matcher

    anchor = group[0].anchor
    if anchor is None or group[0].item_id:
        return []
    authors = tuple(filter(None, anchor.authors.split("|")))
    item = Item(
        anchor.item_id,
        anchor.title,
        anchor.year,
        (anchor.other_title,) * bool(anchor.other_title),
        authors=authors,
        imdb=anchor.imdb,
        tmdb=anchor.tmdb,
    )
    waiting = [entry for entry in entries if not entry.anchor]
    matches = Matcher(Catalogue.of([item])).match([entry.reference for entry in waiting])
    return [entry for entry, match in zip(waiting, matches, strict=True) if match.row is not None]
