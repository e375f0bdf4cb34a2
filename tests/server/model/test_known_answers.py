"""Small corpora whose right results can be worked out on paper."""

import numpy as np
import pytest

from quietpick.client import Recommender
from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.between_people import Crowd
from quietpick.server.evaluation.people import Case
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.method import Method
from quietpick.shared.release.file import read_release
from tests.server.model.weights import weights
from tests.support import built, random_rows, server, table


def grid(people, items="ABCDEFG"):
    return [
        (person, item, rating)
        for person, row in people.items()
        for item, rating in zip(items, row.split(), strict=False)
        if rating != "?"
    ]


def user_user(people, mine, method):
    """Return my similarity to each other person, and my predicted rating of each item."""
    method = Method.parse(method + "+shrinkage=0+negative")
    with local_pool() as pool:
        corpus, _ = load(pool, table(grid(people)), None, CorpusOptions())
        known = [(corpus.ids.index(item), float(rating)) for _, item, rating in grid({"me": mine})]
        items, ratings = map(np.array, zip(*known, strict=True))
        case, crowd = Case(items, ratings, None, items[:0], ratings[:0]), Crowd.of(corpus)
        similar = crowd.similarities(pool, [case], method)
    predicted, merit = crowd.predict(case, similar.indices, similar.data.astype(float), method)
    return sorted(similar.toarray()[0]), predicted, merit


BOWLS = {"yamada": "1 3 ? 3", "sato": "2 1 3 1", "suzuki": "1 3 2 ?"}


def test_grouplens_with_means_over_corated_items():
    similar, predicted, _ = user_user(BOWLS, "? 1 3 ?", "grouplens-corated")
    assert similar == pytest.approx([-1, 0, 1])
    assert predicted[0] == pytest.approx(2.75)


def test_grouplens_with_means_over_all_items():
    assert user_user(BOWLS, "? 1 3 ?", "grouplens")[1][0] == pytest.approx(2 + (0.25 + 1) / 2)


def test_centred_cosine_between_people():
    others = ["5 ? 4 2 0", "2 ? 1 3 4", "0 0 ? 4 ?", "1 ? ? 4 ?", "? 2 1 ? ?", "? ? 1 4 5"]
    similar, predicted, _ = user_user(
        dict(enumerate(others)), "5 4 ? 2 2", "user-cosine+neighbours=2"
    )
    assert similar[-2:] == pytest.approx([0.2041, 0.8331], abs=1e-4)
    assert predicted[2] - 3.25 == pytest.approx(0.9056, abs=1e-4)


def test_belief_is_spread_over_neighbouring_ratings():
    # One neighbour with correlation 1 is 1 above their mean, and my mean is 3: 0.2, 0.6,
    # 0.2 on 3, 4, 5.
    _, predicted, liked = user_user({"ann": "1 4 4"}, "2 4 ?", "belief")
    assert (predicted[2], liked[2]) == pytest.approx(((3 + 4) / 2, 0.8 / 2))


FIVE = grid(
    {
        "ann": "5 4 1 4",
        "bob": "4 5 2 ?",
        "cy": "1 2 5 2",
        "di": "2 ? 4 1",
        "ed": "? 3 3 5",
        "me": "5 3 2 ?",
    }
)


def test_pearson_over_coraters():
    found = weights(table(FIVE), "pearson+negative+shrinkage=0+min-raters=1")
    assert [found["D", item] for item in "ABC"] == pytest.approx(
        [0.838628, 0.654654, -0.641427], abs=1e-6
    )


@pytest.mark.parametrize(("options", "expected"), [(["--negative"], 2.283331), ([], 4.123201)])
def test_the_plain_average_with_and_without_a_negative_weight(options, expected):
    model = Recommender.open(
        built(table(FIVE), "--similarity", "pearson", "--shrinkage", 0, *options)
    )
    assert model.predict({"A": 5, "B": 3, "C": 2}, ["D"], formula="plain") == pytest.approx(
        [expected], abs=1e-4
    )


def test_cosine_is_over_whole_columns():
    found = weights(table("ann A 4, ann B 4, bob A 5"), "cosine+min-raters=1")
    assert found["A", "B"] == pytest.approx(0.624695, abs=1e-6)


def test_much_evidence_outranks_one_bad_rating():
    rows = grid(
        dict.fromkeys(["ann", "bob", "cy"], "5 4 5 5 ?") | {"di": "5 ? ? ? 1"},
        ["A", "B", "C", "Good", "Junk"],
    )
    picks = Recommender.open(built(table(rows))).recommend({"A": 5, "B": 4, "C": 5})
    assert [pick.item_id for pick in picks] == ["Good", "Junk"]


def test_zero_is_a_rating():
    release = read_release(built(table("ann A 0, ann B 3")))
    assert (release.model.scale.low, release.model.scale.high, release.model.settings.mean) == (
        0,
        5,
        1.5,
    )


@pytest.mark.parametrize(
    "similarity", ["default", "pearson", "spearman", "item-centred", "pca", "ridge"]
)
@pytest.mark.parametrize("others", ["1 2 3", "2.7 2.7 2.7"])
def test_ratings_that_do_not_vary(similarity, others):
    rows = [row for p, b in enumerate(others.split()) for row in ((p, "A", 2.7), (p, "B", b))]
    model = Recommender.open(built(table(rows), "--similarity", similarity, "--negative"))
    assert 1 <= model.predict({"B": 3}, ["A"])[0] <= 5
    assert np.isfinite(model.recommend({"B": 3})[0].score)
    assert weights("ratings.csv", "pearson+negative+min-raters=1") == {}


def test_the_later_rating_counts_once():
    done = server(
        "build",
        table("ann A 1 200, ann A 5 100"),
        "--out",
        "x.qpk",
        "--public-data",
        "--min-raters",
        1,
    )
    assert "1 duplicate" in done.out
    assert Recommender.open("x.qpk").predict({}, ["A"]) == [1]


def test_ids_are_strings():
    release = read_release(built(table("a 007 1, a 7 2, a 4294967297 3, a 1 4")))
    assert set(release.catalogue.rows) == {"007", "7", "4294967297", "1"}


def test_neither_the_order_of_rows_nor_the_spelling_of_numbers_matters():
    rows = [*random_rows(0, dated=True), ("p1", "twice", 1, 5), ("p1", "twice", 4, 5)]
    respelt = [(person, item, f"{rating}.0", time) for person, item, rating, time in rows[::-1]]
    assert built(table(rows)).read_bytes() == built(table(respelt), out="other.qpk").read_bytes()


def test_an_item_under_the_floor_reveals_nothing(tmp_path):
    corpus = table([*random_rows(0), ("p0", "listed", 1), ("p0", "unlisted", 5)])
    (tmp_path / "items.csv").write_text("item_id,title\nlisted,Rare\nunrated,Never\n")
    release = read_release(built(corpus, "--items", "items.csv", "--min-raters", 5))
    rows, model = [release.catalogue.rows[key] for key in ("listed", "unrated")], release.model
    assert "unlisted" not in release.catalogue.rows
    assert not model.bias[rows].any()
    assert not model.popularity[rows].any()
    assert not model.affinity.take(np.array(rows))[0].any()
    assert not np.isin(rows, [*model.taste.columns, *model.affinity.columns]).any()
