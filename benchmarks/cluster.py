"""Builds on real Dask processes on loopback, beside the local build.

python -m benchmarks.cluster LARGE_DIR [--rounds 3] [--work 4GiB [--workers 32]]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

from benchmarks.speed import build, someone
from benchmarks.timing import BIN, Cost, median, run
from quietpick.client import Recommender
from quietpick.server.execution.cluster.workers import LEAST_MEMORY

ADDRESS = "tcp://127.0.0.1:18786"


@contextmanager
def cluster(workers: int, limit: str) -> Iterator[Client]:
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        ["scheduler", *local, "--port", ADDRESS.rpartition(":")[2]],
        *[["worker", ADDRESS, *local, "--nthreads", "1", "--memory-limit", limit]] * workers,
    ]
    with ExitStack() as stack:
        for command in commands:
            process = subprocess.Popen([BIN / "dask", *command], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.terminate)
        client = stack.enter_context(Client(ADDRESS, timeout=60))
        client.wait_for_workers(workers)
        yield client


def agreement(one: Path, other: Path) -> str:
    models = Recommender.open(one), Recommender.open(other)
    if models[0].release.about.protected:
        return "with noise of its own"
    people = [someone(models[0], 50, seed) for seed in range(100)]
    tops = [[{pick.item_id for pick in model.recommend(p)} for model in models] for p in people]
    return f"{sum(len(a & b) for a, b in tops) / 1000:.1%} agree"


def print_work(client: Client) -> None:
    """Print each kind of task's count and time, and the bytes moved between workers."""
    groups = client.run_on_scheduler(
        lambda dask_scheduler: {
            name: (kind.state_counts["memory"], kind.all_durations["compute"])
            for name, kind in dask_scheduler.task_prefixes.items()
        }
    )
    for name, (count, seconds) in groups.items():
        print(f"    {name:12} {count:5} tasks {seconds:6.1f} s")
    moved = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
    print(f"    {sum(moved.values()) / 1e6:,.0f} MB sent by the workers")
    print(f"    {client.run_on_scheduler(time.process_time):.1f} s of the scheduler's processor")


def on_cluster(command: list[object], workers: int, limit: str, work: bool = False) -> Cost:
    """Build on new workers, and fail if any is lost."""
    with cluster(workers, limit) as client:
        before = client.nthreads()
        cost = run(*command, "--cluster", ADDRESS)
        if client.nthreads() != before:
            sys.exit(f"A worker with {limit} was lost.")
        if work:
            print_work(client)
    return cost


def on_one_core(command: list[object]) -> Cost:
    """Deny the scheduler and `build` the spare core that a lone worker leaves them."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    cost = on_cluster(command, 1, "8GiB")
    os.sched_setaffinity(0, cores)
    return cost


def compare(corpus: Path, options: list[str], rounds: int, folder: Path) -> None:
    near, far = folder / "near.qpk", folder / "far.qpk"
    local, remote = build(corpus, near, *options), build(corpus, far, *options)
    costs = [
        (run(*local), on_one_core(remote), *(on_cluster(remote, n, "8GiB") for n in (1, 2)))
        for _ in range(rounds)
    ]
    alone, confined, one, two = map(median, zip(*costs, strict=True))
    print(f"  local: {alone}\n  one worker on one core: {confined}\n  one worker: {one}")
    print(f"  two: {two}, {agreement(near, far)}", flush=True)
    half = max(int(alone.megabytes / 2), LEAST_MEMORY >> 20)
    tight = on_cluster(remote, 2, f"{half}MiB")
    print(f"  two of {half} MiB: {tight}, {agreement(near, far)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("large", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", metavar="LIMIT", help="only show the work of one default build")
    parser.add_argument("--workers", type=int, default=2, help="how many, with --work")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QUIETPICK_KEYS"] = folder
        if given.work:
            command = build(given.large, Path(folder, "far.qpk"), "--public-data")
            print(on_cluster(command, given.workers, given.work, work=True))
        else:
            for options in ([], ["--public-data"], ["--public-data", "--similarity", "cosine"]):
                print("build", *options)
                compare(given.large, options, given.rounds, Path(folder))
