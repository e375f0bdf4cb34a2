"""Bringing the entries of files into a library, as one batch that can be undone."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice

from quietpick.client.entries import Entry, Kind, State
from quietpick.client.errors import NothingStored
from quietpick.client.formats import Export, with_scale
from quietpick.client.library.session import Session
from quietpick.client.library.settling import settle
from quietpick.client.results import Doubt, FileReport, ImportReport, Undone
from quietpick.shared.release.model import Scale

_NOT_WHOLE = "This is not a service's whole list of an account, so no row counts as gone."
_DECIDED = (State.CHOSEN, State.IGNORED)


def merge(
    session: Session,
    exports: list[Export],
    replace: bool,
    dry_run: bool,
    progress: Callable[[str, float], None],
) -> ImportReport:
    """Add what the library lacks, and remove what the files take the place of."""
    store, now = session.store, int(time.time())
    with session.in_step():
        before, stored = session.history(), list(store.entries(removed=None))
        assumed = [export.needs_scale for export in exports]
        exports = [_scaled(export, stored, session.installed.scale) for export in exports]
        progress("Matching", 0.3)
        exports = _matched(session, exports, stored)
        entries = [entry for export in exports for entry in export.entries]

        progress("Storing", 0.7)
        answered = _answered_by_backup(stored, entries)
        new = _new([answered.get(e.number, e) for e in stored], entries)
        outdated, gone = _outdated(stored, exports, entries)
        leaving = {e.number: e for e in (*outdated, *(gone if replace else ()))}
        added = [*(e._replace(number=None) for n, e in answered.items() if n not in leaving), *new]
        batch = store.last_batch() + 1
        store.save(
            e._replace(removed=batch) for e in stored if e.number in leaving or e.number in answered
        )
        store.save(e._replace(batch=batch, stored=e.stored or now) for e in added)
        after = session.history()
        if dry_run:
            store.roll_back()

    if replace and not any(export.complete for export in exports):
        exports = [it._replace(notes=[*it.notes, _NOT_WHOLE]) for it in exports]
    titles = list(map(session.row, {entry.reference: entry for entry in entries}.values()))
    return ImportReport(
        list(map(_file_report, exports, assumed)),
        len(entries),
        len(titles),
        len(added),
        [row for row in titles if row.item_id],
        {doubt: [row for row in titles if row.state is doubt] for doubt in Doubt},
        {kind: len(set(after.marked(kind)) - set(before.marked(kind))) for kind in Kind},
        sum(after.ratings.get(key, rating) != rating for key, rating in before.ratings.items()),
        list(map(session.row, {_title(entry): entry for entry in gone}.values())),
        replace,
        dry_run,
    )


def undo(session: Session) -> Undone:
    store = session.store
    with store.transaction():
        if not (batch := store.last_batch()):
            raise NothingStored("There is no import to undo.")
        added, removed = list(store.entries(batch=batch)), list(store.entries(removed=batch))
        store.delete(added)
        store.save(entry._replace(removed=None) for entry in removed)
    store.scrub()
    return Undone(len(added), len(removed))


def _file_report(it: Export, assumed: bool) -> FileReport:
    return FileReport(
        it.name,
        it.format,
        len(it.entries),
        it.columns,
        it.passed_over,
        it.scale,
        assumed,
        it.files_passed_over,
        it.notes,
    )


def _scaled(export: Export, stored: list[Entry], usual: Scale) -> Export:
    """Give a file with no scale the one that its rows had last time, or else the release's."""
    if not export.needs_scale:
        return export
    rated = {(e.source, e.reference, e.rating) for e in export.entries if e.rating is not None}
    earlier = {
        (e.source, e.reference, e.rating): Scale(e.low, e.high)
        for e in stored
        if e.low is not None and e.high is not None
    }
    for scale, count in Counter(earlier[key] for key in rated if key in earlier).most_common(1):
        if 2 * count > len(rated) and (scale.low, scale.high) != (usual.low, usual.high):
            return with_scale(export, scale, sure=True)
    return with_scale(export, usual, sure=False)


