"""Builds on real Dask processes on loopback, beside the local build.

python -m benchmarks.cluster LARGE_DIR [--limit 750MiB]
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

from benchmarks.speed import build, someone
from benchmarks.timing import BIN, run
from quietpick.client import Recommender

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


def agreement(one: Path, other: Path) -> float:
    models = Recommender.open(one), Recommender.open(other)
    people = [someone(models[0], 50, seed) for seed in range(100)]
    tops = [[{pick.item_id for pick in model.recommend(p)} for model in models] for p in people]
    return sum(len(a & b) for a, b in tops) / 1000


def print_work(client: Client) -> None:
    """Print each kind of task's count and time, and the bytes moved between workers."""
    groups = client.run_on_scheduler(
        lambda dask_scheduler: {
            name: (kind.state_counts["memory"], kind.all_durations["compute"])
            for name, kind in dask_scheduler.task_prefixes.items()
        }
    )
    for name, (count, seconds) in groups.items():
        if seconds > 0.1:
            print(f"    {name:12} {count:5} tasks {seconds:6.1f} s")
    moved = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
    print(f"    {sum(moved.values()) / 1e6:,.0f} MB sent by the workers")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("large", type=Path)
    parser.add_argument("--limit", help="also build with this much memory for each worker")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QUIETPICK_KEYS"] = folder
        local, far = Path(folder, "local.qpk"), Path(folder, "far.qpk")
        for options in (["--public-data", "--similarity", "cosine"], ["--public-data"]):
            print(*options, f"\n  local: {run(*build(given.large, local, *options))}", flush=True)
            setups = [(1, "8GiB"), (2, "8GiB"), *([(2, given.limit)] if given.limit else [])]
            for workers, limit in setups:
                with cluster(workers, limit) as client:
                    before = set(client.nthreads())
                    cost = run(*build(given.large, far, "--cluster", ADDRESS, *options))
                    lost = len(before - set(client.nthreads()))
                    print(
                        f"  {workers} of {limit}: {cost}, {lost} lost, "
                        f"{agreement(local, far):.1%} agree",
                        flush=True,
                    )
                    if (workers, limit) == setups[1]:
                        print_work(client)
                time.sleep(1)
