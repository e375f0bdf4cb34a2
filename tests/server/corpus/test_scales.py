"""Ratings that are not what they seem: markers, strays, counts, and likes."""

import numpy as np
import polars as pl
import pytest

from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from tests.server.corpus.reading import read, rows
from tests.support import built, server, table, write

HALF_STARS = [n / 2 for n in range(1, 11)]


def rated(values, column="rating"):
    lines = [f"p{number % 7},i{number},{value}\n" for number, value in enumerate(values)]
    return write("r.csv", "".join([f"user,item,{column}\n", *lines]))


@pytest.mark.parametrize(
    "values",
    [
        [-1] + [6, 7, 8, 9, 10] * 10,
        [0] + [3, 4, 5] * 20,
        [0] * 30 + [1, 2, 3, 4, 5] * 10,
        [-1, 0, 1, 2, 3, 4, 5] * 10,
    ],
)
def test_a_lowest_value_that_may_mean_unrated_is_refused(values):
    with pytest.raises(UserError, match=f"--unrated {values[0]}.*--scale"):
        read(rated(values))
    assert read(rated(values), scale=Scale(-1, 10))[1].ratings.min() == values[0]


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([0, *range(1, 11), *range(1, 11)] * 5, (0, 10)),
        ([-2, -1, 0, 1, 2] * 20, (-2, 2)),
        ([0, 1, 1] * 20, (0, 1)),
        ([1, 2, 3, 4, 5] * 300 + [6, 7] * 20, (1, 7)),
        (list(range(1, 101)), (1, 100)),
        (np.linspace(-10, 10, 5001).round(3), (-10, 10)),
    ],
)
def test_ordinary_scales_raise_no_doubt(values, ends):
    corpus = read(rated(values))[0]
    assert (corpus.scale.low, corpus.scale.high, corpus.declared) == (*ends, None)


@pytest.mark.parametrize("marker", ["-1", "NA"])
def test_unrated_rows_are_seen_and_hold_their_owners_mean(marker):
    text = "ann A 8 1, ann B 10 1, ann C ? 1, ann A ? 2, bob D ? 1".replace("?", marker)
    corpus, shard = read(table(text), protected=True, unrated=marker, scale=Scale(1, 10))
    order = np.argsort(shard.items)
    assert shard.ratings[order].tolist() == [8, 10, 9, 5.5]
    assert shard.rated[order].tolist() == [True, True, False, False]
    assert (corpus.unrated, corpus.duplicates, corpus.declared) == (2, 1, Scale(1, 10))


def test_the_command_takes_the_marker():
    corpus = rated([-1, 6, 7, 8, 9, 10] * 10)
    assert server("build", corpus, "--out", "x.qpk").refused("--unrated -1", "--scale")
    facts = server("inspect", built(corpus, "--unrated", "-1"), "--json").json
    assert (facts["scale"]["low"], facts["scale"]["high"], facts["items"]) == (1, 10, 60)


@pytest.mark.parametrize(("stray", "repeats"), [(45, 1), (45, 300), (7, 6), (-4, 6), (4731, 2)])
def test_one_stray_rating_is_named(stray, repeats):
    corpus = rated([*HALF_STARS, stray, *HALF_STARS * repeats])
    with pytest.raises(UserError, match=f"line 12: '{stray}' in rating.*0.5 to 5.*--scale"):
        read(corpus, part_bytes=999)


def test_a_frequent_marker_above_the_scale_is_named():
    with pytest.raises(UserError, match=r"line 2: '99'.*--unrated"):
        read(rated([99, 99, 99, -9.5, 0.2, 8.1] * 20))


@pytest.mark.parametrize("seed", range(4))
def test_counts_are_not_taken_for_ratings(seed):
    counts = np.random.default_rng(seed).lognormal(1, 0.8 + seed / 2, 300).astype(int) + 1
    with pytest.raises(UserError, match=r"Score runs from.*--rating-column none.*--scale"):
        read(rated(counts, "Score"))
    with pytest.raises(UserError, match="play_count runs from 1 to 3"):
        read(rated([1, 1, 2, 3], "play_count"), rating="play_count")


@pytest.mark.parametrize(
    ("column", "words"),
    [
        *(("liked", words) for words in ("TRUE false", "up down", "Yes no", "1 0", "1 -1")),
        ("rating", "up down"),
    ],
)
def test_a_dislike_is_not_a_like(column, words):
    assert rows(rated(words.split(), column)) == [("i0", 5, 0), ("i1", 1, 0)]


def test_likes_in_parquet():
    pl.DataFrame({"user": 1, "item": ["A", "B"], "liked": [True, False]}).write_parquet("r.pq")
    assert rows("r.pq") == [("A", 5, 0), ("B", 1, 0)]


@pytest.mark.parametrize(
    ("column", "words", "cause"),
    [
        ("opinion", "true false", "--rating-column"),
        ("liked", "up sideways", "line 3: 'sideways'"),
        ("rating", "up 3", "mixes numbers with words"),
    ],
)
def test_doubtful_verdicts_are_refused(column, words, cause):
    with pytest.raises(UserError, match=cause):
        read(rated(words.split(), column))
