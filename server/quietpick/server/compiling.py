"""The ways in which we ask numba to compile."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import extending

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
_jit: Any = numba.njit


def compiled(function: F) -> F:
    """Compile to machine code that frees the GIL and is kept between runs."""
    return _cached_if_possible(function)


def compiled_bare(function: F) -> F:
    """The same, without counting references, which is slow. The function cannot allocate.

    `_nrt` is private to numba, which has no public way to ask for this.
    """
    return _cached_if_possible(function, _nrt=False)


def _cached_if_possible(function: F, **options: bool) -> F:
    try:
        return cast(F, _jit(function, nogil=True, cache=True, **options))
    except RuntimeError:  # a read-only install and no home: compile anew in each run
        return cast(F, _jit(function, nogil=True, **options))


def inlined(function: F) -> F:
    """Keep such a function in its callers' file: numba's cache misses a change anywhere else."""
    result: F = _jit(function, inline="always")
    return result


def read_only(value: T) -> T:
    """Return read-only views of an array, or of a named tuple's arrays.

    numba compiles anew for each mix of writable and read-only arguments, and a cluster hands
    over arrays of either kind.
    """
    given: Any = value
    if isinstance(given, tuple):
        given = type(given)(*map(read_only, given))
    elif isinstance(given, np.ndarray):
        given = given.view()
        given.flags.writeable = False
    return cast(T, given)


def array_start(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Within an intrinsic, return the address of an array's data. numba does not document this."""
    return context.make_array(kind)(context, builder, array).data


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    result: Callable[..., Any] = extending.intrinsic(function)
    return result
