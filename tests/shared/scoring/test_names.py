"""The index of names, against dictionaries."""

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.release.catalogue import SEPARATOR, Column
from quietpick.shared.scoring.names import NameIndex

NAMES = st.text("abé ", min_size=1, max_size=8) | st.sampled_from(
    ["Christopher Lee", "Christopher Lloyd", "Christopher Nolan", "Jonathan Nolan", "A\tB"]
)
CELLS = st.lists(st.lists(NAMES, max_size=4, unique=True), min_size=1, max_size=12)


@given(CELLS, CELLS)
def test_sums_and_pairs_are_those_of_the_names_as_text(cells, outside):
    index = NameIndex([Column.of(map(SEPARATOR.join, cells))], len(cells))
    rows = np.arange(len(cells))
    shared = np.array([[len({*one} & {*other}) for other in cells] for one in cells])
    assert index.sum_by_item(index.sum_by_name(rows * 1.0)).tolist() == (shared @ rows).tolist()

    places, others, _ = index.sharing(rows, len(cells))
    pairs = Counter(zip(places.tolist(), others.tolist(), strict=True))
    assert [[pairs[one, other] for other in rows] for one in rows] == shared.tolist()

    sums = index.sum_by_item(index.sum_of_texts(outside, np.ones(len(outside))))
    assert sums.tolist() == [sum(len({*own} & {*other}) for other in outside) for own in cells]