def _matched(session: Session, exports: list[Export], stored: list[Entry]) -> list[Export]:
    """A title that was matched before, or that the user corrected, keeps that answer."""
    answers = {e.reference: e for e in stored if e.state is not State.MISSING}
    entries = [
        entry if entry.state in _DECIDED else _with_answer(entry, answers.get(entry.reference))
        for export in exports
        for entry in export.entries
    ]
    settled = iter(settle(session.installed.matcher, entries))
    return [it._replace(entries=list(islice(settled, len(it.entries)))) for it in exports]


def _with_answer(entry: Entry, answer: Entry | None) -> Entry:
    if answer is None:
        return entry
    return entry._replace(
        state=answer.state,
        anchor=answer.anchor,
        item_id=answer.item_id,
        candidates=answer.candidates,
    )


def _answered_by_backup(stored: list[Entry], entries: list[Entry]) -> dict[int | None, Entry]:
    """Return, by number, the stored rows that a backup has the user's answer for."""
    answers = {e.reference: e for e in entries if e.state in _DECIDED}
    return {
        e.number: _with_answer(e, answers[e.reference])
        for e in stored
        if e.reference in answers and e.state not in _DECIDED
    }


def _title(entry: Entry) -> Hashable:
    """What stays the same from one export to the next, though ids and dates may not."""
    own = entry.reference
    return entry.item_id or ((own.title, own.year, own.authors) if own.title else own)


def _occasion(entry: Entry) -> Hashable:
    return entry.kind, entry.reference, entry.at


def _content(entry: Entry) -> Hashable:
    return _occasion(entry), entry.rating, entry.low, entry.high


def _new(stored: list[Entry], entries: list[Entry]) -> list[Entry]:
    """If a file changes any rating of an occasion, all of that occasion's rows come in again."""
    latest: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in sorted(stored, key=lambda entry: entry.batch or 0):
        same = latest[_occasion(entry)]
        same[:] = [*(e for e in same if e.batch == entry.batch), entry]
    known = {_content(entry) for same in latest.values() for entry in same}
    changed = {_occasion(e) for e in entries if _content(e) not in known}
    return list({(_content(e), e.stored): e for e in entries if _occasion(e) in changed}.values())


def _outdated(
    stored: list[Entry], exports: list[Export], entries: list[Entry]
) -> tuple[list[Entry], list[Entry]]:
    """Return the stored rows that a later export of their account overrules, and those it lacks."""
    outdated, gone = [], []
    had = {_title(e) for e in entries if e.kind in (Kind.RATED, Kind.SEEN)} if stored else set()
    for source in {export.source for export in exports if export.complete}:
        earlier = [e for e in stored if e.source == source]
        files = [export for export in exports if export.source == source]
        rows = [entry for export in files for entry in export.entries]
        complete = frozenset().union(*(export.complete for export in files))
        listed = {(e.kind, _title(e)) for e in rows} if earlier else set()
        contents = set(map(_content, rows)) if earlier else set()
        for entry in _of_media(earlier, rows):
            title = _title(entry)
            if (entry.kind, title) in listed:
                # Where a date is the rating's own, the dates settle which rating is the newer.
                if not files[0].rating_dates and _content(entry) not in contents:
                    outdated.append(entry)
            elif entry.kind is Kind.WATCHLIST and title in had:
                outdated.append(entry)
            elif entry.kind in complete and not (entry.kind is Kind.SEEN and title in had):
                gone.append(entry)
    return outdated, gone


def _of_media(earlier: Iterable[Entry], rows: list[Entry]) -> Iterator[Entry]:
    """A service may export films and series apart, and a list of one says nothing of the other."""
    media = {row.reference.medium for row in rows}
    return (entry for entry in earlier if not media or entry.reference.medium in media)
