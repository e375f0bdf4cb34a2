"""Which of a cluster's workers can take tasks, and how large a task may be."""

import time
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from quietpick.server.execution import allocator
from quietpick.server.execution.cluster import internals, worker
from quietpick.shared.errors import UserError

LEAST_MEMORY = 450 << 20
_ASSUMED_MEMORY = 8 << 30  # for each thread of a worker that has no limit
_DESERTED_SECONDS = 60
_SAME_EVERYWHERE = ("quietpick", "polars", "numba")


class Workers:
    """Checks each worker when it is first seen, since workers may join at any time."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._workers: dict[str, Any] = {}
        self._has_lost = False
        self._asked = self._attended = time.monotonic()
        self.refresh()

    @property
    def room(self) -> int:
        """The bytes that one task may use.

        Dask starts to spill at 70% of a worker's limit and kills it at 95%. Running tasks and
        arriving data must fit between the two.
        """
        return min(
            int((_limit(facts) / 4 - (80 << 20)) / facts["nthreads"])
            for facts in self._workers.values()
        )

    def running(self) -> dict[str, int]:
        """Return the threads of each worker that is neither paused nor leaving."""
        if time.monotonic() - self._asked > 1:
            self.refresh()
        able = {
            w: facts["nthreads"]
            for w, facts in self._workers.items()
            if facts["status"] == "running"
        }
        if able:
            self._attended = self._asked
        elif self._asked - self._attended > _DESERTED_SECONDS:
            raise UserError(
                "Every worker is gone, or paused for lack of memory. Nothing was written. "
                "Start more workers, or give them more memory, then build again."
            )
        return able

    def refresh(self) -> None:
        client = self._client
        workers = internals.current_workers(client)
        if new := {w: facts for w, facts in workers.items() if w not in self._workers}:
            self._check(new)
        if paused := [w for w, facts in workers.items() if facts["status"] == "paused"]:
            client.run(allocator.trim, workers=paused, on_error="ignore")
        self._has_lost |= not self._workers.keys() <= workers.keys()
        if self._has_lost:
            internals.run_stranded_tasks(client)
        self._workers, self._asked = workers, time.monotonic()

    def _check(self, workers: dict[str, Any]) -> None:
        for package in _SAME_EVERYWHERE:
            answers = self._client.run(version, package, workers=list(workers), on_error="return")
            for address, found in answers.items():
                lacks = isinstance(found, PackageNotFoundError)  # any other error is a lost worker
                if lacks or (isinstance(found, str) and found != version(package)):
                    has = f"lacks {package}" if lacks else f"has {package} {found}"
                    raise UserError(
                        f"The worker {address} {has}, and this machine has {package} "
                        f"{version(package)}. Nothing was written. "
                        "Install the same quietpick[cluster] on every worker, and restart them."
                    )
        for address, facts in workers.items():
            if _limit(facts) < (
                least := LEAST_MEMORY + (facts["nthreads"] - 1) * LEAST_MEMORY // 3
            ):
                raise UserError(
                    f"The worker {address} has {_limit(facts) >> 20:,} MiB, and needs at least "
                    f"{least >> 20:,}. Give it more memory, or fewer threads."
                )
        self._check_hashes(workers)

    def _check_hashes(self, workers: dict[str, Any]) -> None:
        """A person whom two workers hash differently would count twice, and be less protected."""
        ours = worker.sample_hashes()
        for threads in {facts["nthreads"] for facts in workers.values()}:
            alike = [address for address, facts in workers.items() if facts["nthreads"] == threads]
            found = self._client.run(
                worker.sample_hashes, threads, workers=alike, on_error="ignore"
            )
            for address in (address for address, hashes in found.items() if hashes != ours):
                raise UserError(
                    f"The worker {address} hashes people's ids differently from this machine. "
                    "Nothing was written. Use machines with the same kind of processor."
                )


def _limit(facts: dict[str, Any]) -> int:
    return int(facts["memory_limit"] or _ASSUMED_MEMORY * facts["nthreads"])
