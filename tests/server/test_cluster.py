"""Builds on real scheduler and worker processes, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import Client

from quietpick.client import Recommender
from quietpick.server.cluster import connection
from quietpick.server.pool import Pool
from tests.support import BIN, ok, process, server, table, write


@contextmanager
def running(*words, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([BIN / "dask", *map(str, words)], **quiet, **options) as started:
        try:
            yield started
        finally:
            started.kill()


@contextmanager
def cluster(folder, workers, **options):
    file, local = (
        Path(folder, "scheduler.json"),
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:
        stack.enter_context(running("scheduler", *local, "--port", 0, "--scheduler-file", file))
        deadline = time.monotonic() + 60
        while (
            not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline
        ):
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        worker = ["worker", address, *local, "--nthreads", 1, "--no-nanny"]
        started = [stack.enter_context(running(*worker, **options)) for _ in range(workers)]
        with Client(address) as client:
            client.wait_for_workers(workers, timeout=60)
        yield address, started


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), 2) as (address, _):
        yield address


def agreement(one, other):
    models = Recommender.open(one), Recommender.open(other)
    known = list(models[0].release.catalogue.rows)[:600]
    tops = [
        [{p.item_id for p in m.recommend(dict.fromkeys(known[n::60], 5))} for m in models]
        for n in range(60)
    ]
    return sum(len(a & b) for a, b in tops) / 600


@pytest.mark.parametrize(
    "options", [["--public-data", "--head", 900], ["--public-data", "--similarity", "cosine"], []]
)
def test_a_cluster_builds_what_one_machine_builds(address, movielens, options, monkeypatch):
    monkeypatch.setattr(Pool, "part_bytes", 2**18)
    ok(server("build", movielens, "--out", "local.qpk", *options))
    ok(server("build", movielens, "--out", "far.qpk", "--cluster", address, *options))
    assert agreement("local.qpk", "far.qpk") >= 0.99


def test_a_build_survives_a_killed_worker(movielens, films, tmp_path):
    with cluster(tmp_path, 2) as (address, workers):
        command = [BIN / "quietpick-server", "build", movielens, "--out", "x.qpk", "--public-data"]
        with subprocess.Popen(
            [*command, "--cluster", address], stderr=subprocess.PIPE, text=True
        ) as build:
            assert any("Comparing" in line for line in build.stderr)
            workers[0].send_signal(signal.SIGKILL)
            errors = build.stderr.read()
    assert build.returncode == 0, errors
    assert agreement(films, "x.qpk") >= 0.99


def test_a_worker_with_another_version_is_named(tmp_path):
    write(
        "other/quietpick-9.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: quietpick\nVersion: 9\n",
    )
    with cluster(tmp_path, 1, env=os.environ | {"PYTHONPATH": str(tmp_path / "other")}) as (
        address,
        _,
    ):
        assert server("build", table("a A 4"), "--out", "x.qpk", "--cluster", address).refused(
            "has quietpick 9"
        )


def test_failures_say_why_and_leave_no_release(address, monkeypatch):
    build = ["build", table("a A 4, a B four"), "--out", "x.qpk", "--cluster"]
    assert process("quietpick-server", *build, address).refused("line 3", "four")
    assert server(*build, address, "--similarity", "pca").refused("every person")
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 1)
    assert server(*build, "tcp://127.0.0.1:1").refused("Cannot reach")
    assert not Path("x.qpk").exists()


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
