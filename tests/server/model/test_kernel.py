"""Each similarity against a slow, obvious version of itself."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from quietpick.server.model.engine import blocks, pruning
from quietpick.server.model.ridge import low_rank, regression
from quietpick.shared.release.file import read_release
from tests.server.model.weights import weights
from tests.support import built, random_rows, table


def dense(rows):
    people, items = (sorted({row[at] for row in rows}) for at in (0, 1))
    ratings = np.full((len(people), len(items)), np.nan)
    for person, item, rating, *_ in rows:
        ratings[people.index(person), items.index(item)] = rating
    return ratings, items


def cosine(a, b, w=1):
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    norms = np.sqrt(np.sum(w * a * a) * np.sum(w * b * b))
    return np.sum(w * a * b) / norms if norms > 1e-9 else 0


def pearson(a, b, w=None):
    both = ~np.isnan(a + b)
    w = np.ones(both.sum()) if w is None else w[both]
    if not w.sum():
        return 0
    return cosine(
        a[both] - np.average(a[both], weights=w), b[both] - np.average(b[both], weights=w), w
    )


def residuals(ratings):
    mean, bias = np.nanmean(ratings), np.zeros(ratings.shape[1])
    raters, lengths = (~np.isnan(ratings)).sum(0), (~np.isnan(ratings)).sum(1, keepdims=True)
    trust = raters / (raters + 5)
    logs = np.log(raters) - np.average(np.log(raters), weights=trust)
    for _ in range(6):
        own = np.nansum(ratings - mean - bias, 1, keepdims=True) / (lengths + 5)
        raw = np.nanmean(ratings - mean - own, 0)
        line = sum(x * np.sum(trust * x * raw) / (np.sum(trust * x * x) + 50) for x in (1, logs))
        last, bias = bias, trust * raw + (1 - trust) * line
    return ratings - mean - last - own


def taste(r, i, j):
    e, rated = residuals(r), ~np.isnan(r)
    steadiness = (rated.sum(1) + 10) / (np.nansum(e**2, 1) / np.nanmean(e**2) + 10)
    return (
        2
        * cosine(e[:, i], e[:, j], steadiness)
        * cosine(1.0 * rated[:, i], 1.0 * rated[:, j]) ** 0.6
    )


def voting(r, i, j):
    means, either = np.nanmean(r, 1), ~np.isnan(r[:, i]) | ~np.isnan(r[:, j])
    return pearson(*(np.where(np.isnan(r[:, k]), means, r[:, k])[either] for k in (i, j)))


def rarity(r):
    return np.log(r.shape[1] / (~np.isnan(r)).sum(1))


def columns(measure, transform=lambda r: r):
    return lambda r, i, j: measure(*transform(r)[:, [i, j]].T)


OBVIOUS = {
    "cosine": columns(cosine),
    "default": taste,
    "item-centred": columns(cosine, lambda r: r - np.nanmean(r, 0)),
    "person-centred": columns(cosine, lambda r: r - np.nanmean(r, 1, keepdims=True)),
    "pca+components=50": columns(cosine, lambda r: r - np.nanmean(r, 1, keepdims=True)),
    "pearson": columns(pearson),
    "spearman": columns(pearson, lambda r: rankdata(r, axis=0, nan_policy="omit")),
    "cooccurrence": lambda r, i, j: (
        np.sum(~np.isnan(r[:, i] + r[:, j])) / (~np.isnan(r)).sum(0).max()
    ),
    "pearson+default-voting": voting,
    "pearson+extremes": columns(pearson, lambda r: r + (r - 3) * np.abs(r - 3) / 2),
    "pearson+inverse-frequency": lambda r, i, j: pearson(r[:, i], r[:, j], rarity(r)),
    "cosine+inverse-frequency": lambda r, i, j: cosine(r[:, i], r[:, j], rarity(r)),
}


@pytest.mark.parametrize("method", OBVIOUS)
@pytest.mark.parametrize("seed", range(4))
def test_a_similarity_agrees_with_its_definition(method, seed, monkeypatch):
    floor, shrinkage, width = [(1, 0, 2**16), (3, 10, 5), (1, 50, 1), (5, 0, 7)][seed]
    monkeypatch.setattr(blocks, "MAX_BLOCK", width)
    rows = random_rows(seed, people=40, items=14, density=0.5)
    ratings, items = dense(rows)
    options = f"+negative+neighbours=all+min-raters={floor}+shrinkage={shrinkage}"

    found = weights(table(rows), method + options)

    for i, j in itertools.permutations(range(len(items)), 2):
        both = np.sum(~np.isnan(ratings[:, i] + ratings[:, j]))
        expected = (
            OBVIOUS[method](ratings, i, j) * both / (both + shrinkage) if both >= floor else 0
        )
        assert found.get((items[i], items[j]), 0) == pytest.approx(expected, abs=2e-5)


@given(
    st.lists(
        st.tuples(st.integers(0, 30), st.integers(0, 40), st.integers(0, 5)),
        min_size=1,
        max_size=150,
        unique_by=lambda row: row[:2],
    )
)
def test_any_sparse_shape_gives_the_obvious_cosines(rows):
    ratings, items = dense(rows)
    found = weights(table(rows), "cosine+min-raters=1")
    for i, j in itertools.permutations(range(len(items)), 2):
        expected = cosine(ratings[:, i], ratings[:, j])
        assert found.get((str(items[i]), str(items[j])), 0) == pytest.approx(expected, abs=1e-5)


@given(st.integers(0, 999), st.integers(1, 12), st.booleans())
def test_pruning_keeps_the_strongest_whatever_the_order(seed, size, tied):
    rng = np.random.default_rng(seed)
    lower = np.tril(
        rng.integers(-2, 3, (70, 70)) if tied else rng.normal(size=(70, 70)), -1
    ).astype("f4")
    best = pruning.Strongest(np.ones(70, np.float32), size)
    for rows in np.array_split(rng.permutation(70), 9):
        rows = np.sort(rows)
        which, others = np.nonzero(np.arange(70) < rows[:, None])
        best.add(
            pruning.find_candidates(
                rows[which], others.copy(), lower[rows[which], others], best.cutoffs
            )
        )

    full = lower + lower.T
    places = np.argsort(np.argsort(-np.abs(full), axis=1, kind="stable"), axis=1)
    assert np.array_equal(best.matrix().toarray(), full * (places < size))


def test_the_ridge_is_each_item_regressed_on_the_others():
    rows = random_rows(1, people=50, items=12)
    ratings, items = dense(rows)
    errors, raters = residuals(ratings), (~np.isnan(ratings)).sum(0)
    x = np.nan_to_num(1 + 0.2 * errors / np.sqrt(np.nanmean(errors**2))) * 1.25**0.5

    found = weights(table(rows), "default+penalty=8+min-raters=1", "affinity")

    for y in range(len(items)):
        others = np.delete(np.arange(len(items)), y)
        slopes = np.linalg.solve(
            x[:, others].T @ x[:, others] + 8 * np.eye(len(others)), x[:, others].T @ x[:, y]
        )
        for j, slope in zip(others, slopes, strict=True):
            expected = slope * (raters[j] * raters[y] / 1e4) ** -0.1
            tolerance = 1e-3 if (items[j], items[y]) in found else 0.02
            assert found.get((items[j], items[y]), 0) == pytest.approx(expected, abs=tolerance)


def test_a_threshold_and_the_sign_each_drop_weights():
    corpus = table(random_rows(2))
    every = weights(corpus, "pearson+negative+neighbours=all")
    assert min(every.values()) < -0.1
    assert weights(corpus, "pearson") == {pair: w for pair, w in every.items() if w > 0}
    assert weights(corpus, "pearson+negative+threshold=0.1") == {
        pair: w for pair, w in every.items() if abs(w) >= 0.1
    }


def test_threads_do_not_change_the_result(movielens):
    one, four = (
        weights(movielens, "default+head=400+min-raters=20", "affinity", threads=n) for n in (1, 4)
    )
    assert one == pytest.approx(four, abs=1e-6)


def test_more_items_than_sixteen_bits_can_number():
    rows = [(f"p{item // 2}", f"i{item:05}", 4) for item in range(70_000)]
    release = read_release(built(table(rows), "--similarity", "cosine"))
    row = release.catalogue.rows["i69999"]
    assert release.model.taste.take(np.array([row]))[1].tolist() == [
        release.catalogue.rows["i69998"]
    ]
    assert len(release.model.taste.weights) == 70_000


def test_the_low_rank_inverse_is_exact_where_all_but_a_few_eigenvalues_are_equal(monkeypatch):
    monkeypatch.setattr(low_rank, "RANK", 3)
    rng = np.random.default_rng(0)
    tastes, sizes = rng.choice([-1, 1], (60, 3)), rng.uniform(1, 9, 60)
    gram = ((tastes @ tastes.T + np.eye(60)) * np.outer(sizes, sizes)).astype("f4")
    inverse, rows = np.linalg.inv(gram), rng.random((5, 60), "f4")
    stand_in = low_rank.low_rank_inverse(inverse, low_rank.leading_directions(np.tril(gram)))
    found = stand_in.columns_of_product(rows, slice(10, 40))
    assert found == pytest.approx((rows @ inverse)[:, 10:40], abs=2e-3)


def test_rare_items_keep_much_the_same_weights_through_the_low_rank_inverse(movielens, monkeypatch):
    exact = weights(movielens, "default+head=200+min-raters=10", "affinity")
    monkeypatch.setattr(low_rank, "RANK", 24)
    monkeypatch.setattr(regression, "_RARE_SHARE", 0.2)
    rough = weights(movielens, "default+head=200+min-raters=10", "affinity")
    pairs = np.array([(weight, rough[pair]) for pair, weight in exact.items() if pair in rough])
    assert len(pairs) > 0.9 * len(exact)
    assert 0.99 < np.corrcoef(pairs.T)[0, 1] < 0.999999
