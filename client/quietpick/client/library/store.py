"""The user's entries, in a private SQLite file from which what is deleted is really gone."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from quietpick.client.entries import Entry, Fact, Kind, State
from quietpick.shared.errors import UserError
from quietpick.shared.titles.reference import Reference

FORMAT = 1
_APPLICATION = 0x51504B31
_WAIT_SECONDS = 60
_SCHEMA = (
    """CREATE TABLE entries (
        kind TEXT NOT NULL, reference TEXT NOT NULL, rating REAL, low REAL, high REAL, at REAL,
        source TEXT NOT NULL, state TEXT NOT NULL, item_id TEXT, anchor TEXT,
        stored REAL NOT NULL, batch INTEGER, number INTEGER PRIMARY KEY)""",
    "CREATE TABLE matched_against (digest TEXT NOT NULL)",
    "INSERT INTO matched_against VALUES ('')",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)
_OLDEST_FIRST = "ORDER BY coalesce(at, stored), number"


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """Make the changes in the block all at once or not at all. Blocks may nest."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._db:
            yield

    def roll_back(self) -> None:
        self._db.rollback()

    @property
    def matched_against(self) -> str:
        """The digest of the release to which the entries' item ids belong."""
        return str(self._db.execute("SELECT digest FROM matched_against").fetchone()[0])

    @matched_against.setter
    def matched_against(self, digest: str) -> None:
        self._db.execute("UPDATE matched_against SET digest = ?", (digest,))

    def facts(self) -> list[Fact]:
        columns = "kind, item_id, rating, low, high, at"
        query = f"SELECT {columns} FROM entries WHERE item_id IS NOT NULL {_OLDEST_FIRST}"
        return self._db.execute(query).fetchall()

    def entries(self, **equal: str | int | None) -> list[Entry]:
        """Return the entries whose named columns have the given values, oldest first."""
        test = " AND ".join(f"{column} IS ?" for column in equal) or "1"
        rows = self._db.execute(
            f"SELECT * FROM entries WHERE {test} {_OLDEST_FIRST}", [*equal.values()]
        )
        return [_entry(*row) for row in rows]

    def waiting(self) -> int:
        """Count the distinct titles that have no item yet."""
        query = "SELECT count(DISTINCT reference) FROM entries WHERE item_id IS NULL AND state != ?"
        return int(self._db.execute(query, (State.IGNORED,)).fetchone()[0])

    def last_batch(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(batch), 0) FROM entries").fetchone()[0])

    def save(self, entries: Iterable[Entry]) -> None:
        """Add entries, or replace those that have a number."""
        rows = ((e.kind, _text(e.reference), *e[2:9], _text(e.anchor), *e[10:]) for e in entries)
        self._db.executemany(f"REPLACE INTO entries VALUES ({', '.join('?' * 13)})", rows)

    def delete(self, entries: Iterable[Entry]) -> None:
        self._db.executemany("DELETE FROM entries WHERE number = ?", [(e.number,) for e in entries])

    def erase_all(self) -> None:
        self._db.execute("DELETE FROM entries")
        self.scrub()

    def scrub(self) -> None:
        """Rewrite the file, so that not even its layout recalls what was deleted."""
        self._db.execute("VACUUM")


def _text(reference: Reference | None) -> str | None:
    return reference and json.dumps(reference)


def _entry(kind: str, reference: str, *rest: Any) -> Entry:
    rating, low, high, at, source, state, item_id, anchor, *placing = rest
    own, anchor = Reference(*json.loads(reference)), anchor and Reference(*json.loads(anchor))
    return Entry(
        Kind(kind), own, rating, low, high, at, source, State(state), item_id, anchor, *placing
    )


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """Open or create a store. Without a path it lives in memory alone."""
    if path and not path.exists():
        os.close(os.open(path, os.O_CREAT, 0o600))
    try:
        with closing(
            sqlite3.connect(path or ":memory:", _WAIT_SECONDS, isolation_level=None)
        ) as db:
            # The default rollback journal is deleted after each change; WAL would keep old rows.
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA temp_store = MEMORY")
            store = Store(db)
            if not db.execute("PRAGMA schema_version").fetchone()[0]:
                with store.transaction():
                    if not db.execute("PRAGMA schema_version").fetchone()[0]:
                        for statement in _SCHEMA:
                            db.execute(statement)
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise UserError(
                    f"{path} was written by a newer quietpick. Upgrade quietpick to open it."
                )
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise sqlite3.DatabaseError("it is not a quietpick library")
            yield store
    except sqlite3.OperationalError as error:
        raise UserError(
            f"Cannot use {path}: {error}. Nothing was changed. "
            "Check the free space and the permissions, then try again."
        ) from None
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise UserError(
            f"{path} is damaged ({error}), and was left as it is. "
            "Restore it from a backup, or move it away and import an export."
        ) from None
