"""What the first release stored opens whole. `make_41c3bf3.sh` wrote the files."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from quietpick.client import Library, Recommender, UserError
from quietpick.client.library import migrations
from tests.released.stored import answered, is_whole, unpack
from tests.support import ok, qp, server

STORE = Path("home/default/ratings.db")
COPY = Path("home/default/ratings.db.before-migration")


@pytest.fixture(autouse=True)
def unpacked(home):
    unpack("41c3bf3")


def version():
    with closing(sqlite3.connect(STORE)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_a_library_is_migrated_and_answers_as_before():
    assert version() == 1
    assert is_whole()
    assert (version(), COPY.exists()) == (len(migrations.STEPS), False)
    predicted = [
        row["predicted"] for row in qp("predict", "Film 10", "Film 11", "Film 29", "--json").json
    ]
    # A person's baseline now also follows years and genres, which moves a prediction a little.
    assert predicted == pytest.approx([row["predicted"] for row in answered("predict")], abs=0.02)
    assert qp("import", "--undo", "--json").json["removed"] == 2


@pytest.mark.parametrize("name", ["backup.json", "backup.csv"])
def test_a_backup_restores(name):
    assert qp("import", name, "--json").json["added"] == 0
    ok(qp("forget", "--all"))
    ok(qp("import", name))
    assert is_whole()


@pytest.mark.parametrize("step", ["DELETE FROM entries WHERE number = 1", "NO SUCH STATEMENT"])
def test_a_migration_that_goes_wrong_changes_nothing(monkeypatch, step):
    before = STORE.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", (*migrations.STEPS, (step,)))
        with pytest.raises(UserError, match=r"ratings\.db"):
            Library.open().ratings()
    assert STORE.read_bytes() == before
    assert b"Not Yet Made" in COPY.read_bytes()
    assert is_whole()


def test_forgetting_reaches_what_a_killed_migration_left():
    draft = COPY.with_name(f".{COPY.name}.0a.tmp")
    assert is_whole()
    shutil.copy(STORE, draft)
    ok(qp("forget", "Not Yet Made"))
    assert not any(b"Not Yet Made" in path.read_bytes() for path in STORE.parent.glob("*ratings*"))


@pytest.mark.parametrize("name", ["public.qpk", "protected.qpk"])
def test_a_release_opens(name):
    picks = Recommender.open(name).recommend({"0": 5, "1": 1}, 30)
    assert (len(picks), picks[-1].title) == (28, "Film 29")
    assert server("inspect", name, "--json").json["epsilon"] is None


def test_the_old_noise_is_said_to_carry_no_guarantee():
    ok(qp("sync", "protected.qpk"))
    assert "no guarantee" in ok(qp("status")).out
    assert "no guarantee" in ok(server("inspect", "protected.qpk")).out


def test_a_client_keeps_its_trust():
    assert "Already up to date" in ok(qp("sync", "site")).out
    assert qp("sync", "older-site").refused("unchanged")
    ok(server("publish", "public.qpk", "--site", "other-site"))
    assert qp("sync", "other-site").refused("not signed by the publisher")
    assert is_whole()
