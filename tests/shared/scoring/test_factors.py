"""Momentum as the client meets it, and novelty."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.client import Recommender
from quietpick.shared.release.model import DAY, MOMENTUM_STEPS, TREND_STEPS
from tests.shared.scoring.test_profile import names, someone
from tests.support import made_release

END = 20_000 * DAY


@pytest.fixture
def with_hits():
    """A points to X twice as strongly as to Y. Y and Z are hits, with a factor of e squared."""
    release = made_release("AXYZW", {"AX": 0.5, "AY": 0.25})
    model = replace(
        release.model,
        settings=replace(release.model.settings, momentum_end=END, momentum_fade=30),
        columns={"momentum": np.array([0, 0, 2, 2, 0], np.int8) * MOMENTUM_STEPS},
    )
    return Recommender(replace(release, model=model))


@pytest.fixture(scope="module")
def model(films):
    return Recommender.open(films)


def test_a_hit_rises_and_one_that_nothing_points_to_is_not_called_personal(with_hits):
    picks = with_hits.recommend({"A": 5}, now=END)
    assert [(pick.item_id, pick.evidence, pick.score > 0) for pick in picks] == [
        ("Y", "personal", True),
        ("X", "personal", True),
        ("Z", "not personal", True),
        ("W", "weak", False),
    ]


def test_momentum_halves_with_each_fade(with_hits):
    factors = [with_hits.explain({"A": 5}, "Y", now=END + days * DAY).trend for days in (0, 30, 60)]
    assert np.log(factors) == pytest.approx([2, 1, 0.5])


@pytest.mark.parametrize("days", [-30, 365])
def test_momentum_is_gone_far_from_the_end_either_way(with_hits, days):
    timeless = with_hits.recommend({"A": 5}, now=END, all_time=True)
    assert names(timeless)[:2] == ["X", "Y"]
    assert with_hits.recommend({"A": 5}, now=END + days * DAY) == timeless


def test_a_newcomer_gets_the_hits_first(with_hits):
    assert names(with_hits.recommend({}, 2, now=END)) == ["Y", "Z"]


@pytest.mark.parametrize("size", [0, 40])
def test_novelty_moves_step_by_step_from_the_canon(model, size):
    people = [someone(model, seed, size) for seed in range(20 if size else 1)]
    rows = model.release.catalogue.rows
    canon = [
        np.mean(
            [rows[it.item_id] < 100 for own in people for it in model.recommend(own, novelty=n)]
        )
        for n in (0, 0.25, 0.5, 1)
    ]
    assert canon == sorted(canon, reverse=True)
    assert canon[-1] < canon[0] / 2
    assert names(model.recommend(people[0], novelty=1e-4)) == names(model.recommend(people[0]))


@given(st.integers(0, 999), st.integers(1, 200), st.floats(0, 1), st.integers(-3, 400))
def test_the_quick_top_is_the_start_of_the_full_order_whatever_the_factors(
    model, seed, size, novelty, days
):
    settings = model.release.model.settings
    assert settings.momentum_fade
    now = settings.momentum_end + days * DAY
    profile = model.profile(someone(model, seed, size), novelty=novelty, now=now)
    rows = np.arange(len(model.release.catalogue))
    scores = profile.scores(rows, profile.predict(rows))
    scores[profile.had] = 0
    best = np.argsort(-scores, kind="stable")[: min(10, (scores > 0).sum())]
    assert profile.rank(10).rows[: len(best)].tolist() == best.tolist()


def late_factor(days, **settings):
    """Return the log of the factor on an item whose trend is 1, after ratings on these days."""
    history = "ABCDEFGHIJKLMNOPQRST"[: len(days)]
    release = made_release(f"Z{history}", {"AZ": 0.5})
    trend = np.array([TREND_STEPS] + [0] * len(history), np.int8)
    settings = replace(release.model.settings, diary_trend=2, **settings)
    model = replace(release.model, settings=settings, columns={"trend": trend})
    rated_at = {key: day and day * DAY for key, day in zip(history, days, strict=True)}
    why = Recommender(replace(release, model=model)).explain(
        dict.fromkeys(history, 5), "Z", rated_at=rated_at
    )
    return np.log(why.trend)


@pytest.mark.parametrize(
    ("days", "power"),
    [
        ([None] * 20, 0),
        ([7] * 10, 0),
        ([7] * 15, 0.5),
        ([7] * 20, 1),
        ([1, 2, 3], 2),
        ([1, 1, 2], 1),
        (range(1, 21), 3),
    ],
)
def test_late_items_rise_for_a_diary_and_for_a_long_sitting(days, power):
    assert late_factor(days, sitting_trend=1) == pytest.approx(power)


def test_a_sitting_counts_only_where_the_release_says_so():
    assert late_factor([7] * 20) == 0
