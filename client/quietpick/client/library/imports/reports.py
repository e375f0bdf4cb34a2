"""Saying what an import did to a library."""

from collections import Counter

from quietpick.client.entries import Entry, Kind
from quietpick.client.formats import Export
from quietpick.client.library.imports.comparing import Comparison, name_of
from quietpick.client.library.session import Session
from quietpick.client.results import Doubt, FileReport, ImportReport, RatingChange, Row
from quietpick.shared.scoring.history import History
from quietpick.shared.titles.reference import Medium


def report_of(
    session: Session,
    exports: list[Export],
    assumed: list[bool],
    comparison: Comparison,
    before: History,
    after: History,
) -> ImportReport:
    """`assumed` says of each export whether its scale was."""
    entries = [entry for export in exports for entry in export.entries]
    titles = list(map(session.row, {entry.reference: entry for entry in entries}.values()))
    had = {kind: set(before.marked(kind)) for kind in Kind}
    has = {kind: set(after.marked(kind)) for kind in Kind}
    changes = []
    for item_id, old in before.ratings.items():
        if (new := after.ratings.get(item_id, old)) != old:
            item = session.installed.item(item_id)
            changes.append(RatingChange(item_id, item.title, item.year, old, new))
    gained = {kind: has[kind] - had[kind] for kind in Kind}
    lost = {kind: had[kind] - has[kind] for kind in Kind}
    return ImportReport(
        files=list(map(_file_report, exports, assumed)),
        rows=len(entries),
        titles=len(titles),
        added=len(comparison.added),
        matched=[row for row in titles if row.item_id],
        doubts={doubt: [row for row in titles if row.state is doubt] for doubt in Doubt},
        gained={kind: len(item_ids) for kind, item_ids in gained.items()},
        changed=len(changes),
        gone=_rows(session, comparison.gone),
        new=_rows(session, [e for e in comparison.added if e.item_id in gained[e.kind]]),
        changes=changes,
        left=_rows(session, [e for e in comparison.outdated if e.item_id in lost[e.kind]]),
        other_medium=_other_medium(session, entries),
    )


def _rows(session: Session, entries: list[Entry]) -> list[Row]:
    """Describe each title once."""
    titles = {entry.item_id or name_of(entry): entry for entry in entries}
    return list(map(session.row, titles.values()))


def _other_medium(session: Session, entries: list[Entry]) -> str:
    """Name the entries' medium, if they are books and the catalogue is of films, or the reverse."""
    for medium, _ in Counter(entry.reference.medium for entry in entries).most_common(1):
        if {medium, session.installed.matcher.medium} == {Medium.FILM, Medium.BOOK}:
            return medium
    return ""


def _file_report(export: Export, assumed: bool) -> FileReport:
    return FileReport(
        export.name,
        export.format,
        len(export.entries),
        export.columns,
        export.passed_over,
        export.scale,
        assumed,
        export.files_passed_over,
        export.notes,
    )
