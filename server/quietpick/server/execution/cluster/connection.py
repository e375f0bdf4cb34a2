"""Connecting to a cluster, and explaining what can go wrong with one."""

import logging
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from quietpick.server.execution.cluster.pool import ClusterPool
from quietpick.server.execution.pool import Pool, Report
from quietpick.shared.errors import UserError

_CONNECT_SECONDS = 10


@contextmanager
def cluster_pool(address: str, report: Report) -> Iterator[Pool]:
    for name in ("distributed", "distributed.client"):  # Dask gives each a level of its own
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="distributed")
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {address}: {error}\n"
            "Check the address and any TLS settings, or start one with `dask scheduler`."
        ) from None
    try:
        _check_python(client)
        _await_workers(client, address)
        with closing(ClusterPool(client, report)) as pool:
            yield pool
    except KilledWorker:
        raise UserError(
            "One task kept killing its workers, most likely for lack of memory. Nothing was "
            "written. Give each worker more memory or fewer threads, then build again."
        ) from None
    except (CancelledError, OSError) as error:
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        raise UserError(
            f"The scheduler at {address} went away. Nothing was written; build again."
        ) from None
    finally:
        client.close(timeout=5)


def _check_python(client: Any) -> None:
    """Code that is sent to a scheduler on another Python crashes it."""
    theirs = client.get_versions()["scheduler"]["packages"]["python"]
    ours = f"{sys.version_info.major}.{sys.version_info.minor}"
    if not theirs.startswith(f"{ours}."):
        raise UserError(
            f"The scheduler runs on Python {theirs}, and this machine on {ours}. Nothing was "
            f"written. Start the scheduler with Python {ours}."
        )


def _await_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise UserError(
            f"The cluster has no workers. Start some with `dask worker {address}`."
        ) from None
