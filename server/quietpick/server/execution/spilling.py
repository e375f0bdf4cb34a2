"""A pool that stays within a memory limit, by keeping every task's result on disk."""

import mmap
import pickle
import re
import tempfile
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing
from itertools import accumulate
from pathlib import Path
from typing import Any, Generic, TypeVar

import psutil

from quietpick.server.execution.pool import Pool, Report, cores
from quietpick.server.tasks import Remote
from quietpick.shared.errors import SettingError

T = TypeVar("T")

LEAST = 640 << 20
_LIBRARIES = 400 << 20
_THREAD = 200 << 20
_SMALL = 2**14


class _Spilt(Generic[T]):
    """A value whose arrays are mapped from a file only while someone uses them."""

    def __init__(self, value: T, folder: Path) -> None:
        buffers: list[pickle.PickleBuffer] = []

        def stays_inline(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes >= _SMALL:
                buffers.append(buffer)
            return buffer.raw().nbytes < _SMALL

        self._outline = pickle.dumps(value, 5, buffer_callback=stays_inline)
        self._sizes = [buffer.raw().nbytes for buffer in buffers]
        if buffers:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                self._path = Path(file.name)
                weakref.finalize(self, self._path.unlink, missing_ok=True)
                for buffer in buffers:
                    file.write(buffer)
                    file.write(bytes(-buffer.raw().nbytes % 64))

    def load(self) -> T:
        buffers = []
        if self._sizes:
            with self._path.open("rb") as file:
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
            starts = accumulate((size + -size % 64 for size in self._sizes), initial=0)
            buffers = [data[at : at + size] for at, size in zip(starts, self._sizes, strict=False)]
        value: T = pickle.loads(self._outline, buffers=buffers)  # only ever our own bytes
        return value


class _OnDisk(Generic[T]):
    def __init__(self, task: Future[_Spilt[T]]) -> None:
        self.task = task

    def result(self) -> T:
        return self.task.result().load()


class _SpillingPool(Pool):
    def __init__(self, workers: int, report: Report, limit: int) -> None:
        super().__init__(max(min(workers, (limit - _LIBRARIES) // _THREAD), 1), report)
        self._limit = limit
        spare = limit - _LIBRARIES
        self.block_ratings = spare // (self.workers * 80)
        self.head_items = int((spare / 60) ** 0.5)

    def submit(self, function: Callable[..., T], *args: Any) -> Remote[T]:
        def run() -> _Spilt[T]:
            value = function(*(a.result() if isinstance(a, _OnDisk) else a for a in args))
            if psutil.Process().memory_info().rss > 0.8 * self._limit:
                self.trim()
            if psutil.Process().memory_info().rss > self._limit:
                raise SettingError(
                    f"This build needs more than {self._limit >> 20:,} MiB. Nothing was written.",
                    "Raise {memory}, or ask for fewer {neighbours} or a higher {min_raters}.",
                )
            return _Spilt(value, self.scratch)

        return _OnDisk(self._threads.after([a.task for a in args if isinstance(a, _OnDisk)], run))


def spilling_pool(memory: str, threads: int | None, report: Report) -> AbstractContextManager[Pool]:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(?:([MGT])(?:I?B)?)?", memory.strip().upper())
    limit = int(float(found[1]) * 1024 ** (2 + "MGT".index(found[2] or "G"))) if found else 0
    if limit < LEAST:
        raise SettingError(
            f"A build needs a memory limit of at least {LEAST >> 20}M.",
            "Give {memory} a size such as 800M or 4G.",
        )
    return closing(_SpillingPool(threads or cores(), report, limit))
