"""Where the steps of a build run: on this machine's threads, or on a cluster's workers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any, TypeVar

from quietpick.server.execution import allocator
from quietpick.server.execution.blas import BlasThreads
from quietpick.server.execution.scratch import Scratch
from quietpick.server.execution.threads import Threads
from quietpick.server.tasks import Remote

Report = Callable[[str, float], None]
T = TypeVar("T")
S = TypeVar("S")


class Pool:
    """Runs tasks on threads. They overlap because numpy, polars and our kernels free the GIL."""

    part_bytes = 2**23
    """How much of a file is parsed at once."""
    batch_parts = 1
    """The most parts that one task should read."""
    shard_parts = 2
    """The most parts' worth of ratings that one shard of people should hold."""
    block_ratings = 2**27
    """The most ratings that one block of items should hold."""
    head_items = 8192
    """The most items that the ridge should invert."""
    grain = 1
    """How many times the usual work a task should do, where each task costs more to start."""
    dense_cells = 2**26
    """The most cells that a dense array should have in a task."""

    def __init__(self, workers: int, report: Report) -> None:
        self.workers = workers  # threads in this process
        self.slots = workers  # tasks that can run at once
        self.report = report
        self.lookahead = 4 * workers
        self._threads, self._blas = Threads(workers), BlasThreads()
        self._folder = Scratch()
        self.scratch = self._folder.path  # lasts as long as a task may have to be redone

    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        return self._threads.after(
            [arg for arg in args if isinstance(arg, Future)],
            lambda: function(*(a.result() if isinstance(a, Future) else a for a in args)),
        )

    def aside(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        """Run a task in this process, beside the others."""
        return self._threads.after([], lambda: function(*args))

    def check_paths(self, paths: list[Path]) -> None:
        """Refuse files that tasks cannot open. Threads can open whatever we can."""

    def share(self, value: T) -> Remote[T]:
        """Make a value available to many tasks without sending it with each."""
        return self.submit(same, value)

    def derive(self, function: Callable[[S], T], source: Remote[S]) -> Remote[T]:
        """Like `submit`, for a result that a worker makes again more quickly than it fetches."""
        return self.submit(function, source)

    def cached(self, source: Remote[T], size: int) -> Remote[T]:
        """Let workers keep a result once fetched, if they can spare `size` bytes."""
        return source

    def working_in_tasks(self) -> AbstractContextManager[Any]:
        """Keep linear algebra to one thread, while tasks fill the cores."""
        return self._blas.limited(1)

    def working_alone(self) -> AbstractContextManager[Any]:
        """Let linear algebra in this process use the pool's threads, while no task runs."""
        return self._blas.limited(self.workers)

    def trim(self) -> None:
        allocator.trim()

    def send(self) -> None:
        """Start the tasks submitted so far, if they are waiting to go as a batch."""

    def close(self) -> None:
        self._threads.close()
        self._folder.close()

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

    def spread(
        self, step: str, tasks: Iterable[Remote[T]], count: int, summarise: Callable[[T], S]
    ) -> tuple[list[Remote[T]], list[S]]:
        """Run tasks as `gather` does, but leave each result where it is and return its summary."""
        results: list[Remote[T]] = []

        def summaries() -> Iterator[Remote[S]]:
            for task in tasks:
                results.append(task)
                yield self.submit(summarise, task)

        return results, list(self.gather(step, summaries(), count))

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


def same(value: T) -> T:
    return value


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def local_pool(
    threads: int | None = None, report: Report = lambda step, share: None
) -> AbstractContextManager[Pool]:
    return closing(Pool(threads or cores(), report))
