"""Reading personal exports. Each file's format is recognised from what it holds.

A row goes one way: `documents` or `collections` make tables of the files, `columns` finds each
table's record in `services`, and `rows` makes the entries.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from quietpick.client.formats.backup import is_backup, read_backup
from quietpick.client.formats.columns import header_score, service_of
from quietpick.client.formats.documents.archives import documents, holds_an_export
from quietpick.client.formats.documents.cells import tables_of
from quietpick.client.formats.export import Export, Table, Upload
from quietpick.client.formats.rows import profile_key, read_table
from quietpick.client.formats.scales import with_scale
from quietpick.client.reading import Choices
from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.text.tables import MAX_HISTORY, label

__all__ = ["Choices", "Export", "Upload", "read_files", "with_scale"]

_SHOWN = 6


def read_files(sources: Iterable[Path | Upload], choices: Choices) -> list[Export]:
    """Read files, folders and zips, and return an export for each table in them."""
    exports: list[Export] = []
    rows = 0
    for export in (export for source in sources for export in _exports(source, choices)):
        if exports and rows + len(export.entries) > MAX_HISTORY:
            raise UserError(
                f"The files have over {MAX_HISTORY:,} rows together, which is more than one "
                "person's history. Check that they are the right ones, or import them one by one."
            )
        rows += len(export.entries)
        exports.append(export)
    _check_profiles(exports, choices.profile)
    return [_without_outranked(export, exports) for export in exports]


def _exports(source: Path | Upload, choices: Choices) -> Iterator[Export]:
    if isinstance(source, Path) and (collection := _collection(source)):
        yield read_table(collection, choices)._replace(origin=source.absolute().name)
        return
    recognised = partial(header_score, choices=choices)
    for document in documents(source):
        tables, sheets = tables_of(document, recognised)
        if document.original and service_of(list(map(label, tables[0].header))).always_utf8:
            tables, sheets = tables_of(document.as_utf8(), recognised)
        unread = [*document.unread, *sheets]
        for table in tables:
            if not table.header:
                export = Export(table.name, "an empty list", {}, (), None, [])
            elif is_backup(table):
                export = read_backup(table, choices)
            else:
                export = read_table(table, choices, document.packed)
            yield export._replace(files_passed_over=unread, origin=source.name)
            unread = []


def _collection(path: Path) -> Table | None:
    """Read Calibre's library or a folder of films, if that is what the path names."""
    database = path / "metadata.db" if path.is_dir() else path
    if database.name == "metadata.db" and database.is_file():
        from quietpick.client.formats.collections import calibre

        return calibre.from_path(database.resolve())
    if not path.is_dir() or holds_an_export(path):
        return None
    from quietpick.client.formats.collections import folders

    return folders.films_in(path.resolve())


def _check_profiles(exports: list[Export], chosen: str | None) -> None:
    named = {profile_key(name): name for export in exports for name in export.profiles}
    profiles = sorted(named.values())
    files = ", ".join(export.name for export in exports if export.profiles)
    shown = [profile[:40] for profile in profiles[:_SHOWN]]
    listed = ", ".join(shown) + ", ..." * (len(profiles) > _SHOWN)
    if chosen is None and len(profiles) > 1:
        raise ChoiceNeeded(
            f"There are several people's rows in {files}: {listed}. Say which profile is yours.",
            "profile",
            shown,
        )
    if chosen is not None and profiles and profile_key(chosen) not in named:
        raise UserError(f"There is no profile {chosen!r} in {files}. The profiles are: {listed}.")


def _without_outranked(export: Export, exports: list[Export]) -> Export:
    """Letterboxd's ratings.csv holds the standing rating; its diary holds each viewing's."""
    if export.source != "letterboxd diary":
        return export
    others = (entry for other in exports if other.source == "letterboxd" for entry in other.entries)
    standing = {entry.reference for entry in others if entry.rating is not None}
    kept = [entry for entry in export.entries if entry.reference not in standing]
    if not (count := len(export.entries) - len(kept)):
        return export
    note = f"Viewings of films that have a standing rating were passed over: {count:,}."
    return export._replace(entries=kept, notes=[*export.notes, note], places=())
