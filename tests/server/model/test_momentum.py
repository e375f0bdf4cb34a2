"""Fitting momentum: to corpora that drift, to those that do not, and to noisy counts."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from quietpick.client import Recommender
from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.baselines import take_census
from quietpick.server.model.time.momentum import WEEK, WEEKS, Clock, from_noisy, noisy_clock
from quietpick.server.model.time.momentum_fit import fit_momentum
from quietpick.shared.release.model import DAY
from tests.support import built, table

START = 1_500_000_000 // DAY * DAY
END = START + 300 * DAY


def diaries(drifting, people=300):
    """Ratings over 300 days. Where tastes drift, item `n` is a hit around day 5 n."""
    rng, rows = np.random.default_rng(0), []
    for person in range(people):
        for item in rng.choice(60, 20, replace=False, p=np.linspace(2, 1, 60) / 90):
            day = 5 * item + 5 * rng.random() if drifting else 300 * rng.random()
            rows.append((person, f"i{item:02}", rng.integers(3, 6), START + int(day * DAY)))
    return rows


def lingering(people=300):
    """As drifting diaries, but each hit is rated for about a month after it comes out."""
    rng = np.random.default_rng(1)
    rows = [(*row[:3], row[3] + int(rng.exponential(30) * DAY)) for row in diaries(True, people)]
    return [row for row in rows if row[3] < END]


def test_the_last_hits_lead_at_the_end_and_not_years_later():
    model = Recommender.open(built(table(lingering())))

    def picks(now):
        return [int(pick.item_id[1:]) for pick in model.recommend({}, 10, now=now)]

    assert model.release.model.settings.momentum_end == pytest.approx(END, abs=2 * DAY)
    assert min(picks(END)) >= 40  # the last third to come out
    assert np.median(picks(END + 1500 * DAY)) < 25


def test_one_date_in_the_far_future_does_not_move_the_end():
    model = Recommender.open(built(table([*lingering(), ("x", "i01", 5, END + 900 * DAY)])))
    assert model.release.model.settings.momentum_end == pytest.approx(END, abs=2 * DAY)


@pytest.mark.parametrize("columns", [3, 4])
def test_no_dates_or_dates_that_foretell_nothing_give_no_momentum(columns):
    model = Recommender.open(built(table([row[:columns] for row in diaries(False)])))
    assert not model.release.model.momentum.any()


def test_the_noisy_clock_ends_at_the_last_busy_week_and_noise_alone_gives_none():
    noise = np.random.default_rng(0).normal(0, 10, WEEKS)
    assert noisy_clock(noise, 10) is None
    noise[2500:2520] = 60
    noise[2520] = 0
    assert noisy_clock(noise, 10) == Clock(2519 * WEEK, half_life=14)


def test_noisy_likes_count_only_above_the_noise():
    clock, raters = Clock(END, 7), np.full(3, 500.0)
    assert from_noisy(np.array([9.0, -4, 2]), 5, raters, clock) is None
    hit, *others = from_noisy(np.array([200.0, -4, 2]), 5, raters, clock).from_counts()
    assert hit > 2 + others[0] == 2 + others[1]


def test_real_ratings_with_their_dates_shuffled_give_no_momentum(movielens):
    rows = pl.read_csv(movielens / "ratings.csv")
    rows.with_columns(pl.col("timestamp").shuffle(0)).write_csv("shuffled.csv")
    with local_pool() as pool:
        corpus, _ = load(pool, Path("shuffled.csv"), None, CorpusOptions())
        assert fit_momentum(pool, corpus, take_census(pool, corpus).raters) is None


def test_the_order_within_a_sitting_shows_which_items_come_late():
    rows = [
        (person, item, 3 + (person + place) % 3, START + person * DAY + 60 * place)
        for person in range(100)
        for place, item in enumerate(["first", "middle", "last"])
    ]
    release = Recommender.open(built(table(rows))).release
    first, middle, last = (
        release.model.trend[release.catalogue.rows[key]] for key in ("first", "middle", "last")
    )
    assert first < middle == 0 < last
    assert release.model.settings.sitting_trend > 0
