from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from quietpick.server.model.details import with_details
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import read_release, write_release
from quietpick.shared.release.model import Knowledge
from tests.support import made_release


def partly_rated(items, similar, rated):
    """A release in which only the first `rated` items have raters."""
    release = made_release(items, similar)
    known = np.arange(len(items)) < rated
    model = replace(
        release.model,
        popularity=(known * 12).astype(np.uint8),
        knowledge=(known * Knowledge.RATINGS).astype(np.uint8),
    )
    return replace(release, model=model)


def stored(release, path):
    write_release(release, path)
    read_release(path)
    return path.read_bytes()


names = st.lists(st.sampled_from(["Ann", "ann", "Bo", "Çy", "李"]), max_size=2).map(tuple)
entries = st.builds(
    Item,
    st.just(""),
    st.sampled_from(["", "The Sea", "Sea (Tides, #1)", "Sky (Tides, #2)", "(#)"]),
    st.none() | st.sampled_from([-750, 1999, 2000, 32767]),
    genres=names,
    authors=names,
    cast=names,
    description=st.sampled_from(["", "a sea story", "!"]),
    votes=st.none() | st.integers(1, 2**32 - 1),
    average_rating=st.none() | st.floats(-10, 100),
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.lists(entries, min_size=1, max_size=9), st.integers(0, 9), st.integers(0, 99))
def test_any_catalogue_gives_a_valid_release_and_the_same_one_again(
    tmp_path_factory, items, rated, seed
):
    items = [replace(item, item_id=str(row)) for row, item in enumerate(items)]
    rng, rated = np.random.default_rng(seed), min(rated, len(items))
    pairs = [(str(a), str(b)) for a in range(rated) for b in range(a) if rng.random() < 0.6]
    release = partly_rated(items, {pair: rng.uniform(-0.2, 1) for pair in pairs}, rated)
    path = tmp_path_factory.mktemp("details") / "a.qpk"

    once = with_details(release)

    assert stored(with_details(once), path) == stored(once, path)
    assert once.model.taste is release.model.taste
    assert once.model.bias[:rated].tolist() == release.model.bias[:rated].tolist()
