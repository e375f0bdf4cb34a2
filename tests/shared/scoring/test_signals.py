"""The signals, the situations that choose their weights, and novelty."""

from dataclasses import replace

import numpy as np
import pytest

from quietpick.client import Filters, Recommender
from quietpick.client.recommend.request import Request
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import DAY, MOMENTUM_STEPS, TREND_STEPS
from quietpick.shared.scoring.facts import YEAR
from quietpick.shared.scoring.history import History, UnmatchedTitle
from quietpick.shared.scoring.signals import SIGNALS
from quietpick.shared.scoring.weights import SITUATIONS, WEIGHTS
from tests.shared.scoring.test_profile import names, someone
from tests.support import made_release

END = 20_000 * DAY
MID_2020 = 50.5 * YEAR


def changed(release, **changes):
    return Recommender(replace(release, model=replace(release.model, **changes)))


def profile(model, history, **options):
    return model.profile(history, Request.of(options))


@pytest.fixture
def with_hits():
    """A points to X twice as strongly as to Y. Y and Z are hits, with a factor of e squared."""
    release = made_release("AXYZW", {"AX": 0.5, "AY": 0.25})
    return changed(
        release,
        settings=replace(release.model.settings, momentum_end=END, momentum_fade=30),
        columns={"momentum": np.array([0, 0, 2, 2, 0], np.int8) * MOMENTUM_STEPS},
    )


@pytest.fixture(scope="module")
def model(films):
    return Recommender.open(films)


def test_every_signal_has_weights_and_a_better_rating_never_lowers_a_score():
    assert list(WEIGHTS) == ["rating", *SIGNALS]
    assert np.shape(list(WEIGHTS.values()))[1:] == (len(SITUATIONS), 2)
    assert np.min(WEIGHTS["rating"]) > 0


def test_a_hit_rises_and_one_that_nothing_points_to_is_not_called_personal(with_hits):
    picks = with_hits.recommend({"A": 5}, now=END)
    assert (picks[0].item_id, picks[-1].item_id) == ("Y", "W")
    assert {pick.item_id: pick.evidence for pick in picks} == {
        "Y": "personal",
        "X": "personal",
        "Z": "not personal",
        "W": "weak",
    }


@pytest.mark.parametrize(
    ("days", "dated", "shares"),
    [
        (0, 0, {"current": 1}),
        (30, 0, {"current": 0.5, "undated": 0.5}),
        (60, 15, {"current": 0.25, "later": 0.75}),
        (365, 10, {"undated": 1}),
        (365, 11, {"later": 0.2, "undated": 0.8}),
        (-30, 40, {"past": 1}),
    ],
)
def test_the_situation_follows_the_date_and_the_history(with_hits, days, dated, shares):
    history = History({}, unmatched=[UnmatchedTitle(at=0)] * dated)
    situation = profile(with_hits, history, now=END + days * DAY).situation
    assert situation == pytest.approx(dict.fromkeys(SITUATIONS, 0) | shares)


@pytest.mark.parametrize("days", [-30, 365])
def test_momentum_is_gone_far_from_the_end_either_way(with_hits, days):
    timeless = with_hits.recommend({"A": 5}, now=END, all_time=True)
    assert names(timeless)[:2] == ["X", "Y"]
    assert with_hits.recommend({"A": 5}, now=END + days * DAY) == timeless


def test_a_newcomer_gets_the_hits_first(with_hits):
    assert names(with_hits.recommend({}, 2, now=END)) == ["Y", "Z"]


def test_titles_newer_than_the_corpus_rise_for_someone_who_chooses_new_ones():
    def title(key, year):
        return Item(key, key, year, cast=tuple(f"{key} {number}" for number in range(8)))

    had = [title(f"had{number}", 2000 + number) for number in range(20)]
    release = made_release([*had, title("old", 1990), title("new", 2020), title("next", 2022)])
    model = changed(release, popularity=np.array([9] * 10 + [0] * 13, np.uint8))
    ratings = {item.item_id: 5 for item in had}

    def gap(rated_at):
        picks = model.recommend(ratings, rated_at=rated_at, now=MID_2020)
        scores = {pick.item_id: pick.score for pick in picks}
        assert not rated_at or scores["new"] > scores["next"] + 1
        return scores["new"] - scores["old"]

    when_new = {item.item_id: (item.year - 1969.3) * YEAR for item in had}
    assert gap(when_new) > gap(dict.fromkeys(ratings, MID_2020 - YEAR)) > gap(None) + 1


