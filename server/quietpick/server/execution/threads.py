"""Threads that run each task once its inputs are ready, the earliest submitted first."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Threads:
    """No thread waits for an input, and work that was begun is finished before more is begun."""

    def __init__(self, threads: int) -> None:
        self._executor = ThreadPoolExecutor(threads)
        self._ready: PriorityQueue[tuple[int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._turns = count()

    def after(self, needs: list[Future[Any]], task: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        # A future keeps its callbacks, which must not keep the task's inputs once it has begun.
        waiting, arrivals, last = [(next(self._turns), task, future)], count(), len(needs)

        def arrive(_: object = None) -> None:
            if next(arrivals) == last:
                self._ready.put(waiting.pop())
                with suppress(RuntimeError):  # closed
                    self._executor.submit(self._run_earliest)

        for need in needs:
            need.add_done_callback(arrive)
        arrive()
        return future

    def _run_earliest(self) -> None:
        _, task, future = self._ready.get()
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
