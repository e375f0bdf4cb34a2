"""A pool whose tasks run on the workers of a Dask cluster."""

import operator
import os
import pkgutil
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from dask.task_spec import Task, TaskRef

from quietpick.server.execution.cluster import internals, worker
from quietpick.server.execution.cluster.workers import Workers
from quietpick.server.execution.pool import Pool, Report, cores, same
from quietpick.server.tasks import Remote
from quietpick.shared.errors import UserError

S = TypeVar("S")
T = TypeVar("T")


class _Promise(Generic[T]):
    """A task. It has no future until the pool sends it."""

    def __init__(self, pool: Pool, key: str) -> None:
        self.pool, self.key = pool, key
        self.future: Any = None
        self.value: Any = None

    def result(self) -> T:
        return self.pool.fetch(self)


class _Derived(Generic[T]):
    """A task that is run once for each worker that needs its result."""

    def __init__(self, pool: Pool, function: Callable[[Any], T], source: Remote[Any]) -> None:
        self._pool, self._function, self._source = pool, function, source
        self._copies: dict[str | None, Remote[T]] = {}

    def on(self, address: str | None) -> Remote[T]:
        if address not in self._copies:
            self._copies[address] = self._pool.submit(self._function, self._source)
        return self._copies[address]

    def result(self) -> T:
        return self.on(None).result()


class ClusterPool(Pool):
    """Sends tasks in batches, when a result is asked for, which spares the scheduler."""

    def __init__(self, client: Any, report: Report) -> None:
        self._workers = Workers(client)
        super().__init__(cores(), report)
        self._client = client
        self._unsent: dict[str, Any] = {}
        self._wanted: WeakValueDictionary[str, _Promise[Any]] = WeakValueDictionary()
        self._given: dict[str, list[Any]] = {}
        self._aim: str | None = None
        self.slots, room = sum(self._workers.running().values()), self._workers.room
        self._room = room
        self.lookahead = 3 * self.slots
        # A task peaks at about 8 bytes for each byte of text being parsed, 1 for each already read
        # and 4 for each in a shard being sorted, and at 40 for each rating in a block being built.
        self.part_bytes = min(room // 16, self.part_bytes)
        self.batch_parts = max(room // (2 * self.part_bytes), 1)
        self.shard_parts = max(room // (4 * self.part_bytes), 1)
        self.block_ratings = min(room // 40, 2**26)
        self.grain = 2
        self.dense_cells = room // 16

    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        promise = _Promise[T](self, f"{function.__name__.strip('_')}-{os.urandom(16).hex()}")
        args = tuple(arg.on(self._aim) if isinstance(arg, _Derived) else arg for arg in args)
        needs = [arg.future or TaskRef(arg.key) for arg in args if isinstance(arg, _Promise)]
        call = worker.pack(function, [... if isinstance(a, _Promise) else a for a in args])
        # Only the worker opens the call, so the scheduler needs no quietpick and loads no numba.
        run = Task(None, pkgutil.resolve_name, f"{worker.__name__}:{worker.run.__name__}")
        self._unsent[promise.key] = Task(promise.key, operator.call, run, call, *needs)
        self._wanted[promise.key] = promise
        return promise

    def derive(self, function: Callable[[S], T], source: Remote[S]) -> Remote[T]:
        return _Derived(self, function, source)

    def cached(self, source: Remote[T], size: int) -> Remote[T]:
        # Dask deletes a worker's copy within two seconds of its use, unless that worker made it.
        return self.derive(same, source) if size <= self._room else source

    def send(self) -> None:
        """Send the unsent tasks. Dask drops the result of one that we hold no promise of."""
        graph, wanted = self._unsent, dict(self._wanted)
        self._unsent, self._wanted = {}, WeakValueDictionary()
        if wanted:
            futures = self._client.get(
                graph,
                list(wanted),
                sync=False,
                workers=self._aim,
                allow_other_workers=bool(self._aim),
                fifo_timeout=0,
            )
            for promise, future in zip(wanted.values(), futures, strict=True):
                promise.future = future

    def draw(self, tasks: Iterator[Remote[T]]) -> Remote[T] | None:
        """Aim new tasks at the least busy worker. Dask would leave them all beside their blocks."""
        self.send()
        threads = self._workers.running()
        given = {w: [p for p in self._given.get(w, ()) if not p.future.done()] for w in threads}
        self._given = given
        self._aim = min(given, key=lambda w: len(given[w]) / threads[w], default=None)
        task = next(tasks, None)
        if self._unsent and self._aim:
            given[self._aim].append(task)
        self.send()
        self._aim = None
        if task:
            self._collect(task)
        return task

    def _collect(self, promise: Any) -> Any:
        """Have a result come back as soon as it is ready."""
        if not promise.value:
            promise.value = internals.fetch_when_ready(self._client, promise.future)
        return promise.value

    def fetch(self, task: Any) -> Any:
        self.send()
        value = self._collect(task)
        while not wait([value], timeout=1).done:
            self._workers.running()
        task.value = None
        if value.exception():
            self._workers.refresh()  # the cause may be a worker that has only just joined
        return value.result()

    def trim(self) -> None:
        """Workers look after their own memory."""

    def check_paths(self, paths: list[Path]) -> None:
        sizes = {path: path.stat().st_size for path in paths}
        for address, path in self._client.run(worker.unreadable, sizes, on_error="ignore").items():
            if path:
                raise UserError(
                    f"The worker {address} cannot open {path}, or sees another file there. "
                    "Put the ratings, unpacked and in UTF-8, at a path that all workers share."
                )
