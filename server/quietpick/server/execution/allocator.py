"""Two requests to glibc's memory allocator. With any other C library they do nothing."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h


def trim() -> None:
    """Hand freed memory back to the system. glibc keeps it, and later steps cannot use it."""
    _call("malloc_trim", 0)


def reuse_small_arrays() -> None:
    """Keep up to 32 MiB of freed memory for arrays under 4 MiB.

    Dask starts its workers so that each array over 128 KiB comes fresh from the system, and
    faulting those pages in takes a third of a build.
    """
    _call("mallopt", _MMAP_THRESHOLD, 2**22)
    _call("mallopt", _TRIM_THRESHOLD, 2**25)


def _call(name: str, *args: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), name)(*args)
