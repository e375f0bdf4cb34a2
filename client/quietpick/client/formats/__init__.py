"""Reading personal exports. Each file's format is recognised from what it holds."""

from collections.abc import Iterable
from pathlib import Path

from quietpick.client.entries import Entry
from quietpick.client.formats.archives import Document, documents
from quietpick.client.formats.columns import DIARY, Choices, read_table
from quietpick.client.formats.json_files import read_json
from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import at_most

__all__ = ["Choices", "read_exports"]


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
