"""All that we use of Dask beyond its documented interface. A test calls each of these."""

import asyncio
from concurrent.futures import Future
from typing import Any

from distributed import get_worker


def current_workers(client: Any) -> dict[str, Any]:
    """Describe every worker. `scheduler_info` gives an old answer if the scheduler has gone."""
    workers: dict[str, Any] = client.sync(client.scheduler.identity, n_workers=-1)["workers"]
    return workers


def fetch_when_ready(client: Any, future: Any) -> Future[Any]:
    """Have a task's result come back as soon as it exists, while the caller goes on."""
    coming = client.gather(future, asynchronous=True)
    return asyncio.run_coroutine_threadsafe(coming, client.loop.asyncio_loop)


def run_stranded_tasks(client: Any) -> None:
    """Run the tasks that were aimed at a lost worker while no other could take them.

    Dask offers those to no worker that joins or resumes later, though their aim is loose.
    """

    def release(dask_scheduler: Any) -> None:  # nested, so that it is sent as code
        keys = [task.key for task in dask_scheduler.unrunnable if task.loose_restrictions]
        dask_scheduler.transitions(dict.fromkeys(keys, "processing"), "quietpick")

    client.run_on_scheduler(release)


def own_threads() -> int:
    """Within a task, return how many threads its worker has."""
    return int(get_worker().state.nthreads)


def own_memory_share() -> float:
    """Within a task, return the share of its memory limit that the worker uses, if it has one."""
    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    return worker.monitor.get_process_memory() / limit if limit else 0
