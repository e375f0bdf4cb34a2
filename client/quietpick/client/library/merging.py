"""Bringing entries from files into a library, and settling those that did not match."""

import time
from collections import defaultdict
from typing import NamedTuple

from quietpick.client.entries import Entry, History, State, history_of
from quietpick.client.library.library import Library
from quietpick.client.library.settling import settle
from quietpick.client.library.store import open_store
from quietpick.shared.errors import UserError
from quietpick.shared.titles.reference import Reference


class Outcome(NamedTuple):
    """The files' entries as matched, how many were new, and the history before and after."""

    entries: list[Entry]
    added: int
    before: History
    after: History


def merge(library: Library, entries: list[Entry], dry_run: bool = False) -> Outcome:
    """Add what the library lacks, as one batch that can be undone."""
    store, now = library.store, int(time.time())
    with library.in_step():
        before, stored = history_of(store.facts(), library.scale), store.entries()
        # A title that was matched before, or that the user corrected, keeps that answer.
        answers = {e.reference: e for e in stored if e.state is not State.MISSING}
        entries = settle(library.matcher, [_answered(e, answers.get(e.reference)) for e in entries])
        latest: dict[object, list[Entry]] = defaultdict(list)
        for entry in sorted(stored, key=lambda entry: entry.batch or 0):
            same = latest[_occasion(entry)]
            same[:] = [*(e for e in same if e.batch == entry.batch), entry]
        known = {_content(entry) for same in latest.values() for entry in same}
        # If a file changes any rating of an occasion, all of that occasion's rows come in again.
        changed = {_occasion(e) for e in entries if _content(e) not in known}
        new = {(_content(e), e.stored): e for e in entries if _occasion(e) in changed}
        batch = store.last_batch() + 1
        store.save(e._replace(batch=batch, stored=e.stored or now) for e in new.values())
        outcome = Outcome(entries, len(new), before, history_of(store.facts(), library.scale))
        if dry_run:
            store.roll_back()
    return outcome


def _occasion(entry: Entry) -> object:
    return entry.kind, entry.reference, entry.at


def _content(entry: Entry) -> object:
    return entry[:6]


def _answered(entry: Entry, answer: Entry | None) -> Entry:
    if answer is None or entry.state in (State.CHOSEN, State.IGNORED):
        return entry
    return entry._replace(state=answer.state, anchor=answer.anchor)


def undo(library: Library) -> int:
    """Remove the latest import. Return how many entries it held."""
    with library.store.transaction():
        entries = library.store.entries(batch=library.store.last_batch())
        if not entries:
            raise UserError("There is no import to undo.")
        library.store.delete(entries)
    library.store.scrub()
    return len(entries)


def choose(library: Library, reference: Reference, row: int | None) -> None:
    """Say which item a title means, now and in later imports. None means none of them."""
    anchor = None if row is None else library.matcher.anchors([row])[row]
    state, item_id = (State.CHOSEN, anchor.item_id) if anchor else (State.IGNORED, None)
    with library.in_step():
        same = (entry for entry in library.store.entries() if entry.reference == reference)
        library.store.save(e._replace(state=state, item_id=item_id, anchor=anchor) for e in same)


def borrow(library: Library, entries: list[Entry]) -> tuple[History, list[str], int]:
    """Read someone else's entries into memory alone.

    Also return the items that their ambiguous rows may mean, and how many titles had no match.
    """
    with open_store(None) as store:
        outcome = merge(Library(library.release, store), entries)
    doubtful = [
        e.reference for e in outcome.entries if e.state is State.AMBIGUOUS and e.kind != "watchlist"
    ]
    ids = library.catalogue.columns["item_id"]
    maybe = [ids[row] for match in library.matcher.match(doubtful) for row in match.rows]
    return outcome.after, maybe, len({e.reference for e in outcome.entries if not e.item_id})
