"""What hides the contributors."""

from pathlib import Path

import numpy as np
import pytest

from quietpick.server.execution.pool import Pool
from quietpick.server.model.protection import Noise
from quietpick.shared.release.file import read_release
from tests.support import ok, random_rows, server, table, weights

ROWS = random_rows(0, people=600, items=30, dated=True)


def protected(rows, *options):
    ok(server("build", table(rows), "--out", "x.qpk", *options))
    return Path("x.qpk").read_bytes()


def numbers(rows, *options):
    protected(rows, *options)
    release = read_release(Path("x.qpk"))
    order, model = [row for _, row in sorted(release.catalogue.rows.items())], release.model
    return [part[order] for part in (model.bias, model.taste.units, model.affinity.units)]


def test_the_same_ratings_get_the_same_noise(monkeypatch):
    first = protected(ROWS)
    monkeypatch.setattr(Pool, "part_bytes", 20_000)
    assert protected(ROWS[::-1]) == first
    assert protected(ROWS, "--keys", "another") != first
    assert Path("keys/noise.key").stat().st_mode & 0o077 == 0


def test_any_change_redraws_all_of_the_noise():
    # One rating a second later changes no true number at all.
    changed = [(*ROWS[0][:3], ROWS[0][3] + 1), *ROWS[1:]]
    assert all(
        map(np.array_equal, numbers(ROWS, "--public-data"), numbers(changed, "--public-data"))
    )
    assert all((a != b).all() for a, b in zip(numbers(ROWS), numbers(changed), strict=True))


def test_popularity_order_trend_and_mean_carry_noise_too():
    seen = []
    for keys in "ab":
        protected(random_rows(0, people=80, items=60, dated=True), "--keys", keys)
        release = read_release(Path("x.qpk"))
        rows, model = release.catalogue.rows, release.model
        by_id = [
            {key: int(part[row]) for key, row in rows.items()}
            for part in (model.popularity, model.trend)
        ]
        seen.append([list(rows), *by_id, model.settings.mean, model.settings.spread])
    assert all(a != b for a, b in zip(*seen, strict=True))


@pytest.mark.parametrize(
    "method",
    [
        "cosine",
        "item-centred",
        "person-centred",
        "pearson",
        "spearman",
        "cooccurrence",
        "ridge",
        "pca",
    ],
)
def test_every_similarity_carries_noise(method):
    one, other = (weights(table(ROWS), method, secret=secret) for secret in (b"a", b"b"))
    both = [pair for pair in one.keys() & other.keys() if one[pair] < 0.99]
    assert len(both) > 50
    assert np.mean([one[pair] != other[pair] for pair in both]) > 0.99


def test_noise_for_pairs_is_centred_scaled_and_unrelated():
    rows, columns = np.divmod(np.arange(250_000), 500)
    first, second = (Noise(b"seed", 2).for_pairs(purpose, rows, columns) for purpose in "ab")
    assert (first.mean(), first.std()) == pytest.approx((0, 2), abs=0.02)
    for other in (second, np.roll(first, 1), np.roll(first, 500)):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.01


def test_a_small_corpus_is_told_that_the_cost_is_high():
    assert "cost of protection is high" in ok(server("build", table(ROWS), "--out", "x.qpk")).out


def test_the_audit_finds_the_leak_and_sees_protection_close_it():
    corpus = table(random_rows(0, people=300, items=150, density=0.2))
    report = server("audit", corpus, "--json", "--rounds", 5).json
    public, hidden = (report[key]["leaks"] for key in ("public_data", "protected"))
    assert [(leak["newcomers"], leak["releases"]) for leak in hidden[:2]] == [(1, 1), (10, 1)]
    assert hidden[-1]["releases"] == 10
    assert public[1]["added"] > 50
    assert public[1]["control"] < public[1]["old_alone"] + 10
    assert public[1]["membership"] > 0.9
    assert max(leak["added"] for leak in hidden[1:3]) < 10
    assert report["protected"]["republished_identical"]
