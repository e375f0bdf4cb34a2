"""A pool whose tasks run on the workers of a Dask cluster. Nothing else imports Dask."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, TypeVar

from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from quietpick.server.options import Method, Similarity
from quietpick.server.pool import Pool, Remote, Report, cores
from quietpick.shared.errors import UserError

T = TypeVar("T")

_PART_BYTES = 2**25
_CONNECT_SECONDS = 10
_DESERTED_SECONDS = 60
# polars hashes the people, and a hash may change between its versions.
_SAME_EVERYWHERE = ("quietpick", "polars", "numba")


class _Call(Generic[T]):
    """A task's own arguments, wrapped so that Dask does not look for tasks inside them."""

    def __init__(self, function: Callable[..., T], args: tuple[Any, ...]) -> None:
        self._function = function
        self._args = [... if isinstance(arg, Future) else arg for arg in args]

    def __call__(self, *results: Any) -> T:
        remaining = iter(results)
        return self._function(*(next(remaining) if arg is ... else arg for arg in self._args))


class _ClusterPool(Pool):
    def __init__(self, client: Any, report: Report) -> None:
        workers = _workers(client).values()
        super().__init__(cores(), report)
        self._client = client
        self._given: dict[str, list[Any]] = {}
        self._aim: list[str] = []
        self._able: dict[str, int] = {}
        self._found = 0.0
        self.lookahead = 3 * sum(worker["nthreads"] for worker in workers)
        # Building a block takes 20 bytes a rating, and a worker needs room to fetch more.
        memory = min((worker["memory_limit"] or 2**33) / worker["nthreads"] for worker in workers)
        self.part_bytes = int(min(memory / 64, _PART_BYTES))
        self.block_ratings = int(min(memory / 200, 2**26))

    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        needs = [arg for arg in args if isinstance(arg, Future)]
        key = f"{function.__name__.strip('_<>')}-{os.urandom(16).hex()}"
        task: Remote[T] = self._client.submit(
            _Call(function, args),
            *needs,
            key=key,
            pure=False,
            workers=self._aim or None,
            allow_other_workers=bool(self._aim),
        )
        return task

    def draw(self, tasks: Iterator[Remote[T]]) -> Remote[T] | None:
        """Aim new tasks at the least busy worker. Dask would leave them all beside their blocks."""
        self._find_workers()
        self._given = {w: [t for t in self._given.get(w, ()) if not t.done()] for w in self._able}
        self._aim = sorted(self._given, key=lambda w: len(self._given[w]) / self._able[w])[:1]
        try:
            task = next(tasks, None)
            if task and self._aim:
                self._given[self._aim[0]].append(task)
            return task
        finally:
            self._aim = []

    def fetch(self, task: Any) -> Any:
        last_seen = time.monotonic()
        while not task.done():
            time.sleep(0.005)
            self._find_workers()
            if self._able:
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _DESERTED_SECONDS:
                raise UserError(
                    "Every worker is gone, or paused for lack of memory. Nothing was written. "
                    "Start workers with 1 GiB or more for each thread, then build again."
                )
        return task.result()

    def _find_workers(self) -> None:
        """Note the threads of each running worker, at most once a second."""
        if time.monotonic() - self._found > 1:
            workers, self._found = _workers(self._client), time.monotonic()
            self._able = {
                w: it["nthreads"] for w, it in workers.items() if it["status"] == "running"
            }

    def trim(self) -> None:
        """Workers look after their own memory."""

    def check_paths(self, paths: list[Path]) -> None:
        for path in paths[:1] + paths[-1:]:
            for worker, size in self._client.run(
                os.path.getsize, str(path), on_error="return"
            ).items():
                if size != path.stat().st_size:
                    raise UserError(
                        f"The worker {worker} cannot open {path}, or sees another file there. "
                        "Put the ratings, unpacked and in UTF-8, at a path that all workers share."
                    )


def _workers(client: Any) -> dict[str, Any]:
    return dict(client.sync(client.scheduler.identity, n_workers=-1)["workers"])


def check_distributable(method: Method) -> None:
    if method.similarity is Similarity.PCA:
        raise UserError(
            "pca cannot be built on a cluster: each of its steps gathers a vector for every "
            "person in one process. Build it without --cluster, or choose another --similarity."
        )


@contextmanager
def cluster_pool(address: str, report: Report) -> Iterator[Pool]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="distributed")
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {address}: {error}\n"
            "Check the address and any TLS settings, or start one with `dask scheduler`."
        ) from None
    try:
        _check_workers(client, address)
        with closing(_ClusterPool(client, report)) as pool:
            yield pool
    except KilledWorker:
        raise UserError(
            "One task kept killing its workers, most likely for lack of memory. Nothing was "
            "written. Give each worker more memory or fewer threads, then build again."
        ) from None
    except (CancelledError, CommClosedError):
        raise UserError(
            f"The scheduler at {address} went away. Nothing was written; build again."
        ) from None
    finally:
        client.close(timeout=5)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise UserError(
            f"The cluster has no workers. Start some with `dask worker {address}`."
        ) from None
    for package in _SAME_EVERYWHERE:
        for worker, found in client.run(version, package, on_error="return").items():
            if found != version(package):
                has = f"has {package} {found}" if isinstance(found, str) else f"lacks {package}"
                raise UserError(
                    f"The worker {worker} {has}, and this machine has {package} "
                    f"{version(package)}. "
                    "Install the same quietpick[cluster] on every worker, and restart them."
                )
    # Dask runs as many tasks as a worker has threads, so polars must not start more of its own.
    for worker, threads in client.nthreads().items():
        client.run(os.putenv, "POLARS_MAX_THREADS", str(threads), workers=[worker])
