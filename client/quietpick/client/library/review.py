"""Listing the stored titles that have no sure match, and taking the user's word on one."""

from quietpick.client.entries import Entry, State
from quietpick.client.errors import NothingStored
from quietpick.client.library.session import Session
from quietpick.client.results import Doubt, Question, Row


def questions(session: Session, everything: bool) -> list[Question]:
    """Return one question for each distinct title, the most pressing first."""
    with session.reading():
        stored = session.store.entries(removed=None) if everything else session.store.unsure()
        entries = sorted(stored, key=lambda entry: entry.number or 0, reverse=True)
    # A title goes by the number of its first row, and is shown with its rating if it has one.
    rated = {e.reference: e for e in reversed(entries) if e.rating is not None}
    asked = []
    for first in {entry.reference: entry for entry in entries}.values():
        row = session.row(rated.get(first.reference, first))._replace(number=first.number)
        if everything or isinstance(row.state, Doubt):
            keys = [first.item_id] if first.item_id else first.candidates
            asked.append(Question(row, list(map(session.installed.item, keys))))
    places: dict[str, int] = {doubt: place for place, doubt in enumerate(Doubt)}
    return sorted(asked, key=lambda it: (places.get(it.row.state, len(places)), it.row.number))


def settle(session: Session, number: int, item_id: str | None) -> Row:
    """Say which item a title means, now and in later imports. None means none of them."""
    state, anchor = State.IGNORED, None
    if item_id is not None:
        row = session.installed.recommender.row(item_id)
        state, anchor = State.CHOSEN, session.installed.matcher.anchors([row])[row]
    with session.in_step():
        same = numbered(session, number)
        settled = [
            e._replace(state=state, item_id=item_id, anchor=anchor, candidates=()) for e in same
        ]
        session.store.save(settled)
    return session.row(settled[0])


def numbered(session: Session, number: int) -> list[Entry]:
    """Return every entry of the title that has this number in the list."""
    entries = list(session.store.entries())
    for entry in entries:
        if entry.number == number and not entry.removed:
            return [other for other in entries if other.reference == entry.reference]
    raise NothingStored(f"No title has the number {number}.")
