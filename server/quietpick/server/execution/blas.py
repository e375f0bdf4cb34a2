"""How many threads the linear algebra libraries use."""

from contextlib import AbstractContextManager
from typing import Any


class BlasThreads:
    """Never asks for more threads than a library began with, which crashes older OpenBLAS."""

    def __init__(self) -> None:
        self._at_first: dict[str, int] = {}

    def limited(self, threads: int) -> AbstractContextManager[Any]:
        from threadpoolctl import threadpool_info, threadpool_limits

        for library in threadpool_info():
            self._at_first.setdefault(library["filepath"], library["num_threads"])
        limits: AbstractContextManager[Any] = threadpool_limits(
            min([threads, *self._at_first.values()])
        )
        return limits
