"""Listing the stored titles that have no sure match, and taking the user's word on them."""

from collections.abc import Mapping

from quietpick.client.entries import Entry, State
from quietpick.client.errors import NothingStored
from quietpick.client.library.session import Session
from quietpick.client.results import Doubt, Question, Row
from quietpick.shared.titles.reference import Medium, Reference


def questions(session: Session, everything: bool) -> list[Question]:
    """Return one question for each distinct title, the most pressing first."""
    with session.reading():
        stored = session.store.current(withdrawn=False) if everything else session.store.unsure()
    asked = []
    for entries in _by_title(stored).values():
        # A title goes by the number of its first entry, and is shown with its latest rating.
        shown = ([entry for entry in entries if entry.rating is not None] or entries)[-1]
        row = session.row(shown)._replace(number=min(entry.number or 0 for entry in entries))
        if everything or isinstance(row.state, Doubt):
            item_ids = [shown.item_id] if shown.item_id else shown.candidates
            may_be_series = shown.reference.medium == Medium.FILM_OR_SERIES and not shown.item_id
            asked.append(Question(row, list(map(session.installed.item, item_ids)), may_be_series))
    places: dict[str, int] = {doubt: place for place, doubt in enumerate(Doubt)}
    return sorted(asked, key=lambda ask: (places.get(ask.row.state, len(places)), ask.row.number))


def settle(session: Session, answers: Mapping[int, str | None]) -> list[Row]:
    """Say which item each numbered title means. None rejects the items that are on offer."""
    installed = session.installed
    rows = {key: installed.recommender.row(key) for key in answers.values() if key is not None}
    anchors = installed.matcher.anchors(rows.values())
    with session.rematched_transaction():
        groups, answered = numbered(session, list(answers)), {}
        for entries, item_id in zip(groups, answers.values(), strict=True):
            for entry in entries:
                answered[entry.number] = entry._replace(
                    state=State.IGNORED if item_id is None else State.CHOSEN,
                    anchor=None if item_id is None else anchors[rows[item_id]],
                    rejected=None,
                    revision=entry.revision + 1,
                )
        before = list({entry.number: entry for entries in groups for entry in entries}.values())
        after = session.change(before, session.rematcher.rematch(list(answered.values())))
        session.rematch_around([*before, *after])
    settled = {entry.number: entry for entry in after}
    return [session.row(settled[number]) for number in answers]


def numbered(session: Session, numbers: list[int]) -> list[list[Entry]]:
    """Return every entry of each title that has one of these numbers in the list."""
    named = []
    for number in numbers:
        if not (found := 0 < number < 2**63 and session.store.current(number=number)):
            raise NothingStored(f"No title has the number {number} now. Look at the list again.")
        named.append(found[0].reference)
    titles = _by_title(session.store.entries()) if named else {}
    return [titles[reference] for reference in named]


def _by_title(entries: list[Entry]) -> dict[Reference, list[Entry]]:
    titles: dict[Reference, list[Entry]] = {}
    for entry in entries:
        titles.setdefault(entry.reference, []).append(entry)
    return titles
