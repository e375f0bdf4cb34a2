"""The ways in which we ask numba to compile."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba import extending

F = TypeVar("F", bound=Callable[..., Any])
_jit: Any = numba.njit


def compiled(function: F) -> F:
    """Compile to machine code that frees the GIL and is kept between runs."""
    result: F = _jit(function, nogil=True, cache=True)
    return result


def compiled_bare(function: F) -> F:
    """The same, without counting references, which is slow. The function cannot allocate."""
    result: F = _jit(function, nogil=True, cache=True, _nrt=False)
    return result


def inlined(function: F) -> F:
    """Keep such a function in its callers' file: numba's cache misses a change anywhere else."""
    result: F = _jit(function, inline="always")
    return result


def intrinsic(function: Callable[..., Any]) -> Callable[..., None]:
    result: Callable[..., None] = extending.intrinsic(function)
    return result
