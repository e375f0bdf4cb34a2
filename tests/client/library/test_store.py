"""The SQLite file."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from quietpick.client.entries import Entry, Kind, State
from quietpick.client.library.store import open_store
from quietpick.shared.errors import UserError
from quietpick.shared.titles.reference import Reference

PATH = Path("ratings.db")
ENTRY = Entry(
    Kind.RATED,
    Reference("Léon'; --", 1994),
    4.5,
    0.5,
    5,
    9,
    "x",
    State.LIKELY,
    candidates=("1", '"2'),
)


def test_an_entry_reads_back():
    with open_store(PATH) as store:
        store.save([ENTRY])
    with open_store(PATH) as store:
        assert list(store.entries()) == [ENTRY._replace(number=1)]
        assert (store.doubtful(), store.waiting(), store.facts()) == (["1", '"2'], 1, [])


def test_a_removed_entry_counts_for_nothing():
    with open_store(None) as store:
        store.save([ENTRY._replace(removed=3), ENTRY._replace(item_id="1", removed=3)])
        assert (store.doubtful(), store.waiting(), store.facts()) == ([], 0, [])
        assert store.current() == []


def test_a_failed_transaction_leaves_nothing():
    def fail(store):
        with store.transaction():
            store.save([ENTRY])
            raise KeyError

    with open_store(PATH) as store:
        with pytest.raises(KeyError):
            fail(store)
        assert list(store.entries()) == []


def test_many_threads_can_create_it_and_write_at_once():
    def add(number):
        with open_store(PATH) as store, store.transaction():
            store.save([ENTRY._replace(batch=store.begin_import("a file", 0))])

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(add, range(32)))
    with open_store(PATH) as store:
        assert sorted(entry.batch for entry in store.entries()) == list(range(1, 33))


def test_another_programs_database_is_left_alone():
    with closing(sqlite3.connect(PATH)) as db:
        db.execute("CREATE TABLE theirs (x)")
    before = PATH.read_bytes()
    with pytest.raises(UserError, match="not a quietpick library"), open_store(PATH):
        pass
    assert PATH.read_bytes() == before
