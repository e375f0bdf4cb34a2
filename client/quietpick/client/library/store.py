"""The user's entries, in a private SQLite file from which what is deleted is really gone."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from quietpick.client.entries import Entry, Fact, Kind, State, UnmatchedFact
from quietpick.client.errors import DamagedLibrary
from quietpick.client.library import migrations
from quietpick.shared.errors import UserError
from quietpick.shared.titles.reference import Reference

_WAIT_SECONDS = 60
_ROWS_AT_ONCE = 2000
_COLUMNS = ", ".join(Entry._fields)
_SAVE = f"REPLACE INTO entries ({_COLUMNS}) VALUES ({', '.join('?' * len(Entry._fields))})"
_COUNTING = "current_entries WHERE NOT withdrawn"
_OLDEST_FIRST = "ORDER BY coalesce(at, stored), number"
_AT = {name: position for position, name in enumerate(Entry._fields)}
_AS_JSON = ("reference", "anchor", "candidates", "rejected")
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "kind": cache(Kind),
    "state": cache(State),
    "withdrawn": bool,
    "reference": lambda fields: Reference(*fields),
    "anchor": lambda fields: fields and Reference(*fields),
    "candidates": lambda item_ids: tuple(item_ids or ()),
    "rejected": lambda items: None if items is None else tuple(Reference(*one) for one in items),
}
# Closing any handle on a file drops all of the process's locks on it, SQLite's too.
_CREATING = threading.Lock()


class Import(NamedTuple):
    """One import: the names of its files, and when it was made."""

    batch: int
    name: str
    at: float | None


class Store:
    """One connection, for one thread. SQLite's locks keep threads and processes apart.

    An entry is *current* unless its import was undone, or a later import took its place.
    """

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

    @property
    def erasures(self) -> int:
        return int(self._db.execute("SELECT erasures FROM matched_against").fetchone()[0])

    def facts(self) -> list[Fact]:
        columns = "kind, item_id, rating, low, high, at"
        query = f"SELECT {columns} FROM {_COUNTING} AND item_id NOT NULL {_OLDEST_FIRST}"
        return self._db.execute(query).fetchall()

    def doubtful(self) -> list[str]:
        """Return the candidate ids of unmatched entries that are rated, seen or hidden."""
        kinds = "kind IN ('rated', 'seen', 'hidden')"
        cells = self._db.execute(
            f"SELECT candidates FROM {_COUNTING} AND candidates NOT NULL AND {kinds}"
        )
        return [item_id for ids in _parsed(cell for (cell,) in cells) for item_id in ids]

    def unmatched(self) -> list[UnmatchedFact]:
        """Return the unmatched entries that are rated or seen, oldest first."""
        return self._db.execute(
            f"SELECT reference, rating, low, high, at FROM {_COUNTING} AND item_id IS NULL "
            f"AND kind IN ('rated', 'seen') {_OLDEST_FIRST}"
        ).fetchall()

    def entries(self, **equal: str | int | None) -> list[Entry]:
        """Read the entries whose named columns have the given values, oldest first."""
        return self._select("entries", equal)

    def current(self, **equal: str | int | None) -> list[Entry]:
        """Do as `entries` does, for the current ones alone."""
        return self._select("current_entries", equal)

    def _select(self, table: str, equal: dict[str, str | int | None]) -> list[Entry]:
        test = " AND ".join(f"{column} IS ?" for column in equal) or "1"
        query = f"SELECT {_COLUMNS} FROM {table} WHERE {test} {_OLDEST_FIRST}"
        return _entries(self._db.execute(query, [*equal.values()]))

    def unsure(self) -> list[Entry]:
        """Read the entries of the titles that have no item, or one whose year is off."""
        titles = f"SELECT reference FROM {_COUNTING} AND (item_id IS NULL OR state = ?)"
        query = f"SELECT {_COLUMNS} FROM {_COUNTING} AND reference IN ({titles}) {_OLDEST_FIRST}"
        return _entries(self._db.execute(query, (State.REVIEW,)))

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM entries").fetchone()[0])

    def waiting(self) -> int:
        """Count the distinct titles that have no item yet."""
        query = f"SELECT count(DISTINCT reference) FROM {_COUNTING} AND item_id IS NULL"
        test = "state != ? OR candidates NOT NULL"
        return int(self._db.execute(f"{query} AND ({test})", (State.IGNORED,)).fetchone()[0])

    def save(self, entries: Iterable[Entry]) -> None:
        """Add entries, or replace those that have a number."""
        self._db.executemany(_SAVE, map(_row, entries))

    def add(self, entry: Entry) -> Entry:
        """Save one entry, and return it with its number."""
        return entry._replace(number=self._db.execute(_SAVE, _row(entry)).lastrowid)

    def delete(self, entries: Iterable[Entry]) -> None:
        numbers = [(entry.number,) for entry in entries]
        self._db.executemany("DELETE FROM entries WHERE number = ?", numbers)

    def begin_import(self, name: str, at: float) -> int:
        """Return a new import's batch. Those that were undone can then no longer be redone."""
        undone = "(SELECT batch FROM imports WHERE undone)"
        self._db.execute(f"DELETE FROM entries WHERE batch IN {undone}")
        self._db.execute(f"UPDATE entries SET removed = NULL WHERE removed IN {undone}")
        added = self._db.execute("INSERT INTO imports (name, at) VALUES (?, ?)", (name, at))
        return int(added.lastrowid or 0)

    def imports(self, undone: bool) -> list[Import]:
        """List the imports that stand, or those that were undone, oldest first."""
        used = "batch IN (SELECT batch FROM entries UNION SELECT removed FROM entries)"
        query = f"SELECT batch, name, at FROM imports WHERE undone = ? AND {used} ORDER BY batch"
        return [Import(*row) for row in self._db.execute(query, (undone,))]

    def set_undone(self, batch: int, undone: bool) -> None:
        self._db.execute("UPDATE imports SET undone = ? WHERE batch = ?", (undone, batch))

    def erase_all(self) -> None:
        with self.transaction():
            self._db.execute("DELETE FROM entries")
            self._db.execute("DELETE FROM imports")
            self._db.execute("UPDATE matched_against SET erasures = erasures + 1")
        self.scrub()

    def check(self) -> None:
        """Read everything, which raises an error if any of it is damaged."""
        self.entries()
        if (verdict := self._db.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)

    def scrub(self) -> None:
        """Rewrite the file, so that not even its layout recalls what was deleted."""
        if self._path:
            migrations.delete_copies(self._path)
        self._db.execute("VACUUM")


