"""Reading personal exports. Each file's format is recognised from what it holds."""

from collections.abc import Iterable
from pathlib import Path

from quietpick.client.entries import Entry, Kind
from quietpick.client.formats.archives import Document, documents
from quietpick.client.formats.columns import DIARY, read_table
from quietpick.client.formats.export import Choices, Export, Upload
from quietpick.client.formats.json_files import read_json
from quietpick.client.formats.scales import with_scale
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.tables import at_most

__all__ = ["Choices", "Export", "Upload", "read_exports", "read_files", "with_scale"]


def read_files(sources: Iterable[Path | Upload], choices: Choices) -> list[Export]:
    """Read files, folders and zips."""
    exports = []
    for document in (document for source in sources for document in documents(source)):
        entries = list(_read(document, choices))
        names = {entry.source for entry in entries}
        source = min(names) if len(names) == 1 and not entries[0].stored else ""
        scales = {Scale(e.low, e.high) for e in entries if e.low is not None and e.high}
        whole = source not in ("", "table", DIARY)
        complete: frozenset[Kind] = frozenset(entry.kind for entry in entries if whole)
        scale = scales.pop() if len(scales) == 1 else None
        places = [f"entry {number + 1}" for number in range(len(entries))]
        exports.append(
            Export(document.name, source, {}, (), scale, entries, complete, source, places=places)
        )
    return exports


def read_exports(paths: Iterable[Path], choices: Choices) -> list[Entry]:
    """Return the entries of files, folders and zips, not yet matched."""
    found = (document for path in paths for document in documents(path))
    entries = list(
        at_most((e for document in found for e in _read(document, choices)), "The import")
    )
    # Letterboxd's ratings.csv holds the standing rating; the diary holds those of each viewing.
    standing = {e.reference for e in entries if e.source == "letterboxd" and e.rating is not None}
    return [e for e in entries if e.source != DIARY or e.reference not in standing]


def _read(document: Document, choices: Choices) -> Iterable[Entry]:
    start = document.text.lstrip()[:200]
    if not start:
        raise UserError(f"{document.name} is empty. Export or save it again.")
    is_json = start.startswith("{") or (start[:1] == "[" and start[1:].lstrip()[:1] in '{["]')
    return read_json(document, choices) if is_json else read_table(document, choices)
