"""Where the steps of a build run: on this machine's threads, or on a cluster's workers."""

import ctypes
import os
import platform
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

Report = Callable[[str, float], None]
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Remote(Protocol[T_co]):
    """A task's result, which stays where it was made. Given to another task, it is its value."""

    def result(self) -> T_co: ...


class Pool:
    """Runs tasks on threads. They overlap because numpy, polars and our kernels free the GIL."""

    part_bytes = 2**23
    """How much of a file one task reads."""
    block_ratings = 2**27
    """The most ratings that one block of items should hold."""
    head_items = 8192
    """The most items that the ridge should invert."""

    def __init__(self, workers: int, report: Report) -> None:
        self.workers = workers
        self.report = report
        self.lookahead = 4 * workers
        self._threads = ThreadPoolExecutor(workers)
        self._folder = TemporaryDirectory(prefix="quietpick-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)  # lasts as long as a task may have to be redone

    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        # Tasks start in order, so one that waits here waits for a task that is already running.
        return self._threads.submit(
            lambda: function(*(a.result() if isinstance(a, Future) else a for a in args))
        )

    def aside(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        """Run a task in this process, beside the others."""
        return self._threads.submit(function, *args)

    def check_paths(self, paths: list[Path]) -> None:
        """Refuse files that tasks cannot open. Threads can open whatever we can."""

    def share(self, value: T) -> Remote[T]:
        """Make a value available to many tasks without sending it with each."""
        return self.submit(lambda: value)

    def trim(self) -> None:
        """Hand freed memory back to the system. glibc keeps it, and later steps cannot use it."""
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._folder.cleanup()

    def gather(self, step: str, tasks: Iterable[Remote[T]], count: int) -> Iterator[T]:
        """Yield results in order, drawing new tasks only just ahead of need, and show progress."""
        running: deque[Remote[T]] = deque()
        waiting = iter(tasks)
        for done in range(count):
            self.report(step, done / count)
            while len(running) < self.lookahead and (task := self.draw(waiting)) is not None:
                running.append(task)
            yield self.fetch(running.popleft())
        self.report(step, 1)

    def draw(self, tasks: Iterator[Remote[T]]) -> Remote[T] | None:
        return next(tasks, None)

    def fetch(self, task: Remote[T]) -> T:
        return task.result()

    def each(
        self, step: str, function: Callable[..., T], parts: list[Remote[Any]], *args: Any
    ) -> list[T]:
        """Return `function(part, *args)` for each part."""
        tasks = [self.submit(function, part, *args) for part in parts]
        return list(self.gather(step, tasks, len(tasks)))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def local_pool(
    threads: int | None = None, report: Report = lambda step, share: None
) -> AbstractContextManager[Pool]:
    return closing(Pool(threads or cores(), report))
