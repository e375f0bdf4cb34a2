"""Timing whole processes and single calls."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
SERVER, CLIENT = BIN / "quietpick-server", BIN / "quietpick"

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import os, sys, time
began = time.perf_counter()
child = os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ)
_, status, usage = os.wait4(child, 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss / 1024}")
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MiB"


def run(*command: object) -> Cost:
    with tempfile.NamedTemporaryFile("r") as figures:
        words = [
            sys.executable,
            "-S",
            "-c",
            _MEASURE,
            figures.name,
            *map(os.fspath, map(str, command)),
        ]
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr}")
        return Cost(*map(float, figures.read().split()))


def by_turns(commands: dict[str, list[object]], rounds: int) -> dict[str, Cost]:
    """Return each command's median. Taking turns spreads the machine's moods over all of them."""
    costs = [{name: run(*command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: median(each[name] for each in costs) for name in commands}


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def median_call(call: Callable[[int], object], count: int) -> float:
    """Return the median seconds of `call(0)`, `call(1)` and so on."""
    times = []
    for number in range(count):
        began = time.perf_counter()
        call(number)
        times.append(time.perf_counter() - began)
    return statistics.median(times)
