"""The store's schema, as the numbered steps that lead to it. A released step never changes."""

import sqlite3
from pathlib import Path

from quietpick.shared.errors import UserError
from quietpick.shared.files import replacing

_APPLICATION = 0x51504B31

STEPS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE entries (
            kind TEXT NOT NULL, reference TEXT NOT NULL, rating REAL, low REAL, high REAL, at REAL,
            source TEXT NOT NULL, state TEXT NOT NULL, item_id TEXT, anchor TEXT,
            stored REAL NOT NULL, batch INTEGER, number INTEGER PRIMARY KEY)""",
        "CREATE TABLE matched_against (digest TEXT NOT NULL)",
        "INSERT INTO matched_against VALUES ('')",
        f"PRAGMA application_id = {_APPLICATION}",
    ),
    (
        "ALTER TABLE entries ADD COLUMN candidates TEXT",
        "ALTER TABLE entries ADD COLUMN removed INTEGER",
        "UPDATE matched_against SET digest = ''",  # so that waiting rows get their candidates
    ),
    (
        "ALTER TABLE entries RENAME TO earlier_entries",
        # With AUTOINCREMENT, a number that an old page or listing shows is never another row's.
        """CREATE TABLE entries (
            kind TEXT NOT NULL, reference TEXT NOT NULL, rating REAL, low REAL, high REAL, at REAL,
            source TEXT NOT NULL, state TEXT NOT NULL, item_id TEXT, anchor TEXT,
            stored REAL NOT NULL, batch INTEGER, number INTEGER PRIMARY KEY AUTOINCREMENT,
            candidates TEXT, removed INTEGER,
            withdrawn INTEGER NOT NULL, rejected TEXT, revision INTEGER NOT NULL)""",
        "INSERT INTO entries SELECT *, 0, NULL, 0 FROM earlier_entries",
        "DROP TABLE earlier_entries",
        """CREATE TABLE imports (
            batch INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, at REAL,
            undone INTEGER NOT NULL DEFAULT 0)""",
        """INSERT INTO imports (batch, name, at)
            SELECT batch, group_concat(DISTINCT source), max(stored) FROM entries
            WHERE batch NOT NULL GROUP BY batch""",
        """INSERT OR IGNORE INTO imports (batch, name)
            SELECT removed, source FROM entries WHERE removed NOT NULL""",
        """CREATE VIEW current_entries AS SELECT * FROM entries
            WHERE coalesce(batch, 0) NOT IN (SELECT batch FROM imports WHERE undone)
            AND (removed IS NULL OR removed IN (SELECT batch FROM imports WHERE undone))""",
        "ALTER TABLE matched_against ADD COLUMN erasures INTEGER NOT NULL DEFAULT 0",
        "UPDATE matched_against SET digest = ''",  # so that anchors get their directors
    ),
)
"""Step n takes a store from format n - 1 to format n."""

_WHAT_WAS_SAID = (
    "SELECT number, kind, reference, rating, low, high, at, anchor FROM entries ORDER BY 1"
)


def bring_up_to_date(db: sqlite3.Connection, path: Path | None) -> None:
    """Create or migrate a store, wholly or not at all. A copy stays until the result is checked."""
    if _version(db, path) < len(STEPS):
        db.execute("BEGIN IMMEDIATE")
        with db:
            _migrate(db, _version(db, path), path)  # another process may have come first
    if path and _copy_of(path).exists():
        if db.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError(f"its earlier form is in {_copy_of(path).name}")
        delete_copies(path)


def delete_copies(path: Path) -> None:
    """Delete a migration's copy, and any draft of it that a killed process left."""
    for copy in path.parent.glob(f"*{_copy_of(path).name}*"):
        copy.unlink(missing_ok=True)


def _copy_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-migration")


def _version(db: sqlite3.Connection, path: Path | None) -> int:
    version, application, schema = db.execute(
        "SELECT * FROM pragma_user_version, pragma_application_id, pragma_schema_version"
    ).fetchone()
    if version > len(STEPS):
        raise UserError(
            f"{path or 'This library'} was written by a newer quietpick. Upgrade to open it."
        )
    if schema and (application != _APPLICATION or version < 1):
        raise sqlite3.DatabaseError("it is not a quietpick library")
    return int(version)


def _migrate(db: sqlite3.Connection, version: int, path: Path | None) -> None:
    if version == len(STEPS):
        return
    before = db.execute(_WHAT_WAS_SAID).fetchall() if version else []
    if version and path:
        with replacing(_copy_of(path), 0o600) as copy:
            copy.write(db.serialize())
    for step in STEPS[version:]:
        for statement in step:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(STEPS)}")
    if db.execute(_WHAT_WAS_SAID).fetchall() != before:
        raise UserError(
            f"Upgrading {path} would have changed its entries, so it was left as it is. "
            "Please report this, and use your earlier quietpick meanwhile."
        )
