"""Real scheduler and worker processes, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import distributed
from distributed import Client

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(ExitStack):
    """A scheduler. Its processes find their packages in `path` alone, if one is given."""

    def __init__(self, folder, path=None):
        super().__init__()
        file = Path(folder, "scheduler.json")
        self.workers = []
        self.scheduler = self._start(path, "scheduler", "--port", 0, "--scheduler-file", file)
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def _start(self, path, *words):
        python = [sys.executable, *(["-S"] if path else [])]
        started = subprocess.Popen(
            [*python, "-m", "dask", *map(str, words), *LOCAL],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PYTHONPATH": ":".join(map(str, path))} if path else None,
        )
        self.enter_context(started)
        self.callback(started.kill)
        return started

    def join(self, count=1, memory="4GiB", path=None):
        words = ["worker", self.address, "--nthreads", 1, "--no-nanny", "--memory-limit", memory]
        self.workers += [self._start(path, *words) for _ in range(count)]
        with Client(self.address) as client:
            client.wait_for_workers(sum(w.poll() is None for w in self.workers), timeout=60)
        return self


def packages_without_quietpick(folder):
    folder.mkdir()
    for entry in Path(distributed.__file__).parents[1].iterdir():
        if "quietpick" not in entry.name:
            (folder / entry.name).symlink_to(entry)
    return folder
