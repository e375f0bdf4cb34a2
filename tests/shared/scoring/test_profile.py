"""The scoring, through the Python API."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.client import Filters, Recommender, UserError
from quietpick.client.recommend.request import Request
from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.history import History
from tests.support import built, made_release, random_rows, table


def tiny(items, similar):
    return Recommender(made_release(items, similar))


def names(picks):
    return [pick.item_id for pick in picks]


@pytest.fixture(scope="module")
def model(films):
    return Recommender.open(films)


def someone(model, seed, size):
    rng, known = np.random.default_rng(seed), list(model.release.catalogue.rows)[:1500]
    return {known[at]: rng.integers(1, 11) / 2 for at in rng.choice(1500, size, replace=False)}


def test_the_plain_weighted_average():
    model = tiny("YABC", {"YA": 0.9, "YB": 0.6, "YC": 0.3})
    assert model.predict({"A": 5, "B": 3, "C": 1}, ["Y"], formula="plain") == pytest.approx(
        [3.666667], abs=1e-4
    )


def test_the_average_of_deviations_from_a_baseline():
    # The mean is 3.4. My bias is 1.6 / (1 + 5), and my rating of A is 1.6 less that above
    # its baseline.
    bias = 1.6 / 6
    assert tiny("YA", {"YA": 0.5}).predict({"A": 5}, ["Y"]) == pytest.approx(
        [3.4 + bias + 0.5 * (1.6 - bias) / 0.65]
    )


def test_an_item_is_not_its_own_neighbour():
    assert tiny("AB", {"AB": 0.5}).predict(
        {"A": 5, "B": 1}, ["A"], formula="plain"
    ) == pytest.approx([1])


@pytest.mark.parametrize(("strong", "faint"), ["XY", "YX"])
def test_more_evidence_ranks_first(strong, faint):
    model = tiny(
        "ABXY", {strong + "A": 0.9, strong + "B": 0.9, faint + "A": 0.001, faint + "B": 0.001}
    )
    assert names(model.recommend({"A": 5, "B": 5})) == [strong, faint]


def test_a_list_is_never_padded_with_rated_items():
    assert names(tiny("ABC", {"AB": 1}).recommend({"A": 5, "B": 4}, n=3)) == ["C"]


def test_a_rating_without_neighbours_is_not_personal():
    assert {pick.evidence for pick in tiny("ABC", {"BC": 1}).recommend({"A": 5})} == {
        "not personal"
    }


@pytest.mark.parametrize("ratings", [{}, {"1214": 1, "541": 2}, {"not in the release": 5}])
def test_without_a_usable_rating_picks_are_well_liked_and_not_personal(model, ratings):
    picks = model.recommend(ratings)
    assert {(pick.evidence, len(pick.because)) for pick in picks} == {("not personal", 0)}
    assert "The Shawshank Redemption" in [pick.title for pick in picks]


def test_a_narrow_filter_still_fills_the_list(model):
    picks = model.recommend({"1214": 5}, filters=Filters(genres=["documentary"]))
    assert (len(picks), picks[-1].evidence) == (10, "weak")


def test_recent_ratings_count_more_and_one_day_counts_alike():
    model, ratings, day = tiny("ABXY", {"AX": 0.5, "BY": 0.5}), {"A": 5, "B": 5}, 86400
    assert names(model.recommend(ratings, rated_at={"A": 0, "B": 9 * day})) == ["Y", "X"]
    first, second = model.recommend(ratings, rated_at={"A": day + 1, "B": day + 999})
    assert first.score == second.score


@given(
    st.integers(0, 999),
    st.integers(1, 300),
    st.integers(1, 40),
    st.booleans(),
    st.integers(-99, 400),
)
def test_the_quick_top_is_the_start_of_the_full_order(model, seed, size, n, dated, days):
    ratings, now = someone(model, seed, size), model.scoring.facts.corpus_end + days * 86400
    times = {key: now - 86400 * (at % 9) for at, key in enumerate(ratings) if at % 4 and dated}
    profile = model.profile(History(ratings, times), Request.of({"now": now}))
    rows = np.arange(len(model.release.catalogue))
    scores = profile.appeal + profile.rating_signal(rows, profile.predict(rows))
    scores[profile.rows] = -np.inf

    picks = model.recommend(ratings, n, rated_at=times, now=now)

    assert list(map(model.row, names(picks))) == np.argsort(-scores, kind="stable")[:n].tolist()
    backwards = dict(reversed(ratings.items()))
    assert picks == model.recommend(backwards, 2 * n, rated_at=times, now=now)[:n]
    predicted = model.predict(ratings, names(picks), rated_at=times, now=now)
    assert [pick.predicted for pick in picks] == predicted
    assert all(ratings[reason.item_id] > 2.3 for pick in picks for reason in pick.because)


@given(st.integers(0, 999), st.integers(1, 100), st.sampled_from(["baseline", "plain"]))
def test_an_explanation_adds_up(model, seed, size, formula):
    ratings = someone(model, seed, size)
    pick = model.recommend(ratings, 7, formula=formula)[-1]
    why = model.explain(ratings, pick.item_id, formula=formula)
    assert why.baseline + sum(term.pull for term in why.terms) + why.clipped == pytest.approx(
        pick.predicted
    )
    assert sum(signal.added for signal in why.signals) == pytest.approx(pick.score)
    assert why.because == pick.because
    assert why.place == 7


@pytest.mark.parametrize("ratings", [{"1": 7.25}, {"1": float("nan")}, {"1": "7.25 stars"}, {1: 4}])
def test_bad_ratings_are_refused_without_being_quoted(model, ratings):
    with pytest.raises(UserError) as error:
        model.recommend(ratings)
    assert "7.25" not in str(error.value)


@pytest.mark.parametrize(
    ("rating", "source", "target", "expected"),
    [
        (7, (1, 10), (0.5, 5), 3.5),
        (7, (1, 10), (0, 10), 7),
        (1, (1, 10), (1, 5), 1),
        (3, (1, 5), (-10, 10), 0),
    ],
)
def test_ratings_move_between_scales(rating, source, target, expected):
    assert Scale(*target).convert(rating, *source) == expected


# The four axioms of Pennock, Horvitz and Giles (2000). docs/methods.md discusses each.


@given(st.dictionaries(st.sampled_from(["1", "1214", "541", "unknown"]), st.floats(0.5, 5)))
def test_universal_domain_any_ratings_get_a_prediction_on_the_scale(model, ratings):
    assert all(0.5 <= value <= 5 for value in model.predict(ratings, ["1", "1200", "unknown"]))


def test_minimal_functionality_others_ratings_can_put_either_item_first():
    for x, y in ((5, 1), (1, 5)):
        rows = [row for p in range(6) for row in ((p, "A", 3), (p, "X", x), (p, "Y", y))]
        first, second = Recommender.open(built(table(rows))).predict({"A": 4}, ["X", "Y"])
        assert (first > second) == (x > y)


def test_unanimity_holds_for_baselines_and_among_my_own_ratings():
    rows = [
        *random_rows(0),
        *(row for p in range(60) for row in ((f"p{p}", "X", 3 + p % 3), (f"p{p}", "Y", 1 + p % 2))),
    ]
    first, second = Recommender.open(built(table(rows))).predict({}, ["X", "Y"])
    assert first > second
    assert tiny("YAB", {"YA": 0.9, "YB": 0.2}).predict(
        {"A": 4, "B": 4}, ["Y"], formula="plain"
    ) == pytest.approx([4])


def test_independence_what_else_is_on_offer_changes_no_order(model):
    ratings = someone(model, 0, 50)
    full = names(model.recommend(ratings, 40))
    assert names(model.recommend(ratings, 40, filters=Filters(only=full[::3]))) == full[::3]


def test_scale_invariance_when_everyone_changes_scale_together():
    rows, mine, asked = random_rows(0), {"i001": 5, "i002": 2, "i003": 4}, ["i004", "i005", "i006"]
    before = Recommender.open(built(table(rows)))
    after = Recommender.open(built(table([(p, i, 3 * r - 9) for p, i, r in rows]), out="wide.qpk"))
    moved = {key: 3 * rating - 9 for key, rating in mine.items()}
    assert after.predict(moved, asked) == pytest.approx(
        [3 * p - 9 for p in before.predict(mine, asked)], abs=1e-3
    )