def _parsed(cells: Iterable[str]) -> list[Any]:
    """Parse many cells of JSON in one call, which is several times as fast."""
    return list(json.loads(f"[{','.join(cells)}]"))


def _row(entry: Entry) -> list[Any]:
    cells: list[Any] = list(entry)
    cells[_AT["candidates"]] = entry.candidates or None
    for name in _AS_JSON:
        if (value := cells[_AT[name]]) is not None:
            cells[_AT[name]] = json.dumps(value)
    return cells


def _entries(cursor: sqlite3.Cursor) -> list[Entry]:
    entries = []
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        entries += _converted(rows)
    return entries


def _converted(rows: list[tuple[Any, ...]]) -> list[Entry]:
    """Convert rows a column at a time, which is twice as fast as a row at a time."""
    columns: dict[str, Iterable[Any]] = dict(
        zip(Entry._fields, zip(*rows, strict=True), strict=True)
    )
    for name in _AS_JSON:
        columns[name] = _parsed(cell or "null" for cell in columns[name])
    for name, convert in _CONVERSIONS.items():
        columns[name] = map(convert, columns[name])
    return list(map(Entry._make, zip(*columns.values(), strict=True)))


@contextmanager
def open_store(path: Path | None, reading: bool = False) -> Iterator[Store]:
    """Open, create or migrate a store. Without a path it lives in memory alone.

    Even `reading` may need a migration or new matches, so a read-only store is copied to memory.
    """
    with _CREATING:
        if path and not path.exists():
            os.close(os.open(path, os.O_CREAT, 0o600))
    is_read_only = path and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
    own_file = None if reading and is_read_only else path
    try:
        with closing(_connect(own_file)) as db:
            if path and not own_file:
                with closing(_connect(path)) as original:
                    original.backup(db)
            # The default rollback journal is deleted after each change; WAL would keep old rows.
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops short of the disk
            migrations.bring_up_to_date(db, own_file)
            yield Store(db, own_file)
    except sqlite3.OperationalError as error:
        raise UserError(
            f"Cannot use {path}: {error}. Nothing was changed. "
            "Check the free space and the permissions, then try again."
        ) from None
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise DamagedLibrary(
            f"{path} is damaged ({error}), and was left as it is. "
            "Set it aside, and then import a backup or your exports."
        ) from None


def _connect(path: Path | None) -> sqlite3.Connection:
    return sqlite3.connect(path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None)