def test_an_unmatched_title_counts_through_its_author_unless_it_was_disliked():
    books = [Item(key, key, authors=(f"Author {key}",)) for key in "XYZ"]
    model = Recommender(made_release(books))
    unmatched = [UnmatchedTitle(5, makers=("Author Z",)), UnmatchedTitle(1, makers=("Author Y",))]
    picks = model.picks([History({}, unmatched=unmatched)], 3, Request.of({}))
    assert [(pick.item_id, pick.merit == "maker") for pick in picks] == [
        ("Z", True),
        ("X", False),
        ("Y", False),
    ]


@pytest.mark.parametrize("column", ["directors", "cast", "genres"])
def test_what_a_title_shares_with_the_history_lifts_it(column):
    names_of = {"A": "ours", "B": "ours", "X": "theirs", "Y": "ours", "Z": "theirs"}
    items = [Item(key, key, **{column: (name,)}) for key, name in names_of.items()]
    assert names(Recommender(made_release(items)).recommend({"A": 5, "B": 5}))[0] == "Y"


def test_predictions_follow_a_genre_and_a_recent_change_of_mood():
    items = [Item(f"{genre}{n}", "", genres=(genre,)) for genre in "ab" for n in range(41)]
    model = Recommender(made_release(items))
    ratings = {f"{genre}{n}": 5 if genre == "a" else 2 for genre in "ab" for n in range(40)}
    liked, disliked = model.predict(ratings, ["a40", "b40"])
    assert liked - disliked == pytest.approx(1.5, abs=0.01)  # 40 ratings against a penalty of 40

    ratings = {f"a{n}": 2 if n < 20 else 5 for n in range(40)}
    rated_at = {f"a{n}": END + n * DAY for n in range(40)}
    (undated,) = model.predict(ratings, ["a40"])
    soon, later = (
        model.predict(ratings, ["a40"], rated_at=rated_at, now=END + 39 * DAY + wait)[0] - undated
        for wait in (0, YEAR)
    )
    assert soon > 0.3
    assert later == pytest.approx(soon / 2, rel=0.01)


@pytest.mark.parametrize("size", [0, 40])
def test_novelty_moves_step_by_step_from_the_canon(model, size):
    people = [someone(model, seed, size) for seed in range(20 if size else 1)]

    def share_of_canon(novelty):
        lists = [model.recommend(own, novelty=novelty) for own in people]
        return np.mean([model.row(pick.item_id) < 100 for picks in lists for pick in picks])

    canon = list(map(share_of_canon, (0, 0.25, 0.5, 1)))
    assert canon == sorted(canon, reverse=True)
    assert canon[-1] <= canon[0] / 2
    assert names(model.recommend(people[0], novelty=1e-4)) == names(model.recommend(people[0]))


def test_hidden_gems_have_few_raters_and_are_not_merely_new(model):
    picks = model.recommend(someone(model, 0, 100), 50, filters=Filters(well_known=False))
    rows = np.array([model.row(pick.item_id) for pick in picks])
    assert len(picks) == 50
    assert model.release.model.raters(rows).max() < 25
    assert max(pick.year for pick in picks) <= 2014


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
def test_lateness_counts_for_a_diary_and_for_a_long_sitting(days, power):
    history = "ABCDEFGHIJKLMNOPQRST"[: len(days)]
    release = made_release(f"Z{history}")
    model = changed(
        release,
        settings=replace(release.model.settings, diary_trend=2, sitting_trend=1),
        columns={"trend": np.array([TREND_STEPS] + [0] * len(history), np.int8)},
    )
    rated_at = {key: day and day * DAY for key, day in zip(history, days, strict=True)}
    person = profile(model, History(dict.fromkeys(history, 5), rated_at))
    assert person.signal("lateness", 0) == pytest.approx(power)
