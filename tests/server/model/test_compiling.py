"""The parts of numba that we use though it does not document them."""

import numba
import numpy as np
import pytest
from numba.core.errors import NumbaError

from quietpick.server.compiling import compiled, compiled_bare
from quietpick.server.model.engine import kernel


def allocate(size):
    return np.zeros(size).sum()


def test_a_bare_function_really_has_no_memory_runtime():
    assert numba.njit(allocate)(3) == 0
    with pytest.raises(NumbaError, match="zeros"):
        compiled_bare(allocate)(3)


def test_an_intrinsic_finds_the_start_of_an_array():
    source, target = np.arange(8, dtype=np.float32), np.zeros(4, np.float32)
    numba.njit(lambda a, b: kernel._move(a, 2, b, 0, (0, 0, 0, 0)))(source, target)
    assert (source.tolist(), target.tolist()) == ([0, 1, 0, 0, 0, 0, 6, 7], [2, 3, 4, 5])


def test_a_function_compiles_where_numba_has_nowhere_to_keep_it():
    homeless = eval("lambda x: x + 1")  # with no file, no folder can hold its cache
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(homeless, cache=True)
    assert compiled(homeless)(1) == 2
