"""Bringing the entries of files into a library, as one batch that can be undone."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import PurePath

from quietpick.client.entries import ANSWERED, Entry, Kind
from quietpick.client.formats import Export, with_scale
from quietpick.client.library.imports import comparing, reports
from quietpick.client.library.rematching import related
from quietpick.client.library.session import Session, now
from quietpick.client.results import ImportReport
from quietpick.shared.release.model import Scale

_NOT_WHOLE = "This is not a service's whole list of an account, so no row counts as gone."


def merge(
    session: Session,
    exports: list[Export],
    replace: bool,
    dry_run: bool,
    progress: Callable[[str, float], None],
) -> ImportReport:
    """Add what the library lacks, and remove what the files take the place of."""
    store, moment = session.store, now()
    if replace and not any(export.complete for export in exports):
        exports = [export._replace(notes=[*export.notes, _NOT_WHOLE]) for export in exports]
    assumed = [export.needs_scale for export in exports]
    with session.rematched_transaction():
        before, stored = session.history(), store.current()
        exports = [_scaled(export, stored, session.installed.scale) for export in exports]
        progress("Matching", 0.3)
        exports = _matched(session, exports, stored)

        progress("Storing", 0.7)
        comparison = comparing.compare(stored, exports)
        leaving = [*comparison.outdated, *(comparison.gone if replace else ())]
        if comparison.added or leaving:
            batch = store.begin_import(_name_of(exports), moment)
            store.save(entry._replace(removed=batch) for entry in leaving)
            store.save(
                entry._replace(
                    batch=batch, stored=entry.stored or moment, number=None, removed=None
                )
                for entry in comparison.added
            )
            if stored:
                left, added = {entry.number for entry in leaving}, store.current(batch=batch)
                staying = [entry for entry in stored if entry.number not in left]
                session.rematch_around([*added, *leaving], [*staying, *added])
        after = session.history()
        if dry_run:
            store.roll_back()
    report = reports.report_of(session, exports, assumed, comparison, before, after)
    return report._replace(replaced=replace, dry_run=dry_run)


def _name_of(exports: list[Export]) -> str:
    """Name an import by its files, or by the zip or folder that they came in."""
    names = dict.fromkeys(PurePath(export.origin).name or export.origin for export in exports)
    return ", ".join(names).encode(errors="replace").decode()


def _scaled(export: Export, stored: list[Entry], usual: Scale) -> Export:
    """Give a file with no scale the one that its rows had last time, or else the release's."""
    if not export.needs_scale:
        return export

    def key(entry: Entry) -> object:
        return entry.source, comparing.name_of(entry), entry.rating

    rated = {key(entry) for entry in export.entries if entry.kind is Kind.RATED}
    earlier = {key(entry): (entry.low, entry.high) for entry in stored}
    for (low, high), count in Counter(earlier[key] for key in rated & earlier.keys()).most_common(
        1
    ):
        is_most = 2 * count > len(rated)
        if low is not None and high and is_most and (low, high) != (usual.low, usual.high):
            return with_scale(export, Scale(low, high), sure=True)
    return with_scale(export, usual, sure=False)


def _matched(session: Session, exports: list[Export], stored: list[Entry]) -> list[Export]:
    """Give the files' entries their items. A title that is stored keeps its match or its answer."""
    known = {entry.reference: entry for entry in stored}
    if session.store.count() > len(stored):  # an answer outlasts an import that was undone
        answered = (entry for entry in session.store.entries() if entry.state in ANSWERED)
        known = {entry.reference: entry for entry in answered} | known
    entries = [entry for export in exports for entry in export.entries]
    unmatched = []
    for at, entry in enumerate(entries):
        if entry.reference in known and entry.state not in ANSWERED:
            entries[at] = entry.with_match_of(known[entry.reference])
        else:
            unmatched.append(at)
    new = session.rematcher.rematch([entries[at] for at in unmatched])
    if context := related(stored, new):
        new = session.rematcher.rematch([*(entries[at] for at in unmatched), *context])
    for at, entry in zip(unmatched, new, strict=False):
        entries[at] = entry
    matched = iter(entries)
    return [
        export._replace(entries=list(islice(matched, len(export.entries)))) for export in exports
    ]
