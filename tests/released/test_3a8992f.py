"""What the second release stored opens whole. `make_3a8992f.sh` wrote the files."""

import pytest

from quietpick.client import Recommender
from tests.released.stored import answered, is_whole, listed, unpack
from tests.support import ok, qp, server


@pytest.fixture(autouse=True)
def unpacked(home):
    unpack("3a8992f")


def test_a_library_answers_as_before():
    assert is_whole()


def test_its_last_import_can_still_be_undone():
    ok(qp("import", "--undo"))
    assert listed("ratings", answered("undone")[0]) == answered("undone")


def test_importing_an_old_file_again_changes_nothing():
    assert qp("import", "table.csv", "--scale", "1-10", "--json").json["added"] == 0
    assert is_whole()


def test_a_sync_to_a_release_of_the_same_titles_changes_nothing():
    ok(qp("sync", "public.qpk"))
    assert is_whole()


@pytest.mark.parametrize("name", ["backup.json", "backup.csv"])
def test_a_backup_restores(name):
    assert qp("import", name, "--json").json["added"] == 0
    ok(qp("forget", "--all"))
    ok(qp("import", name))
    assert is_whole()


@pytest.mark.parametrize(("name", "epsilon"), [("public.qpk", None), ("protected.qpk", 4)])
def test_a_release_opens(name, epsilon):
    assert len(Recommender.open(name).recommend({"0": 5, "1": 1}, 30)) == 28
    assert server("inspect", name, "--json").json["epsilon"] == epsilon


def test_a_client_keeps_its_trust():
    assert "Already up to date" in ok(qp("sync", "site")).out
    ok(server("publish", "public.qpk", "--site", "other-site"))
    assert qp("sync", "other-site").refused("not signed by the publisher")


@pytest.mark.parametrize("first", ["renew", "rotate-keys"])
def test_a_site_keeps_its_keys_and_its_privacy_account(first):
    ok(server(first, "--site", "site"))
    again = ok(server("publish", "older.qpk", "--site", "site"))
    assert "epsilon 5.94 (delta 1e-06), from 2 measurements" in again.out
    ok(qp("sync", "site"))
    assert is_whole()


def test_a_protected_site_still_refuses_public_data():

    assert server("publish", "public.qpk", "--site", "site").refused("--force")
