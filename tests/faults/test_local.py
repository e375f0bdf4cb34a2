"""Kills, full disks, races, damaged files and oversized ones."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from quietpick.client import Recommender
from tests.faults.conftest import installed, publish, release_file, sync, unharmed
from tests.faults.interrupting import interrupted
from tests.support import Done, install, my_ratings, ok, process, qp, write


def kills(side, next_args):
    """Yield after each of 50 kills at random moments, and 5 presses of Ctrl-C."""
    rng, (*first, took) = random.Random(0), interrupted(side, next_args(0), None)
    yield 0, ok(Done(*first))
    cut_short = 0
    for number in range(1, 56):
        how = signal.SIGKILL if number <= 50 else signal.SIGINT
        done = Done(*interrupted(side, next_args(number), rng.uniform(0.1, 1.1) * took, how)[:3])
        cut_short += done.code == -signal.SIGKILL
        yield number, done
    assert cut_short >= 5


def test_kills_lose_no_confirmed_rating():
    install([f"i{n}" for n in range(56)])
    confirmed = {}
    for number, done in kills("client", lambda n: ["rate", f"i{n}", 4]):
        now = my_ratings()
        assert now == confirmed | {f"i{number}": 4} or (
            now == confirmed and "Rated" not in done.out
        )
        confirmed = now


def test_a_killed_import_is_wholly_in_or_wholly_out():
    install([f"i{n}" for n in range(600)])

    def args(number):
        rows = "".join(f"i{n},{1 + number / 100}\n" for n in range(600))
        return ["import", write("mine.csv", "title,rating\n" + rows)]

    before = None
    for number, done in kills("client", args):
        (now,) = set(my_ratings().values())
        assert len(my_ratings()) == 600
        assert now == 1 + number / 100 or (now == before and "Added" not in done.out)
        before = now
        ok(qp("forget", "--all"))
        ok(
            qp(
                "import",
                write("base.csv", "title,rating\n" + "".join(f"i{n},{now}\n" for n in range(600))),
            )
        )


def test_a_killed_sync_leaves_the_old_release_or_the_new(host, home):
    def args(number):
        publish(f"r{number}", padded=number % 5 == 0)
        return ["sync"]

    before = "old"
    for number, _ in kills("client", args):
        assert installed() in (before, f"r{number}")
        ok(qp("sync"))
        before = installed()
        assert (before, my_ratings()) == (f"r{number}", {"A": 5})
    assert not list(home.rglob("*.tmp"))


def test_a_killed_publisher_leaves_a_working_site(host):
    before = "old"
    for number, _ in kills(
        "server", lambda n: ["publish", release_file(f"r{n}"), "--site", "site"]
    ):
        ok(qp("sync"))
        ok(qp("sync", "site", "--library", f"fresh{number}"))
        assert installed() in (before, f"r{number}")
        before = installed()


def capped(what, limit):
    return {"preexec_fn": lambda: resource.setrlimit(what, (limit, limit))}


def test_a_full_disk(host):
    publish("new", padded=True)
    full = capped(resource.RLIMIT_FSIZE, 30_000)
    assert sync(**full).refused("free space")
    big = write("big.csv", "title,rating\n" + "".join(f"Film {n},3\n" for n in range(3000)))
    assert process("quietpick", "import", big, **full).refused("free space")
    assert unharmed()
    ok(sync())


def test_a_read_only_disk(host, home):
    publish("new")
    for path in (*home.rglob("*"), home):
        path.chmod(0o500 if path.is_dir() else 0o400)

    def run(*args):
        # Permissions bind root only once it has given up the power to override them.
        drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        done = subprocess.run(
            [*drop, Path(sys.executable).with_name("quietpick"), *args],
            capture_output=True,
            text=True,
        )
        return Done(done.returncode, done.stdout, done.stderr)

    assert run("rate", "B", "1").refused("permissions")
    assert run("sync").refused("permissions")
    assert run("recommend", "--json").json[0]["item_id"] == "B"
    assert unharmed()


def test_twenty_ratings_two_syncs_and_a_reader_at_once(host, home):
    publish("padded", padded=True)
    ok(qp("sync"))
    reader = Recommender.open(home / "default/release.qpk")
    publish("new", padded=True)
    commands = [["rate", "--id", f"pad{n}", 3] for n in range(20)]
    commands[5:5], commands[12:12] = [["sync"], ["sync"]], [["recommend"]] * 3
    with ThreadPoolExecutor(25) as threads:
        for done in threads.map(lambda args: process("quietpick", *args), commands):
            ok(done)
    assert (len(my_ratings()), installed()) == (21, "new")
    assert reader.recommend({"A": 5})[0].item_id == "B"


@pytest.mark.parametrize("size", [0, 100, 1000])
def test_a_truncated_release_asks_for_a_sync(host, home, size):
    os.truncate(home / "default/release.qpk", size)
    assert qp("recommend").refused("quietpick sync")
    ok(qp("sync"))
    assert unharmed()


@pytest.mark.parametrize("cause", ["damaged", "newer quietpick"])
def test_a_corrupt_or_newer_database_is_never_overwritten(host, home, cause):
    store = home / "default/ratings.db"
    if cause == "damaged":
        store.write_bytes(b"junk" * 30 + store.read_bytes()[120:])
    else:
        with closing(sqlite3.connect(store)) as db:
            db.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    for command in (["rate", "B", 1], ["ratings"], ["sync"], ["forget", "--all"]):
        assert qp(*command).refused(cause, "ratings.db")
    assert store.read_bytes() == before


def test_files_past_a_limit_are_refused_within_a_cap_on_memory(host):
    with (
        zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("ratings.csv", "w") as member,
    ):
        for _ in range(200):
            member.write(bytes(2**20))
    os.truncate(write("huge.csv", "title,rating\n"), 2**33)
    os.truncate(release_file("huge"), 2**33)
    write("long.csv", "title,rating\n" + "A,3\n" * 300_000)
    options = capped(resource.RLIMIT_DATA, 2**29) | {
        "env": os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    }
    for name, cause in {"bomb.zip": "64 MiB", "huge.csv": "64 MiB", "long.csv": "200,000"}.items():
        assert process("quietpick", "import", name, **options).refused(cause)
    assert sync("huge.qpk", **options).refused("2 GiB")
    assert unharmed()
