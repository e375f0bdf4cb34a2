"""The user's entries, in a private SQLite file from which what is deleted is really gone."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from quietpick.client.entries import Entry, Fact, Kind, State
from quietpick.client.library import migrations
from quietpick.shared.errors import UserError
from quietpick.shared.titles.reference import Reference

_WAIT_SECONDS = 60
_COLUMNS = ", ".join(Entry._fields)
_COUNTS = "removed IS NULL"
_OLDEST_FIRST = "ORDER BY coalesce(at, stored), number"
# Closing any handle on a file drops all of the process's locks on it, SQLite's too.
_CREATING = threading.Lock()


class Store:
    """One connection, for one thread. SQLite's locks keep threads and processes apart."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self._db, self._path = connection, path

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
        query = f"SELECT {columns} FROM entries WHERE item_id IS NOT NULL AND {_COUNTS}"
        return self._db.execute(f"{query} {_OLDEST_FIRST}").fetchall()

    def doubtful(self) -> list[str]:
        """Return the items that a row may mean which says that it was rated, seen or hidden."""
        query = (
            f"SELECT candidates FROM entries WHERE candidates NOT NULL AND kind != ? AND {_COUNTS}"
        )
        cells = self._db.execute(query, (Kind.WATCHLIST,))
        return [
            key for keys in json.loads(f"[{','.join(cell for (cell,) in cells)}]") for key in keys
        ]

    def entries(self, **equal: str | int | None) -> Iterator[Entry]:
        """Read the entries whose named columns have the given values, oldest first.

        That includes the removed ones, unless `removed=None` is among the tests.
        """
        test = " AND ".join(f"{column} IS ?" for column in equal) or "1"
        query = f"SELECT {_COLUMNS} FROM entries WHERE {test} {_OLDEST_FIRST}"
        return map(_entry, self._db.execute(query, [*equal.values()]).fetchall())

    def unsure(self) -> Iterator[Entry]:
        """Read the entries of the titles that have no item, or one whose year is off."""
        titles = "SELECT reference FROM entries WHERE item_id IS NULL OR state = ?"
        query = f"SELECT {_COLUMNS} FROM entries WHERE reference IN ({titles}) AND {_COUNTS}"
        return map(_entry, self._db.execute(query, (State.REVIEW,)).fetchall())

    def waiting(self) -> int:
        """Count the distinct titles that have no item yet."""
        query = "SELECT count(DISTINCT reference) FROM entries WHERE item_id IS NULL AND state != ?"
        return int(self._db.execute(f"{query} AND {_COUNTS}", (State.IGNORED,)).fetchone()[0])

    def last_batch(self) -> int:
        query = "SELECT max(coalesce(max(batch), 0), coalesce(max(removed), 0)) FROM entries"
        return int(self._db.execute(query).fetchone()[0])

    def save(self, entries: Iterable[Entry]) -> None:
        """Add entries, or replace those that have a number."""
        places = ", ".join("?" * len(Entry._fields))
        self._db.executemany(
            f"REPLACE INTO entries ({_COLUMNS}) VALUES ({places})", map(_row, entries)
        )

    def delete(self, entries: Iterable[Entry]) -> None:
        self._db.executemany("DELETE FROM entries WHERE number = ?", [(e.number,) for e in entries])

    def erase_all(self) -> None:
        self._db.execute("DELETE FROM entries")
        self.scrub()

    def scrub(self) -> None:
        """Rewrite the file, so that not even its layout recalls what was deleted."""
        if self._path:
            migrations.delete_copies(self._path)
        self._db.execute("VACUUM")


def _row(entry: Entry) -> tuple[Any, ...]:
    encoded: dict[str, Any] = {
        "reference": json.dumps(entry.reference),
        "anchor": entry.anchor and json.dumps(entry.anchor),
        "candidates": json.dumps(entry.candidates) if entry.candidates else None,
    }
    return entry._replace(**encoded)


def _entry(row: tuple[Any, ...]) -> Entry:
    raw = Entry._make(row)
    stored: Any = raw  # its JSON is still text
    return raw._replace(
        kind=Kind(stored.kind),
        reference=Reference(*json.loads(stored.reference)),
        state=State(stored.state),
        anchor=stored.anchor and Reference(*json.loads(stored.anchor)),
        candidates=tuple(json.loads(stored.candidates)) if stored.candidates else (),
    )


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """Open, create or migrate a store. Without a path it lives in memory alone."""
    with _CREATING:
        if path and not path.exists():
            os.close(os.open(path, os.O_CREAT, 0o600))
    try:
        connection = sqlite3.connect(
            path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None
        )
        with closing(connection) as db:
            # The default rollback journal is deleted after each change; WAL would keep old rows.
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops short of the disk
            migrations.bring_up_to_date(db, path)
            yield Store(db, path)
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
