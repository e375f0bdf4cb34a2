"""What runs on a worker around each task."""

import functools
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from quietpick.server.execution import allocator
from quietpick.server.execution.cluster import internals

_TRIM_AT = 0.6  # of the memory limit, where Dask begins to spill


def pack(function: Callable[..., Any], args: list[Any]) -> deque[Any]:
    """Pickle a call without copying its arrays. Dask does not look for tasks inside a deque."""
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps((function, args), 5, buffer_callback=buffers.append)
    return deque([outline, *(np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers)])


def run(call: deque[Any], *results: Any) -> Any:
    """Make a packed call, with `results` in place of the arguments that are `...`."""
    _prepare()
    function, args = pickle.loads(call.popleft(), buffers=call)
    call.clear()  # Dask keeps a task for as long as its result, and cannot spill it to disk
    remaining = iter(results)
    result = function(*(next(remaining) if arg is ... else arg for arg in args))
    if internals.own_memory_share() > _TRIM_AT:
        allocator.trim()  # Dask would take freed memory for memory in use, and pause
    return result


@functools.cache
def _prepare() -> None:
    # Dask runs as many tasks as a worker has threads, so libraries must not start more.
    os.environ["POLARS_MAX_THREADS"] = str(internals.own_threads())
    threadpool_limits(1)
    sys.setswitchinterval(0.0005)  # or each turn of sending data waits 5 ms for the task
    allocator.reuse_small_arrays()


def sample_hashes(threads: int | None = None) -> list[int]:
    """Hash some ids as the reader does. polars promises the same on no two versions or machines."""
    if threads:  # this may be the worker's first use of polars
        os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    return pl.Series(["1", "person-0123456789", "x" * 200]).hash(0).to_list()


def unreadable(sizes: dict[Path, int]) -> Path | None:
    """Return the first file that this worker cannot read, or that has another size here."""
    for path, size in sizes.items():
        if not os.access(path, os.R_OK) or path.stat().st_size != size:
            return path
    return None
