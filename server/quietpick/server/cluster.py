"""A pool whose tasks run on the workers of a Dask cluster. Nothing else imports Dask."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, TypeVar

from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from quietpick.server.options import Method, Similarity
from quietpick.server.pool import Pool, Remote, Report, cores
from quietpick.shared.errors import UserError

T = TypeVar("T")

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
    part_bytes = 2**24

    def __init__(self, client: Any, report: Report) -> None:
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        super().__init__(cores(), report)
        self._client = client
        self.lookahead = 3 * sum(worker["nthreads"] for worker in workers)
        # A task holds two blocks, at 14 bytes a rating, and a worker needs room to fetch more.
        memory = min((worker["memory_limit"] or 2**33) / worker["nthreads"] for worker in workers)
        self.block_ratings = int(min(memory / 200, 2**26))

    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        needs = [arg for arg in args if isinstance(arg, Future)]
        key = f"{function.__name__.strip('_<>')}-{os.urandom(16).hex()}"
        task: Remote[T] = self._client.submit(_Call(function, args), *needs, key=key, pure=False)
        return task

    def fetch(self, task: Any) -> Any:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < _DESERTED_SECONDS:
            try:
                return task.result(timeout=2)
            except TimeoutError:
                if self._client.nthreads():
                    last_seen = time.monotonic()
        raise UserError("The cluster has lost all of its workers. Start some, then build again.")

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
        client: Any = Client(address, timeout=_CONNECT_SECONDS, direct_to_workers=None)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {address}: {error}\n"
            "Check the address and any TLS settings, or start one with `dask scheduler`."
        ) from None
    try:
        _check_workers(client, address)
        yield _ClusterPool(client, report)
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
