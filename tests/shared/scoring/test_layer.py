"""A layer's quick search, held to a dense matrix."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from quietpick.shared.release.model import Layer


@given(st.integers(0, 999), st.integers(1, 12), st.sampled_from([0, 0.1, 0.5, 1]))
def test_find_gives_the_marked_entries_of_the_rows(seed, size, density):
    rng = np.random.default_rng(seed)
    dense = rng.choice([-1, 0.5, 2], (size, size)) * (rng.random((size, size)) < density)
    matrix = csr_array(dense)
    layer = Layer.rounded(matrix.indptr, matrix.indices, matrix.data)
    rows, marked = rng.integers(0, size, rng.integers(0, 9)), rng.random(size) < 0.6

    owners, columns, weights = layer.find(rows, marked)

    expected = dense[rows] * marked
    assert [owners.tolist(), columns.tolist()] == [part.tolist() for part in expected.nonzero()]
    assert weights == pytest.approx(expected[expected != 0], rel=1e-3)
