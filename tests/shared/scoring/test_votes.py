"""What each part of a history counts for, and what may be given as a reason."""

import numpy as np
import pytest

from quietpick.client import Filters, Recommender
from quietpick.shared.release.model import DAY
from tests.support import made_release


@pytest.fixture
def pairs():
    return Recommender(made_release("ABCXYZ", {"AX": 0.5, "BY": 0.5, "CZ": 0.5}))


def test_a_like_outvotes_a_seen_item_and_that_a_wanted_one(pairs):
    picks = pairs.recommend({"C": 5}, 3, seen=["B"], watchlist=["A"])
    assert [(pick.item_id, pick.evidence) for pick in picks] == [
        ("Z", "personal"),
        ("Y", "personal"),
        ("X", "personal"),
    ]
    assert [pick.because[0].source for pick in picks] == ["rated", "seen", "watchlist"]


def test_a_wanted_item_may_be_picked_and_a_seen_one_may_not(pairs):
    picks = pairs.recommend({"A": 5, "B": 5}, seen=["X"], watchlist=["Y"])
    assert picks[0].item_id == "Y"
    assert [reason.item_id for reason in picks[0].because] == ["B"]
    assert "X" not in [pick.item_id for pick in picks]


def test_a_rating_overrides_the_shelves(pairs):
    assert pairs.recommend({"A": 1}, seen=["A"], watchlist=["A"]) == pairs.recommend({"A": 1})


def test_the_shelves_move_no_predicted_rating(pairs):
    picks = pairs.recommend({"C": 5}, seen=["B"], watchlist=["A"])
    ids = [pick.item_id for pick in picks]
    assert [pick.predicted for pick in picks] == pairs.predict({"C": 5}, ids)


def test_a_reason_is_a_like_or_the_best_of_a_sparing_rater(pairs):
    def reasons(ratings):
        return {reason.item_id for pick in pairs.recommend(ratings) for reason in pick.because}

    assert reasons({"A": 5, "B": 3.5, "C": 3}) == {"A"}
    assert reasons({"B": 3.5, "C": 3}) == {"B"}
    assert reasons({"C": 3}) == set()


@pytest.mark.parametrize("days", [1, 200])
@pytest.mark.parametrize("rating", [1, 3, 5])
def test_one_new_rating_moves_a_long_history_only_a_little(films, days, rating):
    model, kept, led = Recommender.open(films), [], []
    for seed in range(10):
        rng, known = np.random.default_rng(seed), list(model.release.catalogue.rows)
        new, *old = (known[at] for at in rng.choice(800, 201, replace=False))
        ratings = {key: rng.integers(5, 11) / 2 for key in old}
        times = {key: 1.6e9 + at % days * DAY for at, key in enumerate(old)}
        before = model.recommend(ratings, rated_at=times, filters=Filters(exclude=[new]))
        after = model.recommend(ratings | {new: rating}, rated_at=times | {new: 1.7e9})
        kept.append(len({pick.item_id for pick in before} & {pick.item_id for pick in after}))
        led += [pick.because[0].item_id == new for pick in after if pick.because]
    assert np.mean(kept) >= 8
    assert np.mean(led) <= (0.2 if rating == 5 else 0)
