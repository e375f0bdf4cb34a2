"""Builds on real scheduler and worker processes, on loopback."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from distributed import Client

from quietpick.client import Recommender
from quietpick.server.execution.cluster import connection, internals, worker, workers
from quietpick.server.execution.pool import Pool
from quietpick.server.privacy import noise
from tests.server.execution.dask_processes import Cluster
from tests.support import BIN, ok, process, server, table, write


@contextmanager
def halfway(corpus, cluster):
    """Run the body while a build compares items. `ending` then holds its code and messages."""
    words = [corpus, "--out", "x.qpk", "--public-data", "--cluster", cluster.address]
    ending = []
    with subprocess.Popen(
        [BIN / "quietpick-server", "build", *words], stderr=subprocess.PIPE, text=True
    ) as build:
        assert any("Comparing" in line for line in build.stderr)
        yield ending
        errors = build.stderr.read()
    ending += [build.returncode, errors]


def agreement(one, other):
    models = Recommender.open(one), Recommender.open(other)
    known = list(models[0].release.catalogue.rows)[:600]
    tops = [
        [{p.item_id for p in m.recommend(dict.fromkeys(known[n::60], 5))} for m in models]
        for n in range(60)
    ]
    return sum(len(a & b) for a, b in tops) / 600


@pytest.mark.parametrize(
    "options", [["--public-data", "--head", 900], ["--public-data", "--similarity", "cosine"]]
)
def test_a_cluster_builds_what_one_machine_builds(address, movielens, options, monkeypatch):
    monkeypatch.setattr(Pool, "part_bytes", 2**18)
    ok(server("build", movielens, "--out", "local.qpk", *options))
    ok(server("build", movielens, "--out", "far.qpk", "--cluster", address, *options))
    assert agreement("local.qpk", "far.qpk") >= 0.99


def test_parquet_parts_in_very_small_tasks(address, movielens, monkeypatch):
    rows = pl.read_csv(movielens / "ratings.csv").sample(fraction=1, shuffle=True, seed=0)
    Path("parts").mkdir()
    for number, part in enumerate(rows.iter_slices(30_000)):
        part.write_parquet(f"parts/part-{number}.parquet")
    monkeypatch.setattr(workers.Workers, "room", 2**20)  # several blocks, shards and panels
    options = ["--public-data", "--head", 600]
    ok(server("build", movielens / "ratings.csv", "--out", "local.qpk", *options))
    ok(server("build", "parts", "--out", "far.qpk", "--cluster", address, *options))
    assert agreement("local.qpk", "far.qpk") >= 0.99


def test_a_build_survives_the_loss_of_its_only_worker_if_another_joins(movielens, films, tmp_path):
    with Cluster(tmp_path) as cluster, halfway(movielens, cluster.join()) as ending:
        cluster.workers[0].kill()
        cluster.workers[0].wait()
        cluster.join()
    assert ending[0] == 0, ending
    assert agreement(films, "x.qpk") >= 0.99


def test_a_build_survives_a_killed_worker(movielens, films, tmp_path):
    with Cluster(tmp_path) as cluster, halfway(movielens, cluster.join(2)) as ending:
        cluster.workers[0].kill()
    assert ending[0] == 0, ending
    assert agreement(films, "x.qpk") >= 0.99


def test_a_lost_scheduler_is_named(movielens, tmp_path):
    with Cluster(tmp_path) as cluster, halfway(movielens, cluster.join()) as ending:
        cluster.scheduler.kill()
    assert ending[0] == 1
    assert "went away" in ending[1].splitlines()[-1]
    assert "distributed" not in ending[1]
    assert not list(Path().glob("*.qpk*"))


def test_an_unfit_worker_is_named(tmp_path, bare, monkeypatch):
    write("other/quietpick-9.dist-info/METADATA", "Name: quietpick\nVersion: 9\n")
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 2)
    with Cluster(tmp_path) as cluster:
        build = ["build", table("a A 4"), "--out", "x.qpk", "--cluster", cluster.address]
        assert server(*build).refused("has no workers")
        for kind, words in [
            ({"path": [bare]}, "lacks quietpick"),
            ({"path": [bare, tmp_path / "other"]}, "has quietpick 9"),
            ({"memory": "400MiB"}, "needs at least 450"),
        ]:
            cluster.join(**kind)
            assert server(*build).refused(words)
            cluster.workers[-1].kill()
            cluster.workers[-1].wait()


def test_failures_say_why_and_leave_no_release(address, monkeypatch):
    build = ["build", table("a A 4, a B four"), "--out", "x.qpk", "--cluster"]
    assert process("quietpick-server", *build, address).refused("line 3", "four")
    assert server(*build, address, "--similarity", "pca", "--public-data").refused("every person")
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 1)
    assert server(*build, "tcp://127.0.0.1:1").refused("Cannot reach")
    assert not Path("x.qpk").exists()


def test_dasks_undocumented_parts_are_where_we_expect_them(address):
    with Client(address) as client:
        found = internals.current_workers(client)
        assert [(it["nthreads"], it["status"]) for it in found.values()] == [(1, "running")] * 2
        assert internals.fetch_when_ready(client, client.submit(abs, -3)).result(30) == 3
        with connection.cluster_pool(address, lambda *_: None) as pool:
            assert pool.submit(internals.own_threads).result() == 1
            assert 0 < pool.submit(internals.own_memory_share).result() < 1

        # A task that only a missing worker may run is stranded, and stays so unless it is loose.
        strict = client.submit(abs, -4, workers=["nobody"])
        internals.run_stranded_tasks(client)
        assert client.submit(abs, -5).result() == 5
        internals.run_stranded_tasks(client)
        assert not strict.done()


def test_a_scheduler_on_another_python_is_refused(address, monkeypatch):
    other = SimpleNamespace(version_info=SimpleNamespace(major=3, minor=1))
    monkeypatch.setattr(connection, "sys", other)
    build = ["build", table("a A 4"), "--out", "x.qpk", "--cluster", address]
    assert server(*build).refused("Start the scheduler with Python 3.1.")


def test_a_worker_that_hashes_people_differently_is_refused(address, monkeypatch):
    assert len(set(worker.sample_hashes())) == 3
    monkeypatch.setattr(pl.Series, "hash", lambda *_: pl.Series([1, 2, 3]))
    build = ["build", table("a A 4"), "--out", "x.qpk", "--cluster", address]
    assert server(*build).refused("hashes people's ids differently")


def test_a_protected_build_runs_on_a_cluster(address, movielens, monkeypatch):
    monkeypatch.setattr(noise, "secure_generator", lambda: np.random.default_rng(1))  # for both
    options = ["--epsilon", 1e6, "--public-catalogue", "--head", 600]
    ok(server("build", movielens, "--out", "local.qpk", *options))
    ok(server("build", movielens, "--out", "far.qpk", "--cluster", address, *options))
    assert agreement("local.qpk", "far.qpk") >= 0.99


def test_a_local_build_does_not_import_dask():
    code = (
        "import sys; sys.modules['distributed'] = sys.modules['dask'] = None\n"
        "from quietpick.server.cli import main; main()"
    )
    options = ["--out", "x.qpk", "--public-data", "--min-raters", "1"]
    assert (
        subprocess.run([sys.executable, "-c", code, "build", table("a A 4"), *options]).returncode
        == 0
    )
